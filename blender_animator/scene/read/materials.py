"""Blender's materials as the colours and three maps that engines hold."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...model.arrays import Floats, Ints
from ...model.errors import Report
from ...model.mesh import Color, Image, Material
from ...model.names import distinct_as_blender
from ...model.srgb import to_srgb
from .. import marks
from .images import read_image
from .shading import Found, Input, Paint, paint_of, source_of, surface_of, upstream, value_of

_UNPAINTED = (0.8, 0.8, 0.8)  # what Blender shows without a material
_PROCEDURAL = tuple(
    f"TEX_{kind}"
    for kind in ("BRICK", "CHECKER", "GABOR", "GRADIENT", "MAGIC", "NOISE", "VORONOI", "WAVE", "WHITE_NOISE")
)
_SHADERS = ("BSDF_PRINCIPLED", "BSDF_DIFFUSE", "BSDF_TOON", "EMISSION", "BSDF_GLOSSY", "BSDF_GLASS", "BACKGROUND")


class Materials:
    """The materials of one model, each read once."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._read: dict[bpy.types.Material | None, Material] = {}
        self._images: dict[bpy.types.Image, Image | None] = {}

    def all(self) -> tuple[Material, ...]:
        return tuple(self._read.values())

    def of(self, obj: Object, used: Ints) -> list[str]:
        """A name for each of the object's slots; empty for those that `used` doesn't hold."""
        slots = [slot.material.original if slot.material else None for slot in obj.material_slots] or [None]
        wanted = set(np.unique(used.clip(0, len(slots) - 1)).tolist())
        return [self._named(material, obj) if index in wanted else "" for index, material in enumerate(slots)]

    def _named(self, source: bpy.types.Material | None, obj: Object) -> str:
        if source not in self._read:
            if source is None:
                name = distinct_as_blender([*bpy.data.materials.keys(), "Default"])[-1]
                material = _flat(name, np.array(_UNPAINTED))
            else:
                material = self._material(source, obj)
            name = distinct_as_blender([*(each.name for each in self._read.values()), material.name])[-1]
            self._read[source] = replace(material, name=name)
        return self._read[source].name

    def _material(self, source: bpy.types.Material, obj: Object) -> Material:
        name, surface = marks.engine_name(source) or source.name, surface_of(source)
        if surface is None or not surface.socket.links:
            return _flat(name, np.array(source.diffuse_color[:3]), source.diffuse_color[3])
        what = f"The material '{source.name}' of '{obj.name}'"
        shaders = [found for kind in _SHADERS for found in upstream(surface) if found.node.type == kind]
        if len(shaders) > 1:
            self._report.warn(f"{what} mixes shaders. Only '{shaders[0].node.name}' is exported.")
        paint = paint_of(Input(shaders[0].node.inputs[0], shaders[0].groups) if shaders else surface)
        material = replace(_flat(name, paint.color), diffuse_map=self._map(paint, what, "colour", obj))
        stored = source.get(marks.COLORS)
        if shaders and shaders[0].node.type == "BSDF_PRINCIPLED":
            material = self._principled(material, shaders[0], what, obj, stored is not None)
        procedural = (each.node for each in upstream(surface) if each.node.type in _PROCEDURAL)
        if (node := next(procedural, None)) and not any(what in warning for warning in self._report.warnings):
            self._report.warn(f"{what} uses the procedural texture '{node.name}', whose effect is left out.")
        missing = source.get(marks.MISSING_MAPS, {})
        for slot in ("diffuse_map", "specular_map", "normal_map"):
            if slot in missing and getattr(material, slot) is None:  # the export's folder may have the file
                named: dict[str, Any] = {slot: Image(str(missing[slot]), None)}
                material = replace(material, **named)
        return material if stored is None else _as_imported(material, stored)

    def _principled(self, material: Material, shader: Found, what: str, obj: Object, imported: bool) -> Material:
        tint, level = paint_of(shader.input("Specular Tint")), paint_of(shader.input("Specular IOR Level"))
        roughness = float(value_of(shader.input("Roughness"))[0].clip(0.1, 1))
        # An engine's highlight doesn't fade as it widens. An imported colour allows for that already.
        strength = (1 if level.image else min(2 * level.color[0], 1)) * (1 if imported else 1 - roughness)
        glow = paint_of(shader.input("Emission Color"))
        emission = glow.color * value_of(shader.input("Emission Strength"))
        if (glow.image or glow.lost) and emission.any():
            self._report.warn(f"{what} has an emission texture, which engine materials can't hold. It won't glow.")
            emission = np.zeros(3)
        alpha = paint_of(shader.input("Alpha"))
        return replace(
            material,
            specular_map=self._map(tint if tint.image or not level.image else level, what, "highlights", obj),
            normal_map=self._map(_normal_paint(shader.input("Normal")), what, "bumps", obj),
            diffuse=(*material.diffuse[:3], 1.0 if alpha.image or alpha.lost else float(alpha.color[0])),
            specular=_color(to_srgb(tint.color) * strength, max(2 / roughness**4 - 2, 1)),
            emissive=_color(to_srgb(emission).clip(0, 1), 1),
        )

    def _map(self, paint: Paint, what: str, effect: str, obj: Object) -> Image | None:
        if paint.lost:
            self._report.warn(
                f"{what} gets its {effect} from the node '{paint.lost[0]}'. Engines hold only images, so it will look "
                "different. Bake procedural textures to an image."
            )
        if paint.image is None:
            return None
        image = paint.image.node.image
        if not _uses_render_uvs(paint.image, obj):
            self._report.warn(
                f"{what} doesn't place '{image.name}' by the render UV map alone, so it will lie differently. "
                "Put the mapping into the UVs."
            )
        if image not in self._images:
            self._images[image] = read_image(image, self._report)
        return self._images[image]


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


def _normal_paint(normal: Input) -> Paint:
    found = source_of(normal)
    if isinstance(found, Input):
        return Paint()
    maps = (each for each in upstream(normal) if each.node.type == "NORMAL_MAP" and each.node.space == "TANGENT")
    first = next(maps, None)
    paint = paint_of(first.input("Color")) if first else Paint()
    return paint if first and first.node == found.node else replace(paint, lost=[found.node.name])


def _uses_render_uvs(image: Found, obj: Object) -> bool:
    found = source_of(image.input("Vector"))
    while isinstance(found, Found) and found.node.type == "MAPPING":
        if [value_of(found.input(key)).tolist() for key in ("Location", "Rotation", "Scale")] != [[0] * 3] * 2 + [
            [1] * 3
        ]:
            return False
        found = source_of(found.input("Vector"))
    if isinstance(found, Input):
        return True
    render = [layer.name for layer in obj.data.uv_layers if layer.active_render]  # type: ignore[union-attr]
    return found.node.uv_map in ("", *render) if found.node.type == "UVMAP" else found.output.name == "UV"
