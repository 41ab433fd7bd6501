"""A translated graph to the ClassicGraph that the engine would make of it."""

from ...model.compiled_classic import ClassicEvent, ClassicGraph, ClassicState, ClassicTransition
from ...model.compiled_graph import NONE, CompiledGraph
from ...model.graph import Graph, by_source, clip_motions, origin
from ...model.names import plain_function
from .classic_rules import chosen_at_load, considered, loaded


def compile_classic(translated: Graph, compiled: CompiledGraph) -> ClassicGraph:
    """`compiled` is made from `translated`."""
    layer, drawn = compiled.layers[0], translated.layers[0]
    places, leaving = {state.id: place for place, state in enumerate(layer.states)}, by_source(drawn.transitions)
    conditions = {t.id: t.conditions for t in layer.transitions}
    events = {state.id: [e for m in clip_motions(state.motion) for e in m.events] for state in drawn.states}
    states: list[ClassicState] = []
    transitions: list[ClassicTransition] = []
    for state in layer.states:
        own, first = leaving.get(state.id, []), len(transitions)
        held, at_load = loaded(own), chosen_at_load(own, translated.parameters)
        states.append(
            ClassicState(
                state.name,
                state.motions[0].clip,
                state.loop,
                state.speed,
                tuple(ClassicEvent(e.time, plain_function(e.function)) for e in events.get(state.id, ()) if e.function),
                tuple(first + place for place in considered(held)),
                NONE if at_load is None else first + at_load,
            )
        )
        for t in held:
            needs, timing = (
                conditions[t.id] if t.conditions else (),
                (t.exit_time, max(t.offset, 0), max(t.duration, 0)),
            )
            transitions.append(ClassicTransition(origin(t.id), places[t.target], needs, t.has_exit_time, *timing))
    return ClassicGraph(
        compiled.parameters, compiled.conditions, layer.empty, layer.entry, tuple(states), tuple(transitions)
    )
