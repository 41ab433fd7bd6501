"""A Graph to a node tree."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import bpy

from ..model.graph import (
    ANY_STATE,
    EXIT,
    BlendChild,
    BlendTree,
    ClipMotion,
    DistanceMotion,
    Event,
    Graph,
    Layer,
    MatchingMotion,
    Parameter,
    State,
    SubMachine,
    Transition,
    entry_of,
)
from ..model.nesting import Nesting
from ..scene.properties.rigs import clip_name
from .clips import AnimatorClip, marker_events
from .compile import compile_blend_tree, compile_clip, compile_graph, source_id
from .edits import (
    add_node,
    add_terminals,
    beside_states,
    inner_tree,
    new_tree,
    own_tree,
    remove_where,
    renumber,
    set_entry,
)
from .lookup import (
    ANY,
    ENTRY,
    EXIT_NODE,
    MACHINE,
    STATE,
    corner_of,
    entries_of,
    members_in,
    parameter_by_id,
    root_of,
    sources_in,
    transitions_of,
    trees_in,
)
from .naming import new_id
from .overrides import Replacements, replacements_of
from .parameters import AnimatorParameterUse
from .session import quiet
from .states import AnimatorState
from .transitions import TRANSITION_SETTINGS
from .tree import AnimatorLayer, AnimatorTree

Actions = Mapping[str, bpy.types.Action]


@dataclass(frozen=True)
class _Clips:
    actions: Actions
    swaps: Replacements  # the graph being applied names the replacements, and the nodes keep the originals


def build_tree(graph: Graph, actions: Actions, name: str) -> AnimatorTree:
    """A new tree that compiles to `graph`, to single precision. `actions` are by clip name."""
    root = new_tree(name)
    apply_graph(root, graph, actions)
    for layer in root.layers:
        tree = own_tree(root, layer)
        for each in trees_in(tree):
            add_terminals(each)
            each.nodes.active = None
    return root


def apply_graph(root: AnimatorTree, graph: Graph, actions: Actions, rig: bpy.types.Object | None = None) -> None:
    """Change `root` until it compiles to `graph`. Frames, colours, muted transitions and the selection stay."""
    masks = {layer.id: layer.mask for layer in compile_graph(root, rig).layers}
    swaps = replacements_of(rig)
    clips = _Clips({**actions, **{clip_name(new): old for old, new in swaps.items()}}, swaps)
    with quiet():
        root.blending, root.root_motion, root.target = graph.blending.name, graph.root_motion, graph.target.name
        _apply_parameters(root, graph.parameters)
        if graph.layers:
            root.layers[0].uid = graph.layers[0].id  # the base layer's nodes are the root's, whatever it is called
            _match_rows(root.layers, [layer.id for layer in graph.layers])
        for stored, layer in zip(root.layers, graph.layers, strict=False):
            stored.name, stored.weight = layer.name, layer.weight
            stored.mode = "ADDITIVE" if layer.additive else "OVERRIDE"
            _point(stored.weight_parameter, layer.weight_parameter)
            if layer.mask != masks.get(layer.id):
                _apply_mask(stored, layer.mask)
            _apply_layer(own_tree(root, stored), layer, clips)


def _match_rows(rows: Any, uids: list[str]) -> None:
    """Add, move and remove rows until their ids are `uids`."""
    for place, uid in enumerate(uids):
        found = next((at for at in range(place, len(rows)) if rows[at].uid == uid), len(rows))
        if found == len(rows):
            rows.add().uid = uid
        rows.move(found, place)
    while len(rows) > len(uids):
        rows.remove(len(uids))


def _apply_parameters(root: AnimatorTree, parameters: tuple[Parameter, ...]) -> None:
    _match_rows(root.parameters, [parameter.id for parameter in parameters])
    for stored, parameter in zip(root.parameters, parameters, strict=True):
        stored.name, stored.kind = parameter.name, parameter.kind.name
        stored.default, stored.source = parameter.default, parameter.source


def _apply_mask(stored: AnimatorLayer, mask: tuple[str, ...] | None) -> None:
    stored.use_mask = mask is not None
    stored.mask.clear()
    for bone in mask or ():
        stored.mask.add().name = bone


def _apply_layer(top: AnimatorTree, layer: Layer, clips: _Clips) -> None:
    nesting, trees, nodes = Nesting(layer), {"": top}, dict[str, Any]()
    present = {(node.id_data, node.uid): node for node in members_in(top)}
    for member in sorted(layer.members, key=lambda member: len(nesting.lineage(member.id))):
        tree, kind = trees[nesting.parents[member.id]], STATE if isinstance(member, State) else MACHINE
        node = nodes[member.id] = present.pop((tree, member.id), None) or add_node(tree, kind, (0, 0))
        _apply_member(node, member)
        if isinstance(member, State):
            _apply_state(node, member, clips)
        elif not node.tree:
            inner_tree(node).nodes.clear()  # its Entry and Exit go beside its states, once those are there
        trees[member.id] = getattr(node, "tree", None)
    for node in reversed(present.values()):
        node.id_data.nodes.remove(node)
    set_entry(top, layer.entry)
    for machine in layer.machines:
        add_terminals(trees[machine.id], (ENTRY,))
        set_entry(trees[machine.id], machine.entry)
        nodes[entry_of(machine.id)] = entries_of(trees[machine.id])[0]
    _apply_transitions(top, layer.transitions, nodes, {tree: key for key, tree in trees.items()})


def _apply_member(node: Any, member: State | SubMachine) -> None:
    node.uid = member.id
    if node.draw_label() != member.name or not node.label:
        node.rename(member.name)
    left, top = corner_of(node.parent) if node.parent else (0, 0)
    node.location = member.position[0] - left, -member.position[1] - top


def _apply_state(node: AnimatorState, state: State, clips: _Clips) -> None:
    node.loop, node.speed, node.mirror = state.loop, state.speed, state.mirror
    _point(node.speed_parameter, state.speed_parameter)
    motion = state.motion
    if isinstance(motion, BlendTree):
        _apply_blend_tree(node, motion, clips)
    elif isinstance(motion, MatchingMotion):
        node.motion, node.database = "MATCHING", motion.database
    elif isinstance(motion, DistanceMotion):
        node.motion, node.distance_mode = "DISTANCE", motion.mode.name
        _apply_clip(node.clip, motion.motion, clips)
    else:
        node.motion = "CLIP"
        _apply_clip(node.clip, motion, clips)


def _apply_blend_tree(node: AnimatorState, motion: BlendTree, clips: _Clips) -> None:
    if node.motion.startswith("BLEND") and compile_blend_tree(node, node, clips.swaps) == motion:
        return
    _apply_axes(node, motion)
    node.children.clear()
    for parent, uid, child in _rows(motion, ""):
        row = node.children.add()
        row.parent, row.uid, row.position = parent, uid, child.position
        row.speed, row.offset, row.mirror = child.speed, child.offset, child.mirror
        if isinstance(child.motion, BlendTree):
            _apply_axes(row, child.motion)
        else:
            _apply_clip(row, child.motion, clips)


def _rows(tree: BlendTree, parent: str) -> Iterator[tuple[str, str, BlendChild]]:
    for child in tree.children:
        uid = new_id() if isinstance(child.motion, BlendTree) else ""
        yield parent, uid, child
        yield from _rows(child.motion, uid) if isinstance(child.motion, BlendTree) else ()


def _apply_axes(owner: Any, motion: BlendTree) -> None:
    owner.motion = "BLEND_2D" if len(motion.parameters) > 1 else "BLEND_1D"
    for use, uid in zip(owner.blend_uses(), motion.parameters, strict=False):
        _point(use, uid)


def _apply_clip(clip: AnimatorClip, motion: ClipMotion, clips: _Clips) -> None:
    present = compile_clip(clip, clips.swaps)
    if present == motion and (clip.action or motion.clip not in clips.actions):
        return
    if present.clip != motion.clip or not clip.action:
        clip.action = clips.actions.get(motion.clip)
    clip.missing = "" if clip.action else motion.clip
    unmarked = _without(motion.events, marker_events(clips.swaps.get(clip.action, clip.action)) if clip.action else [])
    clip.use_markers = unmarked is not None
    clip.events.clear()
    for event in motion.events if unmarked is None else unmarked:
        stored = clip.events.add()
        stored.time, stored.function, stored.number, stored.text = event.time, event.function, event.number, event.text


def _without(events: tuple[Event, ...], markers: list[Event]) -> list[Event] | None:
    """The events that no marker stands for. None if a marker would add an event."""
    left = list(events)
    for marker in markers:
        alike = (it for it in left if it.function == marker.function and not (it.number or it.text))
        same = next((it for it in alike if abs(it.time - marker.time) < 1e-7), None)
        if same is None:
            return None
        left.remove(same)
    return left


def _point(use: AnimatorParameterUse, uid: str) -> None:
    if parameter := parameter_by_id(root_of(use.id_data), uid):
        use.point_at(parameter)
    elif use.uid != uid:
        use.uid = use.name = uid


def _apply_transitions(
    tree: AnimatorTree, transitions: tuple[Transition, ...], nodes: Mapping[str, Any], homes: dict[Any, str]
) -> None:
    sources = {transition.id: transition.source for transition in transitions}
    for node in sources_in(tree):
        uid = source_id(node, homes)
        remove_where(
            node.transitions,
            lambda it, uid=uid: it.target not in nodes and it.target != EXIT if it.mute else sources.get(it.uid) != uid,  # type: ignore[misc]
        )
    holders = {stored.uid: node for node, stored in transitions_of(tree)}
    for rank, transition in enumerate(transitions):
        if node := holders.get(transition.id):
            stored = next(it for it in node.transitions if it.uid == transition.id)
        elif node := _any_state(tree) if transition.source == ANY_STATE else nodes.get(transition.source):
            stored = node.transitions.add()
        else:
            continue  # it leaves a state that doesn't exist, so it could never fire
        stored.uid, stored.target, stored.rank = transition.id, transition.target, rank
        _apply_transition(stored, transition)
        if transition.target == EXIT:
            add_terminals(node.id_data, (EXIT_NODE,))
    renumber(tree)  # a muted one may have shared its rank


def _any_state(tree: AnimatorTree) -> Any:
    found = next((node for node in tree.nodes if node.bl_idname == ANY), None)
    return found or add_node(tree, ANY, beside_states(tree, 120))


def _apply_transition(stored: Any, transition: Transition) -> None:
    for field in TRANSITION_SETTINGS:
        setattr(stored, field, getattr(transition, field))
    while len(stored.conditions) > len(transition.conditions):
        stored.conditions.remove(len(transition.conditions))
    for place, condition in enumerate(transition.conditions):
        row = stored.conditions[place] if place < len(stored.conditions) else stored.conditions.add()
        row.comparison, row.value = condition.comparison.name, condition.value
        _point(row.parameter, condition.parameter)
