"""Welding, simplifying and levels of detail."""
