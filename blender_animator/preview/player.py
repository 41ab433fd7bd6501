"""One character's crowd as it plays. It holds no Blender data, which undo or loading would pull from under it."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Protocol

from bpy.types import Object

from ..model.arrays import Floats
from ..model.character import Character
from ..model.clip import Clip
from ..model.compiled_graph import CompiledParameter
from ..model.errors import AnimatorError, Report
from ..model.graph import MatchingMotion, ParameterKind
from ..offline.asset import AssetBuilder
from ..offline.graph.compiler import playing_layers
from ..offline.locomotion.database import locomotion_motions
from ..offline.mesh.detail_levels import detail_levels_of
from ..offline.mesh.weld import box_of
from ..render.layout import turned
from ..render.renderer import Crowd
from ..render.variety import TICKS_A_SECOND
from ..runtime.animator import Animator
from ..runtime.events import PlaybackEvent, PlaybackEvents
from .audition import Audition, Cue
from .crowd_spec import CrowdSpec, footing_of
from .waiting import Exits

_RECENT = 20
_VISITS = 100  # for all layers together


@dataclass(frozen=True, slots=True)
class Step:
    seconds: float


@dataclass(frozen=True, slots=True)
class Change:
    name: str
    value: float
    instance: int | None  # None for all


@dataclass(frozen=True, slots=True)
class Firing:
    """Variety fired triggers. For whom is worked out again when needed, since a list would grow with the crowd."""

    ticks: range


class PlaybackDriver(Protocol):
    """Takes over stepping, and moves the instances through `animator.positions` and `animator.headings`."""

    def restart(self, playback: "Playback") -> None:
        """`playback.animator` is a new one: after Reset, or a change of the crowd's settings."""

    def reload(self, playback: "Playback", character: Character) -> None:
        """Play on with an edited character, in place of `playback.animator.reload`."""

    def follow(self, rig: Object, scene_changed: bool) -> None:
        """Called ten times a second, to pick up settings and objects."""

    def recording(self, name: str, rate: float, last_seconds: float) -> Clip:
        """The end of the watched instance's run, with its roots in the world."""

    def step(self, playback: "Playback", seconds: float) -> PlaybackEvents | None:
        """Let time pass, in place of `playback.animator.step`."""

    def draw(self, playback: "Playback") -> None:
        """Draw overlays in the 3D viewport, in world space, after the crowd."""


class Playback:
    def __init__(self, character: Character, spec: CrowdSpec) -> None:
        self._builder = AssetBuilder()
        self.driver: PlaybackDriver | None = None
        self.character, self.spec = self.built(character, spec), spec
        self.box = box_of(character.meshes, character.skeleton)
        self.playing = True
        self.watched = 0
        self.watched_only = False  # whom `set_parameter` is for
        self.recent_events: deque[PlaybackEvent] = deque(maxlen=_RECENT)  # of the watched instance, newest last
        self.visits: deque[PlaybackEvent] = deque(maxlen=_VISITS)  # the states that it entered, likewise
        self.audition: Audition | None = None  # shown in place of the crowd
        self.keyboard: object = None  # the keys that play it, if any
        self.history: list[Step | Change | Firing] = []  # since the crowd started
        self.problem = ""  # why the last edit isn't shown
        self.warnings: list[str] = []
        self._set_for_all: dict[str, float] = {}
        self._crowd: Crowd | None = None
        self._first_state = ""  # chosen in place of the entry
        self._stands_on_origin = False
        self.animator = spec.animator(self.character, self.box)
        self.exits = _exits_of(self.character)

    def built(self, character: Character, spec: CrowdSpec, driven: bool = False) -> Character:
        """With the asset that an export would hold. The pose database is slow to build, so it waits until it plays."""
        idles = character.locomotion and any(isinstance(m, MatchingMotion) for m in locomotion_motions(character))
        return self._builder.build(character, spec.precision, Report(), bool(driven or self.driver or idles))

    @property
    def parameters(self) -> tuple[CompiledParameter, ...]:
        return self.animator.stepper.graph.parameters  # a driver may play a graph of its own

    def choices(self) -> list[str]:
        """The states to choose from, where no transition would ever lead to them: the clips, without a graph."""
        return [] if self.driver else _unconnected_states(self.animator)

    def choose(self, state: str) -> None:
        """Start over in one of `choices`."""
        self._first_state = state
        self.rearrange(self.spec)

    def set_parameter(self, name: str, value: float = 1.0) -> None:
        """For all, or for the watched instance if `watched_only`. It takes effect at the next step."""
        self._set(name, value, self.watched if self.watched_only else None)
        self.audition = self._crowd = None

    def resume(self) -> None:
        """Play the graph on from where it stood."""
        self.playing, self.audition, self._crowd = True, None, None

    def show(self, cue: Cue, position: float | None = None) -> None:
        """Audition a state or a transition: held at `position`, or else playing."""
        known, self._crowd = self.audition, None
        if known and known.cue == cue and position is not None:
            known.seek(position)
        else:
            is_same = known and replace(known.cue, values=cue.values) == cue
            start = known.position if is_same and position is None else position
            self.audition = Audition(cue, self.character.graph, self.animator.stepper, self.watched, start)
        self.playing = position is None

    def note(self, events: PlaybackEvents) -> None:
        own = events.of(self.watched)
        self.recent_events.extend(own)
        self.visits.extend(event for event in own if event.kind == "enter")

    def forget_events(self) -> None:
        self.recent_events.clear()
        self.visits.clear()

    def step(self, seconds: float) -> None:
        self._crowd = None
        if self.audition:
            self.audition.step(seconds)
            return
        first = int(self.animator.time * TICKS_A_SECOND)
        events = self.driver.step(self, seconds) if self.driver else self.animator.step(seconds)
        if events:
            self.note(events)
        if self.history and isinstance(last := self.history[-1], Step):  # the rules don't depend on the step size
            self.history[-1] = Step(last.seconds + seconds)
        else:
            self.history.append(Step(seconds))
        self._fire(range(first, int(self.animator.time * TICKS_A_SECOND)))

    def reset(self) -> None:
        """Back to the start, parameters too."""
        self.audition = None
        self._set_for_all.clear()
        self.rearrange(self.spec)

    def rearrange(self, spec: CrowdSpec, character: Character | None = None) -> None:
        """Start another crowd, with the parameters that were set for all. A refusal leaves the old one playing."""
        character = self.built(character or self.character, spec)
        box = self._box_of(character)
        self.animator = self._in_first_state(spec.animator(character, box))
        self.character, self.box = character, box
        self.spec, self.watched, self._crowd = spec, min(self.watched, spec.count - 1), None
        self.forget_events()
        self.history.clear()
        self._stands_on_origin = False
        if self.driver:
            self.driver.restart(self)
        for parameter in self.parameters:
            if parameter.kind is not ParameterKind.TRIGGER and parameter.id in self._set_for_all:
                value = self._set_for_all[parameter.id]
                self._set(parameter.name, round(value) if parameter.kind is ParameterKind.INT else value, None)
        self._follow_character()

    def reload(self, character: Character) -> None:
        """Play an edited character on from where the crowd stands."""
        character = self.built(character, self.spec)
        if self.driver:
            self.driver.reload(self, character)
        else:
            self.animator.reload(character)
        self.box = self._box_of(character)
        self.character, self._crowd = character, None
        self._follow_character()

    def take_over(self, animator: Animator) -> None:
        """Show a driver's own animator, whose positions are where the instances stand."""
        self.animator, self._crowd, self._stands_on_origin = animator, None, True

    def add_detail_levels(self) -> None:
        self.reload(replace(self.character, detail_levels=detail_levels_of(self.character)))

    def watched_at_start(self) -> Animator:
        """An animator of one instance, as the watched one began. `watched_history` plays its take again."""
        return self._in_first_state(self.spec.animator(self.character, self.box, self.watched))

    def watched_history(self) -> Iterator[Step | Change]:
        """`history`, with the triggers that Variety fired for the watched instance."""
        for entry in self.history:
            if isinstance(entry, Firing):
                fired = self.spec.variety.firing(self.character.graph, entry.ticks, self.watched + 1)
                yield from (Change(name, 1.0, self.watched) for name, chosen in fired.items() if chosen[-1])
            else:
                yield entry

    def footings(self, instances: slice) -> Floats:
        """Where the instances stand, shape (count, 3)."""
        if self._stands_on_origin:
            return self.animator.positions[instances]
        return self.animator.positions[instances] + turned(footing_of(self.box), self.animator.headings[instances])

    def crowd(self) -> Crowd:
        """What to draw. Every view of one moment shares it."""
        if self._crowd is None or not self.playing:  # while paused, a script may have moved the animator
            animator, shown = self.animator, slice(self.watched, self.watched + 1) if self.audition else slice(None)
            samples = (self.audition or animator.stepper).samples()
            self._crowd = Crowd(animator.stepper.clips, samples, animator.positions[shown], animator.headings[shown])
        return self._crowd

    def _follow_character(self) -> None:
        self.exits = _exits_of(self.character)
        if old := self.audition:
            try:
                self.audition = Audition(
                    old.cue, self.character.graph, self.animator.stepper, self.watched, old.position
                )
            except AnimatorError:  # what it showed has been deleted
                self.audition, self.playing = None, False

    def _fire(self, ticks: range) -> None:
        fired = self.spec.variety.firing(self.character.graph, ticks, self.animator.count)
        for name in fired.keys() & self.animator.parameters:  # a driver may play a graph of its own
            self.animator.set(name, True, fired[name])
        self.history += [Firing(ticks)] * bool(fired)

    def _in_first_state(self, animator: Animator) -> Animator:
        if self._first_state in _unconnected_states(animator):
            animator.play(self._first_state, animator.progress())
        return animator

    def _box_of(self, character: Character) -> Floats:
        is_same = character.meshes is self.character.meshes and character.skeleton is self.character.skeleton
        return self.box if is_same else box_of(character.meshes, character.skeleton)

    def _set(self, name: str, value: float, instance: int | None) -> None:
        self.animator.set(name, value, instance)
        self.history.append(Change(name, float(value), instance))
        if instance is None:
            self._set_for_all |= {known.id: float(value) for known in self.parameters if known.name == name}


def _exits_of(character: Character) -> dict[str, Exits]:
    """By layer id, in the layers' order."""
    graph = character.graph
    return {layer.id: Exits(layer, graph.parameters) for layer in playing_layers(graph)} if graph else {}


def _unconnected_states(animator: Animator) -> list[str]:
    base = animator.stepper.graph.layers[0]
    return [] if base.transitions or base.empty else [state.name for state in base.states]
