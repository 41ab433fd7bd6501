"""The editor's ties to the scene: the rig that plays the shown graph, and what its preview is doing."""

from collections.abc import Iterable
from dataclasses import dataclass

import bpy

from ..model.graph import origin
from ..nodes.lookup import graph_of, layer_place, root_of
from ..nodes.problems import tree_problems
from ..nodes.tree import AnimatorTree
from ..offline.graph.problem import Problem
from ..preview.audition import Audition, Cue
from ..preview.locomotion.run import run_of
from ..preview.playback import playback_of
from ..preview.settings import preview_settings
from ..preview.waiting import Exits
from ..runtime.events import PlaybackEvent
from ..runtime.rules import Status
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
    visits: list[PlaybackEvent]  # the states entered, newest first
    exits: Exits
    audition: Audition | None  # if it shows a state or a transition of this layer by itself
    is_playing: bool

    @property
    def status(self) -> Status:
        return Status(self.state, self.progress, self.transition, self.share)

    def position_in(self, cue: Cue) -> float | None:
        """Where the audition stands, if it is of this."""
        shown = self.audition and (self.audition.cue.state, self.audition.cue.transition)
        return self.audition.position if shown == (cue.state, cue.transition) else None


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


def layer_id(tree: AnimatorTree) -> str:
    root = root_of(tree)
    return root.layers[layer_place(root, tree)].uid if root.layers else ""


def live_of(root: AnimatorTree, tree: AnimatorTree) -> Live | None:
    rig, uid = rig_of(root), layer_id(tree)
    playback = playback_of(rig)
    if not playback or uid not in playback.exits:
        return None
    animator, exits, place = playback.animator, playback.exits[uid], list(playback.exits).index(uid)
    audition, run = playback.audition, run_of(rig)
    plays_layer = place < len(animator.stepper.graph.layers) and not (run and run.sets_graph_aside)
    if not (audition.cue.layer == uid if audition else plays_layer):
        return None
    state, progress, transition, share = (
        audition.status() if audition else animator.stepper.status(place, playback.watched)
    )
    values = {it.id: float(animator.get(it.name, playback.watched)) for it in playback.parameters}
    values |= audition.cue.values if audition else {}
    events = [] if audition else [it for it in reversed(playback.recent_events) if it.kind == "event"]
    visits = [] if audition else [it for it in reversed(playback.visits) if it.layer == exits.name]
    lit = transition or _just_fired(exits, state, visits, animator.time)
    shown = progress % 1 if state not in exits.states or exits.states[state].loop else min(progress, 1)
    playing = visits, exits, audition, playback.playing
    return Live(state, progress, shown, transition, share, lit, values, events, animator.time, *playing)


def _just_fired(exits: Exits, state: str, visits: list[PlaybackEvent], now: float) -> str:
    """The id of the cut or short blend that led into `state` a moment ago, if any."""
    if not visits or not visits[0].time or now - visits[0].time >= _FLASH_SECONDS:
        return ""
    left = exits.ids.get(visits[1].name if len(visits) > 1 else "", exits.entry)
    return next((origin(it.id) for it in exits.of(left) if it.target == state and it.duration < _FLASH_SECONDS), "")
