"""The counter archive: slices scans, catalogues art, compares it and puts it back into modules."""
