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
    SubMachine,
    Target,
    Transition,
    entry_of,
)
from ..scene.properties.rigs import clip_name, engine_name
from .clips import AnimatorClip, marker_events
from .lookup import (
    ANY,
    ENTRY,
    corner_of,
    entry_id,
    machines_of,
    root_of,
    states_of,
    transitions_of,
    trees_in,
    version_refusal,
)
from .overrides import Replacements, replacements_of
from .states import AnimatorState
from .transitions import AnimatorTransition
from .tree import AnimatorLayer, AnimatorTree


def compile_graph(
    tree: bpy.types.NodeTree, rig: bpy.types.Object | None = None, bones: Collection[str] | None = None
) -> Graph:
    """What the user drew, finished or not, without the muted transitions.

    `rig` gives its overrides and the children of masked bones. `bones`, if given, limits those to the exported ones.
    """
    root = root_of(tree)
    if refusal := version_refusal(root):
        raise AnimatorError(refusal)
    layers = tuple(
        _layer(layer, layer.tree if place else root, _mask(layer, rig, bones), replacements_of(rig))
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


def _layer(layer: AnimatorLayer, top: AnimatorTree | None, mask: tuple[str, ...] | None, swaps: Replacements) -> Layer:
    trees = trees_in(top) if top else []
    holders = [machine for tree in trees for machine in machines_of(tree)]
    homes = {machine.tree: machine.uid for machine in holders} | {top: ""}
    leaving = [(node, it) for node, it in (transitions_of(top) if top else ()) if not it.mute]
    return Layer(
        layer.uid,
        layer.name,
        tuple(_state(node, homes[tree], swaps) for tree in trees for node in states_of(tree)),
        tuple(_transition(source_id(node, homes), it) for node, it in leaving),
        entry_id(top) if top else "",
        typed(layer.weight),
        layer.mode == "ADDITIVE",
        mask,
        layer.weight_parameter.uid,
        tuple(
            SubMachine(it.uid, it.draw_label(), entry_id(it.tree) if it.tree else "", homes[it.id_data], _position(it))
            for it in holders
        ),
    )


def source_id(node: Any, homes: dict[Any, str]) -> str:
    """`homes` are the machines' ids by their trees."""
    return (
        ANY_STATE if node.bl_idname == ANY else entry_of(homes[node.id_data]) if node.bl_idname == ENTRY else node.uid
    )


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


def _position(node: bpy.types.Node) -> tuple[float, float]:
    x, y = corner_of(node)
    return typed(x), typed(-y)


def _state(node: AnimatorState, machine: str, swaps: Replacements) -> State:
    settings = node.loop, typed(node.speed), node.speed_parameter.uid, _position(node), node.mirror, machine
    return State(node.uid, node.draw_label(), _motion(node, swaps), *settings)


def _motion(node: AnimatorState, swaps: Replacements) -> Motion:
    kind = node.motion
    if kind == "CLIP":
        return compile_clip(node.clip, swaps)
    if kind == "DISTANCE":
        return DistanceMotion(compile_clip(node.clip, swaps), DistanceMode[node.distance_mode])
    return MatchingMotion(node.database) if kind == "MATCHING" else compile_blend_tree(node, node, swaps)


def compile_blend_tree(state: AnimatorState, tree: Any, swaps: Replacements) -> BlendTree:
    """`tree` is the state, or one of its rows."""
    children = (
        BlendChild(
            compile_blend_tree(state, row, swaps) if row.uid else compile_clip(row, swaps),
            (typed(row.position[0]), typed(row.position[1])),
            typed(row.speed),
            typed(row.offset),
            row.mirror,
        )
        for row in state.rows_of(tree)
    )
    return BlendTree(tuple(use.uid for use in tree.blend_uses()), tuple(children))


def compile_clip(clip: AnimatorClip, swaps: Replacements) -> ClipMotion:
    action = swaps.get(clip.action, clip.action)
    events = [Event(typed(it.time), it.function.strip(), typed(it.number), it.text) for it in clip.events]
    if action and clip.use_markers and (marked := marker_events(action)):
        events = sorted(marked + events, key=lambda event: event.time)
    return ClipMotion(clip_name(action) if action else clip.missing, tuple(events))


def _transition(source: str, stored: AnimatorTransition) -> Transition:
    return Transition(
        stored.uid,
        source,
        stored.target,
        tuple(Condition(it.parameter.uid, Comparison[it.comparison], typed(it.value)) for it in stored.conditions),
        stored.has_exit_time,
        typed(stored.exit_time),
        typed(stored.offset),
        typed(stored.duration),
        stored.interruptible,
        stored.to_self,
        stored.interrupts,
    )
