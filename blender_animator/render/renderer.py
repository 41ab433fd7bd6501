"""Draws a crowd of one character on any device."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto
from functools import cached_property
from itertools import accumulate, pairwise, product

import numpy as np

from ..model.arrays import Floats
from ..model.character import Character
from ..model.clip_table import ClipTable
from ..model.curves import switched_meshes
from ..model.errors import Report
from ..model.mesh import DetailLevel, Material, Mesh
from ..model.vectors import unit
from ..offline.mesh.shading import unit_tangents
from ..offline.mesh.weld import box_of, by_material, height_of
from .bindings import TEXTURE_VIEW, crowd_shader
from .bones import bone_mesh
from .camera import Camera
from .crowd import Crowd
from .culling import Bounds, InView, Sighting
from .curves import CurvePass
from .device import Bindings, Device, Resource
from .instances import Packer
from .ordering import in_cache_order
from .pose_pass import Bones, Palette, PosePass
from .surfaces import Surface, Surfaces
from .vertices import packed_vertices

LEVEL_COLORS = (
    (0.8, 0.8, 0.8),
    (0.1, 0.6, 0.1),
    (0.8, 0.6, 0.03),
    (0.8, 0.08, 0.05),
    (0.3, 0.1, 0.8),
    (0.05, 0.4, 0.8),
    (0.8, 0.1, 0.5),
    (0.03, 0.6, 0.55),
)
_BONES = Material("Bones", diffuse=(1.0, 0.75, 0.3, 1.0))
_KEY_LIGHT = unit(np.array([-0.45, 0.6, 0.66]))  # in the camera's space: over the left shoulder
_BUMPS_FROM_PIXELS = 100  # a normal map is lost on a character less tall than this
_LIT_PIXELS_FROM = 32  # on a smaller one a triangle covers about a pixel, and lighting its corners is enough
_SKELETON_FROM_PIXELS = 24
_NO_TINT = (0.0, 0.0, 0.0, 0.0)


class Coloring(StrEnum):
    MATERIAL = "MATERIAL"
    WEIGHTS = "WEIGHTS"
    DETAIL = "DETAIL"


class _Light(Enum):
    BUMPS = auto()
    PIXELS = auto()
    CORNERS = auto()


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
    four_bones: bool  # some vertex follows more than two


class CrowdRenderer:
    """Holds a character's GPU resources, which go when it does."""

    def __init__(self, device: Device, character: Character, report: Report) -> None:
        self._device, self._character = device, character
        self._surfaces = Surfaces(device, report)
        self.height = height_of(box_of(character.meshes, character.skeleton))
        self.levels = [self._upload(character.meshes) or self._skeleton]
        self._packer = Packer(device)
        self._sighting: Sighting | None = None
        self._baked: tuple[PosePass, Bounds] | None = None
        self._curves: CurvePass | None = None
        self.use_levels(character.detail_levels)

    def use_levels(self, levels: Sequence[DetailLevel]) -> None:
        self.levels[1:] = [self._upload(level.meshes) for level in levels]
        self._below_pixels = [level.below_pixels for level in levels]
        self._bones = [self._bones_of(parts) for parts in self.levels]

    def baked(self, clips: ClipTable) -> tuple[PosePass, Bounds]:
        """What depends on the clips, made again only when the bake is another."""
        if self._baked is None or self._baked[0].clips is not clips:
            self._baked = self._curves = None  # frees the old textures first
            poses = PosePass(self._device, clips, self._character.name)
            self._curves = CurvePass(self._device, clips, self._character.meshes)
            self._baked = poses, Bounds.of(clips, [part.mesh for part in self.levels[0]])
        return self._baked

    def draw(self, crowd: Crowd, camera: Camera, look: Look) -> Drawn:
        """Cull, pose and draw into the current target, in linear colour. The caller turns the depth test on."""
        poses, bounds = self.baked(crowd.clips)
        if not len(crowd.positions):
            return Drawn()
        places = self._packer.places(crowd)
        if not (self._sighting and self._sighting.holds_for(bounds, crowd, places, camera)):
            self._sighting = Sighting(bounds, crowd, places, camera)
        seen = self._sighting.in_view(crowd)
        if not len(seen.instances):
            return Drawn()
        runs = [range(*ends) for ends in pairwise([0, *self._level_ends(seen, look.level)])]
        posed = [
            (run, self._all_bones if look.skeleton else bones) for run, bones in zip(runs, self._bones, strict=True)
        ]
        bumpy, smooth = (seen.at_least(pixels, self.height) for pixels in (_BUMPS_FROM_PIXELS, _LIT_PIXELS_FROM))
        assert self._curves
        views, curves = self._views(camera, look), self._curves.of_instances(crowd.samples, seen.instances)
        for palette in poses.palettes(
            crowd.samples.blending, self._packer.upload(crowd, places, seen.instances), posed
        ):
            for (level, run), view in product(enumerate(runs), views):
                bindings = {"u_tint": _tint(look, level), "u_bone": look.bone, **view, **curves}
                light = (
                    _Light.BUMPS
                    if run.start < bumpy
                    else _Light.PIXELS
                    if run.start < smooth or not level
                    else _Light.CORNERS
                )
                self._draw(self.levels[level], palette, run, bindings, light, look.coloring)
            if look.skeleton:
                large = range(seen.at_least(_SKELETON_FROM_PIXELS, self.height))
                self._draw(self._skeleton, palette, large, self._in_front(camera), _Light.PIXELS, Coloring.MATERIAL)
        counts = tuple(map(len, runs))
        sizes = [sum(len(part.mesh.triangles) for part in parts) for parts in self.levels]
        return Drawn(counts, int(np.dot(counts, np.array(sizes, np.int64))))

    def draw_texture(self, clips: ClipTable, clip: int, progress: float, rectangle: Sequence[float]) -> None:
        """One clip's layer of the transform texture, in a clip-space rectangle: left, bottom, right, top."""
        frames = int(clips.frames[clip])
        bindings = {
            "skin_table": self.baked(clips)[0].skin_table,
            "u_rectangle": tuple(rectangle),
            "u_first": int(clips.first_rows[clip]),
            "u_frames": frames,
            "u_bones": len(clips.skeleton),
            "u_playhead": (progress * (frames - 1) + 0.5) / frames,
        }
        self._device.draw(TEXTURE_VIEW, self._square, bindings, 1)

    def _level_ends(self, seen: InView, forced: int | None) -> list[int]:
        """Where each level ends among the instances in view, full detail being the first."""
        count = len(seen.instances)
        if forced is None:
            return [*accumulate((seen.at_least(pixels, self.height) for pixels in self._below_pixels), max), count]
        return [count * (level >= min(forced, len(self.levels) - 1)) for level in range(len(self.levels))]

    def _draw(
        self,
        parts: list[Part],
        palette: Palette,
        instances: range,
        bindings: Bindings,
        light: _Light,
        coloring: Coloring,
    ) -> None:
        rows = palette.rows_of(instances)
        for part in parts if rows else ():
            surface = part.surface
            curves = self._curves.of_mesh(part.mesh) if self._curves and "curve_table" in bindings else {}
            bumps, weights = light is _Light.BUMPS and surface.normal_map, coloring is Coloring.WEIGHTS
            shader = crowd_shader(
                surface.cut_out, bumps, weights, bool(curves), part.four_bones, light is _Light.CORNERS
            )
            first = {"palette": palette.texture, "u_first": rows.start, "u_instance": palette.first + rows.start}
            values = {**bindings, **surface.bindings, **curves, **first}
            self._device.draw(shader, part.batch, values, len(rows))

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
        merged = by_material(meshes, self._character.skeleton, switched_meshes(self._character.curves))
        parts = [self.part_of(mesh, materials.get(mesh.material, plain)) for mesh in merged]
        return sorted(parts, key=lambda part: part.surface.cut_out)

    def part_of(self, mesh: Mesh, material: Material) -> Part:
        if material.normal_map:  # converters leave tangents zero
            mesh = replace(mesh, tangents=unit_tangents(mesh, unit(mesh.normals)))
        batch = self._device.batch(
            packed_vertices(mesh), np.ascontiguousarray(in_cache_order(mesh.triangles), np.int32)
        )
        return Part(mesh, batch, self._surfaces.of(material), bool(mesh.weights[:, 2:].any()))

    def _bones_of(self, parts: Sequence[Part]) -> Bones:
        return Bones(self._device, self._character.skeleton, [part.mesh for part in parts])

    @cached_property
    def _all_bones(self) -> Bones:
        return Bones(self._device, self._character.skeleton)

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
