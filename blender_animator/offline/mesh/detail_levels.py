"""Chooses a character's levels of detail, and the size on screen below which each is shown."""

import math
from collections.abc import Sequence

import numpy as np

from ...model.character import Character
from ...model.curves import switched_meshes
from ...model.mesh import DetailLevel, Mesh
from .fitting import fitted
from .repainting import Painter
from .silhouettes import Silhouettes
from .simplify import Simplifier
from .weld import box_of, by_material, height_of

ERROR_PIXELS = 0.2  # that a level's outline may lie from the full one's, on average along it, in the worst view tried
_MOST = 12_000  # triangles; more only pay off for a character that fills the screen
_FEWEST = 30
_RATIO = 2.4  # of triangles between neighbouring levels, about
_COARSE = 1500  # triangles; below this a level is fitted to the outline, and a vertex follows two bones
_COARSEST = 600  # and below this it is repainted
_JUDGED, _FITTED = range(18), range(18, 50)  # views


def detail_levels_of(character: Character) -> tuple[DetailLevel, ...]:
    """Ever simpler meshes, finest first, down to a few dozen triangles. Empty if it is simple already."""
    # A game may hide any mesh by its name, at every level.
    meshes = by_material(character.meshes, character.skeleton, {mesh.name for mesh in character.meshes})
    most = min(triangles_in(meshes) / 2, _MOST)
    if most < _FEWEST:
        return ()
    simplifier, height = Simplifier(meshes), height_of(box_of(meshes, character.skeleton))
    judged, guides = Silhouettes(character, meshes, _JUDGED), Silhouettes(character, meshes, _FITTED)
    painter = Painter(meshes, switched_meshes(character.curves), guides)
    levels: list[DetailLevel] = []
    for target in np.geomspace(most, _FEWEST, 1 + round(math.log(most / _FEWEST, _RATIO))):
        simplifier.reduce_to(round(target))
        if not simplifier.triangle_count:
            break
        level = fitted(simplifier.meshes(2), guides) if target < _COARSE else simplifier.meshes()
        level = painter.repainted(level) if target < _COARSEST else level
        pixels = _switching_size(triangles_in(level), judged.error(level) / height)
        levels = [*(finer for finer in levels if finer.below_pixels > pixels), DetailLevel(level, pixels)]
    return tuple(levels)


def _switching_size(triangles: int, error: float) -> float:
    """Pixels, for an outline that is off by `error` of the height.

    An outline says nothing of what is inside it, such as eyes, so a triangle also covers no more than about a pixel.
    """
    return round(min(ERROR_PIXELS / max(error, 1e-9), triangles**0.65), 1)


def triangles_in(meshes: Sequence[Mesh]) -> int:
    return sum(len(mesh.triangles) for mesh in meshes)
