"""Arrows, picking and live state in the node editor."""
