"""A character's named curves, made ready for its asset."""

import re
from collections.abc import Sequence

from ...model.character import Character
from ...model.curves import MAX_CURVES, Curve, CurveKind, CurveValues
from ...model.errors import AnimatorError

_SIDE = re.compile(r"[Ll]eft|LEFT|[Rr]ight|RIGHT|(?<![A-Z])[LR](?![a-z])|(?<![A-Za-z])[lr](?![a-z])")
_PAIRS = {"L": "R", "l": "r", "Left": "Right", "left": "right", "LEFT": "RIGHT"}
_OTHER_SIDE = _PAIRS | {right: left for left, right in _PAIRS.items()}


def named_curves_of(character: Character) -> tuple[Curve, ...]:
    """Its own, then one for each other shape key and mesh, since a game may set those too."""
    curves = {curve.key: curve for curve in character.curves}
    meshes = [*character.meshes, *(mesh for level in character.detail_levels for mesh in level.meshes)]
    implied = [Curve(shape.name, CurveKind.VALUE, 0.0) for mesh in meshes for shape in mesh.shapes]
    for curve in implied + [Curve(mesh.name, CurveKind.VISIBILITY, 1.0) for mesh in meshes]:
        curves.setdefault(curve.key, curve)
    if len(curves) > MAX_CURVES:
        raise AnimatorError(
            f"{character.name} has {len(curves):,} shape keys, keyed properties and meshes, and the limit is "
            f"{MAX_CURVES:,}. Join meshes, or mute shape keys."
        )
    return tuple(curves.values())


def mirrored(values: CurveValues, curves: Sequence[Curve]) -> CurveValues:
    """For a clip's mirror image: Blink.L trades places with Blink.R. A prop stays on its bone, so visibility stays."""
    keys = {curve.key for curve in curves if curve.kind is CurveKind.VALUE}
    twins = {key: (key[0], _SIDE.sub(lambda side: _OTHER_SIDE[side[0]], key[1])) for key in keys}
    return {twins[key] if twins.get(key) in keys else key: own for key, own in values.items()}
