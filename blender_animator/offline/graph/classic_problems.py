"""Everything in a graph that the classic engine can't hold, or would play differently."""

from collections.abc import Iterator
from dataclasses import replace

from ...model.graph import (
    ANY_STATE,
    Blending,
    BlendTree,
    Condition,
    DistanceMotion,
    Graph,
    Layer,
    MatchingMotion,
    ParameterKind,
    State,
    Target,
    Transition,
    clip_motions,
)
from .classic_departures import departures
from .problem import (
    ClipSizes,
    Fix,
    Problem,
    Severity,
    edit_graph,
    edit_state,
    edit_transition,
    title,
)

_KINDS = {BlendTree: "a blend tree", DistanceMotion: "distance matching", MatchingMotion: "motion matching"}


def classic_problems(graph: Graph, clips: ClipSizes, fps: float) -> list[Problem]:
    return [*obstacles(graph), *losses(graph), *departures(graph, clips, fps)]


def obstacles(graph: Graph) -> Iterator[Problem]:
    """What rules out an Animator XML."""
    for layer in graph.layers[1:]:
        if layer.states:
            text = f"The classic engine has no layers, so it can't play '{layer.name}'."
            yield Problem(text, Severity.ERROR, layer.id)
    for layer in graph.layers[:1]:
        for state in layer.states:
            if kind := _KINDS.get(type(state.motion)):
                text = f"The classic engine can't play {kind}, as in '{state.name}'."
                yield Problem(text, Severity.ERROR, layer.id, state.id, fix=_one_clip(layer, state))


def refusal_of(graph: Graph) -> str:
    """Why it can't be played by the classic engine's rules, or nothing."""
    reasons = " ".join(problem.message for problem in obstacles(graph))
    return reasons and f"{reasons} Remove that, or play it by the full rules."


def losses(graph: Graph) -> Iterator[Problem]:
    """Features that the translation leaves out or changes."""
    # What a new graph for the full runtime starts with is no cause for a warning at each export.
    usual = Severity.WARNING if graph.target is Target.CLASSIC else Severity.NOTE
    if graph.root_motion:
        text = "The classic engine has no root motion: clips move the bones, not the object."
        yield Problem(text, Severity.WARNING, fix=Fix("Turn Off Root Motion", edit_graph(root_motion=False)))
    if graph.blending is Blending.LOCAL:
        fix = Fix("Use Matrix Blending", edit_graph(blending=Blending.MATRIX)) if not any(obstacles(graph)) else None
        yield Problem("The classic engine blends matrices, so limbs can shrink in blends.", usual, fix=fix)
    for parameter in graph.parameters:
        if parameter.kind is ParameterKind.TRIGGER:
            text = (
                f"The classic engine has no triggers, so '{parameter.name}' is exported as a Bool. "
                "The game must clear it, and not before the blend has ended."
            )
            yield Problem(text, Severity.WARNING, fix=_as_bool(parameter.id))
        if parameter.source:
            text = f"The classic engine has no locomotion, so the game must set '{parameter.name}' itself."
            yield Problem(text, Severity.WARNING)
    for layer in graph.layers[:1]:
        yield from _layer_losses(layer, usual)


def _layer_losses(layer: Layer, usual: Severity) -> Iterator[Problem]:
    for state in layer.states:
        if state.speed_parameter:
            fix = Fix("Use a Fixed Speed", edit_state(layer, state.id, speed_parameter=""))
            text = f"The classic engine has no speed parameters, so '{state.name}' plays at a fixed speed."
            yield Problem(text, Severity.WARNING, layer.id, state.id, fix=fix)
        if state.mirror:
            fix = Fix("Turn Off Mirror", edit_state(layer, state.id, mirror=False))
            text = f"The classic engine can't mirror, so '{state.name}' plays its clip as it is."
            yield Problem(text, Severity.WARNING, layer.id, state.id, fix=fix)
        if any(event.number or event.text for motion in clip_motions(state.motion) for event in motion.events):
            text = f"The classic engine calls the events of '{state.name}' without their numbers and texts."
            yield Problem(text, Severity.WARNING, layer.id, state.id)
    for transition in layer.transitions:
        if transition.interrupts and transition.source == ANY_STATE:
            fix = Fix("Turn Off Interruption", edit_transition(layer, transition.id, interrupts=False))
            text = f"In the classic engine, {title(layer, transition)} can't interrupt a cross-fade."
            yield Problem(text, usual, layer.id, transition=transition.id, fix=fix)
        if transition.interruptible and transition.duration > 0:
            fix = Fix("Turn Off Interruption", edit_transition(layer, transition.id, interruptible=False))
            text = f"The classic engine can't interrupt {title(layer, transition)}."
            yield Problem(text, Severity.WARNING, layer.id, transition=transition.id, fix=fix)


def _one_clip(layer: Layer, state: State) -> Fix | None:
    if isinstance(state.motion, DistanceMotion):
        return Fix("Play by Time", edit_state(layer, state.id, motion=state.motion.motion))
    return None


def _as_bool(key: str) -> Fix:
    def apply(graph: Graph) -> Graph:
        def plain(transition: Transition) -> Transition:
            conditions = (Condition(key) if c.parameter == key else c for c in transition.conditions)
            return replace(transition, conditions=tuple(conditions))

        parameters = tuple(replace(p, kind=ParameterKind.BOOL) if p.id == key else p for p in graph.parameters)
        layers = tuple(replace(layer, transitions=tuple(map(plain, layer.transitions))) for layer in graph.layers)
        return replace(graph, parameters=parameters, layers=layers)

    return Fix("Make It a Bool", apply)
