"""Binds a graph's distance-matching and motion-matching states to a pose database."""

from collections.abc import Iterable

from ...model.character import Character
from ...model.errors import Report
from ...model.graph import Graph, MatchingMotion
from ...model.locomotion import LOCOMOTION_VALUES, Chooser, LocomotionSet, covering_trajectory
from ...model.pose_database import CompiledChooser, CompiledLocomotion, PoseDatabase
from .database import PreparedDatabase, locomotion_motions
from .search_sets import SearchSets
from .setup import matching_graph

_GRAPH_SET_ASIDE = (
    "No state or parameter of the graph uses locomotion, so while the character is driven, the graph is set aside and "
    "motion matching plays alone. To play both, add a motion-matching state to the graph."
)


def tell_warnings(warnings: Iterable[str], report: Report) -> None:
    """A graph that is set aside only gets a note, since it plays as drawn wherever nothing drives it."""
    for warning in warnings:
        (report.note if warning == _GRAPH_SET_ASIDE else report.warn)(warning)


def heeds_locomotion(character: Character) -> bool:
    """Whether a state or a parameter of its graph follows the controller."""
    listens = character.graph and any(parameter.source for parameter in character.graph.parameters)
    return bool(listens or locomotion_motions(character))


def compile_locomotion(
    character: Character, prepared: PreparedDatabase | None, database: PoseDatabase | None, report: Report
) -> tuple[CompiledLocomotion, list[str], Graph | None]:
    """Also the database that each chooser stands for, and the graph that plays in place of one that pays no heed.

    All of `report`'s warnings go into the result.
    """
    settings, heeds = character.locomotion or LocomotionSet(), heeds_locomotion(character)
    stand_in = matching_graph() if settings.databases and not heeds else None
    if stand_in and character.graph:
        report.warn(_GRAPH_SET_ASIDE)
    if database and database.body.thighs is None and settings.matching.foot_lock:
        report.warn("The feet don't hang from a thigh and a shin below the hips, so they can't be locked.")
    graph = stand_in or character.graph or Graph(())
    for parameter in graph.parameters:
        if parameter.source not in ("", *(value.name for value in LOCOMOTION_VALUES)):
            report.warn(
                f"The parameter '{parameter.name}' reads '{parameter.source}', which is not a locomotion value."
            )
    sets = SearchSets(database, prepared, settings.matching.end_margin) if database and prepared else None
    choosers: dict[str, CompiledChooser] = {}
    for state in (state for layer in graph.layers for state in layer.states):
        if not isinstance(state.motion, MatchingMotion):
            continue
        name = state.motion.database
        if not (sets and prepared and prepared.features):
            report.warn(f"The state '{state.name}' has no poses to match, so it is empty. Add clips to a database.")
            continue
        if name and name not in prepared.databases:
            report.warn(
                f"The state '{state.name}' searches '{name}', which is empty or missing, so it searches "
                "every database. Choose another."
            )
        choosers[name] = sets.compiled(Chooser((), (name,)) if name else settings.chooser)
    compiled = CompiledLocomotion(
        settings.movement,
        covering_trajectory(settings),
        settings.thresholds,
        settings.matching,
        database,
        tuple(sets.made) if sets else (),
        tuple(choosers.values()),
        0 if heeds else 1 if stand_in else -1,
        tuple(report.warnings),
    )
    return compiled, list(choosers), stand_in
