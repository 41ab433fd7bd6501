"""What a material's three maps come from, and whether they pass through or are baked."""

from dataclasses import dataclass, field, replace

import bpy
import numpy as np

from ...model.arrays import Bools, Floats
from ...model.errors import Report
from ...model.mesh import Image
from ...model.srgb import to_srgb
from ..columns import column
from .baking import Canvas, can_bake, canvas
from .images import png_image
from .placement import Placement, is_inside, is_one_to_one, placement_of, uv_map_of
from .shading import Found, Input, Paint, paint_of, source_of, upstream, value_of
from .unlit import color_input, constants_of, unlit_of, visible_nodes

_LEAST_PIXELS, _MOST_PIXELS = 1024, 4096  # across a bake on a mesh
_FLAT_PIXELS = 4
_OF_THE_MESH = ("VERTEX_COLOR", "ATTRIBUTE", "UVMAP", "NEW_GEOMETRY", "OBJECT_INFO", "TANGENT", "WIREFRAME")


@dataclass(frozen=True, eq=False)
class Paints:
    color: Paint
    alpha: Paint
    visible: list[Found]  # the nodes that those two vary with
    constants: tuple[tuple[float, ...], ...]  # what they take from the mesh
    principled: Found | None = None
    specular: Paint = field(default_factory=Paint)
    normal: Paint = field(default_factory=Paint)
    tangents: str = ""  # the normal map's UV map
    highlight: Floats = field(default_factory=lambda: np.zeros(3))  # sRGB
    glow: Floats = field(default_factory=lambda: np.zeros(3))
    loses_glow: bool = False


def paints_of(surface: Input, mesh: bpy.types.Mesh) -> Paints:
    constants = constants_of(surface, mesh)
    visible = [found for found in visible_nodes(surface) if found.output not in constants]
    paints = Paints(*unlit_of(surface, constants), visible, tuple(constants.values()))
    shader = next((found for found in upstream(surface) if found.node.type == "BSDF_PRINCIPLED"), None)
    if shader is None:
        return paints
    tint, level = paint_of(shader.input("Specular Tint")), paint_of(shader.input("Specular IOR Level"))
    glow = paint_of(shader.input("Emission Color"))
    emission = glow.color * value_of(shader.input("Emission Strength"))
    is_unlit = color_input(shader) == shader.input("Emission Color")
    normal, tangents = _normal_of(shader.input("Normal"))
    return replace(
        paints,
        principled=shader,
        specular=tint if tint.image or not level.image else level,
        normal=normal,
        tangents=tangents,
        highlight=to_srgb(tint.color) * (1 if level.image else min(2 * level.color[0], 1)),
        glow=emission * glow.is_constant,
        loses_glow=not (glow.is_constant or is_unlit or not emission.any()),
    )


class Maps:
    """Images that all lie alike keep their UVs, tiling and all, and are baked on a square if they must be combined.

    Anything else is baked on the mesh.
    """

    def __init__(
        self, source: bpy.types.Material, paints: Paints, obj: bpy.types.Object, mesh: bpy.types.Mesh, triangles: Bools
    ) -> None:
        self.paints, self._source, self._object, self._mesh, self._triangles = paints, source, obj, mesh, triangles
        self._passes = _is_plain(paints.color, paints.alpha)
        nodes = [paint.image for paint in (paints.color, paints.alpha) if paint.image]
        nodes = nodes if self._passes else paints.visible
        self._images = [found for found in nodes if found.node.type == "TEX_IMAGE" and found.node.image]
        self._others = {"specular_map": paints.specular.image, "normal_map": paints.normal.image}
        placed = [*self._images, *filter(None, self._others.values())]
        self._placements = list(dict.fromkeys(placement_of(found, mesh) for found in placed))
        self.placement = next(filter(None, self._placements), uv_map_of(mesh))
        self.is_on_surface = (
            len(self._placements) > 1
            or None in self._placements
            or any(map(_varies_over_mesh, nodes))
            or (any(found.node.extension != "REPEAT" for found in placed) and not is_inside(self._uvs(self.placement)))
        )
        self.baked_uvs: Floats | None = None  # (loops, 2)
        self._is_unwrapped = False

    def bake(self, name: str, what: str, report: Report) -> dict[str, Image]:
        """The maps that can't pass through, by the Material's field. A bake of one colour goes into `paints`."""
        if (self._passes and not self.is_on_surface) or not all(all(found.node.image.size) for found in self._images):
            return {}
        try:
            if not can_bake():
                raise RuntimeError("the Cycles add-on is off")
            with canvas(self._mesh, self._object.matrix_world if self.is_on_surface else None) as target:
                baked = self._on_surface(target, what, report) if self.is_on_surface else self._on_square(target)
        except RuntimeError as error:
            self.baked_uvs = None
            report.warn(f"{what} needs baking to an image, which failed: {str(error).strip()}. It will look different.")
            return {}
        if baked:
            report.note(f"{what} was baked to an image{', with new UVs' if self._is_unwrapped else ''}.")
        return {key: png_image(f"{name}_{key.removesuffix('_map')}", pixels) for key, pixels in baked.items()}

    def _on_square(self, target: Canvas) -> dict[str, Floats]:
        pixels = self._unlit(target, _size_of(self._images, _FLAT_PIXELS))
        if np.ptp(pixels, axis=(0, 1)).max() < 1e-4:
            color, alpha = pixels[0, 0, :3].astype(float), np.full(3, np.rint(255 * pixels[0, 0, 3]) / 255)
            self.paints = replace(self.paints, color=Paint(color), alpha=Paint(alpha))
            return {}
        return {"diffuse_map": _encoded(pixels)}

    def _on_surface(self, target: Canvas, what: str, report: Report) -> dict[str, Floats]:
        mesh, others = self._mesh, {key: found for key, found in self._others.items() if found}
        side = min(max(_size_of([*self._images, *others.values()], _LEAST_PIXELS)), _MOST_PIXELS)
        choices = filter(None, (*self._placements, uv_map_of(mesh)))
        layout = next((each for each in choices if is_one_to_one(self._uvs(each))), None)
        faces = np.zeros(len(mesh.polygons), bool)
        faces[column(mesh.loop_triangle_polygons, "value", dtype=np.int32)[self._triangles]] = True
        self.baked_uvs = target.lay_out(faces, layout.uvs(mesh) if layout else None, side)
        self._is_unwrapped, baked = layout is None, {}
        if not (self.paints.color.is_constant and self.paints.alpha.is_constant):
            baked["diffuse_map"] = _encoded(self._unlit(target, (side, side)))
        for key, found in others.items():
            placement, image = placement_of(found, mesh), found.node.image
            if not (placement and placement.uv_map):
                report.warn(f"{what} doesn't place '{image.name}' by a UV map, so it will lie differently.")
            elif placement != layout and all(image.size):
                pixels = np.dstack([target.resampled(image, placement, (side, side)), np.ones((side, side))])
                baked[key] = pixels if image.colorspace_settings.is_data else _encoded(pixels)
        return baked

    def _unlit(self, target: Canvas, size: tuple[int, int]) -> Floats:
        alpha = self.paints.alpha
        return target.unlit(self._source, size, is_opaque=alpha.is_constant and alpha.color.min() >= 1)

    def _uvs(self, placement: Placement) -> Floats:
        """Shape (triangles, 3, 2)."""
        loops = column(self._mesh.loop_triangles, "loops", 3, dtype=np.int32)
        return placement.uvs(self._mesh)[loops[self._triangles]]


def _is_plain(color: Paint, alpha: Paint) -> bool:
    """Whether at most one image gives both, each from its own channels, and Blender reads it as an engine does."""
    if color.lost or alpha.lost or not color.image:
        return color.is_constant and alpha.is_constant
    image = color.image.node.image
    is_colour = color.image.output.name == "Color" and (image.colorspace_settings.name == "sRGB" or image.is_float)
    return is_colour and (not alpha.image or (alpha.image.node.image == image and alpha.image.output.name == "Alpha"))


def _varies_over_mesh(found: Found) -> bool:
    kind = found.node.type
    is_texture = kind.startswith("TEX_") and kind != "TEX_IMAGE"
    return is_texture or (kind in _OF_THE_MESH and found.output.name != "Backfacing")


def _size_of(images: list[Found], least: int) -> tuple[int, int]:
    width, height = np.max([(least, least), *(found.node.image.size[:] for found in images)], axis=0).tolist()
    return width, height


def _encoded(pixels: Floats) -> Floats:
    return np.dstack([to_srgb(pixels[..., :3].clip(0, 1)), pixels[..., 3]])


def _normal_of(normal: Input) -> tuple[Paint, str]:
    found = source_of(normal)
    if isinstance(found, Input):
        return Paint(), ""
    maps = (each for each in upstream(normal) if each.node.type == "NORMAL_MAP" and each.node.space == "TANGENT")
    first = next(maps, None)
    paint = paint_of(first.input("Color")) if first else Paint()
    is_direct = first and first.node == found.node
    return paint if is_direct else replace(paint, lost=[found.node.name]), first.node.uv_map if first else ""
