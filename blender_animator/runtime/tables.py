"""One layer as padded columns, which numpy can index for many instances at once."""

from functools import reduce

import numpy as np

from ..model.arrays import Bools, Ints
from ..model.clip_table import ClipTable
from ..model.compiled_graph import NONE, CompiledLayer, StateKind, most_clips
from .events import Labels
from .padding import padded
from .parameters import Parameters


class StateTable:
    """States, and the motions they play. A plain state's motion is at the state's own index."""

    def __init__(self, layer: CompiledLayer, clips: ClipTable, labels: Labels) -> None:
        self.states, self.entry = layer.states, layer.entry
        self.index = {state.id: place for place, state in enumerate(self.states)}
        self.speed = np.array([state.speed for state in self.states])
        self.limit = np.array([np.inf if state.loop else 1.0 for state in self.states])
        self.enter_label = np.array([labels.code("enter", state.name, layer.name) for state in self.states])
        self.matching = [place for place, state in enumerate(self.states) if state.kind is StateKind.MATCHING]
        self.varies = np.array([state.speed_parameter != NONE or bool(state.trees) for state in self.states])
        scaled = np.array([state.speed_parameter for state in self.states])
        self.speed_parameters = {place: scaled == place for place in set(scaled.tolist()) - {NONE}}

        motions = [state.motions[0] for state in self.states]
        self.trees = {}  # by state: its blend spaces, and its first clip's row of the motions
        for place, state in enumerate(self.states):
            if state.trees:
                self.trees[place] = state.trees, len(motions)
                motions += state.motions
        self.slots = max((most_clips(spaces) for spaces, _ in self.trees.values()), default=1)
        self.clip_seconds = (clips.frames - 1) / clips.rates
        self.clip = np.array([max(motion.clip, 0) for motion in motions])
        self.shows = np.array([motion.clip != NONE for motion in motions], float)
        self.seconds = np.array([motion.seconds for motion in motions])
        self.offset = np.array([motion.offset for motion in motions])
        self.has_offsets = bool(self.offset.any())
        # Shape (most, motions). Padding has label -1; with no events, `most` is 0.
        most = max(len(motion.events) for motion in motions)
        self.event_time = padded([[event.time for event in motion.events] for motion in motions], 0.0)[:most]
        codes = [[labels.code("event", e.function, layer.name, e.number, e.text) for e in m.events] for m in motions]
        self.event_label = padded(codes, -1)[:most]


class TransitionTable:
    """For each state, the transitions to try in order, as columns of shape (most, states) padded with dead ones."""

    def __init__(self, layer: CompiledLayer, parameters: Parameters) -> None:
        # The last row, which -1 also names, stands for no transition.
        self.transitions = transitions = layer.transitions
        self.target = np.array([t.target for t in transitions] + [0])
        self.offset = np.array([t.offset for t in transitions] + [0.0])
        self.duration = np.array([t.duration for t in transitions] + [0.0])
        self.exit_time = np.array([t.exit_time for t in transitions] + [np.inf])
        self.locks = (self.duration > 0) & np.array([not t.interruptible for t in transitions] + [False])
        self.interrupts = np.array([t.interrupts for t in transitions] + [False])
        self.may_interrupt = bool(self.interrupts.any())
        self.ends_trying = self.locks & (not self.may_interrupt)

        needs = np.stack([*(parameters.mask(t.conditions) for t in transitions), parameters.mask(())], axis=1)
        self.keeps = ~(needs & parameters.trigger_bits[:, None])  # (words, transitions)
        self.uses_triggers = bool((~self.keeps).any())

        self.choices = padded([state.choices for state in layer.states], -1)
        self.choice_needs, self.choice_exit = needs[:, self.choices], self.exit_time[self.choices]
        self.exits = padded([state.exit_times for state in layer.states], np.inf)

    def holding(self, states: Ints, instances: Ints, parameters: Parameters) -> Bools:
        """Whether the conditions of each instance's choices hold, shape (most, instances)."""
        words = zip(parameters.bits, self.choice_needs, strict=True)
        return reduce(np.logical_and, [(needs.take(states, axis=1) & ~bits[instances]) == 0 for bits, needs in words])
