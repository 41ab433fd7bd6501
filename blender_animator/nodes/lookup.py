"""Finding one's way in the saved data. Nothing here writes, so it is safe in draw code.

A graph is a root tree, which holds the parameters, the list of layers and the base layer's nodes, and one more tree
for each further layer and each sub-state machine. A transition may lead to any state of its layer.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any, cast

import bpy

from ..model.graph import EXIT
from .session import GraphSession

if TYPE_CHECKING:
    from .parameters import AnimatorParameter, AnimatorParameterUse
    from .states import AnimatorEntry, AnimatorMachine, AnimatorState, TransitionSource
    from .transitions import AnimatorTransition
    from .tree import AnimatorTree

# Saved files hold these names and this number.
TREE = "BlenderAnimatorTree"
STATE = "BlenderAnimatorState"
ENTRY = "BlenderAnimatorEntry"
ANY = "BlenderAnimatorAnyState"
MACHINE = "BlenderAnimatorMachine"
EXIT_NODE = "BlenderAnimatorExit"
SOCKET = "BlenderAnimatorSocket"
VERSION = 2

MEMBERS = STATE, MACHINE
SOURCES = *MEMBERS, ANY, ENTRY
TARGETS = *MEMBERS, EXIT_NODE


def as_tree(tree: Any) -> AnimatorTree | None:
    return tree if getattr(tree, "bl_idname", "") == TREE else None


def all_trees() -> list[AnimatorTree]:
    """Every graph, layer and machine in the file."""
    return [tree for tree in map(as_tree, bpy.data.node_groups) if tree]


def graph_of(rig: Any) -> AnimatorTree | None:
    return as_tree(rig.blender_animator.graph) if rig else None


def holder_of(tree: Any) -> AnimatorMachine | None:
    """The node that stands for a sub-state machine's tree."""
    if not tree.is_machine:
        return None
    known, trees = GraphSession.current().holders, all_trees()
    uid, name = known.get(tree.session_uid, (0, ""))
    last: Iterator[Any] = (other.nodes.get(name) for other in trees if other.session_uid == uid)
    everywhere = (node for other in trees for node in machines_of(other))
    for node in chain(last, everywhere):
        if getattr(node, "tree", None) == tree:
            node = cast("AnimatorMachine", node)
            if not node.copied or node.id_data not in trees_in(tree):  # or it was just pasted into itself
                known[tree.session_uid] = node.id_data.session_uid, node.name
                return node
    return None


def path_to(tree: AnimatorTree) -> list[AnimatorMachine]:
    """The machines that lead from the layer's own tree down to this one."""
    path: list[AnimatorMachine] = []
    while (holder := holder_of(tree)) and holder not in path:
        path.insert(0, holder)
        tree = cast("AnimatorTree", holder.id_data)
    return path


def layer_tree(tree: Any) -> AnimatorTree:
    return cast("AnimatorTree", path[0].id_data) if (path := path_to(tree)) else tree


def root_of(tree: Any) -> AnimatorTree:
    """The tree that holds the parameters of `tree`, which may be a layer's or a machine's."""
    tree = layer_tree(tree)
    if tree.is_layer:
        for root in all_trees():
            if any(layer.tree == tree for layer in root.layers):
                return root
    return tree


def trees_in(tree: AnimatorTree) -> list[AnimatorTree]:
    """The tree and its machines' at any depth, each after the one that holds it."""
    trees, seen = [tree], {tree}
    for each in trees:
        for machine in machines_of(each):
            if machine.tree and machine.tree not in seen:
                trees.append(machine.tree)
                seen.add(machine.tree)
    return trees


def trees_of(root: AnimatorTree) -> list[AnimatorTree]:
    return [tree for top in (root, *(layer.tree for layer in root.layers[1:] if layer.tree)) for tree in trees_in(top)]


def layer_place(root: AnimatorTree, tree: AnimatorTree) -> int:
    top = layer_tree(tree)
    return next((place for place, layer in enumerate(root.layers) if layer.tree == top), 0)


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


def machines_of(tree: AnimatorTree) -> list[AnimatorMachine]:
    return [cast("AnimatorMachine", node) for node in tree.nodes if node.bl_idname == MACHINE]


def members_of(tree: AnimatorTree) -> list[Any]:
    """Its states and machines."""
    return [node for node in tree.nodes if node.bl_idname in MEMBERS]


def members_in(tree: AnimatorTree) -> list[Any]:
    """At any depth."""
    return [node for each in trees_in(tree) for node in members_of(each)]


def entries_of(tree: AnimatorTree) -> list[AnimatorEntry]:
    return [cast("AnimatorEntry", node) for node in tree.nodes if node.bl_idname == ENTRY]


def sources_of(tree: AnimatorTree) -> list[TransitionSource]:
    """The nodes that hold transitions."""
    return [cast("TransitionSource", node) for node in tree.nodes if node.bl_idname in SOURCES]


def sources_in(tree: AnimatorTree) -> list[Any]:
    """Those of the whole layer that `tree` is part of."""
    return [node for each in trees_in(layer_tree(tree)) for node in sources_of(each)]


def all_sources_of(root: AnimatorTree) -> list[TransitionSource]:
    """Those of every layer."""
    return [node for tree in trees_of(root) for node in sources_of(tree)]


def used_actions(root: AnimatorTree) -> set[bpy.types.Action | None]:
    return {clip.action for tree in trees_of(root) for state in states_of(tree) for clip in state.clips()}


def targets_by_id(tree: AnimatorTree) -> dict[str, Any]:
    """All that a transition in `tree` can lead to: the layer's states and machines, and the tree's Exit."""
    leaving = next((node for node in tree.nodes if node.bl_idname == EXIT_NODE), None)
    return {node.uid: node for node in members_in(layer_tree(tree))} | {EXIT: leaving}


def state_by_id(tree: AnimatorTree, uid: str) -> Any:
    return targets_by_id(tree).get(uid)


def entry_id(tree: AnimatorTree) -> str:
    return next((entry.target for entry in entries_of(tree) if entry.target), "")


def transitions_of(tree: AnimatorTree) -> list[tuple[TransitionSource, AnimatorTransition]]:
    """Every transition of the layer with the node it leaves, in order of priority."""
    pairs = [(node, transition) for node in sources_in(tree) for transition in node.transitions]
    return sorted(pairs, key=lambda pair: pair[1].rank)


def transition_by_id(tree: AnimatorTree, uid: str) -> tuple[TransitionSource, AnimatorTransition] | None:
    return next(((node, it) for node in sources_in(tree) for it in node.transitions if it.uid == uid), None)


def rivals_of(node: TransitionSource) -> list[AnimatorTransition]:
    """The transitions that are tried along with the node's, in order. All of a layer's Any State nodes are one."""
    pairs = transitions_of(cast("AnimatorTree", node.id_data))
    return [it for source, it in pairs if source == node or source.bl_idname == node.bl_idname == ANY]


def parameter_by_id(root: AnimatorTree, uid: str) -> AnimatorParameter | None:
    return next((parameter for parameter in root.parameters if parameter.uid == uid), None)


def parameter_uses(node: Any) -> Iterator[AnimatorParameterUse]:
    if node.bl_idname == STATE:
        yield from (node.speed_parameter, node.blend_x, node.blend_y)
        yield from (use for row in node.children if row.uid for use in (row.blend_x, row.blend_y))
    for transition in node.transitions:
        yield from (condition.parameter for condition in transition.conditions)


def all_parameter_uses(root: AnimatorTree) -> list[AnimatorParameterUse]:
    uses = [use for node in all_sources_of(root) for use in parameter_uses(node)]
    return uses + [layer.weight_parameter for layer in root.layers]


def corner_of(node: bpy.types.Node) -> tuple[float, float]:
    """The node's top left corner on the canvas, y up. A node in a frame stores it relative to the frame."""
    x, y = node.location[:]
    while node := node.parent:
        x, y = x + node.location[0], y + node.location[1]
    return x, y
