"""Characters that between them use all of locomotion and IK."""

from dataclasses import replace
from functools import cache

from blender_animator.formats.native.runtime_file import encode_runtime_file
from blender_animator.model.errors import Report
from blender_animator.model.graph import (
    ClipMotion,
    Condition,
    DistanceMode,
    DistanceMotion,
    Event,
    Graph,
    Layer,
    MatchingMotion,
    Parameter,
    ParameterKind,
    State,
    Transition,
)
from blender_animator.offline.asset import build_asset
from blender_animator.offline.locomotion.setup import with_locomotion
from tests.support.ik_rigs import on_ik_controls, with_soft_ankles
from tests.support.locomotion import bare
from tests.support.packs import BASIC, pack


def _mixed_graph():
    """Motion matching between every kind of distance matching and a plain clip, under a layer."""

    def by_distance(clip, mode=DistanceMode.TO_TARGET):
        motion = DistanceMotion(ClipMotion(clip, (Event(0.37, "Feet::Scuff"),)), mode)
        return State(clip, clip, motion, loop=mode != DistanceMode.TO_TARGET)

    def on(value, source, target, duration=0.15):
        return Transition(source + target, source, target, (Condition(value),), has_exit_time=False, duration=duration)

    states = (
        State("Go", "Go", MatchingMotion()),
        State("Jump", "Jump", ClipMotion("Jump"), loop=False),
        *map(by_distance, ("WalkStop", "WalkStart", "WalkPivot")),
        by_distance("WalkForward", DistanceMode.ADVANCE),
        by_distance("RunForward", DistanceMode.SCALE_RATE),
    )
    ways = (
        on("is_stopping", "Go", "WalkStop"),
        on("is_pivoting", "Go", "WalkPivot", 0.1),
        on("movement_mode", "Go", "Jump", 0.3),
        on("just_landed_light", "Jump", "Go"),
        on("has_input", "WalkStop", "WalkStart", 0),
        replace(on("is_moving", "WalkStart", "WalkForward"), has_exit_time=True, exit_time=0.41),
        on("is_starting", "WalkPivot", "RunForward"),
        *(on("is_stopping", source, "Go") for source in ("WalkStart", "WalkForward", "WalkPivot", "RunForward")),
    )
    switches = "is_stopping", "is_pivoting", "movement_mode", "has_input", "is_moving", "is_starting"
    kinds = dict.fromkeys(switches, ParameterKind.BOOL) | {"just_landed_light": ParameterKind.TRIGGER}
    kinds |= {"gait": ParameterKind.INT, "speed": ParameterKind.FLOAT}
    above = Layer("above", "Above", (State("Attack", "Attack", ClipMotion("Attack")),), entry="Attack", weight=0.2)
    parameters = tuple(Parameter(name, name, kind, source=name) for name, kind in kinds.items())
    return Graph((Layer("base", "Base", states, ways, "Go"), above), parameters)


@cache
def mover(name):
    """`captured` has long takes to search, `pack` has short loops and skinned feet on IK controls, `mixed` a graph."""
    if name == "mixed":
        return replace(mover("captured"), graph=_mixed_graph())
    if name == "pack":
        return with_locomotion(on_ik_controls(with_soft_ankles(pack(*BASIC, "Strafe_Left", "Turn_Left_90"))), Report())
    return with_locomotion(bare(), Report())


@cache
def bytes_of(name):
    character = mover(name)
    materials = tuple(replace(material, diffuse_map=None) for material in character.materials)
    character = replace(character, meshes=character.meshes if name == "pack" else (), materials=materials)
    return encode_runtime_file(build_asset(character, 1e-4))


def file_of(name, folder):
    path = folder / f"{name}.character"
    path.write_bytes(bytes_of(name))
    return path
