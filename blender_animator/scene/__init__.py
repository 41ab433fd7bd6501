"""Blender data to the model and back."""
