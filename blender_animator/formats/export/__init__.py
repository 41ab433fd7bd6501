"""Writes a character's folder."""
