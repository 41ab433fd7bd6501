"""Records a playing crowd's poses and places."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...model.arrays import Floats, Ints
from ...model.baked_crowd import BakedCrowd
from ...model.clip_table import ClipTable
from ...model.curves import CurveKey, CurveKind
from ...model.errors import Report
from ...model.mesh import Mesh
from ...model.steps import Steps
from ...offline.mesh.weld import height_of
from ...offline.pose_library import PoseLibrary
from ...preview.player import Playback
from ...runtime.curves import curves_of, is_shown
from ...runtime.evaluate import skin_of
from .size import require_room_left

_EXACT, _EXACT_OF_HEIGHT = 5e-4, 5e-4  # metres, and less for a small character, which is filmed from nearer
_BONES_AT_ONCE = 40_000
_RANDOM_STREAM = 2**31  # none of Variety's


def bake_crowd(
    playback: Playback, meshes: Sequence[Mesh], moments: Iterator[int], count: int, tolerance: float, report: Report
) -> Steps[BakedCrowd]:
    """`moments` moves `playback` on `count` times. `meshes` are skinned. A `tolerance` of 0 shares only equal ones."""
    table, characters = playback.animator.stepper.clips, playback.animator.count
    within = tolerance or min(_EXACT, _EXACT_OF_HEIGHT * height_of(playback.box))
    reaches, curves = _reaches(table, meshes, switch=2 * within), table.curve_table
    columns = np.array([curves.places[key] for key in reaches], int)
    defaults, switches = curves.defaults[columns], curves.is_visibility[columns]
    library = PoseLibrary(meshes, np.array(list(reaches.values())), within)
    poses, headings = np.zeros((count, characters), np.int32), np.zeros((count, characters), np.float32)
    positions = np.zeros((count, characters, 3), np.float32)
    size = max(_BONES_AT_ONCE // len(table.skeleton), 1)
    batches = np.split(np.arange(characters), range(size, characters, size))
    for moment in moments:
        animator, before = playback.animator, headings[max(moment - 1, 0)]
        positions[moment] = animator.positions
        headings[moment] = before + (animator.headings - before + np.pi) % (2 * np.pi) - np.pi
        samples = animator.stepper.samples()
        for batch in batches:
            report.progress((moment + batch[0] / characters) / count, playback.character.name)
            values = curves_of(table, samples, batch, columns)
            values = np.where(switches, is_shown(values, defaults), values - defaults)
            poses[moment, batch] = library.places_of(skin_of(table, samples, batch), values)
            yield
        require_room_left(playback.character.name, library.poses.nbytes + 2 * positions.nbytes, (moment + 1) / count)
    skin, values = np.hsplit(library.poses, [12 * len(library.bones)])
    return BakedCrowd(
        library.bones,
        tuple(reaches),
        skin.reshape(len(skin), -1, 3, 4),
        values,
        poses,
        _leaders(poses, around=0 if tolerance else 1),
        positions,
        headings,
        _randoms(playback),
        library.error,
    )


def _reaches(table: ClipTable, meshes: Sequence[Mesh], switch: float) -> dict[CurveKey, float]:
    """For each curve that changes a mesh, how far a unit of it moves a vertex. Hiding counts as `switch` metres."""
    reaches: dict[CurveKey, float] = {}
    for mesh in meshes:
        reaches[CurveKind.VISIBILITY, mesh.name] = switch
        for shape in mesh.shapes:
            key = CurveKind.VALUE, shape.name
            reaches[key] = float(np.linalg.norm(shape.offsets, axis=1).max(initial=reaches.get(key, 0)))
    curves = table.curve_table
    changing = curves.animated | (curves.is_visibility & (curves.defaults < 0.5))
    return {key: reach for key, reach in reaches.items() if key in curves.places and changing[curves.places[key]]}


def _leaders(poses: Ints, around: int) -> Ints:
    """Characters share a mesh where their poses agree, also for so many moments `around`, which motion blur sees."""
    leaders = np.zeros_like(poses)
    for moment in range(len(poses)):
        groups = np.zeros(poses.shape[1], np.int64)
        for row in poses[max(moment - around, 0) : moment + around + 1]:
            _, first, groups = np.unique(groups.astype(np.int64) << 32 | row, return_index=True, return_inverse=True)
        leaders[moment] = first[groups]
    return leaders


def _randoms(playback: Playback) -> Floats:
    return np.random.default_rng([playback.spec.variety.seed, _RANDOM_STREAM]).random(playback.animator.count)
