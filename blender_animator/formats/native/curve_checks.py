"""What a runtime relies on in named curves and shape keys, beyond what their annotations state. These raise Damage."""

from collections.abc import Sequence
from itertools import pairwise

from ...model.arrays import Ints
from ...model.asset import Asset
from ...model.compressed_clip import MAX_KEYS, CompressedClip
from ...model.curves import MAX_CURVES, CurveKind
from .container import Damage


def check_curves(asset: Asset) -> None:
    curves, database = asset.named_curves, asset.locomotion and asset.locomotion.database
    clips = [*asset.animation.clips, *(database.poses.clips if database else ())]
    if len(curves) > MAX_CURVES or len(curves) * len(clips) > MAX_KEYS:
        raise Damage("it has too many named curves")
    if len({curve.key for curve in curves}) < len(curves):
        raise Damage("two of its curves have the same name")
    for clip in clips:
        assert isinstance(clip, CompressedClip)
        rising = all(one.curve < other.curve for one, other in pairwise(clip.curve_tracks))
        if not rising or any(len(track.values) not in (1, clip.frames) for track in clip.curve_tracks):
            raise Damage(f"the curves of the clip '{clip.name}' don't fit it")


def check_mesh_curves(asset: Asset, visibility: int, shapes: Sequence[tuple[int, Ints]]) -> None:
    """`shapes` holds each one's curve and vertices."""
    if asset.named_curves[visibility].kind is not CurveKind.VISIBILITY:
        raise Damage("a mesh's visibility is a curve of another kind")
    for curve, vertices in shapes:
        if asset.named_curves[curve].kind is not CurveKind.VALUE or (vertices[1:] <= vertices[:-1]).any():
            raise Damage(f"the shape key '{asset.named_curves[curve].name}' is malformed")
