"""A node tree to a Graph. Nothing here writes, so it is safe in draw code."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any

import bpy
import numpy as np

from ..model.errors import AnimatorError
from ..model.graph import (
    ANY_STATE,
    BlendChild,
    Blending,
    BlendTree,
    ClipMotion,
    Comparison,
    Condition,
    DistanceMode,
    DistanceMotion,
    Event,
    Graph,
    Layer,
    MatchingMotion,
    Motion,
    Parameter,
    ParameterKind,
    State,
    Target,
    Transition,
)
from ..scene.properties.rigs import clip_name, engine_name
from .clips import AnimatorClip, marker_events
from .lookup import STATE, corner_of, entry_id, root_of, states_of, transitions_of, version_refusal
from .states import AnimatorState
from .transitions import AnimatorTransition
from .tree import AnimatorLayer, AnimatorTree


def compile_graph(
    tree: bpy.types.NodeTree, rig: bpy.types.Object | None = None, bones: Collection[str] | None = None
) -> Graph:
    """What the user drew, finished or not, without the muted transitions.

    `rig` gives the children of masked bones, and `bones`, if given, limits them to those that are exported.
    """
    root = root_of(tree)
    if refusal := version_refusal(root):
        raise AnimatorError(refusal)
    layers = tuple(
        _layer(layer, layer.tree if place else root, _mask(layer, rig, bones))
        for place, layer in enumerate(root.layers)
    )
    parameters = tuple(
        Parameter(it.uid, it.name, ParameterKind[it.kind], typed(it.default), it.source) for it in root.parameters
    )
    layers = layers or (Layer("base", "Base", ()),)
    return Graph(layers, parameters, Blending[root.blending], root.root_motion, Target[root.target])


@lru_cache(maxsize=4096)
def typed(stored: float) -> float:
    """The number that the user typed: 0.3, where Blender's single precision holds 0.30000001192."""
    return float(str(np.float32(stored))) + 0.0


def _layer(layer: AnimatorLayer, tree: AnimatorTree | None, mask: tuple[str, ...] | None) -> Layer:
    states = tuple(map(_state, states_of(tree))) if tree else ()
    transitions = tuple(_transition(node, it) for node, it in (transitions_of(tree) if tree else ()) if not it.mute)
    entry = entry_id(tree) if tree else ""
    return Layer(layer.uid, layer.name, states, transitions, entry, typed(layer.weight), layer.mode == "ADDITIVE", mask)


def _mask(layer: AnimatorLayer, rig: bpy.types.Object | None, kept: Collection[str] | None) -> tuple[str, ...] | None:
    if not layer.use_mask:
        return None
    bones = rig.data.bones if rig and isinstance(rig.data, bpy.types.Armature) else None
    names = []
    for row in layer.mask:
        bone = bones.get(row.name) if bones else None
        if bone and row.children:
            family = [engine_name(each) for each in (bone, *bone.children_recursive)]
            names += [name for name in family if kept is None or name in kept]
        elif row.name:
            names.append(engine_name(bone) if bone else row.name)
    return tuple(dict.fromkeys(names))


def _state(node: AnimatorState) -> State:
    x, y = corner_of(node)
    speed_parameter = node.speed_parameter.uid
    return State(
        node.uid, node.draw_label(), _motion(node), node.loop, typed(node.speed), speed_parameter, (typed(x), typed(-y))
    )


def _motion(node: AnimatorState) -> Motion:
    kind = node.motion
    if kind == "CLIP":
        return compile_clip(node.clip)
    if kind == "DISTANCE":
        return DistanceMotion(compile_clip(node.clip), DistanceMode[node.distance_mode])
    if kind == "MATCHING":
        return MatchingMotion(node.database)
    children = (BlendChild(compile_clip(it), (typed(it.position[0]), typed(it.position[1]))) for it in node.children)
    return BlendTree(tuple(use.uid for use in node.blend_uses()), tuple(children))


def compile_clip(clip: AnimatorClip) -> ClipMotion:
    action = clip.action
    events = [Event(typed(event.time), event.function.strip()) for event in clip.events]
    if action and clip.use_markers and (marked := marker_events(action)):
        events = sorted(marked + events, key=lambda event: event.time)
    return ClipMotion(clip_name(action) if action else clip.missing, tuple(events))


def _transition(node: Any, stored: AnimatorTransition) -> Transition:
    return Transition(
        stored.uid,
        node.uid if node.bl_idname == STATE else ANY_STATE,
        stored.target,
        tuple(Condition(it.parameter.uid, Comparison[it.comparison], typed(it.value)) for it in stored.conditions),
        stored.has_exit_time,
        typed(stored.exit_time),
        typed(stored.offset),
        typed(stored.duration),
        stored.interruptible,
        stored.to_self,
    )
