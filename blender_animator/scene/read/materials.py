"""Blender's materials as the colours and three maps that engines hold."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...model.arrays import Bools, Floats
from ...model.errors import Report
from ...model.mesh import Color, Image, Material
from ...model.names import distinct_as_blender
from ...model.srgb import to_srgb
from .. import marks
from ..columns import column
from .images import read_image
from .maps import Maps, Paints, paints_of
from .placement import uv_map_of
from .shading import Found, Input, Paint, surface_of, upstream, value_of
from .surface import Surface, with_uvs

_UNPAINTED = (0.8, 0.8, 0.8)  # what Blender shows without a material
_PROCEDURAL = tuple(
    f"TEX_{kind}"
    for kind in ("BRICK", "CHECKER", "GABOR", "GRADIENT", "MAGIC", "NOISE", "VORONOI", "WAVE", "WHITE_NOISE")
)


class Materials:
    """The materials of one model. Each is read once, or once for each mesh that it is baked on."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._read: dict[object, Material] = {}
        self._images: dict[tuple[bpy.types.Image, tuple[bool, float]], Image | None] = {}

    def all(self) -> tuple[Material, ...]:
        return tuple(self._read.values())

    def of(self, obj: Object, mesh: bpy.types.Mesh, surface: Surface) -> tuple[list[str], Surface]:
        """A name for each of the object's slots, empty where unused, and the surface with the UVs that they need."""
        slots = [slot.material.original if slot.material else None for slot in obj.material_slots] or [None]
        of_triangle = np.array([slots.index(source) for source in slots]).take(surface.slots, mode="clip")
        names = {}
        for slot in np.unique(of_triangle).tolist():
            names[slots[slot]], surface = self._applied(slots[slot], obj, mesh, surface, of_triangle == slot)
        return [names.get(source, "") for source in slots], surface

    def _applied(
        self, source: bpy.types.Material | None, obj: Object, mesh: bpy.types.Mesh, surface: Surface, triangles: Bools
    ) -> tuple[str, Surface]:
        if source is None:
            name = distinct_as_blender([*bpy.data.materials.keys(), "Default"])[-1]
            return self._kept(None, _flat(name, np.array(_UNPAINTED))), surface
        name, shader = marks.engine_name(source) or source.name, surface_of(source)
        if shader is None or not shader.socket.links:
            return self._kept(source, _flat(name, np.array(source.diffuse_color[:3]), source.diffuse_color[3])), surface
        paints = paints_of(shader, mesh)
        maps = Maps(source, paints, obj, mesh, triangles)
        key = (source, paints.constants, len(self._read) if maps.is_on_surface else None)
        if key not in self._read:
            self._kept(key, self._material(name, source, shader, maps, f"The material '{source.name}' of '{obj.name}'"))
        if maps.baked_uvs is not None or maps.placement != uv_map_of(mesh) or paints.tangents:
            loops = column(mesh.loop_triangles, "loops", 3, dtype=np.int32).ravel()
            uvs = maps.placement.uvs(mesh) if maps.baked_uvs is None else maps.baked_uvs
            along = uv_map_of(mesh, paints.tangents).uvs(mesh) if paints.normal.image else uvs
            surface = with_uvs(surface, triangles, *(each[loops].astype(np.float32) for each in (uvs, along)))
        return self._read[key].name, surface

    def _kept(self, key: object, material: Material) -> str:
        if key not in self._read:
            name = distinct_as_blender([*(each.name for each in self._read.values()), material.name])[-1]
            self._read[key] = replace(material, name=name)
        return self._read[key].name

    def _material(self, name: str, source: bpy.types.Material, shader: Input, maps: Maps, what: str) -> Material:
        stored, baked = source.get(marks.COLORS), maps.bake(name, what, self._report)
        paints = maps.paints
        if "diffuse_map" in baked:
            material = replace(_flat(name, np.ones(3)), diffuse_map=baked["diffuse_map"])
        else:
            material = self._unlit(name, paints, what, imported=stored is not None)
        if paints.principled:
            material = replace(
                _lit(material, paints, paints.principled, imported=stored is not None),
                specular_map=baked.get("specular_map") or self._map(paints.specular, what, "highlights"),
                normal_map=baked.get("normal_map") or self._map(paints.normal, what, "bumps"),
            )
        if paints.loses_glow:
            self._report.warn(f"{what} has an emission texture, which engine materials can't hold. It won't glow.")
        left_out = (each.node for each in upstream(shader) if each.node.type in _PROCEDURAL)
        node = next((node for node in left_out if all(node != each.node for each in paints.visible)), None)
        if node and not any(what in warning for warning in self._report.warnings):
            self._report.warn(f"{what} uses the procedural texture '{node.name}', whose effect is left out.")
        missing = source.get(marks.MISSING_MAPS, {})
        for slot in ("diffuse_map", "specular_map", "normal_map"):
            if slot in missing and getattr(material, slot) is None:  # the export's folder may have the file
                named: dict[str, Any] = {slot: Image(str(missing[slot]), None)}
                material = replace(material, **named)
        return material if stored is None else _as_imported(material, stored)

    def _unlit(self, name: str, paints: Paints, what: str, imported: bool) -> Material:
        """Alpha goes into the image where there is one, since many shaders read no other."""
        color, alpha = paints.color, paints.alpha
        factor = 1.0 if alpha.lost else round(float(alpha.color.mean().clip(0, 1)), 4)
        image = self._map(color, what, "colour", (imported or not alpha.is_constant, factor))
        return replace(_flat(name, color.color, 1 if image else factor), diffuse_map=image)

    def _map(self, paint: Paint, what: str, effect: str, alpha: tuple[bool, float] = (True, 1)) -> Image | None:
        if paint.lost:
            self._report.warn(
                f"{what} gets its {effect} from the node '{paint.lost[0]}'. Engines hold only images, so it will look "
                "different. Bake procedural textures to an image."
            )
        if paint.image is None:
            return None
        key = paint.image.node.image, alpha
        if key not in self._images:
            read = read_image(key[0], self._report, alpha)
            self._images[key] = next((known for known in self._images.values() if known == read), read)
        return self._images[key]


def _lit(material: Material, paints: Paints, shader: Found, imported: bool) -> Material:
    roughness = float(value_of(shader.input("Roughness"))[0].clip(0.1, 1))
    # An engine's highlight doesn't fade as it widens. An imported colour allows for that already.
    return replace(
        material,
        specular=_color(paints.highlight * (1 if imported else 1 - roughness), max(2 / roughness**4 - 2, 1)),
        emissive=_color(to_srgb(paints.glow).clip(0, 1), 1),
    )


def _color(rgb: Floats, last: float) -> Color:
    red, green, blue = np.round(rgb, 6).tolist()
    return red, green, blue, round(float(last), 4)


def _flat(name: str, linear: Floats, alpha: float = 1) -> Material:
    """Some engines swap Ambient and Diffuse, so both hold the colour."""
    return Material(name, ambient=_color(to_srgb(linear), 1), diffuse=_color(to_srgb(linear), alpha))


def _as_imported(material: Material, stored: Floats) -> Material:
    """Put back what the nodes had no place for."""
    ambient, diffuse, specular, emissive = np.array(stored, float).reshape(4, 4)
    same_shine = np.isclose(material.specular[3], np.clip(specular[3], 1, 2e4 - 2), rtol=1e-3)
    return replace(
        material,
        ambient=_color(ambient[:3], ambient[3]) if ambient[:3].any() else material.ambient,
        diffuse=(*material.diffuse[:3], float(diffuse[3]) if material.diffuse[3] == 1 else material.diffuse[3]),
        specular=(*material.specular[:3], float(specular[3]) if same_shine else material.specular[3]),
        emissive=(*material.emissive[:3], float(emissive[3])),
    )
