"""All of a model's materials as one, for engines that draw every mesh with the first."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...formats.classic.materials import maps_of
from ...model.arrays import Floats, Ints
from ...model.character import Character
from ...model.errors import AnimatorError, Report
from ...model.mesh import Image, Material, Mesh
from ...model.names import listed
from ...offline.mesh.weld import with_vertices
from .images import decoded, png_image

_MARGIN = 4  # pixels round each cell, so that filtering and the first mip levels don't reach a neighbour
_FLAT = 8  # pixels across a flat colour
_UPRIGHT = (0.5, 0.5, 1.0, 1.0)  # in a normal map


@dataclass(frozen=True, eq=False)
class _Cell:
    """The part of a material's endlessly repeated images that its triangles show."""

    material: Material
    maps: tuple[Floats | None, ...]  # diffuse, specular and normal pixels
    low: Floats  # (2,) UV
    high: Floats

    @property
    def textured(self) -> bool:
        return any(pixels is not None for pixels in self.maps)

    def window(self, shrink: float) -> tuple[Ints, Ints, Ints]:
        """Pixels in one repeat of the images, the first pixel that the cell holds, and its size. Each is x and y."""
        if not self.textured:
            return np.ones(2, int), np.zeros(2, int), np.full(2, _FLAT + 2 * _MARGIN)
        full = np.max([pixels.shape[1::-1] for pixels in self.maps if pixels is not None], axis=0)
        repeat = np.maximum(np.rint(full * shrink), 1).astype(int)
        first = np.floor(self.low * repeat).astype(int) - _MARGIN
        return repeat, first, np.ceil(self.high * repeat).astype(int) + _MARGIN - first


def with_single_material(character: Character, largest: int, report: Report) -> Character:
    """The atlas is at most `largest` pixels wide and tall. Triangles keep their order."""
    if len(character.materials) <= 1:
        return character
    images = {image for material in character.materials for image in maps_of(material) if image}
    pixels = {image: decoded(image) if image.data else None for image in images}
    if missing := sorted(image.name for image in images if not image.data):
        report.warn(f"The textures {listed(missing)} weren't found on import, so the atlas lacks them.")
    meshes, cells = list(character.meshes), {}
    for material in character.materials:
        maps = tuple(pixels[image] if image else None for image in maps_of(material))
        own = [index for index, mesh in enumerate(meshes) if mesh.material == material.name]
        for index in own:
            meshes[index] = _near_origin(meshes[index]) if any(maps_of(material)) else meshes[index]
        uvs = np.concatenate([meshes[index].uvs for index in own])
        cells[material.name] = _Cell(material, maps, uvs.min(axis=0), uvs.max(axis=0))

    shrink, size, corners = _fit(list(cells.values()), largest, character.name)
    if shrink < 1:
        report.warn(
            f"The images shrank to {shrink:.0%} to fit an atlas of {largest} pixels. Raise Largest Atlas to avoid it."
        )
    places = dict(zip(cells, corners, strict=True))
    merged = _merged(character.name, list(cells.values()), corners, size, shrink, report)
    for index, mesh in enumerate(meshes):
        cell = cells[mesh.material]
        repeat, first, extent = cell.window(shrink)
        inside = mesh.uvs * repeat - first if cell.textured else np.broadcast_to(extent / 2, mesh.uvs.shape)
        meshes[index] = replace(mesh, material=merged.name, uvs=(places[mesh.material] + inside) / size)
    return replace(character, meshes=tuple(meshes), materials=(merged,))


def _near_origin(mesh: Mesh) -> Mesh:
    """Move each triangle by whole repeats of the image, so that tiling UVs need few repeats in the atlas."""
    corners = mesh.uvs[mesh.triangles]
    shifts = np.floor(corners.mean(axis=1))
    apart = np.ptp(corners - shifts[:, None], axis=(0, 1)) < np.ptp(mesh.uvs, axis=0)
    shifts = np.where(apart, shifts, np.floor(mesh.uvs.mean(axis=0))).astype(int)
    keys = np.column_stack([mesh.triangles.ravel(), shifts.repeat(3, axis=0)])
    kinds, triangles = np.unique(keys, axis=0, return_inverse=True)
    mesh = with_vertices(mesh, kinds[:, 0], triangles.reshape(-1, 3))
    return replace(mesh, uvs=mesh.uvs - kinds[:, 1:])


def _fit(cells: Sequence[_Cell], largest: int, name: str) -> tuple[float, Ints, Ints]:
    """How much the images must shrink, the atlas's size, and each cell's lower left corner."""
    for shrink in (0.9 ** np.arange(90)).tolist():
        sizes = np.array([cell.window(shrink)[2] for cell in cells])
        widths = {largest, *(2**power for power in range(4, largest.bit_length()))}
        packings = [_shelve(sizes, width) for width in sorted(widths) if width >= sizes[:, 0].max()]
        if packings := [(size, corners) for size, corners in packings if size.max() <= largest]:
            return shrink, *min(packings, key=lambda packing: packing[0].sum())
    raise AnimatorError(f"The materials of '{name}' don't fit an atlas of {largest} pixels. Raise Largest Atlas.")


def _shelve(sizes: Ints, width: int) -> tuple[Ints, Ints]:
    """Rows of cells, tallest first. The size is in whole blocks of 4, which compressed formats need."""
    corners = np.zeros_like(sizes)
    x = y = top = 0
    for index in np.argsort(-sizes[:, 1], kind="stable").tolist():
        if x + sizes[index, 0] > width:
            x, y = 0, top
        corners[index] = x, y
        x, top = x + sizes[index, 0], max(top, y + sizes[index, 1])
    return -(-(corners + sizes).max(axis=0) // 4) * 4, corners


def _merged(name: str, cells: Sequence[_Cell], corners: Ints, size: Ints, shrink: float, report: Report) -> Material:
    materials = [cell.material for cell in cells]

    def atlas(kind: int, suffix: str, colors: Sequence[Sequence[float]]) -> Image:
        pixels = np.ones((size[1], size[0], 4), np.float32)
        for cell, (x, y), color in zip(cells, corners, colors, strict=True):
            repeat, first, (width, height) = cell.window(shrink)
            own = cell.maps[kind]
            shown = 1 if own is None else _resized(own, repeat)[np.ix_(*_wrapped(first, (width, height), repeat))]
            pixels[y : y + height, x : x + width] = shown * np.array(color, np.float32)
        return png_image(f"{name}_{suffix}", pixels)

    merged = Material(name, atlas(0, "diffuse", [each.diffuse for each in materials]), specular=materials[0].specular)
    if any(each.specular_map or each.specular[:3] != merged.specular[:3] for each in materials):
        highlights = atlas(1, "specular", [(*each.specular[:3], 1) for each in materials])
        merged = replace(merged, specular_map=highlights, specular=(1, 1, 1, merged.specular[3]))
    if any(cell.maps[2] is not None for cell in cells):
        bumps = atlas(2, "normal", [_UPRIGHT if cell.maps[2] is None else (1, 1, 1, 1) for cell in cells])
        merged = replace(merged, normal_map=bumps)
    if len({each.emissive[:3] for each in materials}) == 1:
        return replace(merged, emissive=materials[0].emissive)
    glowing = [each.name for each in materials if any(each.emissive[:3])]
    report.warn(f"A single material has one emission colour, so these no longer glow: {listed(glowing)}.")
    return merged


def _wrapped(first: Ints, extent: Sequence[int], repeat: Ints) -> list[Ints]:
    """The rows, then the columns."""
    return [(first[axis] + np.arange(extent[axis])) % repeat[axis] for axis in (1, 0)]


def _resized(pixels: Floats, size: Ints) -> Floats:
    """Each new pixel is the mean of the area that it covers."""
    for axis, count in ((0, int(size[1])), (1, int(size[0]))):
        if (old := pixels.shape[axis]) != count:
            rows = pixels.swapaxes(0, axis)
            edges = np.linspace(0, old, count + 1)
            whole = np.minimum(edges.astype(int), old - 1)
            sums = np.cumsum(rows, axis=0)[whole] - rows[whole] * (whole + 1 - edges).astype(np.float32)[:, None, None]
            pixels = (np.diff(sums, axis=0) * (count / old)).swapaxes(0, axis)
    return pixels
