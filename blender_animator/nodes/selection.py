"""What the user has selected in a tree. Selected nodes win over selected arrows."""

from typing import Any

from .lookup import EXIT_NODE, SOURCES, states_of, transitions_of
from .states import TransitionSource
from .transitions import AnimatorTransition
from .tree import AnimatorTree


def selected_transitions(tree: AnimatorTree) -> list[tuple[TransitionSource, AnimatorTransition]]:
    if any(node.select for node in tree.nodes):
        return []
    return [(node, transition) for node, transition in transitions_of(tree) if transition.select]


def active_transition(tree: AnimatorTree) -> tuple[TransitionSource, AnimatorTransition] | None:
    selected = selected_transitions(tree)
    return min(selected, key=lambda pair: pair[1].uid != tree.active_transition, default=None)


def selected_states(tree: AnimatorTree) -> list[Any]:
    """The active one first."""
    active = tree.nodes.active
    return sorted((state for state in states_of(tree) if state.select), key=lambda state: state != active)


def active_node(tree: AnimatorTree, kinds: tuple[str, ...] = (*SOURCES, EXIT_NODE)) -> Any:
    """The active node if it is selected, or else the only selected one, as after a box select."""
    node = tree.nodes.active
    if not (node and node.select):
        selected = [node for node in tree.nodes if node.select]
        node = selected[0] if len(selected) == 1 else None
    return node if node and node.bl_idname in kinds else None
