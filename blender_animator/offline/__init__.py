"""Builds the Asset that a runtime plays from a Character. All analysis happens here, and no file is touched."""
