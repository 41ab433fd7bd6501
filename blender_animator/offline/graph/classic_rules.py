"""How the classic engine reads a graph, and the rewriting that makes it play ours."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...model.graph import (
    ANY_STATE,
    Blending,
    Comparison,
    Condition,
    Graph,
    Layer,
    Parameter,
    ParameterKind,
    Transition,
    tried_from,
)
from ...model.names import unique_name

USUAL_FPS = 60.0
_COPY = "\x1f"  # a copy's id is its original's, this, and more


def origin(key: str) -> str:
    """The id of the state or transition that a translated one was made from."""
    return key.partition(_COPY)[0]


def loaded(transitions: Sequence[Transition]) -> list[Transition]:
    """A second transition between the same two states overwrites the first."""
    return list({(t.source, t.target): t for t in transitions}.values())


def considered(transitions: Sequence[Transition]) -> list[Transition]:
    """Which of one state's transitions the engine looks at. It waits for the first whose conditions hold."""
    conditional = [t for t in transitions if t.conditions]
    return [t for t in conditional if not t.has_exit_time] or conditional or [t for t in transitions if t.has_exit_time]


def misread(transitions: Sequence[Transition]) -> list[Transition]:
    """Those of one state's transitions that the engine hides, or keeps waiting behind a later exit time."""
    seen = considered(transitions)
    late = [t for place, t in enumerate(seen) if any(_exit(other) > _exit(t) for other in seen[:place])]
    return [t for t in transitions if t in late or (t not in seen and (t.conditions or t.has_exit_time))]


def event_frame(time: float, frames: int) -> int | None:
    """The frame that fires an event: its window is (progress - 1 / frames, progress], in single precision."""
    progress = np.arange(frames, dtype=np.float32) / np.float32(frames - 1)
    inside = (np.float32(time) > progress - np.float32(1 / frames)) & (np.float32(time) <= progress)
    return int(inside.argmax()) if inside.any() else None


def frames_a_second(wanted: float, fps: float) -> float:
    """What becomes of a play rate when each frame lasts a whole number of updates."""
    return fps / max(math.ceil(fps / wanted - 1e-6), 1) if wanted > 1e-9 else 0.0


def translated(graph: Graph) -> Graph:
    """The base layer in the engine's terms. It doesn't check or tell what is lost; `classic_problems` does."""
    triggers = {parameter.id for parameter in graph.parameters if parameter.kind is ParameterKind.TRIGGER}
    parameters = tuple(replace(p, kind=ParameterKind.BOOL) if p.id in triggers else p for p in graph.parameters)
    base = graph.layers[0] if graph.layers else Layer("", "", ())
    ids, known = [state.id for state in base.states], {parameter.id for parameter in parameters}
    transitions = [
        replace(t, conditions=tuple(_plain(c, c.parameter in triggers) for c in t.conditions), interruptible=False)
        for t in base.transitions
        if t.target in ids and all(condition.parameter in known for condition in t.conditions)
    ]
    names: set[str] = set()
    states = []
    for state in base.states:
        states.append(replace(state, name=unique_name(state.name, names), speed_parameter=""))
        names.add(states[-1].name)
    entry = base.entry if base.entry in ids else next(iter(ids), "")
    layer = Layer(base.id, base.name, tuple(states), tuple(t for t in transitions if t.source in ids), entry)
    graph = Graph((layer,), parameters, Blending.MATRIX, target=graph.target)
    shared = [t for t in transitions if t.source == ANY_STATE and (t.conditions or t.has_exit_time)]
    return _without_any_state(graph, shared) if shared else graph


def levelled(graph: Graph, state: str) -> Graph:
    """Give each of a state's transitions a condition and an exit time, earliest first, so that none hides another."""
    base = graph.layers[0]
    own = [t for t in base.transitions if t.source == state and (t.conditions or t.has_exit_time)]
    if any(t.conditions for t in own) and not all(t.conditions for t in own):
        graph, always = _with_always(graph)
        own = [replace(t, conditions=t.conditions or (Condition(always),)) for t in own]
    places = {t.id for t in own}
    ordered = iter(replace(t, has_exit_time=True, exit_time=_exit(t)) for t in sorted(own, key=_exit))
    transitions = tuple(next(ordered) if t.id in places else t for t in base.transitions)
    return replace(graph, layers=(replace(base, transitions=transitions), *graph.layers[1:]))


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
    """Each state gets its own copy of them. What the engine would then hide or overwrite is rewritten too."""
    layer = graph.layers[0]
    transitions = [
        replace(t, id=f"{t.id}{_COPY}{state.id}", source=state.id, to_self=False) if t.source == ANY_STATE else t
        for state in layer.states
        for t in tried_from(state.id, [*shared, *layer.transitions])
    ]
    graph = replace(graph, layers=(replace(layer, transitions=tuple(transitions)),))
    for state in layer.states:
        own = [t for t in transitions if t.source == state.id]
        if any(_COPY in t.id for t in own) and misread(own):
            graph = levelled(graph, state.id)
    layer = graph.layers[0]
    while second := _second_from_any_state(layer):
        transition, number = second
        layer = separated(layer, transition, f"{origin(transition.target)}{_COPY}{number}")
    return replace(graph, layers=(layer,))


def _second_from_any_state(layer: Layer) -> tuple[Transition, int] | None:
    """A copy that joins the same states as another transition, and the number of a target that is free for it."""
    pairs = Counter((t.source, t.target) for t in layer.transitions)
    for t in reversed(layer.transitions):
        if pairs[t.source, t.target] > 1 and _COPY in t.id:
            free = (n for n in range(len(pairs) + 1) if (t.source, f"{origin(t.target)}{_COPY}{n}") not in pairs)
            return t, next(free)
    return None


def _with_always(graph: Graph) -> tuple[Graph, str]:
    """The graph with a Bool that stays true, and its id."""
    for parameter in graph.parameters:
        if parameter.name.startswith("AlwaysTrue") and parameter.kind is ParameterKind.BOOL and parameter.default:
            return graph, parameter.id
    key = unique_name("always", {parameter.id for parameter in graph.parameters})
    name = unique_name("AlwaysTrue", {parameter.name for parameter in graph.parameters})
    return replace(graph, parameters=(*graph.parameters, Parameter(key, name, ParameterKind.BOOL, 1.0))), key


def _plain(condition: Condition, is_trigger: bool) -> Condition:
    return Condition(condition.parameter, Comparison.EQUALS, 1.0) if is_trigger else condition


def _exit(transition: Transition) -> float:
    return transition.exit_time if transition.has_exit_time else 0.0
