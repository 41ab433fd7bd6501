"""Upkeep after Blender has changed a tree: links become transitions, copies get ids, and dead ends go."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..model.names import unique_name
from .edits import connect, remove_transitions, select_transition, set_entry, set_up
from .lookup import (
    ANY,
    ENTRY,
    STATE,
    all_sources_of,
    entries_of,
    is_writable,
    parameter_uses,
    root_of,
    sources_of,
    states_of,
    transitions_of,
)
from .naming import new_id
from .parameters import AnimatorParameterUse, copy_parameter
from .session import quiet

if TYPE_CHECKING:
    from .tree import AnimatorTree


def tidy(tree: AnimatorTree) -> None:
    """Safe to run at any time outside drawing. It leaves linked trees, and those of a later version, as they are."""
    if not is_writable(tree) or any(node.bl_idname == "NodeUndefined" for node in tree.nodes):
        return  # a node that we can't read may be a state, and arrows to it are no dead ends
    with quiet():
        if not tree.version:
            set_up(tree)
        if any(getattr(node, "copied", False) for node in tree.nodes):
            _fit_in_copies(tree)
        _absorb_links(tree)
        _drop_dead_ends(tree)
        if tree.active_transition and any(node.select for node in tree.nodes):
            select_transition(tree, "")


def _absorb_links(tree: AnimatorTree) -> None:
    """Blender paints a link that closes a cycle red, so no link is kept."""
    if not tree.links:
        return
    pairs: list[tuple[Any, Any]] = [(link.from_node, link.to_node) for link in tree.links]
    tree.links.clear()
    for source, target in pairs:
        if source.bl_idname in (STATE, ANY, ENTRY) and target.bl_idname == STATE:
            connect(source, target)


def _drop_dead_ends(tree: AnimatorTree) -> None:
    """Forget deleted states. The first state of a layer becomes its entry."""
    uids = [state.uid for state in states_of(tree)]
    known = set(uids)
    remove_transitions(tree, lambda transition: transition.target not in known)
    entries = entries_of(tree)
    chosen = [entry.target for entry in entries if entry.target in known] + (uids if len(uids) == 1 else [])
    for entry in entries:
        entry.target = chosen[0] if chosen else ""


def _fit_in_copies(tree: AnimatorTree) -> None:
    """Copies lead to each other where their originals did, and still lead to the states that weren't copied."""
    root = root_of(tree)
    copies = [node for node in sources_of(tree) if node.copied]
    settled = [node for node in all_sources_of(root) if node not in copies]
    renamed = _give_own_ids([node for node in copies if node.bl_idname == STATE], settled, tree)
    taken = {transition.uid for node in settled for transition in node.transitions}
    pairs = transitions_of(tree)
    for rank, (node, transition) in enumerate(sorted(pairs, key=lambda pair: pair[0].copied)):
        transition.rank = rank
        if node.copied:
            transition.target, transition.select = renamed.get(transition.target, transition.target), False
            transition.uid = new_id() if transition.uid in taken else transition.uid
            taken.add(transition.uid)
    for node in copies:
        for use in parameter_uses(node):
            _bring_parameter(root, use)
        node.copied = False
    _merge_entries(tree, renamed)


def _give_own_ids(copies: list[Any], settled: list[Any], tree: AnimatorTree) -> dict[str, str]:
    """New ids and names for the copied states that need them. Returns old id -> new id."""
    states = [node for node in settled if node.bl_idname == STATE]
    uids = {state.uid for state in states}
    names = {state.draw_label() for state in states if state.id_data == tree}
    renamed = {}
    for state in copies:
        if state.uid in uids:
            old, state.uid = state.uid, new_id()
            renamed[old] = state.uid
        if state.label:
            state.rename(unique_name(state.title, names))
        uids.add(state.uid)
        names.add(state.draw_label())
    return renamed


def _bring_parameter(root: AnimatorTree, use: AnimatorParameterUse) -> None:
    """Find the parameter by id, or else by name and type, or else add it."""
    if not use.uid:
        return
    # Graphs made by a script or an import may use one id for different parameters, so the name counts first.
    alike = [it for it in root.parameters if it.kind == use.kind and (it.name == use.name or it.uid == use.uid)]
    parameter = min(alike, key=lambda it: it.name != use.name, default=None)
    if parameter is None:
        uid = new_id() if use.find() else use.uid
        name = unique_name(use.name or "Parameter", {it.name for it in root.parameters})
        parameter = root.parameters.add()
        copy_parameter(use, parameter)
        parameter.uid, parameter.name = uid, name
    use.point_at(parameter)


def _merge_entries(tree: AnimatorTree, renamed: dict[str, str]) -> None:
    """A pasted Entry counts only where the layer had no entry state."""
    known = {state.uid for state in states_of(tree)}
    entries = sorted(entries_of(tree), key=lambda entry: entry.copied)
    targets = [renamed.get(entry.target, entry.target) if entry.copied else entry.target for entry in entries]
    set_entry(tree, next((target for target in targets if target in known), ""))
    for entry in entries:
        entry.copied = False
