"""Rewrites a graph so that the classic engine plays it as the animator rules would."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from ...model.graph import (
    ANY_STATE,
    COPY,
    Blending,
    Comparison,
    Condition,
    Graph,
    Layer,
    Parameter,
    ParameterKind,
    Transition,
    by_source,
    tried_from,
)
from ...model.names import unique_name
from ...model.nesting import flattened
from .classic_rules import exit_of, misread, misses_last


def translated(graph: Graph) -> Graph:
    """The base layer in the engine's terms. It doesn't check or tell what is lost; `classic_problems` does."""
    triggers = {parameter.id for parameter in graph.parameters if parameter.kind is ParameterKind.TRIGGER}
    parameters = tuple(replace(p, kind=ParameterKind.BOOL) if p.id in triggers else p for p in graph.parameters)
    base = flattened(graph.layers[0]) if graph.layers else Layer("", "", ())
    ids, known = dict.fromkeys(state.id for state in base.states), {parameter.id for parameter in parameters}
    transitions = [
        replace(
            t,
            conditions=tuple(_plain(c, c.parameter in triggers) for c in t.conditions),
            interruptible=False,
            interrupts=False,
        )
        for t in base.transitions
        if t.target in ids and all(condition.parameter in known for condition in t.conditions)
    ]
    names: set[str] = set()
    states = []
    for state in base.states:
        states.append(replace(state, name=unique_name(state.name, names), speed_parameter="", mirror=False))
        names.add(states[-1].name)
    entry = base.entry if base.entry in ids else next(iter(ids), "")
    layer = Layer(base.id, base.name, tuple(states), tuple(t for t in transitions if t.source in ids), entry)
    graph = Graph((layer,), parameters, Blending.MATRIX, target=graph.target)
    shared = [t for t in transitions if t.source == ANY_STATE and (t.conditions or t.has_exit_time)]
    return _without_any_state(graph, shared) if shared or any(COPY in t.id for t in transitions) else graph


def levelled(graph: Graph, state: str) -> Graph:
    """Give each of a state's transitions a condition and an exit time, earliest first, so that none hides another."""
    layer, always = graph.layers[0], _always(graph)
    own = [t for t in by_source(layer.transitions).get(state, []) if t.conditions or t.has_exit_time]
    places, ordered = {t.id for t in own}, iter(_levelled(own, always))
    transitions = tuple(next(ordered) if t.id in places else t for t in layer.transitions)
    return guarded(_with_base(graph, replace(layer, transitions=transitions), always), state)


def guarded(graph: Graph, state: str) -> Graph:
    """If the engine would miss a state's last transition, put one that never fires after it."""
    layer, always = graph.layers[0], _always(graph)
    own = [t for t in by_source(layer.transitions).get(state, []) if t.conditions != _never(always)]
    if not misses_last(own, graph.parameters):
        return graph
    kept = [t for t in layer.transitions if t.source != state or t.conditions != _never(always)]
    taken = {t.target for t in own}
    target = next((key for key in (state, *(other.id for other in layer.states)) if key not in taken), state)
    guard = _guard(own[-1], unique_name(own[-1].id, {t.id for t in kept}), target, always)
    return _with_base(graph, replace(layer, transitions=(*kept, guard)), always)


def separated(layer: Layer, transition: Transition, key: str) -> Layer:
    """Lead a transition to the state with id `key`: a copy of its target, which is made if need be."""
    transitions = tuple(replace(t, target=key) if t.id == transition.id else t for t in layer.transitions)
    if any(state.id == key for state in layer.states):
        return replace(layer, transitions=transitions)
    target = next(state for state in layer.states if state.id == transition.target)
    name, x = unique_name(target.name, {state.name for state in layer.states}), target.position[0]
    copy = replace(target, id=key, name=name, position=(x, max(state.position[1] for state in layer.states) + 100))
    suffix = key.removeprefix(target.id)
    onward = tuple(replace(t, id=t.id + suffix, source=key) for t in transitions if t.source == target.id)
    return replace(layer, states=(*layer.states, copy), transitions=transitions + onward)


def _without_any_state(graph: Graph, shared: list[Transition]) -> Graph:
    """Each state gets its own copy of them. What the engine would then hide, miss or overwrite is rewritten too.

    So are the routes that flattening made through sub-state machines.
    """
    layer, always = graph.layers[0], _always(graph)
    drawn, leaving = by_source(layer.transitions), {}
    for state in layer.states:
        own = [
            _copy(t, id=f"{t.id}{COPY}{state.id}", source=state.id, to_self=False) if t.source == ANY_STATE else t
            for t in tried_from(state.id, [*shared, *drawn.get(state.id, [])])
        ]
        if any(COPY in t.id for t in own):
            own = _levelled([t for t in own if t.conditions or t.has_exit_time], always) if misread(own) else own
            if misses_last(own, (*graph.parameters, always)):
                own.append(_guard(own[-1], f"{own[-1].id}{COPY}guard", state.id, always))
        leaving[state.id] = _apart(own)

    states, transitions = list(layer.states), [t for own in leaving.values() for t in own]
    originals, names = {state.id: state for state in states}, {state.name for state in states}
    bottom = max(state.position[1] for state in states) if states else 0
    for row, key in enumerate(dict.fromkeys(t.target for t in transitions if t.target not in originals), 1):
        original = originals[key.rpartition(COPY)[0]]
        name, position = unique_name(original.name, names), (original.position[0], bottom + 100 * row)
        names.add(name)
        states.append(replace(original, id=key, name=name, position=position))
        transitions += [replace(t, id=t.id + key.removeprefix(original.id), source=key) for t in leaving[original.id]]
    return _with_base(graph, replace(layer, states=tuple(states), transitions=tuple(transitions)), always)


def _copy(transition: Transition, **changes: object) -> Transition:
    """Like `replace`, but quicker. There is a copy for each state and each of Any State's transitions."""
    copy = object.__new__(type(transition))
    vars(copy).update(vars(transition), **changes)
    return copy


def _apart(own: list[Transition]) -> list[Transition]:
    """One that we added leads to a copy of its target, if another of the state's leads there too."""
    taken, found = {t.target for t in own if COPY not in t.id}, []
    for transition in own:
        if COPY in transition.id and transition.target in taken:
            keys = (f"{transition.target}{COPY}{number}" for number in count())
            found.append(replace(transition, target=next(key for key in keys if key not in taken)))
        else:
            found.append(transition)
        taken.add(found[-1].target)
    return found


def _levelled(own: Sequence[Transition], always: Parameter) -> list[Transition]:
    filler = (Condition(always.id),) if any(t.conditions for t in own) else ()
    return [
        _copy(t, conditions=t.conditions or filler, has_exit_time=True, exit_time=exit_of(t))
        for t in sorted(own, key=exit_of)
    ]


def _guard(last: Transition, key: str, target: str, always: Parameter) -> Transition:
    """With the exit time of the one before it, so that neither hides the other."""
    return replace(last, id=key, target=target, conditions=_never(always), offset=0.0, duration=0.0)


def _never(always: Parameter) -> tuple[Condition, ...]:
    return (Condition(always.id, Comparison.EQUALS, 0.0),)


def _always(graph: Graph) -> Parameter:
    """A Bool that stays true: the graph's, or a new one."""
    for parameter in graph.parameters:
        if parameter.name.startswith("AlwaysTrue") and parameter.kind is ParameterKind.BOOL and parameter.default:
            return parameter
    key = unique_name("always", {parameter.id for parameter in graph.parameters})
    return Parameter(key, unique_name("AlwaysTrue", {p.name for p in graph.parameters}), ParameterKind.BOOL, 1.0)


def _with_base(graph: Graph, base: Layer, always: Parameter) -> Graph:
    """The graph gains `always` if the layer needs it."""
    is_used = any(condition.parameter == always.id for t in base.transitions for condition in t.conditions)
    parameters = (*graph.parameters, always) if is_used and always not in graph.parameters else graph.parameters
    return replace(graph, layers=(base, *graph.layers[1:]), parameters=parameters)


def _plain(condition: Condition, is_trigger: bool) -> Condition:
    return Condition(condition.parameter, Comparison.EQUALS, 1.0) if is_trigger else condition
