"""Flat-shaded tubes through rings, coloured from one palette image."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..formats.png import encode_png
from ..model.arrays import Floats
from ..model.mesh import Image, Material, Mesh
from .skeleton import SKELETON

_PALETTE = {
    "skin": "f0b890",
    "hair": "5c3620",
    "eyes": "26222b",
    "tunic": "2a8fa3",
    "trim": "f2e6c9",
    "scarf": "e8593a",
    "trousers": "3b4263",
    "leather": "8a5633",
    "sole": "3a2a22",
    "steel": "d5dde6",
    "gold": "f0b93b",
}
_CELLS, _CELL_PIXELS = 4, 16
_MATERIAL = "Sample"

Colour = str
Face = tuple[Floats, list[str], Colour]  # corners (count, 3), each corner's bones, colour


class Ring(NamedTuple):
    centre: tuple[float, float, float]
    radii: tuple[float, float]  # along x, and along the other axis across the tube
    bones: str  # names, sharing the weight equally
    colour: Colour  # of the band up to the next ring


def tube(rings: Sequence[Ring], sides: int = 8, forward: bool = False) -> Iterator[Face]:
    """A closed tube whose rings go up, or forward. Four sides make a box."""
    angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    across = np.array([0.0, 0, 1] if forward else [0.0, 1, 0])
    flats = np.cos(np.pi / sides)  # the radii reach the faces, not the corners
    outline = np.cos(angles)[:, None] / flats * (1, 0, 0), np.sin(angles)[:, None] / flats * across
    loops = [(ring.centre + ring.radii[0] * outline[0] + ring.radii[1] * outline[1], ring) for ring in rings]
    yield loops[0][0][::-1], [rings[0].bones] * sides, rings[0].colour
    for (low, lower), (high, upper) in pairwise(loops):
        for a in range(sides):
            b = (a + 1) % sides
            yield np.array([low[a], low[b], high[b], high[a]]), [lower.bones] * 2 + [upper.bones] * 2, lower.colour
    yield loops[-1][0], [rings[-1].bones] * sides, rings[-1].colour


def mesh_of(name: str, faces: Sequence[Face]) -> Mesh:
    positions = np.concatenate([corners for corners, _, _ in faces])
    joints, weights = np.zeros((len(positions), 4), int), np.zeros((len(positions), 4))
    for vertex, bones in enumerate(bones.split() for _, corners, _ in faces for bones in corners):
        joints[vertex, : len(bones)] = [SKELETON.index(bone) for bone in bones]
        weights[vertex, : len(bones)] = 1 / len(bones)
    normals, tangents, uvs = map(np.concatenate, zip(*(_surface(face) for face in faces), strict=True))
    counts = [len(corners) for corners, _, _ in faces]
    fans = zip(np.cumsum(counts) - counts, counts, strict=True)
    triangles = [(first, first + k, first + k + 1) for first, count in fans for k in range(1, count - 1)]
    return Mesh(name, _MATERIAL, 0, positions, normals, tangents, uvs, joints, weights, np.array(triangles))


def palette_material() -> Material:
    cells = np.full((_CELLS * _CELLS, 4), 255, np.uint8)
    cells[: len(_PALETTE), :3] = [list(bytes.fromhex(colour)) for colour in _PALETTE.values()]
    pixels = cells.reshape(_CELLS, _CELLS, 4).repeat(_CELL_PIXELS, axis=0).repeat(_CELL_PIXELS, axis=1)
    return Material(_MATERIAL, diffuse_map=Image("SamplePalette.png", encode_png(pixels)))


def _surface(face: Face) -> tuple[Floats, Floats, Floats]:
    """Normals, tangents and UVs. The face lies flat in the middle of its colour's cell, so tangents are defined."""
    corners, _, colour = face
    spokes = corners - corners.mean(axis=0)
    normal = np.cross(spokes, np.roll(spokes, -1, axis=0)).sum(axis=0)
    normal /= np.linalg.norm(normal)
    bitangent = np.cross(normal, corners[1] - corners[0])
    bitangent /= np.linalg.norm(bitangent)
    tangent = np.cross(bitangent, normal)
    row, column = divmod(list(_PALETTE).index(colour), _CELLS)
    cell = np.array([column + 0.5, _CELLS - row - 0.5])
    uvs = (cell + 0.5 * spokes @ np.column_stack([tangent, bitangent])) / _CELLS
    return np.tile(normal, (len(corners), 1)), np.tile(tangent, (len(corners), 1)), uvs
