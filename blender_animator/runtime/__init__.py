"""Steps any number of animators at once, without Blender."""
