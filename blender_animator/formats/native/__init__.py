"""The files that we define."""
