"""Lets go of Blender's evaluated copies of the graphs, before the add-on's node types are unregistered."""

import bpy

from ..scene.properties.export import settings_of
from .lookup import all_trees, graph_of


def release_evaluated_graphs() -> None:
    """Unregistering a node type resets its nodes in the file, but not in the dependency graph's copy of a rig's tree.

    Freeing that copy later would crash, so it goes now, and is made again from the reset nodes.
    """
    if not all_trees():
        return
    graphs = {obj: tree for obj in bpy.data.objects if (tree := graph_of(obj))}
    try:
        for obj in graphs:
            settings_of(obj).graph = None

        bpy.context.scene.camera = bpy.context.scene.camera  # changes nothing, but has all relations rebuilt
        for layer in (layer for scene in bpy.data.scenes for layer in scene.view_layers):
            if layer.depsgraph:
                layer.depsgraph.update()
    finally:
        for obj, tree in graphs.items():
            settings_of(obj).graph = tree
