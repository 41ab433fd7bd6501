"""One layer of a graph as arrays. What the graph leaves unfinished gets a harmless meaning here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from ..model.arrays import Bools, Floats, Ints
from ..model.clip_table import ClipTable
from ..model.graph import BlendTree, ClipMotion, Layer, State, Transition, clip_motions, tried_from
from .blend_space import BlendSpace
from .events import Labels
from .parameters import Parameters

Order = Callable[[str, Sequence[Transition]], list[Transition]]

INSTANT = 1e-9  # seconds; times that differ by no more are equal
EMPTY_SECONDS = 1.0  # how long a state without a clip lasts


@dataclass(frozen=True, eq=False)
class Tree:
    space: BlendSpace
    parameters: tuple[str, ...]
    motions: Ints  # (children,) rows of the motion table


class StateTable:
    """States, and the clip motions they play: one row for a plain state, one for each child of a blend tree."""

    def __init__(self, layer: Layer, bake: ClipTable, rest_clip: int | None, labels: Labels) -> None:
        """A state without a clip shows `rest_clip`, or nothing where that is None."""
        self.states = layer.states or (State("", "", ClipMotion("")),)
        self.index = {state.id: place for place, state in enumerate(self.states)}
        self.entry = self.index.get(layer.entry, 0)
        self.speed = np.maximum([float(state.speed) for state in self.states], 0)
        self.limit = np.array([np.inf if state.loop else 1.0 for state in self.states])
        self.enter_label = np.array([labels.code("enter", state.name, layer.name) for state in self.states])
        self.clip_seconds = (bake.frames - 1) / bake.rates
        places = {clip.name: place for place, clip in enumerate(bake.clips) if clip.name}
        motions = self._gather_motions(places)
        self.slots = max((tree.space.slots for tree in self.trees.values()), default=1)
        self.clip = np.array([places.get(motion.clip, rest_clip or 0) for motion in motions])
        found = np.array([motion.clip in places for motion in motions])
        self.shows = (found | (rest_clip is not None)).astype(float)
        self.seconds = np.where(found, self.clip_seconds[self.clip], EMPTY_SECONDS)
        self.event_time, self.event_label = _events(motions, layer.name, labels)
        self.speed_parameters = {
            key: np.array([state.speed_parameter == key for state in self.states])
            for key in {state.speed_parameter for state in self.states} - {""}
        }
        self.varies = np.array([bool(s.speed_parameter) or n in self.trees for n, s in enumerate(self.states)])

    def _gather_motions(self, places: dict[str, int]) -> list[ClipMotion]:
        """A state's own row comes first, at the state's index."""
        motions = [next(iter(clip_motions(state.motion)), ClipMotion("")) for state in self.states]
        self.trees: dict[int, Tree] = {}
        for place, state in enumerate(self.states):
            if not isinstance(state.motion, BlendTree):
                continue
            if children := [child for child in state.motion.children if child.motion.clip in places]:
                keys = state.motion.parameters[:2] or ("",)
                space = BlendSpace(np.array([child.position[: len(keys)] for child in children], float))
                self.trees[place] = Tree(space, keys, len(motions) + np.arange(len(children)))
                motions += [child.motion for child in children]
        return motions


class TransitionTable:
    """For each state, the transitions to try in order, as columns of shape (most, states) padded with dead ones."""

    def __init__(self, layer: Layer, states: StateTable, parameters: Parameters, tried: Order = tried_from) -> None:
        self.transitions = [t for t in layer.transitions if _can_start(t, states, parameters)]
        self.target = np.array([states.index[t.target] for t in self.transitions] + [0])
        self.offset = np.clip([t.offset for t in self.transitions] + [0.0], 0, states.limit[self.target])
        self.duration = np.array([t.duration if t.duration > INSTANT else 0.0 for t in self.transitions] + [0.0])
        # The last row, which -1 also names, stands for no transition.
        self.locks = (self.duration > 0) & np.array([not t.interruptible for t in self.transitions] + [False])
        needs = np.stack([*(parameters.mask(t.conditions) for t in self.transitions), parameters.mask(())], axis=1)
        self.keeps = ~(needs & parameters.trigger_bits[:, None])  # (words, transitions)
        self.uses_triggers = bool((~self.keeps).any())
        places = {id(transition): place for place, transition in enumerate(self.transitions)}
        self.choices = _padded([[places[id(t)] for t in tried(s.id, self.transitions)] for s in states.states], -1)
        self.choice_needs = needs[:, self.choices]
        exits = np.array([t.exit_time if t.has_exit_time else -np.inf for t in self.transitions] + [np.inf])
        self.choice_exit = np.where(exits[self.choices] > states.limit, np.inf, exits[self.choices])
        self.exits = _padded([sorted(set(column[np.isfinite(column)])) for column in self.choice_exit.T], np.inf)

    def holding(self, states: Ints, instances: Ints, parameters: Parameters) -> Bools:
        """Whether the conditions of each instance's choices hold, shape (most, instances)."""
        words = zip(parameters.bits, self.choice_needs, strict=True)
        return reduce(np.logical_and, [(needs.take(states, axis=1) & ~bits[instances]) == 0 for bits, needs in words])


def _can_start(transition: Transition, states: StateTable, parameters: Parameters) -> bool:
    known = all(condition.parameter in parameters.by_id for condition in transition.conditions)
    return known and transition.target in states.index and bool(transition.conditions or transition.has_exit_time)


def _events(motions: list[ClipMotion], layer: str, labels: Labels) -> tuple[Floats, Ints]:
    """Times and labels in time order, shape (most, motions). Padding has label -1; with no events, `most` is 0."""
    events = [sorted((e for e in m.events if 0 <= e.time <= 1 and e.function), key=lambda e: e.time) for m in motions]
    most = max(map(len, events))
    times = _padded([[event.time for event in row] for row in events], 0.0)
    codes = _padded([[labels.code("event", event.function, layer) for event in row] for row in events], -1)
    return times[:most], codes[:most]


def _padded(columns: Sequence[Sequence[float]], filler: float) -> np.ndarray:
    table = np.full((max(1, *map(len, columns)), len(columns)), filler)
    for place, column in enumerate(columns):
        table[: len(column), place] = column
    return table
