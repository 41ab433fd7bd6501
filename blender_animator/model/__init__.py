"""Frozen data types over numpy arrays, and their maths."""
