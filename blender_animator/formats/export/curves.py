"""Shape keys, named curves and visibility in an export. Only its runtime file holds them."""

from collections.abc import Sequence
from dataclasses import replace

from ...model.character import Character
from ...model.clip import Clip
from ...model.curves import CurveKind
from ...model.errors import Report
from ...model.names import listed

_WAY_OUT = "Only the runtime file plays them."


def warn_of_classic_losses(character: Character, report: Report) -> None:
    """Shape keys that no clip moves lose nothing: the mesh is written with them as they stand."""
    defaults = {curve.key: curve.default for curve in character.curves}
    tracks = [(key, own) for clip in character.clips for key, own in clip.curves.items()]
    moving = {key for key, own in tracks if (own != defaults.get(key, 0)).any()}
    shapes = [(mesh.name, (CurveKind.VALUE, shape.name)) for mesh in character.meshes for shape in mesh.shapes]
    if meshes := list(dict.fromkeys(mesh for mesh, key in shapes if key in moving)):
        report.warn(
            f"The classic files can't hold the animated shape keys of {listed(meshes)}, which keep one shape there. "
            f"{_WAY_OUT}"
        )
    others = sorted(moving - {key for _, key in shapes})
    if names := [name for kind, name in others if kind is CurveKind.VALUE and name not in character.baked_curves]:
        report.warn(f"The classic files can't hold the curves of the custom properties {listed(names)}. {_WAY_OUT}")
    hidden = [name for (kind, name), default in defaults.items() if kind is CurveKind.VISIBILITY and not default]
    if names := sorted({*hidden, *(name for kind, name in others if kind is CurveKind.VISIBILITY)}):
        report.warn(
            f"The classic files can't hold the changes in visibility of {listed(names)}, which always show there. "
            f"{_WAY_OUT}"
        )


def with_curves_of(exported: Character, source: Character, clips: Sequence[Clip], report: Report) -> Character:
    """For new `clips` from `source`. The defaults stay, since the exported meshes have their shapes."""
    keys = {key for clip in clips for key in clip.curves} - {curve.key for curve in exported.curves}
    bones = {name: bone for bone, name in enumerate(exported.skeleton.names)}
    new = [
        replace(curve, bone=bones.get(source.skeleton.names[curve.bone], -1)) if curve.bone >= 0 else curve
        for curve in source.curves
        if curve.key in keys
    ]
    parts = {(CurveKind.VALUE, shape.name) for mesh in source.meshes for shape in mesh.shapes}
    parts |= {
        (CurveKind.VISIBILITY, name) for name in {m.name for m in source.meshes} - {m.name for m in exported.meshes}
    }
    if missing := [curve.name for curve in new if curve.key in parts]:
        report.warn(f"The exported mesh lacks {listed(missing)}, so they won't show until you export everything.")
    warn_of_classic_losses(replace(source, clips=clips), report)
    return replace(exported, curves=(*exported.curves, *new))
