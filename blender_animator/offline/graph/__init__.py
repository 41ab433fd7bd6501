"""Checks a graph, compiles it, and translates it for the classic engine."""
