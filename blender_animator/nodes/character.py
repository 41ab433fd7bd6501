"""A rig with everything that animates it."""

from dataclasses import replace

import bpy

from ..model.character import Character
from ..model.errors import Report
from ..model.graph import ClipMotion, Graph, Layer, Target, clip_motions, graph_of_clips
from ..model.names import listed
from ..model.skeleton import Skeleton
from ..model.steps import finish
from ..offline.graph.problem import Severity
from ..offline.graph.problems import problems_of
from ..scene.marks import engine_name
from ..scene.properties.locomotion.conversion import read_locomotion
from ..scene.properties.rigs import actions_of, clip_name
from ..scene.read.capture import RigCapture
from ..scene.read.character import capture_steps
from .clips import marker_events
from .compile import compile_graph
from .lookup import graph_of
from .overrides import foreign_actions


def read_animated(rig: bpy.types.Object, report: Report) -> RigCapture:
    """The rig's skeleton, meshes and clips, with its graph and its locomotion."""
    capture = finish(capture_steps(rig, report))
    return replace(capture, character=with_graph(rig, capture.character, report))


def with_graph(rig: bpy.types.Object, character: Character, report: Report) -> Character:
    """Add the rig's graph and locomotion to what `read_character` gave."""
    graph = read_graph(rig, character)
    if graph:
        _warn_of_errors(graph, character, report)
        warn_of_foreign_actions(rig, report)
    return replace(character, graph=graph, locomotion=read_locomotion(rig, report))


def warn_of_foreign_actions(rig: bpy.types.Object, report: Report) -> None:
    if names := sorted(map(clip_name, foreign_actions(rig))):
        report.warn(
            f"'{rig.name}' doesn't export {listed(names)}, so it stands in its rest pose where the graph plays them. "
            "Choose its own actions under Overrides."
        )


def _warn_of_errors(graph: Graph, character: Character, report: Report) -> None:
    """What no runtime could play. The export itself says what the classic engine can't."""
    sizes = {clip.name: (clip.frames, clip.rate) for clip in character.clips}
    for problem in problems_of(replace(graph, target=Target.FULL), sizes, character.skeleton.names):
        if problem.severity is Severity.ERROR:
            report.warn(problem.message)


def read_graph(rig: bpy.types.Object, character: Character) -> Graph | None:
    """The rig's graph for `character`. A rig without one gets a state for each clip if its actions have events."""
    if tree := graph_of(rig):
        graph = compile_graph(tree, rig, set(character.skeleton.names))
        return replace(graph, layers=tuple(_with_carried(layer, rig, character.skeleton) for layer in graph.layers))
    events = {clip_name(action): tuple(marker_events(action)) for action in actions_of(rig)}
    plain = graph_of_clips([clip.name for clip in character.clips])
    states = tuple(replace(it, motion=ClipMotion(it.name, events.get(it.name, ()))) for it in plain.layers[0].states)
    if not any(motion.events for state in states for motion in clip_motions(state.motion)):
        return None
    return replace(plain, layers=(replace(plain.layers[0], states=states),))


def _with_carried(layer: Layer, rig: bpy.types.Object, skeleton: Skeleton) -> Layer:
    """The bones of props and their rigs can't be chosen for a mask, so they go with the bone that holds them."""
    if not layer.mask or not rig.pose:
        return layer
    own, mask = {engine_name(bone.bone) for bone in rig.pose.bones}, list(layer.mask)
    for name, parent in zip(skeleton.names, skeleton.parents.tolist(), strict=True):
        if name not in own and name not in mask and parent >= 0 and skeleton.names[parent] in mask:
            mask.append(name)
    return replace(layer, mask=tuple(mask))
