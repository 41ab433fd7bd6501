"""Finds and reads what an export or a game holds."""
