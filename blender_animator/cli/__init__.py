"""The command line. Its commands and flags are public, its code is not."""
