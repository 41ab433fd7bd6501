"""Everything in a graph that the classic engine can't hold, or would play differently."""

import math
from collections.abc import Iterator
from dataclasses import replace

from ...model.graph import (
    Blending,
    BlendTree,
    ClipMotion,
    Condition,
    DistanceMotion,
    Graph,
    Layer,
    MatchingMotion,
    ParameterKind,
    State,
    Transition,
)
from ...model.names import unique_name
from .classic_rules import event_frame, frames_a_second, levelled, loaded, misread, origin, separated, translated
from .problem import (
    ClipSizes,
    Finding,
    Fix,
    Problem,
    Severity,
    edit_graph,
    edit_layer,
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


def losses(graph: Graph) -> Iterator[Problem]:
    """Features that the translation leaves out or changes."""
    if graph.root_motion:
        text = "The classic engine has no root motion: clips move the bones, not the object."
        yield Problem(text, Severity.WARNING, fix=Fix("Turn Off Root Motion", edit_graph(root_motion=False)))
    if graph.blending is Blending.LOCAL:
        fix = Fix("Use Matrix Blending", edit_graph(blending=Blending.MATRIX)) if not any(obstacles(graph)) else None
        yield Problem("The classic engine blends matrices, so limbs can shrink in blends.", Severity.WARNING, fix=fix)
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
        yield from _layer_losses(layer)


def departures(graph: Graph, clips: ClipSizes, fps: float) -> list[Problem]:
    """Where the engine, running at `fps`, plays the translated graph against the rules."""
    if not graph.layers:
        return []
    drawn, layer = graph.layers[0], translated(graph).layers[0]
    sizes = {
        s.id: clips[s.motion.clip] for s in drawn.states if isinstance(s.motion, ClipMotion) and s.motion.clip in clips
    }
    states = {state.id: state for state in drawn.states}
    found: dict[str, list[Finding]] = {}
    for state in layer.states:
        for transition, finding in _conflicts(drawn, [t for t in layer.transitions if t.source == state.id]):
            found.setdefault(origin(transition.id), []).append(finding)
    problems = []
    for transition in drawn.transitions:
        findings = found.get(transition.id, [])
        if transition.target in sizes:
            findings += _in_blend(drawn, transition, states[transition.target], *sizes[transition.target])
        source = transition.source if transition.source in states else ""
        problems += [
            Problem(text, Severity.WARNING, drawn.id, source, transition.id, fix)
            for text, fix in dict(findings).items()
        ]
    for key, size in sizes.items():
        findings = [*_speed(drawn, states[key], size[1], fps), *_events(drawn, states[key], size[0])]
        problems += [Problem(text, Severity.WARNING, drawn.id, key, fix=fix) for text, fix in findings]
    return problems + list(_habits(drawn, {key: rate for key, (_, rate) in sizes.items()}, fps))


def _layer_losses(layer: Layer) -> Iterator[Problem]:
    for state in layer.states:
        if state.speed_parameter:
            fix = Fix("Use a Fixed Speed", edit_state(layer, state.id, speed_parameter=""))
            text = f"The classic engine has no speed parameters, so '{state.name}' plays at a fixed speed."
            yield Problem(text, Severity.WARNING, layer.id, state.id, fix=fix)
    for transition in layer.transitions:
        if transition.interruptible and transition.duration > 0:
            fix = Fix("Turn Off Interruption", edit_transition(layer, transition.id, interruptible=False))
            text = f"The classic engine can't interrupt {title(layer, transition)}."
            yield Problem(text, Severity.WARNING, layer.id, transition=transition.id, fix=fix)


def _conflicts(layer: Layer, own: list[Transition]) -> Iterator[tuple[Transition, Finding]]:
    """Among one state's translated transitions."""
    drawn, kept = {t.id: t for t in layer.transitions}, loaded(own)
    for transition in own:
        original = drawn[origin(transition.id)]
        name = title(layer, original)
        if transition not in kept:
            text = f"The classic engine overwrites {name} with the later transition between the same states."
            yield transition, (text, _own_target(layer, original))
        elif transition in misread(own):
            text = f"In the classic engine, other transitions from that state hide {name} or hold it up."
            yield transition, (text, _level(original.source))
        if transition.has_exit_time and transition.exit_time > 1:
            fix = Fix("Exit at the End", edit_transition(layer, original.id, exit_time=1.0))
            yield transition, (f"The classic engine doesn't count loops, so {name} starts after the first.", fix)


def _in_blend(layer: Layer, transition: Transition, target: State, frames: int, rate: float) -> Iterator[Finding]:
    if transition.duration <= 0 or not isinstance(target.motion, ClipMotion):
        return
    name, seconds = title(layer, transition), (frames - 1) / rate

    def ending_by(progress: float) -> Fix:
        duration = max(math.floor(((progress - transition.offset) * seconds - 1 / rate) * 1000) / 1000, 0.0)
        return Fix(
            "Shorten Blend" if duration else "Make It a Cut", edit_transition(layer, transition.id, duration=duration)
        )

    reach = transition.offset + transition.duration / seconds
    if target.speed != 1:
        yield f"The classic engine plays '{target.name}' at speed 1 until {name} has blended.", ending_by(0)
    if not target.loop and reach > 1:
        yield f"In the classic engine, '{target.name}' starts over during {name}, though it doesn't loop.", ending_by(1)
    if missed := [event for event in target.motion.events if transition.offset <= event.time < reach]:
        functions = ", ".join(dict.fromkeys(event.function for event in missed))
        text = f"The classic engine fires no events of '{target.name}' during {name}, so it misses {functions}."
        yield text, ending_by(min(event.time for event in missed))


def _speed(layer: Layer, state: State, rate: float, fps: float) -> Iterator[Finding]:
    if state.speed * rate > fps * (1 + 1e-6):
        text = (
            f"The classic engine advances one frame an update at most, so at {fps:g} fps "
            f"'{state.name}' plays at speed {fps / rate:.3g}, not {state.speed:.3g}."
        )
        yield text, Fix(f"Set Speed to {fps / rate:.3g}", edit_state(layer, state.id, speed=fps / rate))


def _events(layer: Layer, state: State, frames: int) -> Iterator[Finding]:
    if not isinstance(state.motion, ClipMotion):
        return
    events = state.motion.events
    for event in events:
        name, frame = f"'{event.function}' of '{state.name}'", event_frame(event.time, frames)
        if event.function and not all(event.function.partition("::")):
            yield f"The classic engine drops the event {name}. Name it as Script::Method.", None
        if (frame is None or frame == frames - 1) and 0 <= event.time <= 1:
            # A hair early, so that no rounding on the way to the engine carries it past the frame.
            safe = max(min(math.floor(event.time * (frames - 1)), frames - 2) - 0.01, 0) / (frames - 1)
            moved = replace(state.motion, events=tuple(replace(e, time=safe) if e is event else e for e in events))
            fix = Fix("Move to a Safe Frame", edit_state(layer, state.id, motion=moved))
            if frame is None:
                yield f"In the classic engine, the event {name} falls between frames, so it never fires.", fix
            else:
                yield f"In the classic engine, the event {name} is on the last frame, so it repeats.", fix


def _habits(layer: Layer, rates: dict[str, float], fps: float) -> Iterator[Problem]:
    """Departures that nearly every graph meets, each told once."""
    states = [state for state in layer.states if state.id in rates]
    if stalls := [t for t in layer.transitions if t.conditions and t.duration > 0]:
        text = (
            f"The classic engine stalls a blend whose condition turns false, such as {title(layer, stalls[0])}. "
            "Keep conditions true for the duration."
        )
        yield Problem(text, Severity.NOTE, layer.id, transition=stalls[0].id)
    wanted = {state.id: min(state.speed * rates[state.id], fps) for state in states}
    if slow := [s for s in states if frames_a_second(wanted[s.id], fps) < 0.98 * wanted[s.id]]:
        share = frames_a_second(wanted[slow[0].id], fps) / wanted[slow[0].id]
        text = (
            f"The classic engine drops the time left over at each frame. At {fps:g} fps that slows "
            f"{len(slow)} of the states; '{slow[0].name}' plays at {share:.0%} of its speed."
        )
        yield Problem(text, Severity.WARNING, layer.id, slow[0].id)
    if loops := [state for state in states if state.loop]:
        text = f"The classic engine holds the last frame of a loop, such as '{loops[0].name}', for one more step."
        yield Problem(text, Severity.NOTE, layer.id, loops[0].id)
    events = [(s, e.function) for s in states if isinstance(s.motion, ClipMotion) for e in s.motion.events]
    if scripts := sorted({function.partition("::")[0] for _, function in events if "::" in function}):
        text = (
            f"The classic engine drops an event unless the object has its script ({', '.join(scripts)}) "
            "and the method is registered with REGISTER_MONOBEHAVIOR_METHOD."
        )
        yield Problem(text, Severity.NOTE, layer.id, events[0][0].id)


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


def _level(state: str) -> Fix:
    return Fix("Give All a Condition and an Exit Time", lambda graph: levelled(graph, state))


def _own_target(layer: Layer, transition: Transition) -> Fix:
    def change(now: Layer) -> Layer:
        return separated(now, transition, unique_name(transition.target, {state.id for state in now.states}))

    return Fix("Lead It to a Copy of the State", edit_layer(layer.id, change))
