"""Courses, and how well a character gets round them. Joints are in world space, shape (frames, bones, 3)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from blender_animator.model.arrays import Floats
from blender_animator.model.character import Character
from blender_animator.model.graph import (
    ClipMotion,
    Condition,
    DistanceMode,
    DistanceMotion,
    Graph,
    Layer,
    MatchingMotion,
    Parameter,
    ParameterKind,
    State,
    Transition,
)
from blender_animator.model.ground import facing_of, turned
from blender_animator.model.pose_database import BipedBones
from blender_animator.model.vectors import length
from blender_animator.offline.asset import AUTOMATIC, build_asset
from blender_animator.runtime.locomotion import Locomotion
from blender_animator.runtime.locomotion.course import TICKS_A_SECOND, CourseSegment, joints_of, ticks

# Seconds and heading in degrees; None stands. Turns of 45 to 180 degrees each way, four starts and four stops.
_ROUTE = (
    *((1, None), (4, 0), (3, 45), (3, -45), (3, 90), (2.5, None)),
    *((3.5, 90), (3, -90), (3, -135), (3, -45), (2.5, None)),
    *((3, 45), (3.5, -90), (3, 90), (2.5, None), (3, -90), (3, 0), (3, None)),
)


def fixed_course(walk: bool) -> list[CourseSegment]:
    moves = [(0.0, 0.0) if heading is None else tuple(facing_of(np.radians(heading))) for _, heading in _ROUTE]
    return [CourseSegment(seconds, move, walk=walk) for (seconds, _), move in zip(_ROUTE, moves, strict=True)]


def slides(joints: Floats, toes: Sequence[int], rate: float) -> Floats:
    """The ground speed of the slower toe, frame by frame."""
    return length(np.diff(joints[:, toes, :2], axis=0)).min(axis=1) * rate


def accelerations(joints: Floats) -> Floats:
    """Of joints at 30 Hz, shape (frames - 2, bones)."""
    return length(np.diff(joints, 2, axis=0)) * 30**2


def with_foot_lock(character: Character, on: bool) -> Character:
    settings = character.locomotion
    settings = replace(settings, matching=replace(settings.matching, foot_lock=on))
    return build_asset(replace(character, locomotion=settings), AUTOMATIC)


@dataclass(frozen=True)
class Takes:
    slide: float
    acceleration: float  # 99th percentile


def measure_takes(character: Character, database: str) -> Takes:
    """The clips of one database as they were captured."""
    skeleton, settings = character.skeleton, character.locomotion
    names = {take.clip for known in settings.databases if known.name == database for take in known.takes}
    poses = [clip.sample(np.arange(0, clip.seconds, 1 / 30)) for clip in character.clips if clip.name in names]
    joints = [skeleton.to_model(pose.matrices())[..., :3, 3] for pose in poses]
    toes = [skeleton.index(name) for name in settings.toes]
    return Takes(
        float(np.concatenate([slides(take, toes, 30) for take in joints]).mean()),
        float(np.percentile(np.concatenate([accelerations(take) for take in joints]), 99)),
    )


@dataclass(frozen=True)
class Lap:
    metres: float
    slide: float
    hips_gap: float  # mean, over the ground
    length_error: float  # of any bone below the hips, as a share of its length in the rest pose
    acceleration: float  # 99th percentile within 0.2 s of a switch
    switches: int


def measure_course(character: Character, course: Sequence[CourseSegment]) -> Lap:
    locomotion, skeleton = Locomotion(character), character.skeleton
    ((_, driver),) = locomotion.animator.drivers.by_state.values()
    records = [
        (joints_of(locomotion)[0], locomotion.controller.positions[0].copy(), driver.switches[0])
        for _ in ticks(locomotion, course)
    ]
    joints, controller, switches = map(np.array, zip(*records, strict=True))
    body = driver.database.body
    near = np.convolve(np.diff(switches, prepend=0), np.ones(2 * round(0.2 * TICKS_A_SECOND) + 1), "same") > 0
    rest = length(skeleton.bind[:, :3, 3] - skeleton.bind[skeleton.parents, :3, 3])
    bones = np.flatnonzero((skeleton.parents >= body.hips) & (rest > 1e-3))
    return Lap(
        float(length(np.diff(controller, axis=0)).sum()),
        float(slides(joints, body.toes, TICKS_A_SECOND).mean()),
        float(length(joints[:, body.hips, :2] - controller[:, :2]).mean()),
        float(np.abs(length(joints[:, bones] - joints[:, skeleton.parents[bones]]) / rest[bones] - 1).max()),
        float(np.percentile(accelerations(joints[::2])[near[::2][1:-1]], 99)) if near.any() else 0.0,
        int(switches[-1]),
    )


@dataclass(frozen=True)
class Stop:
    miss: float  # from the resting hips to the target that was predicted when the input ended
    slide: float
    slide_by_time: float  # of the same clip from the same frame, at its own pace


def stopping_graph(clip: str) -> Graph:
    """Plays `clip` until the character brakes, then matches it to the distance left."""
    states = (
        State("go", "Go", ClipMotion(clip)),
        State("stop", "Stop", DistanceMotion(ClipMotion(clip), DistanceMode.TO_TARGET), loop=False),
    )
    brake = Transition("brake", "go", "stop", (Condition("stopping"),), has_exit_time=False, duration=0)
    stopping = Parameter("stopping", "Stopping", ParameterKind.BOOL, source="is_stopping")
    return Graph((Layer("base", "Base", states, (brake,), "go"),), (stopping,))


def measure_stop(character: Character, clip: str, speed: float, seconds: float = 2.5) -> Stop:
    """Reach `speed`, let go, and watch for `seconds`."""
    settings = character.locomotion
    settings = replace(settings, databases=(), movement=replace(settings.movement, run_speed=speed))
    locomotion = Locomotion(build_asset(replace(character, locomotion=settings, graph=stopping_graph(clip)), AUTOMATIC))
    locomotion.controller.set_input(move=(0, -1))
    locomotion.step(10)
    records = [
        (joints_of(locomotion)[0], locomotion.controller.snapshot, locomotion.match().seconds)
        for _ in ticks(locomotion, [CourseSegment(seconds)])
    ]
    joints, snapshots, times = zip(*records, strict=True)
    library = locomotion.animator.drivers.database
    keys, body = library.poses.keys()[library.poses.rows_of(0)], library.body
    poses = replace(character.clips[0], rate=library.rate, keys=keys).sample(
        times[0] + np.arange(len(times)) / TICKS_A_SECOND
    )
    by_time = turned(character.skeleton.to_model(poses.matrices())[..., :3, 3], snapshots[0].headings)
    by_time += np.array([snapshot.positions for snapshot in snapshots])
    return Stop(
        float(length(joints[-1][body.hips, :2] - snapshots[0].stop_positions[0, :2])),
        *(float(slides(np.array(played), body.toes, TICKS_A_SECOND).mean()) for played in (joints, by_time)),
    )


def stop_slides(character: Character, clip: str, walk: bool, phases: int = 8) -> tuple[Floats, list[bool]]:
    """Metres that the slower toe slides in a distance-matched stop out of motion matching, at phases of a stride.

    Also whether each played the mirror image.
    """
    graph = stopping_graph(clip)
    (layer,) = graph.layers
    states = replace(layer.states[0], motion=MatchingMotion()), layer.states[1]
    layer = replace(layer, states=states, transitions=(replace(layer.transitions[0], duration=0.15),))
    locomotion = Locomotion(build_asset(replace(character, graph=replace(graph, layers=(layer,))), AUTOMATIC), phases)
    releases = np.rint((3 + np.arange(phases) / phases * (1.1 if walk else 0.7)) * TICKS_A_SECOND).astype(int)
    joints = []
    for tick in range(releases[-1] + 2 * TICKS_A_SECOND):
        locomotion.controller.set_input(move=np.outer(tick < releases, (0, -1)), walk=walk)
        locomotion.step(1 / TICKS_A_SECOND)
        joints.append(joints_of(locomotion) if tick >= releases[0] - 1 else None)
    body = locomotion.animator.drivers.database.body
    stops = (np.array(joints[first - 1 : first + 2 * TICKS_A_SECOND])[:, at] for at, first in enumerate(releases))
    return np.array([grounded_slide(s, body) for s in stops]), [locomotion.match(n).mirrored for n in range(phases)]


def grounded_slide(joints: Floats, body: BipedBones) -> float:
    """Metres that the slower toe covers while it is within 2 cm of the ground."""
    toes = joints[:, body.toes]
    steps, low = length(np.diff(toes[..., :2], axis=0)), toes[..., 2] < body.sole + 0.02 * body.size
    return float(np.take_along_axis(steps * (low[1:] & low[:-1]), steps.argmin(axis=1)[:, None], 1).sum())
