"""Finding one's way in the saved data. Nothing here writes, so it is safe in draw code.

A graph is a root tree, which holds the parameters, the list of layers and the base layer's nodes, and one more tree
for each further layer.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, cast

import bpy

if TYPE_CHECKING:
    from .parameters import AnimatorParameter, AnimatorParameterUse
    from .states import AnimatorEntry, AnimatorState, TransitionSource
    from .transitions import AnimatorTransition
    from .tree import AnimatorTree

# Saved files hold these names and this number.
TREE = "BlenderAnimatorTree"
STATE = "BlenderAnimatorState"
ENTRY = "BlenderAnimatorEntry"
ANY = "BlenderAnimatorAnyState"
SOCKET = "BlenderAnimatorSocket"
VERSION = 1


def as_tree(tree: Any) -> AnimatorTree | None:
    return tree if getattr(tree, "bl_idname", "") == TREE else None


def all_trees() -> list[AnimatorTree]:
    """Every graph and layer in the file."""
    return [tree for tree in map(as_tree, bpy.data.node_groups) if tree]


def graph_of(rig: Any) -> AnimatorTree | None:
    return as_tree(rig.blender_animator.graph) if rig else None


def root_of(tree: Any) -> AnimatorTree:
    """The tree that holds the parameters of `tree`, which may be a layer's."""
    if tree.is_layer:
        for root in all_trees():
            if any(layer.tree == tree for layer in root.layers):
                return root
    return tree


def trees_of(root: AnimatorTree) -> list[AnimatorTree]:
    return [root, *(layer.tree for layer in root.layers[1:] if layer.tree)]


def layer_place(root: AnimatorTree, tree: AnimatorTree) -> int:
    return next((place for place, layer in enumerate(root.layers) if layer.tree == tree), 0)


def version_refusal(root: AnimatorTree) -> str:
    """Why the graph can't be read, or nothing."""
    version = max(tree.version for tree in trees_of(root))
    if version <= VERSION:
        return ""
    return (
        f"The graph '{root.name}' was saved by a later Blender Animator (version {version} of its data; "
        f"this one reads up to {VERSION}). Update the add-on."
    )


def is_writable(tree: AnimatorTree) -> bool:
    return tree.is_editable and tree.version <= VERSION


def states_of(tree: AnimatorTree) -> list[AnimatorState]:
    return [cast("AnimatorState", node) for node in tree.nodes if node.bl_idname == STATE]


def entries_of(tree: AnimatorTree) -> list[AnimatorEntry]:
    return [cast("AnimatorEntry", node) for node in tree.nodes if node.bl_idname == ENTRY]


def sources_of(tree: AnimatorTree) -> list[TransitionSource]:
    """The nodes that hold transitions: states and Any State."""
    return [cast("TransitionSource", node) for node in tree.nodes if node.bl_idname in (STATE, ANY)]


def all_sources_of(root: AnimatorTree) -> list[TransitionSource]:
    """Those of every layer."""
    return [node for tree in trees_of(root) for node in sources_of(tree)]


def used_actions(root: AnimatorTree) -> set[bpy.types.Action | None]:
    return {clip.action for tree in trees_of(root) for state in states_of(tree) for clip in state.clips()}


def state_by_id(tree: AnimatorTree, uid: str) -> AnimatorState | None:
    return next((state for state in states_of(tree) if state.uid == uid), None)


def entry_id(tree: AnimatorTree) -> str:
    return next((entry.target for entry in entries_of(tree) if entry.target), "")


def transitions_of(tree: AnimatorTree) -> list[tuple[TransitionSource, AnimatorTransition]]:
    """Every transition with the node it leaves, in order of priority."""
    pairs = [(node, transition) for node in sources_of(tree) for transition in node.transitions]
    return sorted(pairs, key=lambda pair: pair[1].rank)


def transition_by_id(tree: AnimatorTree, uid: str) -> tuple[TransitionSource, AnimatorTransition] | None:
    return next(((node, it) for node in sources_of(tree) for it in node.transitions if it.uid == uid), None)


def rivals_of(node: TransitionSource) -> list[AnimatorTransition]:
    """The transitions that are tried along with the node's, in order. All of a layer's Any State nodes are one."""
    pairs = transitions_of(cast("AnimatorTree", node.id_data))
    return [it for source, it in pairs if source == node or source.bl_idname == node.bl_idname == ANY]


def parameter_by_id(root: AnimatorTree, uid: str) -> AnimatorParameter | None:
    return next((parameter for parameter in root.parameters if parameter.uid == uid), None)


def parameter_uses(node: Any) -> Iterator[AnimatorParameterUse]:
    if node.bl_idname == STATE:
        yield from (node.speed_parameter, node.blend_x, node.blend_y)
    for transition in node.transitions:
        yield from (condition.parameter for condition in transition.conditions)


def corner_of(node: bpy.types.Node) -> tuple[float, float]:
    """The node's top left corner on the canvas, y up. A node in a frame stores it relative to the frame."""
    x, y = node.location[:]
    while node := node.parent:
        x, y = x + node.location[0], y + node.location[1]
    return x, y
