"""A second implementation of docs/runtime-file.md, in plain Python, from which the traces are made."""
