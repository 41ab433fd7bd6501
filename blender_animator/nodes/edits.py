"""The small changes that the editor, its operators and the builder are made of."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import bpy

from ..model.graph import EXIT
from ..model.names import unique_name
from .lookup import (
    ANY,
    ENTRY,
    EXIT_NODE,
    MACHINE,
    STATE,
    TREE,
    VERSION,
    all_trees,
    corner_of,
    entries_of,
    members_of,
    rivals_of,
    root_of,
    sources_in,
    transitions_of,
)
from .naming import new_id
from .session import quiet

if TYPE_CHECKING:
    from .parameters import AnimatorParameter
    from .states import AnimatorMachine, TransitionSource
    from .transitions import AnimatorTransition
    from .tree import AnimatorLayer, AnimatorTree


def set_up(tree: AnimatorTree) -> None:
    """Give a tree fresh from Blender its version and its base layer."""
    tree.version = VERSION
    if not tree.is_layer:
        tree.use_fake_user = True  # or Blender drops a graph that no rig uses yet
        tree.blending = "LOCAL"  # not the property's default, since that would change the graphs that are saved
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


def add_terminals(tree: AnimatorTree, kinds: tuple[str, ...] = ()) -> None:
    """Add what is missing of Entry and Any State, or in a machine of Entry and Exit."""
    for kind in kinds or (ENTRY, EXIT_NODE if tree.is_machine else ANY):
        if all(node.bl_idname != kind for node in tree.nodes):
            add_node(tree, kind, _after_states(tree) if kind == EXIT_NODE else beside_states(tree, 120 * (kind == ANY)))


def beside_states(tree: AnimatorTree, drop: float) -> tuple[float, float]:
    corners = [corner_of(state) for state in members_of(tree)] or [(0.0, 0.0)]
    left, top = min(corners, key=lambda corner: (corner[0], -corner[1]))
    return left - 220, top - drop


def _after_states(tree: AnimatorTree) -> tuple[float, float]:
    right = max((corner_of(state)[0] + state.width for state in members_of(tree)), default=150.0)
    return right + 110, beside_states(tree, 0)[1]


def add_machine(tree: AnimatorTree, name: str, corner: tuple[float, ...]) -> AnimatorMachine:
    machine = add_node(tree, MACHINE, (corner[0], corner[1]))
    machine.rename_uniquely(name)
    inner_tree(machine)
    return machine


def inner_tree(machine: AnimatorMachine) -> AnimatorTree:
    if not machine.tree:
        with quiet():
            machine.tree = new_tree(f".{machine.draw_label()}", is_layer=True)
            machine.tree.is_machine = True
            add_terminals(machine.tree)
    return machine.tree


def set_entry(tree: AnimatorTree, uid: str) -> None:
    if uid and not entries_of(tree):
        add_node(tree, ENTRY, beside_states(tree, 0))
    for entry in entries_of(tree):
        entry.target = uid


def connect(source: Any, target: Any, *, branch: bool = False) -> AnimatorTransition | None:
    """What a drag from `source` to `target` means: a new, selected transition, or from Entry the first state.

    With `branch`, a machine's Entry gets a transition too.
    """
    tree, uid = source.id_data, EXIT if target.bl_idname == EXIT_NODE else target.uid
    if uid == EXIT and source.bl_idname in (ENTRY, ANY):
        return None
    if source.bl_idname == ENTRY and not (branch and tree.is_machine):
        set_entry(tree, uid)
        return None
    rank = max((transition.rank for _, transition in transitions_of(tree)), default=-1) + 1
    transition = source.transitions.add()
    transition.uid, transition.target, transition.rank = new_id(), uid, rank
    transition.has_exit_time = source.bl_idname == STATE
    transition.interrupts = source.bl_idname == ANY and root_of(tree).target != "CLASSIC"
    select_transition(tree, transition.uid)
    return transition


def renumber(tree: AnimatorTree) -> None:
    for rank, (_, transition) in enumerate(transitions_of(tree)):
        transition.rank = rank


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
    for node in sources_in(tree):
        remove_where(node.transitions, unwanted)


def move_priority(node: TransitionSource, transition: AnimatorTransition, step: int) -> None:
    """Swap it with the one tried before it (-1) or after it (1)."""
    rivals = rivals_of(node)
    place = rivals.index(transition) + step
    if 0 <= place < len(rivals):
        transition.rank, rivals[place].rank = rivals[place].rank, transition.rank


def fill_blend_tree(state: Any) -> None:
    """Give the shown tree its first rows, and parameters that the trees round it don't use, if there are any."""
    tree = state.shown_tree()
    taken = {use.uid for outer in (state, *state.path_to(tree))[:-1] for use in outer.blend_uses()}
    numbers = [parameter for parameter in root_of(state.id_data).parameters if parameter.kind in ("FLOAT", "INT")]
    for use, parameter in zip(
        (tree.blend_x, tree.blend_y), sorted(numbers, key=lambda it: it.uid in taken), strict=False
    ):
        use.point_at(parameter)
    for position in ((0, 0), (1, 0), (0, 1))[: 2 + (tree.motion == "BLEND_2D")]:
        row = state.children.add()
        row.parent, row.position = state.shown, position


def remove_blend_row(state: Any, place: int) -> None:
    """With all that it holds."""
    row = state.children[place]
    doomed = {at for at, other in enumerate(state.children) if row in state.path_to(other)}
    for at in sorted(doomed, reverse=True):
        state.children.remove(at)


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
