"""The editor's ties to the scene: the rig that plays the shown graph, and what its preview is doing."""

from collections.abc import Iterable
from dataclasses import dataclass

import bpy

from ..model.graph import ANY_STATE, Layer, origin
from ..model.nesting import flattened
from ..nodes.lookup import graph_of, layer_place
from ..nodes.problems import tree_problems
from ..nodes.tree import AnimatorTree
from ..offline.graph.problem import Problem
from ..preview.locomotion.run import run_of
from ..preview.playback import playback_of
from ..preview.settings import preview_settings
from ..runtime.events import PlaybackEvent
from ..scene.properties.rigs import actions_of, find_rig
from .canvas import edited_root

_FLASH_SECONDS = 0.25  # a cut takes no time, yet its arrow should be seen


@dataclass(frozen=True)
class Live:
    """The watched instance, in the shown layer."""

    state: str  # id
    progress: float  # unwrapped
    shown: float  # 0 to 1
    transition: str  # id of the one that is blending
    share: float
    lit: str  # id of the one that is blending or has only just fired
    values: dict[str, float]  # by parameter id
    events: list[PlaybackEvent]  # newest first
    time: float


def rig_of(root: AnimatorTree | None) -> bpy.types.Object | None:
    """The rig that uses the graph: the active one if it does, or else one in preview, or else any."""
    rigs = [obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE" and root and graph_of(obj) == root]
    active = find_rig(bpy.context) if len(rigs) > 1 else None
    return min(rigs, key=lambda rig: (rig != active, playback_of(rig) is None), default=None)


def rig_for(context: bpy.types.Context) -> bpy.types.Object | None:
    return rig_of(edited_root(context)) or find_rig(context)


def actions_for(context: bpy.types.Context) -> list[bpy.types.Action]:
    rig = rig_for(context)
    return actions_of(rig) if rig else list(bpy.data.actions)


def problems_in(root: AnimatorTree) -> list[Problem]:
    rig = rig_of(root)
    return tree_problems(root, rig, preview_settings(rig).classic_fps) if rig else tree_problems(root, None)


def handled_functions() -> Iterable[str]:
    """The events that scripts have registered on the running previews."""
    playbacks = (playback_of(obj) for obj in bpy.context.scene.objects if obj.type == "ARMATURE")
    return [name for playback in playbacks if playback for name in playback.animator.handlers]


def live_of(root: AnimatorTree, tree: AnimatorTree) -> Live | None:
    rig = rig_of(root)
    playback = playback_of(rig)
    graph = playback.character.graph if playback else None
    uid = root.layers[layer_place(root, tree)].uid if root.layers else ""
    place = next((place for place, layer in enumerate(graph.layers) if layer.id == uid), None) if graph else None
    if (
        place is None
        or place >= len(playback.animator.stepper.graph.layers)
        or ((run := run_of(rig)) and run.sets_graph_aside)
    ):
        return None
    animator, layer = playback.animator, graph.layers[place]
    state, progress, transition, share = animator.stepper.status(place, playback.watched)
    loops = next((each.loop for each in layer.states if each.id == state), True)
    recent = list(reversed(playback.recent_events))
    lit = transition or _just_fired(layer, state, recent, animator.time)
    values = {it.id: float(animator.get(it.name, playback.watched)) for it in graph.parameters}
    events = [it for it in recent if it.kind == "event"]
    shown = progress % 1 if loops else min(progress, 1)
    return Live(state, progress, shown, transition, share, lit, values, events, animator.time)


def _just_fired(layer: Layer, state: str, recent: list[PlaybackEvent], now: float) -> str:
    """The id of the cut or short blend that led into `state` a moment ago, if any. `recent` is newest first."""
    entered = [it for it in recent if it.kind == "enter" and it.layer == layer.name]
    if not entered or not entered[0].time or now - entered[0].time >= _FLASH_SECONDS:
        return ""
    layer, before = flattened(layer), entered[1].name if len(entered) > 1 else None
    left = next((each.id for each in layer.states if each.name == before), layer.entry)
    cuts = [it for it in layer.transitions if it.target == state and it.duration < _FLASH_SECONDS]
    return next((origin(it.id) for it in cuts if it.source in (left, ANY_STATE)), "")
