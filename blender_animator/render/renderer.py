"""Draws a crowd of one character on any device."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from ..model.arrays import Floats
from ..model.character import Character
from ..model.clip_table import ClipTable
from ..model.curves import CurveKind
from ..model.errors import Report
from ..model.mesh import DetailLevel, Material, Mesh
from ..model.vectors import unit
from ..offline.mesh.shading import unit_tangents
from ..offline.mesh.weld import box_of, by_material, height_of
from ..runtime.samples import Samples
from . import tables
from .bindings import TEXTURE_VIEW, crowd_shader
from .bones import bone_mesh
from .camera import Camera
from .culling import Bounds, level_ends, visible_instances
from .curves import CurvePass
from .device import Bindings, Device, Resource
from .ordering import in_cache_order
from .pose_pass import Palette, PosePass
from .surfaces import Surface, Surfaces
from .vertices import packed_vertices

LEVEL_COLORS = (
    (0.8, 0.8, 0.8),
    (0.1, 0.6, 0.1),
    (0.8, 0.6, 0.03),
    (0.8, 0.08, 0.05),
    (0.3, 0.1, 0.8),
    (0.05, 0.4, 0.8),
)
_BONES = Material("Bones", diffuse=(1.0, 0.75, 0.3, 1.0))
_KEY_LIGHT = unit(np.array([-0.45, 0.6, 0.66]))  # in the camera's space: over the left shoulder
_BUMPS_FROM_PIXELS = 100  # a normal map is lost on a character less tall than this
_SKELETON_FROM_PIXELS = 24
_NO_TINT = (0.0, 0.0, 0.0, 0.0)


class Coloring(StrEnum):
    MATERIAL = "MATERIAL"
    WEIGHTS = "WEIGHTS"
    DETAIL = "DETAIL"


@dataclass(frozen=True, eq=False)
class Crowd:
    """One moment of any number of instances."""

    bake: ClipTable
    samples: Samples
    positions: Floats  # (instances, 3) metres
    headings: Floats  # (instances,) radians about Z


@dataclass(frozen=True)
class Look:
    coloring: Coloring = Coloring.MATERIAL
    bone: int = -1  # whose weights to show; -1 gives every bone a colour
    skeleton: bool = False
    level: int | None = None  # 0 for full detail; None chooses by size on screen
    shadow: tuple[float, float, float, float] | None = None  # linear colour, and the height of the ground it falls on


@dataclass(frozen=True)
class Drawn:
    instances: tuple[int, ...] = ()  # for each level, full detail first
    triangles: int = 0


@dataclass(frozen=True, eq=False)
class Part:
    mesh: Mesh
    batch: Resource
    surface: Surface


class CrowdRenderer:
    """Holds a character's GPU resources, which go when it does."""

    def __init__(self, device: Device, character: Character, report: Report) -> None:
        self._device, self._character = device, character
        self._surfaces = Surfaces(device, report)
        self.height = height_of(box_of(character.meshes, character.skeleton))
        self.levels = [self._upload(character.meshes) or self._skeleton]
        self._below_pixels: list[float] = []
        self._baked: tuple[PosePass, Bounds] | None = None
        self._curves: CurvePass | None = None
        self.use_levels(character.detail_levels)

    def use_levels(self, levels: Sequence[DetailLevel]) -> None:
        self.levels[1:] = [self._upload(level.meshes) for level in levels]
        self._below_pixels = [level.below_pixels for level in levels]

    def baked(self, bake: ClipTable) -> tuple[PosePass, Bounds]:
        """What depends on the clips, made again only when the bake is another."""
        if self._baked is None or self._baked[0].bake is not bake:
            self._baked = self._curves = None  # frees the old textures first
            poses = PosePass(self._device, bake, self._character.name)
            self._curves = CurvePass(self._device, bake, self._character.meshes)
            self._baked = poses, Bounds.of(bake, [part.mesh for part in self.levels[0]])
        return self._baked

    def draw(self, crowd: Crowd, camera: Camera, look: Look) -> Drawn:
        """Cull, pose and draw into the current target, in linear colour. The caller turns the depth test on."""
        poses, bounds = self.baked(crowd.bake)
        playheads = tables.playheads_of(crowd.bake, crowd.samples)
        spheres = bounds.in_world(crowd.samples, playheads[0], crowd.positions, crowd.headings)
        chosen, pixels = visible_instances(spheres, self.height, camera)
        if not len(chosen):
            return Drawn()
        packed = tables.pack_instances(crowd.bake, crowd.samples, playheads, crowd.positions, crowd.headings, chosen)
        ends = self._level_ends(pixels, look.level)
        starts = [0, *ends[:-1]]
        assert self._curves
        views, curves = self._views(camera, look), self._curves.of_instances(crowd.samples, chosen)
        for palette in poses.palettes(crowd.samples, packed, len(chosen)):
            for level, (start, end) in enumerate(zip(starts, ends, strict=True)):
                bumps = start < end and pixels[start] >= _BUMPS_FROM_PIXELS
                for view in views:
                    bindings = {"u_tint": _tint(look, level), "u_bone": look.bone, **view, **curves}
                    self._draw(self.levels[level], palette, range(start, end), bindings, bumps, look.coloring)
            if look.skeleton:
                large = range(level_ends(pixels, [_SKELETON_FROM_PIXELS])[0])
                self._draw(self._skeleton, palette, large, self._in_front(camera), False, Coloring.MATERIAL)
        counts = tuple(end - start for start, end in zip(starts, ends, strict=True))
        sizes = [sum(len(part.mesh.triangles) for part in parts) for parts in self.levels]
        return Drawn(counts, int(np.dot(counts, np.array(sizes, np.int64))))

    def draw_texture(self, bake: ClipTable, clip: int, progress: float, rectangle: Sequence[float]) -> None:
        """One clip's layer of the transform texture, in a clip-space rectangle: left, bottom, right, top."""
        frames = int(bake.frames[clip])
        bindings = {
            "skin_table": self.baked(bake)[0].skin_table,
            "u_rectangle": tuple(rectangle),
            "u_first": int(bake.first_rows[clip]),
            "u_frames": frames,
            "u_bones": len(bake.skeleton),
            "u_playhead": (progress * (frames - 1) + 0.5) / frames,
        }
        self._device.draw(TEXTURE_VIEW, self._square, bindings, 1)

    def _level_ends(self, pixels: Floats, forced: int | None) -> list[int]:
        if forced is None:
            return level_ends(pixels, self._below_pixels)
        return [len(pixels) * (level >= min(forced, len(self.levels) - 1)) for level in range(len(self.levels))]

    def _draw(
        self, parts: list[Part], palette: Palette, instances: range, bindings: Bindings, bumps: bool, coloring: Coloring
    ) -> None:
        start, end = max(instances.start - palette.first, 0), min(instances.stop - palette.first, palette.count)
        if start >= end:
            return
        for part in parts:
            surface = part.surface
            curves = self._curves.of_mesh(part.mesh) if self._curves and "curve_table" in bindings else {}
            features = surface.cut_out, bool(bumps and surface.normal_map), coloring is Coloring.WEIGHTS, bool(curves)
            rows = {"palette": palette.texture, "u_first": start, "u_instance": palette.first + start}
            values = {**bindings, **surface.bindings, **curves, **rows}
            self._device.draw(crowd_shader(*features), part.batch, values, end - start)

    def _views(self, camera: Camera, look: Look) -> list[Bindings]:
        """How the bodies are drawn: lit, and then flattened into their shadows if those are wanted."""
        views: list[Bindings] = [{"view": self.view_block(camera, camera.world_to_clip, lit=True)}]
        if look.shadow:
            flatten = np.eye(4)
            slant = np.array([-0.35, -0.45, 1.0])
            flatten[:3, 2] -= slant
            flatten[:3, 3] = slant * look.shadow[3]
            block = self.view_block(camera, camera.world_to_clip @ flatten, lit=False)
            views.append({"view": block, "u_tint": (*look.shadow[:3], 1.0)})
        return views

    def _in_front(self, camera: Camera) -> Bindings:
        """Depth squeezed against the near plane, so that bones show through bodies but still hide each other."""
        squeezed = camera.world_to_clip.copy()
        squeezed[2] = 0.05 * squeezed[2] - 0.95 * squeezed[3]
        return {"view": self.view_block(camera, squeezed, lit=True), "u_tint": _NO_TINT}

    def view_block(self, camera: Camera, world_to_clip: Floats, *, lit: bool) -> Resource:
        light = unit(camera.to_world[:3, :3] @ _KEY_LIGHT)
        return self._device.block(np.vstack([world_to_clip.T, camera.eye, np.append(light, lit)]).astype(np.float32))

    def _upload(self, meshes: Sequence[Mesh]) -> list[Part]:
        materials = {material.name: material for material in self._character.materials}
        plain = Material("", diffuse=(0.8, 0.8, 0.8, 1.0))
        switched = {curve.name for curve in self._character.curves if curve.kind is CurveKind.VISIBILITY}
        merged = by_material(meshes, self._character.skeleton, switched)
        parts = [self.part_of(mesh, materials.get(mesh.material, plain)) for mesh in merged]
        return sorted(parts, key=lambda part: part.surface.cut_out)

    def part_of(self, mesh: Mesh, material: Material) -> Part:
        if material.normal_map:  # converters leave tangents zero
            mesh = replace(mesh, tangents=unit_tangents(mesh, unit(mesh.normals)))
        batch = self._device.batch(
            packed_vertices(mesh), np.ascontiguousarray(in_cache_order(mesh.triangles), np.int32)
        )
        return Part(mesh, batch, self._surfaces.of(material))

    @cached_property
    def _skeleton(self) -> list[Part]:
        skeleton = self._character.skeleton
        return [self.part_of(bone_mesh(skeleton, by_material(self._character.meshes, skeleton), self.height), _BONES)]

    @cached_property
    def _square(self) -> Resource:
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
        return self._device.batch({"uv": corners}, np.array([(0, 1, 2), (0, 2, 3)], np.int32))


def _tint(look: Look, level: int) -> tuple[float, ...]:
    return (*LEVEL_COLORS[level % len(LEVEL_COLORS)], 1.0) if look.coloring is Coloring.DETAIL else _NO_TINT
