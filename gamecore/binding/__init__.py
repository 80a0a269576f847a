"""How a Game appears in VASSAL. The module builder, the log reader and the log writer all stand on this."""
