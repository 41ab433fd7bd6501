"""Where the classic engine plays a graph that it can hold against the animator rules."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

from ...model.graph import ClipMotion, Graph, Layer, State, Transition, by_source, origin
from ...model.names import plain_function, unique_name
from ...model.nesting import Nesting
from .classic_rules import (
    chosen_at_load,
    event_frame,
    holds_at_first,
    is_marginal,
    loaded,
    misread,
    misses_last,
    updates_a_frame,
    with_margin,
)
from .classic_translation import guarded, levelled, separated, translated
from .problem import ClipSizes, Finding, Fix, Problem, Severity, edit_layer, edit_state, edit_transition, title

_LATE_SHARE = 0.59  # of frames with no margin, those that take one more update on a measured clock


def departures(graph: Graph, clips: ClipSizes, fps: float) -> list[Problem]:
    """In a game that runs at `fps`."""
    if not graph.layers:
        return []
    drawn, classic = graph.layers[0], translated(graph)
    sizes = {
        s.id: clips[s.motion.clip] for s in drawn.states if isinstance(s.motion, ClipMotion) and s.motion.clip in clips
    }
    states, found = {state.id: state for state in drawn.states}, _conflicts(classic)
    problems, nesting = [], Nesting(drawn)
    for transition in drawn.transitions:
        findings = [_told(drawn, transition, conflict) for conflict in found.get(transition.id, ())]
        for route in {route.target: route for route in nesting.routes(transition) if route.target in sizes}.values():
            findings += _in_blend(drawn, route, states[route.target], sizes[route.target], fps)
        source = transition.source if transition.source in states else ""
        problems += [Problem(text, Severity.WARNING, drawn.id, source, transition.id, fix) for text, fix in findings]
    for key, size in sizes.items():
        findings = [*_cap(drawn, states[key], size[1], fps), *_events(drawn, states[key], size[0])]
        problems += [Problem(text, Severity.WARNING, drawn.id, key, fix=fix) for text, fix in findings]
    rates = {key: rate for key, (_, rate) in sizes.items()}
    return [*problems, *_pace(drawn, rates, fps), *_habits(nesting.flat(), rates)]


def _conflicts(classic: Graph) -> dict[str, dict[str, None]]:
    """By the id of a drawn transition, the kinds of trouble that it or its copies are in."""
    found: dict[str, dict[str, None]] = {}
    leaving, idle = by_source(classic.layers[0].transitions), _reached_unset(classic)
    for state, own in leaving.items():
        kept = {t.id for t in loaded(own)}
        kinds = {
            "overwritten": [t for t in own if t.id not in kept],
            "hidden": [t for t in misread(own) if t.id in kept],
            "missed": own[-1:] if state in idle and misses_last(own, classic.parameters) else [],
            "loops": [t for t in own if t.has_exit_time and t.exit_time > 1],
        }
        for kind, transitions in kinds.items():
            for transition in transitions:
                found.setdefault(origin(transition.id), {})[kind] = None
    return found


def _reached_unset(classic: Graph) -> set[str]:
    """The states that the engine passes through in a game that sets no parameter."""
    leaving, state, reached = by_source(classic.layers[0].transitions), classic.layers[0].entry, set[str]()
    while state not in reached:
        reached.add(state)
        own = leaving.get(state, [])
        place = chosen_at_load(own, classic.parameters)
        if place is not None and holds_at_first(own[place], classic.parameters):
            state = own[place].target
    return reached


def _told(layer: Layer, transition: Transition, conflict: str) -> Finding:
    name, source = title(layer, transition), transition.source
    if conflict == "overwritten":
        text = f"The classic engine overwrites {name} with the later transition between the same states."
        return text, _own_target(layer, transition)
    if conflict == "hidden":
        text = f"In the classic engine, other transitions from that state hide {name} or hold it up."
        return text, Fix("Give All a Condition and an Exit Time", lambda graph: levelled(graph, source))
    if conflict == "missed":
        text = f"The classic engine ignores {name}, the state's last transition, until the game sets a parameter."
        return text, Fix("Add One That Never Fires", lambda graph: guarded(graph, source))
    fix = Fix("Exit at the End", edit_transition(layer, transition.id, exit_time=1.0))
    return f"The classic engine doesn't count loops, so {name} starts after the first.", fix


def _in_blend(
    layer: Layer, transition: Transition, target: State, size: tuple[int, float], fps: float
) -> Iterator[Finding]:
    frames, rate = size
    start = math.floor(transition.offset * frames)
    if start >= frames:
        fix = Fix("Start on the Last Frame", edit_transition(layer, transition.id, offset=(frames - 0.5) / frames))
        yield f"In the classic engine, {title(layer, transition)} starts past the clip, in the bind pose.", fix
        return
    updates = updates_a_frame(rate, fps) + 1  # a target takes one more for each frame
    reach = start + math.ceil(math.floor(transition.duration * fps) / updates)
    if reach <= start or not isinstance(target.motion, ClipMotion):
        return

    def ending_by(frame: int) -> Fix:
        duration = math.floor((frame - start) * updates / fps * 1000) / 1000
        return Fix(
            "Shorten Blend" if duration else "Make It a Cut", edit_transition(layer, transition.id, duration=duration)
        )

    if target.speed * rate < 1e-9 or updates_a_frame(target.speed * rate, fps) != updates - 1:
        name = title(layer, transition)
        yield f"The classic engine plays '{target.name}' at speed 1 until {name} has blended.", ending_by(start)
    if not target.loop and reach >= frames - 1:
        name = title(layer, transition)
        text = f"In the classic engine, '{target.name}' starts over during {name}, though it doesn't loop."
        yield text, ending_by(max(frames - 2, start))
    fired = [(event_frame(event.time, frames), plain_function(event.function)) for event in target.motion.events]
    if missed := [(frame, function) for frame, function in fired if frame is not None and start <= frame < reach]:
        name, functions = title(layer, transition), ", ".join(dict.fromkeys(function for _, function in missed))
        text = f"The classic engine fires no events of '{target.name}' during {name}, so it misses {functions}."
        yield text, ending_by(min(missed)[0])


def _cap(layer: Layer, state: State, rate: float, fps: float) -> Iterator[Finding]:
    most = with_margin(fps, fps) / rate
    if state.speed > most * 1.001:
        text = (
            f"The classic engine advances one frame an update at most, so at {fps:g} fps "
            f"'{state.name}' plays at speed {fps / rate:.3g}, not {state.speed:.3g}."
        )
        yield text, Fix(f"Set Speed to {most:.3g}", edit_state(layer, state.id, speed=round(most, 4)))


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


def _pace(layer: Layer, rates: Mapping[str, float], fps: float) -> Iterator[Problem]:
    """States that play slower than their speed says, told once for each cause."""
    wanted = {state.id: state.speed * rates[state.id] for state in layer.states if state.id in rates}
    if marginal := [s for s in layer.states if wanted.get(s.id, 0) > 1e-9 and is_marginal(wanted[s.id], fps)]:
        speeds = {s.id: round(with_margin(wanted[s.id], fps) / rates[s.id], 4) for s in marginal}
        first, updates = marginal[0], updates_a_frame(wanted[marginal[0].id], fps)
        share = updates / (updates + _LATE_SHARE)
        text = (
            f"On a real clock at {fps:g} fps, the classic engine often takes an update too many for a frame. "
            f"That slows {len(marginal)} of the states; '{first.name}' plays at about {share:.0%}. "
            f"At speed {speeds[first.id]:.3g} it plays as meant."
        )

        def faster(now: Layer) -> Layer:
            return replace(now, states=tuple(replace(s, speed=speeds.get(s.id, s.speed)) for s in now.states))

        label = f"Set Speed to {speeds[first.id]:.3g}" if len(set(speeds.values())) == 1 else "Raise Their Speeds"
        yield Problem(text, Severity.WARNING, layer.id, first.id, fix=Fix(label, edit_layer(layer.id, faster)))
    shares = {
        key: fps / updates_a_frame(value, fps) / value
        for key, value in wanted.items()
        if 1e-9 < value < fps and not math.isclose(value, with_margin(value, fps), rel_tol=1e-3)
    }
    if slow := [state for state in layer.states if shares.get(state.id, 1) < 0.98]:
        text = (
            f"The classic engine drops the time left over at each frame. At {fps:g} fps that slows "
            f"{len(slow)} of the states; '{slow[0].name}' plays at {shares[slow[0].id]:.0%} of its speed."
        )
        yield Problem(text, Severity.WARNING, layer.id, slow[0].id)


def _habits(layer: Layer, rates: Mapping[str, float]) -> Iterator[Problem]:
    """Departures that nearly every graph meets, each told once."""
    states = [state for state in layer.states if state.id in rates]
    blends = [t for t in layer.transitions if t.duration > 0]
    if stalls := [t for t in blends if t.conditions]:
        text = (
            f"The classic engine stalls a blend whose condition turns false, such as {title(layer, stalls[0])}, "
            "and the pose snaps back. Keep conditions true for the duration."
        )
        yield Problem(text, Severity.NOTE, layer.id, transition=origin(stalls[0].id))
    if blends:
        text = f"The classic engine slows a blend's target until it has blended, as in {title(layer, blends[0])}."
        yield Problem(text, Severity.NOTE, layer.id, transition=origin(blends[0].id))
    if loops := [state for state in states if state.loop]:
        text = f"The classic engine holds the last frame of a loop, such as '{loops[0].name}', for one more step."
        yield Problem(text, Severity.NOTE, layer.id, loops[0].id)
    events = {s.id: s.motion.events for s in states if isinstance(s.motion, ClipMotion) and s.motion.events}
    if cuts := [t for t in layer.transitions if t.duration <= 0 and t.target in events]:
        text = (
            f"After a cut such as {title(layer, cuts[0])}, the classic engine first fires the events "
            "at the place where that state was last left."
        )
        yield Problem(text, Severity.NOTE, layer.id, transition=origin(cuts[0].id))
    functions = [plain_function(event.function) for own in events.values() for event in own]
    if scripts := sorted({function.partition("::")[0] for function in functions if "::" in function}):
        text = (
            f"The classic engine drops an event unless the object has its script ({', '.join(scripts)}) "
            "and the method is registered with REGISTER_MONOBEHAVIOR_METHOD. "
            "For a script declared as a struct, write 'struct' before the event's name."
        )
        yield Problem(text, Severity.NOTE, layer.id, next(iter(events)))


def _own_target(layer: Layer, transition: Transition) -> Fix:
    def change(now: Layer) -> Layer:
        return separated(now, transition, unique_name(transition.target, {state.id for state in now.states}))

    return Fix("Lead It to a Copy of the State", edit_layer(layer.id, change))
