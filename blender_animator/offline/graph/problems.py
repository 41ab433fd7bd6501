"""What is unfinished or wrong in a graph."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

from ...model.conditions import can_hold
from ...model.graph import (
    ANY_STATE,
    Blending,
    BlendTree,
    Graph,
    Layer,
    MatchingMotion,
    State,
    Target,
    Transition,
    clip_motions,
    tried_from,
)
from .classic_problems import classic_problems
from .classic_rules import USUAL_FPS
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
    remove_transition,
    title,
)


def problems_of(
    graph: Graph, clips: ClipSizes, bones: Collection[str] | None = None, fps: float = USUAL_FPS
) -> list[Problem]:
    """The gravest first. Masks are checked against `bones`, and a classic graph against a game that runs at `fps`."""
    problems = [*_graph_problems(graph)]
    for layer in graph.layers:
        problems += _layer_problems(graph, layer, bones)
        for state in layer.states:
            errors, warnings = _state_errors(graph, layer, state, clips), _state_warnings(state)
            for severity, findings in ((Severity.ERROR, errors), (Severity.WARNING, warnings)):
                problems += [Problem(text, severity, layer.id, state.id, fix=fix) for text, fix in findings]
        problems += _transition_problems(graph, layer)
    if graph.target is Target.CLASSIC:
        problems += classic_problems(graph, clips, fps)
    return sorted(problems, key=lambda problem: list(Severity).index(problem.severity))


def _graph_problems(graph: Graph) -> Iterator[Problem]:
    if not graph.layers:
        yield Problem("The graph has no states. Add one.", Severity.ERROR)
    for name, uses in Counter(parameter.name for parameter in graph.parameters).items():
        if uses > 1:
            yield Problem(f"{uses} parameters are called '{name}', so only one can be set. Rename one.", Severity.ERROR)
    if graph.blending is Blending.LOCAL:
        return
    fix = Fix("Use Local Blending", edit_graph(blending=Blending.LOCAL))
    for layer in graph.layers:
        if layer is not graph.layers[0] and layer.states:
            yield Problem(f"The layer '{layer.name}' needs local blending to play.", Severity.ERROR, layer.id, fix=fix)
        for state in layer.states:
            if isinstance(state.motion, MatchingMotion):
                text = f"Motion matching in '{state.name}' needs local blending."
                yield Problem(text, Severity.ERROR, layer.id, state.id, fix=fix)


def _layer_problems(graph: Graph, layer: Layer, bones: Collection[str] | None) -> Iterator[Problem]:
    is_base = layer is graph.layers[0]
    if not layer.states:
        severity = Severity.ERROR if is_base else Severity.WARNING
        yield Problem(f"The layer '{layer.name}' has no states. Add one.", severity, layer.id)
    elif layer.entry not in {state.id for state in layer.states}:
        first = layer.states[0]
        fix = Fix(f"Start in '{first.name}'", edit_layer(layer.id, lambda now: replace(now, entry=first.id)))
        yield Problem(f"The layer '{layer.name}' has no entry state.", Severity.ERROR, layer.id, first.id, fix=fix)
    seen = set()
    for state in layer.states:
        if state.name in seen:
            text = f"Two states are called '{state.name}', so a game can't tell them apart. Rename one."
            yield Problem(text, Severity.WARNING, layer.id, state.id)
        seen.add(state.name)
    if is_base or layer.mask is None:
        return
    if not layer.mask:
        yield Problem(f"The mask of '{layer.name}' is empty, so it moves nothing.", Severity.WARNING, layer.id)
    elif bones is not None and (missing := [bone for bone in layer.mask if bone not in bones]):
        kept = tuple(bone for bone in layer.mask if bone in bones)
        fix = Fix("Remove Missing Bones", edit_layer(layer.id, lambda now: replace(now, mask=kept)))
        text = f"The mask of '{layer.name}' names bones that the rig doesn't export: {', '.join(missing)}."
        yield Problem(text, Severity.WARNING, layer.id, fix=fix)


def _state_errors(graph: Graph, layer: Layer, state: State, clips: ClipSizes) -> Iterator[Finding]:
    known, tree = {parameter.id for parameter in graph.parameters}, isinstance(state.motion, BlendTree)
    for name in dict.fromkeys(motion.clip for motion in clip_motions(state.motion)):
        if name and name not in clips:
            yield f"'{state.name}' plays '{name}', which isn't one of the rig's exported actions.", None
        elif not name and (tree or layer is graph.layers[0]):  # above the base, an empty state lets it show
            text = f"'{state.name}' has a row with no action." if tree else f"'{state.name}' has no action."
            yield f"{text} Choose one.", None
    if state.speed_parameter and state.speed_parameter not in known:
        fix = Fix("Use a Fixed Speed", edit_state(layer, state.id, speed_parameter=""))
        yield f"The speed parameter of '{state.name}' is missing.", fix
    if isinstance(state.motion, BlendTree):
        if not state.motion.children:
            yield f"The blend tree '{state.name}' has no actions. Add some.", None
        if not state.motion.parameters or not known.issuperset(state.motion.parameters):
            yield f"A parameter of the blend tree '{state.name}' is missing. Choose one.", None


def _state_warnings(state: State) -> Iterator[Finding]:
    if isinstance(state.motion, BlendTree):
        places = [child.position[: max(len(state.motion.parameters), 1)] for child in state.motion.children]
        if len(set(places)) < len(places):
            yield f"Two actions of '{state.name}' have the same position, so only the first plays. Move one.", None
    for motion in clip_motions(state.motion):
        for event in motion.events:
            if not event.function:
                yield f"An event of '{state.name}' has no function. Name one.", None
            elif not 0 <= event.time <= 1:
                yield f"The event '{event.function}' lies outside the clip of '{state.name}', so it never fires.", None


def _transition_problems(graph: Graph, layer: Layer) -> Iterator[Problem]:
    dead = {t.id: finding for t in layer.transitions if (finding := _broken(graph, layer, t))}
    sound = [t for t in layer.transitions if t.id not in dead]
    outdone = {t.id: finding for t in sound if (finding := _outdone(layer, t, sound))}
    for transition in layer.transitions:
        if finding := dead.get(transition.id) or outdone.get(transition.id):
            text = f"{title(layer, transition)} can never fire: {finding[0]}."
            severity = Severity.ERROR if transition.id in dead else Severity.WARNING
            source = "" if transition.source == ANY_STATE else transition.source
            yield Problem(text, severity, layer.id, source, transition.id, finding[1])
    reached = _reachable(layer, [t for t in sound if t.id not in outdone])
    for state in layer.states:
        if state.id not in reached:
            text = f"'{state.name}' is unreachable: no transition that can fire leads there from the entry."
            yield Problem(text, Severity.WARNING, layer.id, state.id)


def _broken(graph: Graph, layer: Layer, transition: Transition) -> Finding | None:
    states = {state.id: state for state in layer.states}
    kinds = {parameter.id: parameter.kind for parameter in graph.parameters}
    if transition.target not in states or transition.source not in {*states, ANY_STATE}:
        return "one of its states is missing", Fix("Remove Transition", remove_transition(layer, transition.id))
    kept = tuple(condition for condition in transition.conditions if condition.parameter in kinds)
    if kept != transition.conditions:
        edit = edit_transition(
            layer, transition.id, conditions=kept, has_exit_time=transition.has_exit_time or not kept
        )
        return "a condition's parameter is missing", Fix("Remove Condition", edit)
    if not kept and not transition.has_exit_time:
        fix = Fix("Use Exit Time", edit_transition(layer, transition.id, has_exit_time=True))
        return "it has neither a condition nor an exit time", fix
    for parameter in graph.parameters:
        conditions = [condition for condition in kept if condition.parameter == parameter.id]
        if conditions and not can_hold(conditions, parameter.kind):
            return f"no value of '{parameter.name}' meets its conditions", None
    source = states.get(transition.source)
    return _out_of_reach(layer, transition, source) if source and transition.has_exit_time else None


def _out_of_reach(layer: Layer, transition: Transition, source: State) -> Finding | None:
    if transition.exit_time > 1 and not source.loop:
        fix = Fix("Exit at the End", edit_transition(layer, transition.id, exit_time=1.0))
        return f"its exit time is past 1, and '{source.name}' doesn't loop", fix
    if source.speed <= 0:
        furthest = max([0.0, *(other.offset for other in layer.transitions if other.target == source.id)])
        if transition.exit_time > furthest:
            fix = Fix("Set Speed to 1", edit_state(layer, source.id, speed=1.0))
            return f"'{source.name}' has speed 0, so it never reaches the exit time", fix
    return None


def _outdone(layer: Layer, transition: Transition, sound: list[Transition]) -> Finding | None:
    """Whether an earlier transition qualifies whenever this one does."""
    for earlier in tried_from(transition.source, sound):
        if earlier is transition:
            break
        if transition.source == ANY_STATE and not earlier.to_self and earlier.target != transition.target:
            continue  # it isn't tried from its own target
        exits = [t.exit_time if t.has_exit_time else 0 for t in (earlier, transition)]
        if exits[0] <= exits[1] and set(earlier.conditions) <= set(transition.conditions):
            same_moment = earlier.source == transition.source and exits[0] == exits[1]
            helps = same_moment and set(earlier.conditions) < set(transition.conditions)
            fix = Fix("Try It First", edit_layer(layer.id, _moving_before(transition.id, earlier.id)))
            return f"{title(layer, earlier)} always starts first", fix if helps else None
    return None


def _moving_before(key: str, other: str) -> Callable[[Layer], Layer]:
    def move(layer: Layer) -> Layer:
        places = {transition.id: float(place) for place, transition in enumerate(layer.transitions)}
        places[key] = places.get(other, 0) - 0.5
        return replace(layer, transitions=tuple(sorted(layer.transitions, key=lambda t: places[t.id])))

    return move


def _reachable(layer: Layer, live: list[Transition]) -> set[str]:
    ids = [state.id for state in layer.states]
    reached = {ANY_STATE, *([layer.entry] if layer.entry in ids else ids[:1])}
    while more := {t.target for t in live if t.source in reached} - reached:
        reached |= more
    return reached
