"""Shape keys and named curves. Only the runtime file holds them, so a character from classic files takes them there."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...model.asset import Asset
from ...model.character import Character
from ...model.clip import Clip
from ...model.compressed_clip import CompressedClip
from ...model.curves import Curve, CurveKind, resampled, values_of
from ...model.errors import AnimatorError, Report
from ...model.mesh import Mesh, Shape
from ...model.names import listed
from ...offline.mesh.shapes import transformed_shapes
from ..folder.layout import beside
from ..native.runtime_file import ENDING, RuntimeFile, StoredMesh, read_runtime_file

_SAME_LENGTH = 1e-4  # of a clip's


def own_curves(asset: Asset) -> tuple[Curve, ...]:
    """Without those that only let a game hide a mesh."""
    pairs = zip(asset.named_curves, asset.animation.curve_table.animated.tolist(), strict=True)
    return tuple(curve for curve, animated in pairs if animated or curve.kind is CurveKind.VALUE or not curve.default)


def shapes_of(mesh: StoredMesh, asset: Asset) -> tuple[Shape, ...]:
    return tuple(
        Shape(asset.named_curves[s.curve].name, s.least, s.most, s.vertices.astype(int), s.offsets, s.normals)
        for s in mesh.shapes
    )


def with_curves_beside(character: Character, mesh: Path, report: Report) -> Character:
    """From the runtime file beside its .mesh, if there is one."""
    path = beside(mesh, ENDING)
    try:
        return with_stored_curves(character, read_runtime_file(path), report) if path else character
    except AnimatorError as refusal:
        report.warn(f"Any shape keys, curves and visibility are left out until you export everything. {refusal}")
        return character


def with_stored_curves(character: Character, file: RuntimeFile, report: Report) -> Character:
    """Meshes and clips that have been replaced since the file was written get none."""
    if not (curves := own_curves(file)):
        return character
    lost: dict[str, None] = {}

    def shaped(meshes: Sequence[Mesh], level: int) -> tuple[Mesh, ...]:
        result = list(meshes)
        for place, stored in enumerate(file.levels[level].meshes if level < len(file.levels) else ()):
            if stored.shapes and place < len(meshes) and _is_same(meshes[place], stored):
                mesh = replace(meshes[place], name=stored.name, shapes=shapes_of(stored, file))
                into_bone = character.skeleton.inverse_bind[mesh.bone, :3, :3]
                result[place] = mesh if mesh.skinned else replace(mesh, shapes=transformed_shapes(mesh, into_bone))
            elif stored.shapes:
                lost[stored.name] = None
        return tuple(result)

    def curved(clip: Clip) -> Clip:
        stored = clips.get(clip.name)
        if not isinstance(stored, CompressedClip) or not stored.curve_tracks:
            return clip
        if abs(stored.seconds - clip.seconds) > _SAME_LENGTH * stored.seconds:
            lost[clip.name] = None
            return clip
        values = values_of(stored.curve_tracks, file.named_curves, stored.frames)
        return replace(clip, curves=resampled(values, np.linspace(0, stored.frames - 1, clip.frames)))

    clips = {clip.name: clip for clip in file.animation.clips[: file.named_clips]}
    bones = {name: bone for bone, name in enumerate(character.skeleton.names)}
    character = replace(
        character,
        meshes=shaped(character.meshes, 0),
        detail_levels=tuple(
            replace(level, meshes=shaped(level.meshes, number))
            for number, level in enumerate(character.detail_levels, start=1)
        ),
        clips=tuple(map(curved, character.clips)),
        curves=tuple(replace(c, bone=bones.get(file.skeleton.names[c.bone], -1)) if c.bone >= 0 else c for c in curves),
    )
    if lost:
        report.warn(
            f"{listed(list(lost))} changed after the runtime file of '{file.name}' was written, so their shape keys "
            "and curves are left out. Export everything."
        )
    return character


def _is_same(mesh: Mesh, stored: StoredMesh) -> bool:
    if mesh.positions.shape != stored.positions.shape:
        return False
    size = float(np.abs(stored.positions).max())
    return not mesh.skinned or np.allclose(mesh.positions, stored.positions, 0, 1e-5 * size)
