"""The animator rules for one instance in plain Python, sharing no logic with the runtime.

Sub-state machines are walked as it plays, not flattened.
"""

import math
from dataclasses import dataclass
from itertools import combinations

from blender_animator.model.graph import ANY_STATE, EXIT, BlendTree, Comparison, ParameterKind, State, entry_of

EPSILON = 1e-9


@dataclass
class Playhead:
    state: State
    progress: float
    rate: float = 0.0  # progress a second
    parts: list = None  # (clip motion, weight, speed, offset, mirror)
    events: tuple = ()
    offset: float = 0.0  # of the clip that has the events


class ReferenceAnimator:
    def __init__(self, graph, lengths, layer_type=None):
        """`lengths` are the clips' seconds by name."""
        self.lengths = lengths
        self.values = {p.id: p.default for p in graph.parameters}
        self.kinds = {p.id: p.kind for p in graph.parameters}
        self.ids = {p.name: p.id for p in graph.parameters}
        self.time = 0.0
        self.log = []
        self.layers = [(layer_type or ReferenceLayer)(self, layer) for layer in graph.layers]
        self.started = False

    def set(self, name, value=True):
        self.values[self.ids[name]] = float(value)

    def step(self, dt):
        """Returns (time, kind, name, layer, number, text) for all that happened."""
        self.log = []
        if not self.started:
            self.started = True
            for layer in self.layers:
                layer.enter(layer.states[layer.first_state()], 0.0)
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
        self.machines = {machine.id: machine for machine in drawn.machines}
        self.homes = {it.id: it.machine for it in (*drawn.states, *drawn.machines)}
        shared = [t for t in drawn.transitions if t.source == ANY_STATE and t.target != EXIT]
        self.leaving = {
            key: [t for t in shared if t.to_self or not self.lies_in(key, t.target)] + self.own(key)
            for key in self.states
        }
        self.current = self.previous = self.blend = None
        self.frozen, self.blend_time, self.entered = [], 0.0, set()

    def own(self, source):
        return [t for t in self.drawn.transitions if t.source == source]

    def lies_in(self, key, other):
        return key == other or (key != "" and self.lies_in(self.homes[key], other))

    def has_states(self, key):
        return any(self.lies_in(state, key) for state in self.states)

    def default_of(self, machine):
        entry = self.machines[machine].entry if machine else self.drawn.entry
        members = [key for key, home in self.homes.items() if home == machine]
        return next(key for key in [entry, *members] if key and self.has_states(key))

    def first_state(self):
        key = self.default_of("")
        while key in self.machines:
            key = self.default_of(key)
        return key

    def ends(self, source, target, taken=()):
        """Each state that the way to `target` may end in now, best first, with the branches taken."""
        if target in self.states:
            yield target, taken
            return
        if target == EXIT:
            machine = self.homes[source]
            branches = [t for t in self.own(machine) if t.target == EXIT or self.has_states(t.target)]
            otherwise = self.homes.get(machine, "")
        elif self.has_states(target):
            inward = [t for t in self.own(entry_of(target)) if t.target not in (EXIT, target)]
            branches = [t for t in inward if self.lies_in(t.target, target) and self.has_states(t.target)]
            otherwise = self.default_of(target)
        else:
            return
        for branch in branches:
            if all(map(self.animator.holds, branch.conditions)):
                yield from self.ends(branch.source, branch.target, (*taken, branch))
            if not branch.conditions:
                return
        yield from self.ends(None, otherwise, taken)

    def weight(self):
        parameter = self.drawn.weight_parameter
        return self.drawn.weight * (min(max(self.animator.values[parameter], 0), 1) if parameter else 1)

    def enter(self, state, offset):
        self.current = head = Playhead(state, offset if state.loop else min(offset, 1.0))
        self.weigh(head)
        self.entered.add(state.id)
        self.animator.log.append((self.animator.time, "enter", state.name, self.drawn.name, 0, ""))
        margin = EPSILON * head.rate + 1e-12
        self.animator.log += self.events_between(head, head.progress - margin, head.progress + margin)

    def follow_parameters(self):
        for head in (self.previous, self.current):
            if head and (head.state.speed_parameter or isinstance(head.state.motion, BlendTree)):
                self.weigh(head)

    def weigh(self, head):
        state, values = head.state, self.animator.values
        parts = mixed(state.motion, values, 1.0, 1.0, 0.0, state.mirror)
        head.parts = [(m, w, pace, at % 1 if state.loop else min(at, 1), flip) for m, w, pace, at, flip in parts]
        speed = state.speed * (max(values[state.speed_parameter], 0) if state.speed_parameter else 1)
        head.rate = speed / sum(self.animator.lengths[m.clip] / pace * weight for m, weight, pace, *_ in head.parts)
        most = max(part[1] for part in head.parts)
        motion, _, _, head.offset, _ = next(part for part in head.parts if part[1] >= most - 1e-12)
        head.events = motion.events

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
                if (
                    t.has_exit_time
                    and (t.target == EXIT or self.has_states(t.target))
                    and not self.exit_reached(t)
                    and (head.state.loop or t.exit_time <= 1)
                ):
                    wait = min(wait, (t.exit_time - head.progress) / head.rate)
        return wait

    def try_transitions(self):
        while found := self.first_that_qualifies():
            transition, target, branches = found
            for condition in (condition for part in (transition, *branches) for condition in part.conditions):
                if self.animator.kinds[condition.parameter] is ParameterKind.TRIGGER:
                    self.animator.values[condition.parameter] = 0.0
            self.begin(transition, self.states[target])

    def begin(self, transition, target):
        if transition.duration <= 0:
            self.previous, self.frozen, self.blend = None, [], None
        elif self.blend:
            self.previous, self.frozen, self.blend = None, self.freeze(), transition
        else:
            self.previous, self.blend = self.current, transition
        self.blend_time = 0.0
        self.enter(target, transition.offset)

    def freeze(self):
        return self.samples()

    def end_blend(self):
        self.previous, self.frozen, self.blend = None, [], None

    def first_that_qualifies(self):
        for t in self.leaving[self.current.state.id]:
            timely = self.exit_reached(t) if t.has_exit_time else t.conditions
            allowed = not self.blend or self.blend.interruptible or (t.interrupts and t.source == ANY_STATE)
            if timely and allowed and all(map(self.animator.holds, t.conditions)):
                for target, branches in self.ends(t.source, t.target):
                    if target not in self.entered:
                        return t, target, branches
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
                self.end_blend()

    def events_between(self, head, low, high):
        laps = range(max(math.floor(low) - 1, 0), math.floor(high) + 2) if head.state.loop else [0]
        return [
            (
                self.animator.time
                + (max(lap + event.time - head.offset - head.progress, 0) / head.rate if head.rate else 0),
                "event",
                event.function,
                self.drawn.name,
                event.number,
                event.text,
            )
            for lap in laps
            for event in sorted(head.events, key=lambda event: event.time)
            if low < lap + event.time - head.offset <= high
        ]

    def samples(self):
        """(clip, seconds, weight) for all that shows. A clip is its name and whether it is mirrored."""
        share = self.blend_time / self.blend.duration if self.blend else 1.0
        source = self.shown(self.previous) if self.previous else self.frozen
        sides = ((source, 1 - share), (self.shown(self.current), share))
        return [(clip, seconds, weight * part) for side, part in sides for clip, seconds, weight in side if part]

    def shown(self, head):
        samples = []
        for motion, weight, _, offset, mirror in head.parts:
            ahead = head.progress + offset
            phase = max(ahead - math.floor(ahead + EPSILON * head.rate), 0) if head.state.loop else min(ahead, 1)
            samples.append(((motion.clip, mirror), phase * self.animator.lengths[motion.clip], weight))
        return samples


def mixed(motion, values, weight, speed, offset, mirror):
    if not isinstance(motion, BlendTree):
        return [(motion, weight, speed, offset, mirror)]
    weights = line_weights if len(motion.parameters) == 1 else plane_weights
    return [
        part
        for it, share in weights(motion.children, *(values[key] for key in motion.parameters))
        for part in mixed(it.motion, values, weight * share, speed * it.speed, offset + it.offset, mirror ^ it.mirror)
    ]


def line_weights(children, value):
    places = sorted(child.position[0] for child in children)
    value = min(max(value, places[0]), places[-1])
    below, above = max(p for p in places if p <= value), min(p for p in places if p >= value)
    share = (value - below) / (above - below) if above > below else 1.0
    weights = {below: 1 - share, above: share}
    return [(child, weights[child.position[0]]) for child in children if child.position[0] in weights]


def plane_weights(children, x, y):
    """For positions of which no three are on a line and no four on a circle."""
    points, target = [complex(*child.position) for child in children], complex(x, y)

    def area(a, b, c):
        return ((b - a).conjugate() * (c - a)).imag

    def is_delaunay(a, b, c):
        def inside(p):
            turns = ((a, b, c), (b, c, a), (c, a, b))
            return sum(abs(u - p) ** 2 * area(p, v, w) for u, v, w in turns) * area(a, b, c) > 1e-12

        return not any(map(inside, points))

    def on_side(a, b):
        share = min(max(((target - a) / (b - a)).real, 0), 1)
        return abs(a + (b - a) * share - target), {a: 1 - share, b: share}

    sides = [(a, b) for a, b in combinations(points, 2) if len({area(a, b, p) > 0 for p in set(points) - {a, b}}) < 2]
    weights = min((on_side(*side) for side in sides), key=lambda found: found[0])[1]
    for a, b, c in (corners for corners in combinations(points, 3) if is_delaunay(*corners)):
        shares = {u: area(target, v, w) / area(a, b, c) for u, v, w in ((a, b, c), (b, c, a), (c, a, b))}
        weights = shares if min(shares.values()) >= 0 else weights
    return [(child, weights[point]) for child, point in zip(children, points, strict=True) if point in weights]


def in_time_order(records):
    """A stable sort by the first field, in which times within EPSILON are equal."""
    instant, instants = -math.inf, {}
    for time in sorted(record[0] for record in records):
        instant = instants[time] = instant if time - instant <= EPSILON else time
    return sorted(records, key=lambda record: instants[record[0]])
