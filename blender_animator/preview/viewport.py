"""Draws one playback in a 3D viewport."""

import time
from collections import deque

import bpy
import numpy as np
from gpu_extras.batch import batch_for_shader

from ..model.errors import Report
from ..render.camera import Camera
from ..render.device import Device
from ..render.layout import spacing_for
from ..render.renderer import Coloring, CrowdRenderer, Drawn, Look
from ..scene.properties.rigs import engine_name
from .gpu import gpu
from .offscreen import depth_tested
from .player import Playback
from .settings import preview_settings

_RING_COLOR = (1.0, 0.45, 0.05, 1.0)


class View:
    """A playback's GPU resources, and how its last frames went."""

    def __init__(self, playback: Playback) -> None:
        self.playback = playback
        self.drawn = Drawn()
        self.step_seconds = 0.0
        self.cpu_seconds: deque[float] = deque(maxlen=30)
        self.renderer: CrowdRenderer | None = None
        self._uploaded = playback.character

    def prepare(self, device: Device) -> CrowdRenderer:
        """Upload what has changed. Not for a draw handler, as it decodes images."""
        character, report = self.playback.character, Report(self.playback.warnings)
        if self.renderer is None or character.meshes is not self._uploaded.meshes:
            self.renderer = None  # frees the old one first
            self.renderer = CrowdRenderer(device, character, report)
        elif character.detail_levels is not self._uploaded.detail_levels:
            self.renderer.use_levels(character.detail_levels)
        self._uploaded = character
        try:
            self.renderer.baked(self.playback.animator.stepper.clips)
        except BaseException:
            self.renderer = None
            raise
        return self.renderer

    def draw_in_viewport(self, rig: bpy.types.Object) -> None:
        """The playback is in metres, and the viewport in Blender units."""
        with gpu.matrix.push_pop():
            gpu.matrix.scale([1 / self.playback.spec.unit] * 3)
            self.draw(rig, current_camera())

    def draw(self, rig: bpy.types.Object, camera: Camera) -> None:
        playback = self.playback
        if self.renderer is None or playback.character.skeleton is not self._uploaded.skeleton:
            return
        start = time.perf_counter()
        with depth_tested():
            self.drawn = self.renderer.draw(playback.crowd(), camera, look_of(rig, playback))
            if playback.animator.count > 1:
                _draw_ring(playback)
        self.cpu_seconds.append(self.step_seconds + time.perf_counter() - start)
        if playback.driver:
            playback.driver.draw(playback)


def look_of(rig: bpy.types.Object, playback: Playback) -> Look:
    settings, names = preview_settings(rig), playback.character.skeleton.names
    active = rig.data.bones.active if rig.mode == "POSE" else None  # type: ignore[union-attr]
    bone = names.index(engine_name(active)) if active and engine_name(active) in names else -1
    return Look(Coloring(settings.coloring), bone, settings.show_skeleton, None if settings.use_detail else 0)


def instance_at(playback: Playback, region: bpy.types.Region, x: float, y: float) -> int | None:
    """The instance whose middle is nearest to a pixel of a viewport region; None if all are behind the viewer."""
    middles = playback.footings(slice(None)) + np.array([0, 0, np.ptp(playback.box[:, 2]) / 2])
    clip = (
        np.column_stack([middles / playback.spec.unit, np.ones(len(middles))])
        @ np.array(region.data.perspective_matrix).T
    )
    ahead = np.flatnonzero(clip[:, 3] > 0)
    pixels = (clip[ahead, :2] / clip[ahead, 3:] + 1) / 2 * (region.width, region.height)
    return int(ahead[np.linalg.norm(pixels - (x, y), axis=1).argmin()]) if len(ahead) else None


def current_camera() -> Camera:
    """That of the region being drawn: each of a quad view's has its own."""
    view, projection = gpu.matrix.get_model_view_matrix(), gpu.matrix.get_projection_matrix()
    return Camera(np.array(view), np.array(projection), gpu.state.viewport_get()[3])


def _draw_ring(playback: Playback) -> None:
    """On the ground around the watched instance."""
    radius = 0.35 * spacing_for(playback.box)
    centre = playback.footings(slice(playback.watched, playback.watched + 1)) + np.array([0, 0, 0.01 * radius])
    turns = np.linspace(0, 2 * np.pi, 33).repeat(2)
    radii = np.tile([radius, 0.88 * radius], 33)
    points = centre + np.column_stack([radii * np.cos(turns), radii * np.sin(turns), np.zeros(len(turns))])
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    shader.bind()
    shader.uniform_float("color", _RING_COLOR)
    batch_for_shader(shader, "TRI_STRIP", {"pos": points.astype(np.float32)}).draw(shader)
