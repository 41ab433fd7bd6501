"""The animator rules for one instance in plain Python, sharing no logic with the runtime. Blend trees are 1D."""

import math
from dataclasses import dataclass

from blender_animator.model.graph import ANY_STATE, BlendTree, Comparison, ParameterKind, State

EPSILON = 1e-9


@dataclass
class Playhead:
    state: State
    progress: float
    rate: float = 0.0  # progress a second
    parts: list = None  # (clip motion, weight)
    events: tuple = ()


class ReferenceAnimator:
    def __init__(self, graph, lengths):
        """`lengths` are the clips' seconds by name."""
        self.lengths = lengths
        self.values = {p.id: p.default for p in graph.parameters}
        self.kinds = {p.id: p.kind for p in graph.parameters}
        self.ids = {p.name: p.id for p in graph.parameters}
        self.time = 0.0
        self.log = []
        self.layers = [ReferenceLayer(self, layer) for layer in graph.layers]
        self.started = False

    def set(self, name, value=True):
        self.values[self.ids[name]] = float(value)

    def step(self, dt):
        """Returns (time, kind, name, layer) for all that happened."""
        self.log = []
        if not self.started:
            self.started = True
            for layer in self.layers:
                layer.enter(layer.states[layer.drawn.entry], 0.0)
        for layer in self.layers:
            layer.follow_parameters()
            layer.try_transitions()
        left = dt
        while left > EPSILON:
            waits = [layer.until_next_try() for layer in self.layers]
            seconds = min(left, *waits)
            for layer in self.layers:
                layer.advance(seconds)
            self.time += seconds
            left -= seconds
            for layer, wait in zip(self.layers, waits, strict=True):
                if wait <= seconds + EPSILON:
                    layer.try_transitions()
        return self.log

    def holds(self, condition):
        value, kind = self.values[condition.parameter], self.kinds[condition.parameter]
        if kind is ParameterKind.TRIGGER:
            return bool(value)
        if condition.comparison is Comparison.GREATER:
            return value > condition.value
        if condition.comparison is Comparison.LESS:
            return value < condition.value
        return (abs(value - condition.value) < 1e-4) == (condition.comparison is Comparison.EQUALS)


class ReferenceLayer:
    def __init__(self, animator, drawn):
        self.animator, self.drawn = animator, drawn
        self.states = {state.id: state for state in drawn.states}
        shared = [t for t in drawn.transitions if t.source == ANY_STATE]
        self.leaving = {
            key: [t for t in shared if t.to_self or t.target != key] + [t for t in drawn.transitions if t.source == key]
            for key in self.states
        }
        self.current = self.previous = self.blend = None
        self.frozen, self.blend_time, self.entered = [], 0.0, set()

    def enter(self, state, offset):
        self.current = head = Playhead(state, offset if state.loop else min(offset, 1.0))
        self.weigh(head)
        self.entered.add(state.id)
        self.animator.log.append((self.animator.time, "enter", state.name, self.drawn.name))
        margin = EPSILON * head.rate + 1e-12
        self.animator.log += self.events_between(head, head.progress - margin, head.progress + margin)

    def follow_parameters(self):
        for head in (self.previous, self.current):
            if head and (head.state.speed_parameter or isinstance(head.state.motion, BlendTree)):
                self.weigh(head)

    def weigh(self, head):
        state, values = head.state, self.animator.values
        head.parts = [(state.motion, 1.0)]
        if isinstance(state.motion, BlendTree):
            head.parts = line_weights(state.motion.children, values[state.motion.parameters[0]])
        speed = state.speed * (max(values[state.speed_parameter], 0) if state.speed_parameter else 1)
        head.rate = speed / sum(self.animator.lengths[motion.clip] * weight for motion, weight in head.parts)
        head.events = max(head.parts, key=lambda part: part[1])[0].events

    def exit_reached(self, transition):
        head = self.current
        if transition.exit_time > 1 and not head.state.loop:
            return False
        return transition.exit_time <= head.progress + EPSILON * head.rate + 1e-12

    def until_next_try(self):
        wait = self.blend.duration - self.blend_time if self.blend else math.inf
        head = self.current
        if head.rate > 0:
            for t in self.leaving[head.state.id]:
                if t.has_exit_time and not self.exit_reached(t) and (head.state.loop or t.exit_time <= 1):
                    wait = min(wait, (t.exit_time - head.progress) / head.rate)
        return wait

    def try_transitions(self):
        while (not self.blend or self.blend.interruptible) and (transition := self.first_that_qualifies()):
            for condition in transition.conditions:
                if self.animator.kinds[condition.parameter] is ParameterKind.TRIGGER:
                    self.animator.values[condition.parameter] = 0.0
            if transition.duration <= 0:
                self.previous, self.frozen, self.blend = None, [], None
            elif self.blend:
                self.previous, self.frozen, self.blend = None, self.samples(), transition
            else:
                self.previous, self.blend = self.current, transition
            self.blend_time = 0.0
            self.enter(self.states[transition.target], transition.offset)

    def first_that_qualifies(self):
        for t in self.leaving[self.current.state.id]:
            timely = self.exit_reached(t) if t.has_exit_time else t.conditions
            if timely and t.target not in self.entered and all(map(self.animator.holds, t.conditions)):
                return t
        return None

    def advance(self, seconds):
        fired = []
        for head in (self.previous, self.current):
            if head:
                after = head.progress + head.rate * seconds
                after = after if head.state.loop else min(after, 1.0)
                if head.events:
                    margin = EPSILON * head.rate + 1e-12
                    fired += self.events_between(head, head.progress + margin, after + margin)
                head.progress = after
        if fired:
            self.animator.log += in_time_order(fired)
        if seconds > EPSILON:
            self.entered.clear()
        if self.blend:
            self.blend_time += seconds
            if self.blend_time >= self.blend.duration - EPSILON:
                self.previous, self.frozen, self.blend = None, [], None

    def events_between(self, head, low, high):
        laps = range(max(math.floor(low) - 1, 0), math.floor(high) + 1) if head.state.loop else [0]
        return [
            (
                self.animator.time + (max(lap + event.time - head.progress, 0) / head.rate if head.rate else 0),
                "event",
                event.function,
                self.drawn.name,
            )
            for lap in laps
            for event in sorted(head.events, key=lambda event: event.time)
            if low < lap + event.time <= high
        ]

    def samples(self):
        """(clip, seconds, weight) for all that shows."""
        share = self.blend_time / self.blend.duration if self.blend else 1.0
        source = self.shown(self.previous) if self.previous else self.frozen
        sides = ((source, 1 - share), (self.shown(self.current), share))
        return [(clip, seconds, weight * part) for side, part in sides for clip, seconds, weight in side if part]

    def shown(self, head):
        phase = head.progress - (math.floor(head.progress + EPSILON * head.rate) if head.state.loop else 0)
        return [(m.clip, max(phase, 0) * self.animator.lengths[m.clip], weight) for m, weight in head.parts]


def line_weights(children, value):
    places = sorted(child.position[0] for child in children)
    value = min(max(value, places[0]), places[-1])
    below, above = max(p for p in places if p <= value), min(p for p in places if p >= value)
    share = (value - below) / (above - below) if above > below else 1.0
    weights = {below: 1 - share, above: share}
    return [(child.motion, weights[child.position[0]]) for child in children if child.position[0] in weights]


def in_time_order(records):
    """A stable sort by the first field, in which times within EPSILON are equal."""
    instant, instants = -math.inf, {}
    for time in sorted(record[0] for record in records):
        instant = instants[time] = instant if time - instant <= EPSILON else time
    return sorted(records, key=lambda record: instants[record[0]])
