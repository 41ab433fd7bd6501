"""Crowd to Scene: the preview's crowd as ordinary Blender data."""
