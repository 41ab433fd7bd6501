"""A Graph to a node tree."""

from collections.abc import Mapping
from typing import Any

import bpy

from ..model.graph import (
    ANY_STATE,
    BlendTree,
    ClipMotion,
    DistanceMotion,
    Event,
    Graph,
    Layer,
    MatchingMotion,
    Parameter,
    State,
    Transition,
)
from .clips import AnimatorClip, marker_events
from .compile import compile_clip, compile_graph
from .edits import add_node, add_terminals, beside_states, new_tree, own_tree, remove_where, set_entry
from .lookup import ANY, STATE, corner_of, parameter_by_id, root_of, sources_of, states_of, transitions_of
from .parameters import AnimatorParameterUse
from .session import quiet
from .states import AnimatorState
from .tree import AnimatorLayer, AnimatorTree

Actions = Mapping[str, bpy.types.Action]


def build_tree(graph: Graph, actions: Actions, name: str) -> AnimatorTree:
    """A new tree that compiles to `graph`, to single precision. `actions` are by clip name."""
    root = new_tree(name)
    apply_graph(root, graph, actions)
    for layer in root.layers:
        tree = own_tree(root, layer)
        add_terminals(tree)
        tree.nodes.active = None
    return root


def apply_graph(root: AnimatorTree, graph: Graph, actions: Actions, rig: bpy.types.Object | None = None) -> None:
    """Change `root` until it compiles to `graph`. Frames, colours, muted transitions and the selection stay."""
    masks = {layer.id: layer.mask for layer in compile_graph(root, rig).layers}
    with quiet():
        root.blending, root.root_motion, root.target = graph.blending.name, graph.root_motion, graph.target.name
        _apply_parameters(root, graph.parameters)
        if graph.layers:
            root.layers[0].uid = graph.layers[0].id  # the base layer's nodes are the root's, whatever it is called
            _match_rows(root.layers, [layer.id for layer in graph.layers])
        for stored, layer in zip(root.layers, graph.layers, strict=False):
            stored.name, stored.weight = layer.name, layer.weight
            stored.mode = "ADDITIVE" if layer.additive else "OVERRIDE"
            if layer.mask != masks.get(layer.id):
                _apply_mask(stored, layer.mask)
            _apply_layer(own_tree(root, stored), layer, actions)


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


def _apply_layer(tree: AnimatorTree, layer: Layer, actions: Actions) -> None:
    wanted = {state.id for state in layer.states}
    for node in states_of(tree):
        if node.uid not in wanted:
            tree.nodes.remove(node)
    nodes = {node.uid: node for node in states_of(tree)}
    for state in layer.states:
        if state.id not in nodes:
            nodes[state.id] = add_node(tree, STATE, (0, 0))
        _apply_state(nodes[state.id], state, actions)
    set_entry(tree, layer.entry)
    _apply_transitions(tree, layer.transitions, nodes)


def _apply_state(node: AnimatorState, state: State, actions: Actions) -> None:
    node.uid, node.loop, node.speed = state.id, state.loop, state.speed
    if node.draw_label() != state.name or not node.label:
        node.rename(state.name)
    left, top = corner_of(node.parent) if node.parent else (0, 0)
    node.location = state.position[0] - left, -state.position[1] - top
    _point(node.speed_parameter, state.speed_parameter)
    motion = state.motion
    if isinstance(motion, BlendTree):
        _apply_blend_tree(node, motion, actions)
    elif isinstance(motion, MatchingMotion):
        node.motion, node.database = "MATCHING", motion.database
    elif isinstance(motion, DistanceMotion):
        node.motion, node.distance_mode = "DISTANCE", motion.mode.name
        _apply_clip(node.clip, motion.motion, actions)
    else:
        node.motion = "CLIP"
        _apply_clip(node.clip, motion, actions)


def _apply_blend_tree(node: AnimatorState, motion: BlendTree, actions: Actions) -> None:
    node.motion = "BLEND_2D" if len(motion.parameters) > 1 else "BLEND_1D"
    for use, uid in zip(node.blend_uses(), motion.parameters, strict=False):
        _point(use, uid)
    while len(node.children) > len(motion.children):
        node.children.remove(len(motion.children))
    for place, child in enumerate(motion.children):
        clip = node.children[place] if place < len(node.children) else node.children.add()
        clip.position = child.position
        if isinstance(child.motion, ClipMotion):
            _apply_clip(clip, child.motion, actions)


def _apply_clip(clip: AnimatorClip, motion: ClipMotion, actions: Actions) -> None:
    if compile_clip(clip) == motion and (clip.action or motion.clip not in actions):
        return
    if compile_clip(clip).clip != motion.clip or not clip.action:
        clip.action = actions.get(motion.clip)
    clip.missing = "" if clip.action else motion.clip
    unmarked = _without(motion.events, marker_events(clip.action) if clip.action else [])
    clip.use_markers = unmarked is not None
    clip.events.clear()
    for event in motion.events if unmarked is None else unmarked:
        stored = clip.events.add()
        stored.time, stored.function = event.time, event.function


def _without(events: tuple[Event, ...], markers: list[Event]) -> list[Event] | None:
    """The events that no marker stands for. None if a marker would add an event."""
    left = list(events)
    for marker in markers:
        same = next((it for it in left if it.function == marker.function and abs(it.time - marker.time) < 1e-7), None)
        if same is None:
            return None
        left.remove(same)
    return left


def _point(use: AnimatorParameterUse, uid: str) -> None:
    if parameter := parameter_by_id(root_of(use.id_data), uid):
        use.point_at(parameter)
    elif use.uid != uid:
        use.uid = use.name = uid


def _apply_transitions(tree: AnimatorTree, transitions: tuple[Transition, ...], nodes: Mapping[str, Any]) -> None:
    sources = {transition.id: transition.source for transition in transitions}
    for node in sources_of(tree):
        uid = getattr(node, "uid", ANY_STATE)
        remove_where(
            node.transitions,
            lambda it, uid=uid: it.target not in nodes if it.mute else sources.get(it.uid) != uid,  # type: ignore[misc]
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
    for rank, (_, stored) in enumerate(transitions_of(tree)):
        stored.rank = rank  # a muted one may have shared its rank


def _any_state(tree: AnimatorTree) -> Any:
    found = next((node for node in tree.nodes if node.bl_idname == ANY), None)
    return found or add_node(tree, ANY, beside_states(tree, 120))


def _apply_transition(stored: Any, transition: Transition) -> None:
    for field in ("has_exit_time", "exit_time", "offset", "duration", "interruptible", "to_self"):
        setattr(stored, field, getattr(transition, field))
    while len(stored.conditions) > len(transition.conditions):
        stored.conditions.remove(len(transition.conditions))
    for place, condition in enumerate(transition.conditions):
        row = stored.conditions[place] if place < len(stored.conditions) else stored.conditions.add()
        row.comparison, row.value = condition.comparison.name, condition.value
        _point(row.parameter, condition.parameter)
