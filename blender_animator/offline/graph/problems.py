"""What is unfinished or wrong in a graph."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace

from ...model.errors import AnimatorError
from ...model.graph import (
    Blending,
    BlendTree,
    DistanceMotion,
    Graph,
    Layer,
    MatchingMotion,
    State,
    Target,
    blend_trees,
    clip_motions,
)
from ...model.nesting import Nesting, check_size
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
    edit_machine,
    edit_state,
)
from .transition_problems import transition_problems


def problems_of(
    graph: Graph, clips: ClipSizes, bones: Collection[str] | None = None, fps: float = USUAL_FPS
) -> list[Problem]:
    """The gravest first. Masks are checked against `bones`, and a classic graph against a game that runs at `fps`."""
    problems, known, too_large = [*_graph_problems(graph)], {parameter.id for parameter in graph.parameters}, False
    for layer in graph.layers:
        try:
            nesting = Nesting(layer)
            problems += [*_entry_problems(layer, nesting), *_layer_problems(graph, layer, bones)]
            for state in layer.states:
                check_size(state)
                errors = _state_errors(known, layer, layer is graph.layers[0], state, clips)
                for severity, findings in ((Severity.ERROR, errors), (Severity.WARNING, _state_warnings(layer, state))):
                    problems += [Problem(text, severity, layer.id, state.id, fix=fix) for text, fix in findings]
            problems += transition_problems(graph, layer, nesting)
        except AnimatorError as refusal:
            too_large = True
            problems.append(Problem(str(refusal), Severity.ERROR, layer.id))
    if graph.target is Target.CLASSIC and not too_large:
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


def _entry_problems(layer: Layer, nesting: Nesting) -> Iterator[Problem]:
    if layer.states and not nesting.drawn_entry(""):
        first = nesting.entry("")
        fix = Fix(f"Start in '{layer.names[first]}'", edit_layer(layer.id, lambda now: replace(now, entry=first)))
        yield Problem(f"The layer '{layer.name}' has no entry state.", Severity.ERROR, layer.id, first, fix=fix)
    for machine in layer.machines:
        if not (key := nesting.entry(machine.id)):
            text = f"The sub-state machine '{machine.name}' has no states. Add one."
            yield Problem(text, Severity.WARNING, layer.id, machine.id)
        elif key != machine.entry:
            fix = Fix(f"Start in '{layer.names[key]}'", edit_machine(layer, machine.id, entry=key))
            text = f"The sub-state machine '{machine.name}' has no entry state."
            yield Problem(text, Severity.ERROR, layer.id, key, fix=fix)


def _layer_problems(graph: Graph, layer: Layer, bones: Collection[str] | None) -> Iterator[Problem]:
    is_base = layer is graph.layers[0]
    if not layer.states:
        severity = Severity.ERROR if is_base else Severity.WARNING
        yield Problem(f"The layer '{layer.name}' has no states. Add one.", severity, layer.id)
    seen = set()
    for state in layer.states:
        if state.name in seen:
            text = f"Two states are called '{state.name}', so a game can't tell them apart. Rename one."
            yield Problem(text, Severity.WARNING, layer.id, state.id)
        seen.add(state.name)
    if not is_base and layer.weight_parameter not in ("", *(parameter.id for parameter in graph.parameters)):
        fix = Fix("Use a Fixed Weight", edit_layer(layer.id, lambda now: replace(now, weight_parameter="")))
        yield Problem(f"The weight parameter of '{layer.name}' is missing.", Severity.ERROR, layer.id, fix=fix)
    if is_base or layer.mask is None:
        return
    if not layer.mask:
        yield Problem(f"The mask of '{layer.name}' is empty, so it moves nothing.", Severity.WARNING, layer.id)
    elif bones is not None and (missing := [bone for bone in layer.mask if bone not in bones]):
        kept = tuple(bone for bone in layer.mask if bone in bones)
        fix = Fix("Remove Missing Bones", edit_layer(layer.id, lambda now: replace(now, mask=kept)))
        text = f"The mask of '{layer.name}' names bones that the rig doesn't export: {', '.join(missing)}."
        yield Problem(text, Severity.WARNING, layer.id, fix=fix)


def _state_errors(known: set[str], layer: Layer, is_base: bool, state: State, clips: ClipSizes) -> Iterator[Finding]:
    tree = isinstance(state.motion, BlendTree)
    for name in dict.fromkeys(motion.clip for motion in clip_motions(state.motion)):
        if name and name not in clips:
            yield f"'{state.name}' plays '{name}', which isn't one of the rig's exported actions.", None
        elif not name and (tree or is_base):  # above the base, an empty state lets it show
            text = f"'{state.name}' has a row with no action." if tree else f"'{state.name}' has no action."
            yield f"{text} Choose one.", None
    if state.speed_parameter and state.speed_parameter not in known:
        fix = Fix("Use a Fixed Speed", edit_state(layer, state.id, speed_parameter=""))
        yield f"The speed parameter of '{state.name}' is missing.", fix
    for blend in blend_trees(state.motion):
        name = f"blend tree {'' if blend is state.motion else 'nested in '}'{state.name}'"
        if not blend.children:
            yield f"The {name} has no actions. Add some.", None
        if not blend.parameters or not known.issuperset(blend.parameters):
            yield f"A parameter of the {name} is missing. Choose one.", None


def _state_warnings(layer: Layer, state: State) -> Iterator[Finding]:
    for tree in blend_trees(state.motion):
        places = [child.position[: max(len(tree.parameters), 1)] for child in tree.children]
        if len(set(places)) < len(places):
            yield f"Two actions of '{state.name}' have the same position, so only the first plays. Move one.", None
    if state.mirror and isinstance(state.motion, DistanceMotion | MatchingMotion):
        fix = Fix("Turn Off Mirror", edit_state(layer, state.id, mirror=False))
        yield f"'{state.name}' follows the character's movement, so its Mirror has no effect.", fix
    for motion in clip_motions(state.motion):
        for event in motion.events:
            if not event.function:
                yield f"An event of '{state.name}' has no function. Name one.", None
            elif not 0 <= event.time <= 1:
                yield f"The event '{event.function}' lies outside the clip of '{state.name}', so it never fires.", None
