"""Whole jobs on a rig's locomotion: setting it up, fitting its speeds, and giving the graph its state."""

from dataclasses import replace

from bpy.types import Object

from ..model.character import Character
from ..model.errors import AnimatorError, Report
from ..model.graph import Blending, MatchingMotion, Target
from ..model.locomotion import ClipRange, Feel, LocomotionSet
from ..model.locomotion_feel import with_feel
from ..nodes.build import apply_graph, build_tree
from ..nodes.compile import compile_graph
from ..nodes.lookup import graph_of, is_writable
from ..offline.locomotion.biped import find_body
from ..offline.locomotion.setup import fit_movement, guess_locomotion, matching_graph, with_foot_ik, with_matching_entry
from ..offline.locomotion.takes import PreparedTake, common_rate, prepare_take
from ..scene.properties.export import settings_of
from ..scene.properties.locomotion.conversion import read_locomotion, write_locomotion, write_numbers
from ..scene.properties.locomotion.settings import locomotion_settings
from ..scene.properties.rigs import actions_by_clip
from ..scene.read.character import read_character


def set_up_locomotion(rig: Object, report: Report) -> None:
    """Databases, chooser and speeds from the rig's actions. Chosen bones, the schema and the markers stay."""
    character = _character(rig, report)
    settings, names = character.locomotion or LocomotionSet(), ("", *character.skeleton.names)
    hips, *ends = (bone if bone in names else "" for bone in (settings.hips, *settings.feet, *settings.toes))
    settings = replace(settings, hips=hips, feet=(ends[0], ends[1]), toes=(ends[2], ends[3]))
    write_locomotion(rig, guess_locomotion(replace(character, locomotion=settings), report))


def set_up_foot_ik(rig: Object, report: Report) -> None:
    write_locomotion(rig, with_foot_ik(_character(rig, report), report).locomotion or LocomotionSet())


def fit_speeds(rig: Object, report: Report) -> None:
    movement = fit_movement(_character(rig, report), report)
    write_numbers(locomotion_settings(rig).movement, movement)
    report.note(
        f"Walk {movement.walk_speed:.2f}, run {movement.run_speed:.2f} and sprint {movement.sprint_speed:.2f} m/s."
    )


def set_feel(rig: Object, feel: Feel, report: Report) -> None:
    movement = (read_locomotion(rig, report) or LocomotionSet()).movement
    write_numbers(locomotion_settings(rig).movement, with_feel(movement, feel))


def add_matching_state(rig: Object, report: Report) -> None:
    """The graph starts in the new state. A rig without a graph gets one that holds only that state."""
    tree = graph_of(rig)
    if tree is None:
        settings_of(rig).graph = build_tree(matching_graph(), {}, rig.name)
        report.note(f"'{rig.name}' now has a graph with one motion-matching state.")
        return
    if not is_writable(tree):
        raise AnimatorError(
            f"The graph '{tree.name}' is linked, or from a later version. Make it local, or use another."
        )
    old = compile_graph(tree, rig)
    if any(isinstance(state.motion, MatchingMotion) for state in old.layers[0].states):
        raise AnimatorError(f"The graph '{tree.name}' already has a motion-matching state. Add others in its editor.")
    graph = with_matching_entry(old)
    apply_graph(tree, graph, actions_by_clip(rig), rig)
    report.note(f"The graph now starts in '{graph.layers[0].states[-1].name}'. Give it transitions to the others.")
    if old.target is Target.CLASSIC or old.blending is Blending.MATRIX:
        report.warn("The classic engine can't play motion matching, so the export will have no Animator XML.")


def prepared_take(rig: Object, clip: str, report: Report) -> PreparedTake:
    """The root's path and the foot contacts of a whole clip, which its distance curve is baked from."""
    character = _character(rig, report)
    found = next((known for known in character.clips if known.name == clip), None)
    if found is None:
        raise AnimatorError(f"'{clip}' is not an exported clip of '{rig.name}'. Tick it under Clips.")
    body = find_body(character.skeleton, character.clips, character.locomotion or LocomotionSet())
    return prepare_take(character.skeleton, body, found, ClipRange(clip), common_rate([found]))


def _character(rig: Object, report: Report) -> Character:
    """Warnings about meshes and materials are the export's business, so they are dropped."""
    settings = read_locomotion(rig, report)
    return replace(read_character(rig, Report(on_progress=report.on_progress)), locomotion=settings)
