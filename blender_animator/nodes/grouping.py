"""Grouping states into a sub-state machine, and ungrouping one. The layer plays as it did."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..model.errors import Report
from ..model.graph import EXIT
from .edits import add_machine, add_node, add_terminals, renumber, set_entry
from .lookup import (
    ANY,
    EXIT_NODE,
    MACHINE,
    MEMBERS,
    STATE,
    corner_of,
    entries_of,
    entry_id,
    holder_of,
    members_in,
    members_of,
    sources_in,
    sources_of,
    transitions_of,
)
from .naming import new_id
from .session import quiet
from .states import AnimatorMachine
from .stored import Values, set_values, values_of
from .tree import AnimatorTree

_FRAME = "NodeFrame"
_LOOKS = ("label", "width", "hide", "use_custom_color", "color")
_LAST = 2**30  # a rank

Branch = tuple[str, list[Values]]  # its target and its conditions


def to_group(tree: AnimatorTree) -> list[Any]:
    """The selected states, machines and frames, with all that those frames hold."""

    def is_chosen(node: Any) -> bool:
        return bool(node and (node.select or is_chosen(node.parent)))

    return [node for node in tree.nodes if node.bl_idname in (*MEMBERS, _FRAME) and is_chosen(node)]


def group(tree: AnimatorTree, nodes: Sequence[Any]) -> AnimatorMachine:
    """`nodes` hold a state or a machine. Their transitions stay as they are, across the new machine's border."""
    members = [node for node in nodes if node.bl_idname in MEMBERS]
    name = next((node.label for node in nodes if node.bl_idname == _FRAME and node.label), "Sub-State Machine")
    with quiet():
        for node in members:
            _spell_out_default(node)
        first, ids = entry_id(tree), [node.uid for node in members]
        entered = Counter(it.target for node, it in transitions_of(tree) if getattr(node, "uid", "") not in ids)
        machine = add_machine(tree, name, tuple(np.mean([corner_of(node) for node in members], axis=0)))
        inner = machine.tree
        inner.nodes.clear()
        _move(nodes, inner, (0, 0))
        add_terminals(inner)
        if first in {node.uid for node in members_in(inner)}:
            set_entry(tree, machine.uid)
            set_entry(inner, first)
        else:
            set_entry(inner, max(ids, key=entered.__getitem__))
        if _has_exit(inner):
            _add_branch(machine, EXIT)
        renumber(tree)
    return machine


def ungroup(machine: Any, report: Report) -> list[Any]:
    """What led through its Entry or Exit becomes one transition for each way. Returns the nodes that it held."""
    tree, inner, uid = machine.id_data, machine.tree, machine.uid
    with quiet():
        first = entry_id(inner) or next((node.uid for node in members_of(inner)), "")
        if any(node.bl_idname == ANY and it.target == uid and not it.to_self for node, it in transitions_of(tree)):
            report.warn(f"Any State led to '{machine.draw_label()}'. Now that can also start from its other states.")
        entering = _branches(entries_of(inner), first)
        for node in (machine, *members_of(inner)):
            _spell_out_default(node)
        if entry_id(tree) == uid and len(entering) > 1:
            _spell_out_entry(tree, uid)
        _split(tree, members_of(inner), EXIT, _branches([machine], ""))
        _split(tree, sources_in(tree), uid, entering)
        for entry in (node for node in sources_in(tree) if getattr(node, "target", "") == uid):
            entry.target = first
        held = [
            it for it in inner.nodes if it.bl_idname in (*MEMBERS, _FRAME) or (it.bl_idname == ANY and it.transitions)
        ]
        corners = [corner_of(node) for node in members_of(inner)] or [(0.0, 0.0)]
        moved = _move(held, tree, np.subtract(corner_of(machine), np.mean(corners, axis=0)).tolist())
        tree.nodes.remove(machine)
        if _has_exit(tree) and all(node.bl_idname != EXIT_NODE for node in tree.nodes):
            add_terminals(tree, (EXIT_NODE,))
    return moved


def _has_exit(tree: AnimatorTree) -> bool:
    return any(it.target == EXIT for node in sources_of(tree) for it in node.transitions)


def _spell_out_default(node: Any) -> None:
    """With no branch to take, a machine's Exit enters the machine round it, which is about to be another."""
    is_open = node.bl_idname == MACHINE and all(it.conditions or it.mute for it in node.transitions)
    if is_open and node.tree and _has_exit(node.tree):
        holder = holder_of(node.id_data)
        _add_branch(node, holder.uid if holder else entry_id(node.id_data))


def _spell_out_entry(tree: AnimatorTree, uid: str) -> None:
    """Draw what starts in the machine `uid` by default, so that it gets that machine's branches too."""
    if holder_of(tree):
        _add_branch(entries_of(tree)[0], uid)
        return
    for node in members_of(tree):
        _spell_out_default(node)
        for transition in (it for it in node.transitions if it.target == EXIT):
            transition.target = uid


def _add_branch(node: Any, target: str) -> None:
    branch = node.transitions.add()
    branch.uid, branch.target, branch.rank, branch.has_exit_time = new_id(), target, _LAST, False


def _branches(nodes: Sequence[Any], default: str) -> list[Branch]:
    found: list[Branch] = []
    for branch in sorted((it for node in nodes for it in node.transitions if not it.mute), key=lambda it: it.rank):
        found.append((branch.target, [values_of(condition) for condition in branch.conditions]))
        if not branch.conditions:
            return found
    return found + [(default, [])] * bool(default)


def _split(tree: AnimatorTree, nodes: Sequence[Any], target: str, branches: list[Branch]) -> None:
    renumber(tree)
    for node in (node for node in nodes if any(it.target == target for it in node.transitions)):
        rows = []
        for row in map(values_of, node.transitions):
            if row["target"] != target:
                rows.append(row)
                continue
            # One that could never fire must not start to, by gaining conditions.
            is_dead = node.bl_idname in (STATE, ANY) and not (row["conditions"] or row["has_exit_time"])
            for place, (end, conditions) in enumerate(branches[-1:] if is_dead else branches):
                uid = new_id() if place else row["uid"]
                rows.append(row | {"uid": uid, "target": end, "conditions": row["conditions"] + conditions})
        set_values(node, {"transitions": rows})
    renumber(tree)


def _move(nodes: Sequence[Any], tree: AnimatorTree, shift: Sequence[float]) -> list[Any]:
    moved = {node: add_node(tree, node.bl_idname, (0, 0)) for node in nodes}
    for node, new in moved.items():
        set_values(new, values_of(node) | values_of(node, _LOOKS))
        new.parent = moved.get(node.parent)
        if hasattr(new, "follow_label"):
            new.follow_label()
    for node, new in moved.items():
        if node.bl_idname != _FRAME:  # frames fit themselves round their nodes
            new.location = np.add(corner_of(node), shift).tolist()
    for node in nodes:
        node.id_data.nodes.remove(node)
    return list(moved.values())
