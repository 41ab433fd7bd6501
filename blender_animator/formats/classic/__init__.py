"""The classic engine's files."""
