"""Tells the preview when a graph has changed."""

from dataclasses import replace

import bpy

from .compile import compile_graph
from .lookup import root_of


def revision(tree: bpy.types.NodeTree, rig: bpy.types.Object | None = None) -> int:
    """Differs whenever the graph plays differently; moving and selecting nodes leave it alone. Compare with `!=`.

    It is a digest rather than a counter, because Blender announces neither undo nor pose markers to a tree.
    """
    graph = compile_graph(tree, rig)
    layers = tuple(
        replace(
            layer,
            states=tuple(replace(state, position=(0.0, 0.0)) for state in layer.states),
            machines=tuple(replace(it, position=(0.0, 0.0)) for it in layer.machines),
        )
        for layer in graph.layers
    )
    families = [row.children for layer in root_of(tree).layers for row in layer.mask]
    return hash(repr((replace(graph, layers=layers), families)))  # as text, because hash(-1.0) == hash(-2.0)
