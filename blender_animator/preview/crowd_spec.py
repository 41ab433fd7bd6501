"""A rig's preview settings as the crowd that they ask for."""

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ..model.arrays import Floats
from ..model.character import Character
from ..model.errors import AnimatorError
from ..render import layout
from ..render.variety import Variety
from ..runtime.animator import Animator
from ..runtime.classic.animator import ClassicAnimator
from ..scene.properties.export import settings_of
from ..scene.properties.units import model_unit
from .settings import choices_of, preview_settings


@dataclass(frozen=True)
class CrowdSpec:
    """Compares by value: when it differs from the last one, the crowd starts over."""

    count: int
    layout: str
    spacing: float  # metres; 0 follows the character's size
    points: bytes  # float64 (count, 3) in world space, for the layout POINTS
    variety: Variety
    classic_fps: int  # 0 plays by our own rules
    precision: float  # as the export has it
    unit: float = 1.0  # the metres in one Blender unit

    @classmethod
    def of(cls, rig: bpy.types.Object) -> "CrowdSpec":
        settings = preview_settings(rig)
        on_points = settings.layout == "POINTS" and settings.points
        points = _points_of(settings.points) * model_unit(rig) if on_points else np.zeros((0, 3))
        amounts = settings.vary_phase, settings.vary_speed, settings.vary_heading, settings.vary_parameters
        return cls(
            len(points) or settings.count,
            settings.layout,
            settings.spacing,
            points.tobytes(),
            Variety(settings.seed, *amounts, choices_of(rig)),
            settings.classic_fps if settings.classic else 0,
            settings_of(rig).precision,
            model_unit(rig),
        )

    def animator(self, character: Character, box: Floats, only: int | None = None) -> Animator:
        """The crowd at its start, or just the instance `only`. `box` (2, 3) holds the character at rest."""
        chosen = slice(None) if only is None else slice(only, only + 1)
        count = self.count if only is None else 1
        animator = (
            ClassicAnimator(character, count, self.classic_fps) if self.classic_fps else Animator(character, count)
        )
        self.variety.apply(animator, character.graph, only or 0)
        headings = self.variety.headings(self.count)
        animator.headings = headings[chosen]
        # A heading turns the model about the world's origin, where the rig needn't stand.
        animator.positions = (self._places(box) - layout.turned(footing_of(box), headings))[chosen]
        return animator

    def _places(self, box: Floats) -> Floats:
        if self.points:
            return np.frombuffer(self.points).reshape(-1, 3)
        gap = layout.spacing_for(box)  # the rig itself stands there
        spacing = self.spacing or gap
        if self.layout == "SCATTER":
            return footing_of(box) + layout.scatter(self.count, spacing, gap, self.variety.seed)
        return footing_of(box) + layout.grid(self.count, spacing, gap)


def footing_of(box: Floats) -> Floats:
    """The point on the ground under the middle of a rest box."""
    return np.append(box[:, :2].mean(axis=0), box[0, 2])


def _points_of(source: bpy.types.Object) -> Floats:
    evaluated: Any = source.evaluated_get(bpy.context.evaluated_depsgraph_get())
    if source.type in {"POINTCLOUD", "CURVES"}:
        points = _positions(evaluated.data)
    else:
        mesh = evaluated.to_mesh()
        points = _positions(mesh) if mesh else np.zeros((0, 3))
        evaluated.to_mesh_clear()
        if not len(points) and hasattr(evaluated, "evaluated_geometry"):  # Geometry Nodes made a point cloud
            geometry = evaluated.evaluated_geometry()
            points = _positions(geometry.pointcloud) if geometry.pointcloud else points
    if not len(points):
        raise AnimatorError(
            f"'{source.name}' has no vertices or points to stand on. Choose another object, "
            "or end its Geometry Nodes with Points to Vertices."
        )
    world = np.array(evaluated.matrix_world)
    return points @ world[:3, :3].T + world[:3, 3]


def _positions(data: bpy.types.ID) -> Floats:
    attribute = data.attributes.get("position")  # type: ignore[attr-defined]
    points = np.empty((len(attribute.data) if attribute else 0, 3), np.float32)
    if attribute:
        attribute.data.foreach_get("vector", points.ravel())
    return points.astype(float)
