"""Reads a crowd in the scene as a renderer does. It needs no add-on: `python FILE SCENE.blend OUT.npz FRAME...`."""

import sys

import bpy
import numpy as np


def instances_of(crowd):
    """Each instance is valid only until the next."""
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    return (it for it in instances if it.is_instance and it.parent.original == crowd)


def vertices_at(crowd, frame):
    """World positions, an array for each character."""
    bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)
    found = []
    for instance in instances_of(crowd):
        points, world = np.empty((len(instance.object.data.vertices), 3), np.float32), np.array(instance.matrix_world)
        instance.object.data.vertices.foreach_get("co", points.ravel())
        found.append(points @ world[:3, :3].T + world[:3, 3])
    return found


def only_crowd():
    (crowd,) = (obj for obj in bpy.context.scene.objects if obj.name.endswith(" Crowd"))
    return crowd


if __name__ == "__main__":
    blend, out, *frames = sys.argv[1:]
    bpy.context.preferences.filepaths.use_scripts_auto_execute = False
    bpy.ops.wm.open_mainfile(filepath=blend)
    assert not hasattr(bpy.types.Object, "blender_animator")
    np.savez(out, **{frame: np.array(vertices_at(only_crowd(), float(frame))) for frame in frames})
