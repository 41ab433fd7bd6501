"""A graph as the Animator XML can hold it."""

from ...model.errors import Report
from ...model.graph import ANY_STATE, Graph, Target, clip_motions, origin
from ...model.nesting import Nesting, Route
from .classic_departures import departures
from .classic_problems import losses, obstacles
from .classic_rules import USUAL_FPS
from .classic_translation import translated
from .problem import ClipSizes, Severity, title


def to_classic(graph: Graph, clips: ClipSizes, report: Report) -> Graph | None:
    """One layer of clip states with no Any State or triggers, or None. Reports whatever is lost or changes."""
    if reasons := [problem.message for problem in obstacles(graph)] + _unfinished(graph, clips):
        report.warn(f"No Animator XML is written. {' '.join(reasons)} The graph file holds the whole graph.")
        return None
    classic = translated(graph)
    _tell_changes(graph, classic, report)
    for problem in losses(graph):
        (report.note if problem.severity is Severity.NOTE else report.warn)(problem.message)
    differences = [p.message for p in departures(graph, clips, USUAL_FPS) if p.severity is not Severity.NOTE]
    if graph.target is Target.CLASSIC:
        for difference in differences:
            report.warn(difference)
    elif differences:
        report.note(f"{differences[0]} Target the classic engine to list every such difference ({len(differences)}).")
    return classic


def _unfinished(graph: Graph, clips: ClipSizes) -> list[str]:
    if not graph.layers or not graph.layers[0].states:
        return ["The graph has no states."]
    empty = [s for s in graph.layers[0].states if any(motion.clip not in clips for motion in clip_motions(s.motion))]
    return [f"'{state.name}' has no exported action; choose one or delete the state." for state in empty]


def _tell_changes(graph: Graph, classic: Graph, report: Report) -> None:
    drawn, layer = graph.layers[0], classic.layers[0]
    names = {state.id: state.name for state in drawn.states}
    if not Nesting(drawn).drawn_entry(""):
        report.warn(f"The graph has no entry state, so the Animator XML starts in '{names[layer.entry]}'.")
    for state in layer.states:
        if state.id not in names:
            report.note(
                f"The Animator XML has a copy of '{names[origin(state.id)]}', called '{state.name}', "
                "because the classic engine keeps one transition between two states."
            )
        elif state.name != names[state.id]:
            report.warn(f"Two states are called '{names[state.id]}'. In the Animator XML one is '{state.name}'.")
    kept = {origin(transition.id) for transition in layer.transitions}
    kept |= {key for route in layer.transitions if isinstance(route, Route) for key in route.via}
    for transition in drawn.transitions:
        if transition.id not in kept:
            report.warn(f"{title(drawn, transition)} can never fire, so the Animator XML leaves it out.")
        elif transition.source == ANY_STATE:
            report.note("Any State's transitions are written as plain transitions from each state.")
    for parameter in classic.parameters[len(graph.parameters) :]:
        report.note(f"The Animator XML has an extra Bool, '{parameter.name}', so no transition is hidden. Leave it on.")
