"""Chooses a character's levels of detail, and the size on screen below which each is shown."""

from collections.abc import Sequence

from ...model.character import Character
from ...model.mesh import DetailLevel, Mesh
from .silhouettes import Silhouettes
from .simplify import Simplifier
from .weld import by_material

_LEAST_OVERLAP = 0.925  # with the full silhouette, in the worst view tried; the margin is for those not tried
_STEP = 0.85  # of the triangles, from one trial to the next
_FIRST_TRIAL = 12_000  # triangles; more only pay off for a character that fills the screen
_FEWEST = 24
_RATIO = 2.4  # of triangles between neighbouring levels, at least


def detail_levels_of(character: Character) -> tuple[DetailLevel, ...]:
    """Ever simpler meshes, finest first, down to the simplest that keeps the outline. Empty if it is simple already."""
    # A game may hide any mesh by its name, at every level.
    meshes = by_material(character.meshes, character.skeleton, {mesh.name for mesh in character.meshes})
    if not meshes:
        return ()
    simplifier, silhouettes = Simplifier(meshes), Silhouettes(character, meshes)
    most = triangles_in(meshes) / 2
    trials: list[tuple[Mesh, ...]] = []
    target = min(most, _FIRST_TRIAL)
    while target >= _FEWEST:
        simplifier.reduce_to(int(target))
        trial = simplifier.meshes()
        overlap = silhouettes.overlaps(trial).min() if trial else 0
        if overlap < _LEAST_OVERLAP:
            break
        trials.append(trial)
        target = simplifier.triangle_count * (_STEP if overlap < 0.96 else _STEP**2)
    kept: list[tuple[Mesh, ...]] = []
    for trial in reversed(trials):
        if not kept or triangles_in(trial) >= _RATIO * triangles_in(kept[0]):
            kept.insert(0, trial)
    return tuple(DetailLevel(level, _switching_size(triangles_in(level))) for level in kept)


def _switching_size(triangles: int) -> int:
    """Pixels. A triangle then covers about one; less in a coarse level, which has lost small things such as eyes."""
    return round(0.75 * triangles**0.65)


def triangles_in(meshes: Sequence[Mesh]) -> int:
    return sum(len(mesh.triangles) for mesh in meshes)
