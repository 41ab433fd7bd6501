"""A crowd's run, as a table of poses and who is in which."""

from dataclasses import dataclass

from .arrays import Floats, Ints
from .curves import CurveKey


@dataclass(frozen=True, eq=False)
class BakedCrowd:
    """A moment is a frame or a step within one."""

    bones: Ints  # (used,) those of the skeleton that move a vertex
    curves: tuple[CurveKey, ...]  # the shape keys that move, and the meshes that don't always show
    skin: Floats  # (poses, used, 3, 4)
    values: Floats  # (poses, curves) a shape key's distance from its default, or 1 where a mesh shows
    poses: Ints  # (moments, characters)
    leaders: Ints  # (moments, characters) the first character that shows the same mesh
    positions: Floats  # (moments, characters, 3) metres
    headings: Floats  # (moments, characters) radians, never more than half a turn from the moment before
    randoms: Floats  # (characters,) 0 to 1
    error: float  # metres that no vertex is further from the runtime's, at any moment
