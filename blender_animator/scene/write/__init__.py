"""The model to Blender data."""
