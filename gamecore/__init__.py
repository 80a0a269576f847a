"""The game model and its loader, hex geometry, and VASSAL's file formats."""
