"""The small changes that the editor, its operators and the builder are made of."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import bpy

from ..model.names import unique_name
from .lookup import (
    ANY,
    ENTRY,
    TREE,
    VERSION,
    all_trees,
    corner_of,
    entries_of,
    rivals_of,
    sources_of,
    states_of,
    transitions_of,
)
from .naming import new_id
from .session import quiet

if TYPE_CHECKING:
    from .parameters import AnimatorParameter
    from .states import AnimatorState, TransitionSource
    from .transitions import AnimatorTransition
    from .tree import AnimatorLayer, AnimatorTree


def set_up(tree: AnimatorTree) -> None:
    """Give a tree fresh from Blender its version and its base layer."""
    tree.version = VERSION
    if not tree.is_layer:
        tree.use_fake_user = True  # or Blender drops a graph that no rig uses yet
        with quiet():
            base = tree.layers.add()
            base.uid, base.name = "base", "Base"


def new_tree(name: str, *, is_layer: bool = False) -> AnimatorTree:
    with quiet():
        tree: Any = bpy.data.node_groups.new(name, TREE)  # type: ignore[arg-type]
        tree.is_layer = is_layer
        set_up(tree)
    return tree


def add_node(tree: AnimatorTree, kind: str, corner: tuple[float, float]) -> Any:
    with quiet():
        node = tree.nodes.new(kind)
    node.location, node.select = corner, False
    return node


def add_terminals(tree: AnimatorTree) -> None:
    """Add Entry and Any State where they are missing, to the left of the states."""
    for kind, drop in ((ENTRY, 0), (ANY, 120)):
        if all(node.bl_idname != kind for node in tree.nodes):
            add_node(tree, kind, beside_states(tree, drop))


def beside_states(tree: AnimatorTree, drop: float) -> tuple[float, float]:
    corners = [corner_of(state) for state in states_of(tree)] or [(0.0, 0.0)]
    left, top = min(corners, key=lambda corner: (corner[0], -corner[1]))
    return left - 220, top - drop


def set_entry(tree: AnimatorTree, uid: str) -> None:
    if uid and not entries_of(tree):
        add_node(tree, ENTRY, beside_states(tree, 0))
    for entry in entries_of(tree):
        entry.target = uid


def connect(source: Any, target: AnimatorState) -> AnimatorTransition | None:
    """What a drag from `source` to `target` means: a new, selected transition, or from Entry the first state."""
    tree = source.id_data
    if source.bl_idname == ENTRY:
        set_entry(tree, target.uid)
        return None
    rank = max((transition.rank for _, transition in transitions_of(tree)), default=-1) + 1
    transition = source.transitions.add()
    transition.uid, transition.target, transition.rank = new_id(), target.uid, rank
    transition.has_exit_time = source.bl_idname != ANY
    select_transition(tree, transition.uid)
    return transition


def select_transition(tree: AnimatorTree, uid: str, *, extend: bool = False) -> None:
    """Select it in place of everything else. An empty `uid` only deselects the transitions."""
    for _, transition in transitions_of(tree):
        transition.select = transition.uid == uid or (extend and transition.select)
    tree.active_transition = uid
    if uid and not extend:
        for node in tree.nodes:
            node.select = False


def select_node(tree: AnimatorTree, chosen: bpy.types.Node) -> None:
    select_transition(tree, "")
    for node in tree.nodes:
        node.select = node == chosen
    tree.nodes.active = chosen


def remove_where(collection: Any, unwanted: Callable[[Any], bool]) -> None:
    for place in reversed(range(len(collection))):
        if unwanted(collection[place]):
            collection.remove(place)


def remove_transitions(tree: AnimatorTree, unwanted: Callable[[AnimatorTransition], bool]) -> None:
    for node in sources_of(tree):
        remove_where(node.transitions, unwanted)


def move_priority(node: TransitionSource, transition: AnimatorTransition, step: int) -> None:
    """Swap it with the one tried before it (-1) or after it (1)."""
    rivals = rivals_of(node)
    place = rivals.index(transition) + step
    if 0 <= place < len(rivals):
        transition.rank, rivals[place].rank = rivals[place].rank, transition.rank


def add_parameter(root: AnimatorTree, name: str, kind: str) -> AnimatorParameter:
    name = unique_name(name, {parameter.name for parameter in root.parameters})
    with quiet():
        parameter = root.parameters.add()
        parameter.uid, parameter.kind = new_id(), kind
    parameter.name = name
    root.active_parameter = len(root.parameters) - 1
    return parameter


def add_layer(root: AnimatorTree, name: str) -> AnimatorLayer:
    layer = root.layers.add()
    layer.uid, layer.name = new_id(), name
    own_tree(root, layer)
    return layer


def remove_layer(root: AnimatorTree, place: int) -> None:
    tree, root.layers[place].tree = root.layers[place].tree, None
    root.layers.remove(place)
    if tree and not _is_used_elsewhere(root, tree):
        bpy.data.node_groups.remove(tree)


def own_tree(root: AnimatorTree, layer: AnimatorLayer) -> AnimatorTree:
    """The tree to edit for `layer`. A copied graph shares its layers' trees with the original until then."""
    if layer == root.layers[0]:
        return root
    if not layer.tree:
        layer.tree = new_tree(f".{layer.name}", is_layer=True)  # the dot keeps it out of Blender's lists
    elif root.is_editable and _is_used_elsewhere(root, layer.tree):
        layer.tree = layer.tree.copy()
    return layer.tree


def _is_used_elsewhere(root: AnimatorTree, tree: AnimatorTree) -> bool:
    return any(layer.tree == tree for other in all_trees() if other != root for layer in other.layers)
