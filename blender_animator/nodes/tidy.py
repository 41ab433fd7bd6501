"""Upkeep after Blender has changed a tree: links become transitions, copies get ids, and dead ends go."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..model.graph import EXIT
from ..model.names import unique_name
from .edits import connect, inner_tree, remove_transitions, select_transition, set_entry, set_up
from .lookup import (
    MEMBERS,
    SOURCES,
    TARGETS,
    VERSION,
    all_sources_of,
    all_trees,
    entries_of,
    is_writable,
    layer_tree,
    machines_of,
    members_in,
    members_of,
    parameter_uses,
    root_of,
    sources_in,
    sources_of,
    transitions_of,
    trees_in,
)
from .naming import new_id
from .parameters import AnimatorParameterUse, copy_parameter
from .session import quiet

if TYPE_CHECKING:
    from .tree import AnimatorTree


def tidy(tree: AnimatorTree) -> None:
    """Safe to run at any time outside drawing. It leaves linked trees, and those of a later version, as they are."""
    top = layer_tree(tree)
    if top.is_machine:
        return  # its node is gone or not there yet, and arrows out of it are no dead ends
    trees = trees_in(top)
    if not all(map(is_writable, trees)) or any(it.bl_idname == "NodeUndefined" for each in trees for it in each.nodes):
        return  # a node that we can't read may be a state, and arrows to it are no dead ends
    with quiet():
        if not tree.version:
            set_up(tree)
        if any(node.copied for node in sources_in(top)):
            _copy_machines(top)
            _fit_in_copies(top)
        _absorb_links(tree)
        _drop_dead_ends(top)
        if tree.active_transition and any(node.select for node in tree.nodes):
            select_transition(tree, "")


def follow_labels(tree: AnimatorTree) -> None:
    """After F2, and in older files. No part of `tidy`, since that also runs when a file is only opened."""
    for node in members_of(tree) if is_writable(tree) else ():
        node.follow_label()


def tidy_copies() -> None:
    """A copied graph shares its machines' trees with the original until it is tidied."""
    for tree in all_trees():
        if any(machine.copied for machine in machines_of(tree)):
            tidy(tree)


def stamp_versions() -> None:
    """Call before saving: a tree of an earlier version may have gained what that version can't read."""
    for tree in all_trees():
        if tree.version and is_writable(tree):
            tree.version = VERSION


def _absorb_links(tree: AnimatorTree) -> None:
    """Blender paints a link that closes a cycle red, so no link is kept."""
    if not tree.links:
        return
    pairs: list[tuple[Any, Any]] = [(link.from_node, link.to_node) for link in tree.links]
    tree.links.clear()
    for source, target in pairs:
        if source.bl_idname in SOURCES and target.bl_idname in TARGETS:
            connect(source, target)


def _drop_dead_ends(top: AnimatorTree) -> None:
    """Forget deleted states. The first state of a layer or a machine becomes its entry."""
    known = {EXIT, *(node.uid for node in members_in(top))}
    remove_transitions(top, lambda transition: transition.target not in known)
    for tree in trees_in(top):
        uids, inside = [node.uid for node in members_of(tree)], {node.uid for node in members_in(tree)}
        entries = entries_of(tree)
        chosen = [entry.target for entry in entries if entry.target in inside] + (uids if len(uids) == 1 else [])
        for entry in entries:
            entry.target = chosen[0] if chosen else ""
            if not tree.is_machine:
                entry.transitions.clear()
        for machine in machines_of(tree):
            inner_tree(machine)


def _copy_machines(tree: AnimatorTree) -> None:
    """Blender's copy of a machine still points at the original's tree."""
    shared = [(machine, machine.tree) for machine in machines_of(tree) if machine.copied and machine.tree]
    for machine in machines_of(tree):
        if machine.tree and not machine.copied:
            _copy_machines(machine.tree)
    for machine, _ in shared:
        machine.tree = None  # it may have been pasted into itself
    for machine, copy in [(machine, _deep_copy(original)) for machine, original in shared]:
        machine.tree = copy


def _deep_copy(original: AnimatorTree) -> AnimatorTree:
    tree = original.copy()
    for node in sources_of(tree):
        node.copied = True
    for machine in machines_of(tree):
        if machine.tree:
            machine.tree = _deep_copy(machine.tree)
        else:
            tree.nodes.remove(machine)
    return tree


def _fit_in_copies(top: AnimatorTree) -> None:
    """Copies lead to each other where their originals did, and still lead to the states that weren't copied."""
    root = root_of(top)
    copies = [node for node in sources_in(top) if node.copied]
    settled = [node for node in all_sources_of(root) if not node.copied]
    renamed = _give_own_ids([node for node in copies if node.bl_idname in MEMBERS], settled, top)
    taken = {transition.uid for node in settled for transition in node.transitions}
    pairs = transitions_of(top)
    for rank, (node, transition) in enumerate(sorted(pairs, key=lambda pair: pair[0].copied)):
        transition.rank = rank
        if node.copied:
            transition.target, transition.select = renamed.get(transition.target, transition.target), False
            transition.uid = new_id() if transition.uid in taken else transition.uid
            taken.add(transition.uid)
    for tree in trees_in(top):
        _merge_entries(tree, renamed)
    for node in copies:
        for use in parameter_uses(node):
            _bring_parameter(root, use)
        node.copied = False


def _give_own_ids(copies: list[Any], settled: list[Any], top: AnimatorTree) -> dict[str, str]:
    """New ids and names for the copied states and machines that need them. Returns old id -> new id."""
    uids = {node.uid for node in settled if node.bl_idname in MEMBERS}
    names = {node.draw_label() for node in members_in(top) if not node.copied}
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
    known = {node.uid for node in members_in(tree)}
    entries = sorted(entries_of(tree), key=lambda entry: entry.copied)
    targets = [renamed.get(entry.target, entry.target) if entry.copied else entry.target for entry in entries]
    set_entry(tree, next((target for target in targets if target in known), ""))
