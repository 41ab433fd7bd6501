"""Transitions that can never fire, and states that nothing leads to."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache

from ...model.conditions import can_hold
from ...model.graph import ANY_STATE, EXIT, Condition, Graph, Layer, State, Transition, by_source
from ...model.nesting import Nesting, Route
from .problem import (
    Finding,
    Fix,
    Problem,
    Severity,
    edit_layer,
    edit_state,
    edit_transition,
    remove_transition,
    title,
)

_can_hold = lru_cache(maxsize=4096)(can_hold)  # an edit changes few of a graph's conditions


def transition_problems(graph: Graph, layer: Layer, nesting: Nesting) -> Iterator[Problem]:
    checker = _Checker(graph, layer, nesting)
    dead = {t.id: finding for t in layer.transitions if (finding := checker.broken(t))}
    sound = [t for t in layer.transitions if t.id not in dead]
    leaving, shared = by_source(sound), _Shared(sound)
    outdone = {t.id: finding for t in sound if (finding := checker.outdone(t, leaving, shared))}
    routes = Nesting(replace(layer, transitions=tuple(t for t in sound if t.id not in outdone))).flat().transitions
    taken = {key for route in routes if isinstance(route, Route) for key in route.via}
    for transition in layer.transitions:
        finding = dead.get(transition.id) or outdone.get(transition.id)
        if not finding and transition.source in nesting.machines and transition.id not in taken:
            finding = f"nothing in '{layer.names[transition.source]}' leads to its Exit", None
        if finding:
            text = f"{title(layer, transition)} can never fire: {finding[0]}."
            severity = Severity.ERROR if transition.id in dead else Severity.WARNING
            source = transition.source if transition.source in nesting.parents else ""
            yield Problem(text, severity, layer.id, source, transition.id, finding[1])
    reached = _reachable(nesting.first_state(), by_source(routes))
    for state in layer.states:
        if state.id not in reached:
            text = f"'{state.name}' is unreachable: no transition that can fire leads there from the entry."
            yield Problem(text, Severity.WARNING, layer.id, state.id)


class _Shared:
    """Any State's transitions by their first conditions, so that a transition isn't held against them all."""

    def __init__(self, transitions: list[Transition]) -> None:
        self._all = [t for t in transitions if t.source == ANY_STATE]
        self._places: dict[Condition | None, list[int]] = defaultdict(list)
        for place, transition in enumerate(self._all):
            self._places[next(iter(transition.conditions), None)].append(place)

    def rivals_of(self, transition: Transition) -> list[Transition]:
        """In order, those that may hold whenever it does."""
        places = {place for first in (None, *transition.conditions) for place in self._places.get(first, ())}
        return [self._all[place] for place in sorted(places)]


class _Checker:
    def __init__(self, graph: Graph, layer: Layer, nesting: Nesting) -> None:
        self._layer, self._nesting = layer, nesting
        self._states = {state.id: state for state in layer.states}
        self._parameters = {parameter.id: parameter for parameter in graph.parameters}
        self._furthest_start: dict[str, float] = defaultdict(float)
        for route in nesting.flat().transitions:
            self._furthest_start[route.target] = max(self._furthest_start[route.target], route.offset)

    def broken(self, transition: Transition) -> Finding | None:
        layer, nesting = self._layer, self._nesting
        if not nesting.is_joined(transition):
            return self._gap(transition), Fix("Remove Transition", remove_transition(layer, transition.id))
        kept = tuple(condition for condition in transition.conditions if condition.parameter in self._parameters)
        if kept != transition.conditions:
            timed = transition.has_exit_time or not kept
            edit = edit_transition(layer, transition.id, conditions=kept, has_exit_time=timed)
            return "a condition's parameter is missing", Fix("Remove Condition", edit)
        if not (kept or transition.has_exit_time or nesting.is_branch(transition)):
            fix = Fix("Use Exit Time", edit_transition(layer, transition.id, has_exit_time=True))
            return "it has neither a condition nor an exit time", fix
        for parameter in (self._parameters[key] for key in dict.fromkeys(c.parameter for c in kept)):
            if not _can_hold(tuple(c for c in kept if c.parameter == parameter.id), parameter.kind):
                return f"no value of '{parameter.name}' meets its conditions", None
        source = self._states.get(transition.source)
        return self._out_of_reach(transition, source) if source and transition.has_exit_time else None

    def outdone(self, transition: Transition, leaving: dict[str, list[Transition]], shared: _Shared) -> Finding | None:
        """Whether an earlier transition qualifies whenever this one does."""
        layer, source, timed = self._layer, transition.source, not self._nesting.is_branch(transition)
        first = (
            [t for t in shared.rivals_of(transition) if self._starts_in(t, source)] if source in self._states else []
        )
        for earlier in first + leaving[source]:
            if earlier is transition:
                break
            if source == ANY_STATE and not earlier.to_self and earlier.target != transition.target:
                continue  # it isn't tried from its own target
            exits = [t.exit_time if t.has_exit_time and timed else 0 for t in (earlier, transition)]
            if exits[0] <= exits[1] and set(earlier.conditions) <= set(transition.conditions):
                same_moment = earlier.source == source and exits[0] == exits[1]
                helps = same_moment and set(earlier.conditions) < set(transition.conditions)
                fix = Fix("Try It First", edit_layer(layer.id, _moving_before(transition.id, earlier.id)))
                return f"{title(layer, earlier)} always starts first", fix if helps else None
        return None

    def _starts_in(self, shared: Transition, state: str) -> bool:
        return shared.to_self or (state != shared.target and state not in self._nesting.states_in(shared.target))

    def _gap(self, transition: Transition) -> str:
        names, target = self._layer.names, transition.target
        if transition.source not in names or target not in names:
            return "one of its states is missing"
        if target in self._nesting.machines and not self._nesting.states_in(target):
            return f"'{names[target]}' has no states"
        return (
            "only a state or a sub-state machine can lead to Exit" if target == EXIT else "an Entry leads only inward"
        )

    def _out_of_reach(self, transition: Transition, source: State) -> Finding | None:
        if transition.exit_time > 1 and not source.loop:
            fix = Fix("Exit at the End", edit_transition(self._layer, transition.id, exit_time=1.0))
            return f"its exit time is past 1, and '{source.name}' doesn't loop", fix
        if source.speed <= 0 and transition.exit_time > self._furthest_start[source.id]:
            fix = Fix("Set Speed to 1", edit_state(self._layer, source.id, speed=1.0))
            return f"'{source.name}' has speed 0, so it never reaches the exit time", fix
        return None


def _moving_before(key: str, other: str) -> Callable[[Layer], Layer]:
    def move(layer: Layer) -> Layer:
        places = {transition.id: float(place) for place, transition in enumerate(layer.transitions)}
        places[key] = places.get(other, 0) - 0.5
        return replace(layer, transitions=tuple(sorted(layer.transitions, key=lambda t: places[t.id])))

    return move


def _reachable(first: str, leaving: dict[str, list[Transition]]) -> set[str]:
    reached, fresh = {ANY_STATE, first}, {ANY_STATE, first}
    while fresh := {t.target for key in fresh for t in leaving[key]} - reached:
        reached |= fresh
    return reached
