"""The sample character, generated in code."""
