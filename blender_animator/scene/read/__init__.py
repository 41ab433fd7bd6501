"""Blender data to the model."""
