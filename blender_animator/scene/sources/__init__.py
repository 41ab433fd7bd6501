"""FBX, glTF and BVH, through Blender's importers."""
