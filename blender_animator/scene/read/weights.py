"""The four bones that move each vertex."""

from collections.abc import Sequence
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import ArmatureModifier, Object

from ...model.arrays import Floats, Ints
from ...model.errors import Report

_WEIGHTLESS = 1e-4  # Blender leaves a vertex alone unless its weights add up to more


@dataclass(frozen=True, eq=False)
class Weights:
    bones: Sequence[str | None]  # None is the share of a vertex that no bone moves
    slots: Ints  # (vertices, 4) places in `bones`, strongest first
    shares: Floats  # (vertices, 4) summing to 1
    armature: Object | None = None  # that the bones are of

    @classmethod
    def rigid(cls, count: int) -> "Weights":
        return cls([None], np.zeros((count, 4), int), np.tile([1.0, 0, 0, 0], (count, 1)))

    def used(self, vertices: Ints) -> list[str | None]:
        return [self.bones[slot] for slot in np.unique(self.slots[vertices][self.shares[vertices] > 0]).tolist()]


def armature_modifiers(obj: Object) -> list[ArmatureModifier]:
    return [m for m in obj.modifiers if isinstance(m, ArmatureModifier) and m.show_viewport and m.object]


def skin_of(obj: Object, rig: Object) -> Object | None:
    """The one armature whose weights are exported: the rig if it deforms the mesh, or else the first that does."""
    armatures = [obj.parent] * (obj.parent_type == "ARMATURE") + [each.object for each in armature_modifiers(obj)]
    return rig if rig.pose and rig in armatures else next((each for each in armatures if each and each.pose), None)


def read_weights(obj: Object, mesh: bpy.types.Mesh, root: Object, report: Report) -> Weights:
    """`obj` and `mesh` are evaluated, so that what modifiers add has weights too."""
    rig, count = skin_of(obj.original, root), len(mesh.vertices)
    modifier = next((m for m in armature_modifiers(obj.original) if m.object == rig), None)
    by_parent = obj.original.parent == rig and obj.parent_type == "ARMATURE"
    if not rig or not (by_parent or (modifier and modifier.use_vertex_groups)):
        return Weights.rigid(count)

    names = [group.name for group in obj.vertex_groups]
    listed = [value for i, each in enumerate(mesh.vertices) for g in each.groups[:] for value in (i, g.group, g.weight)]
    table = np.array(listed, float).reshape(-1, 3)
    vertices, groups, weights = table[:, 0].astype(int), np.minimum(table[:, 1].astype(int), len(names)), table[:, 2]
    mask = np.ones(count)
    if modifier and modifier.vertex_group in names:
        masked = groups == names.index(modifier.vertex_group)
        mask = np.bincount(vertices[masked], weights[masked], count).astype(float)
        mask = 1 - mask if modifier.invert_vertex_group else mask

    bones = rig.data.bones  # type: ignore[union-attr]
    deforms = np.array([*(name in bones and bones[name].use_deform for name in names), False])
    kept = deforms[groups] & (weights > 0)
    slots, shares, dropped = _strongest(vertices[kept], groups[kept], weights[kept], count)
    sums = shares.sum(axis=1)
    _describe(obj.name, sums, dropped, report)
    mask = np.where(sums > _WEIGHTLESS, mask, 0)
    shares *= (mask / np.maximum(sums, _WEIGHTLESS))[:, None]

    # The unmoved share competes for a place like any bone.
    if (crowded := (mask < 1) & (shares[:, 3] > 0)).any():
        report.warn(
            f"'{obj.name}': {crowded.sum()} partly masked vertices lose a weight, so they will move differently."
        )
    slots, shares = np.column_stack([slots, np.full(count, len(names))]), np.column_stack([shares, 1 - mask])
    order = np.argsort(-shares, axis=1, kind="stable")[:, :4]
    slots, shares = np.take_along_axis(slots, order, 1), np.take_along_axis(shares, order, 1)
    return Weights([*names, None], slots, shares / shares.sum(axis=1, keepdims=True), rig)


def _strongest(vertices: Ints, groups: Ints, weights: Floats, count: int) -> tuple[Ints, Floats, Floats]:
    """Each vertex's four largest weights with their groups, and the sum of the others. `vertices` is sorted."""
    order = np.argsort(2 * vertices - weights / weights.max(initial=1), kind="stable")
    groups, weights = groups[order], weights[order]
    sizes = np.bincount(vertices, minlength=count)
    ranks = np.arange(len(vertices)) - (np.cumsum(sizes) - sizes)[vertices]
    top = ranks < 4
    slots, shares = np.zeros((count, 4), int), np.zeros((count, 4))
    slots[vertices[top], ranks[top]], shares[vertices[top], ranks[top]] = groups[top], weights[top]
    return slots, shares, np.bincount(vertices[~top], weights[~top], count).astype(float)


def _describe(name: str, sums: Floats, dropped: Floats, report: Report) -> None:
    weighted, totals = sums > _WEIGHTLESS, sums + dropped
    if dropped.any():
        worst = (dropped / np.maximum(totals, _WEIGHTLESS)).max()
        report.warn(
            f"'{name}': {np.count_nonzero(dropped)} vertices have more than four weights. The strongest four are kept "
            f"and normalised, which drops up to {worst:.1%}. Weights > Limit Total shows the result in Blender."
        )
    if weighted.any() and not weighted.all():
        report.warn(f"'{name}': {np.count_nonzero(~weighted)} vertices have no weights, so they don't follow any bone.")
    if uneven := np.count_nonzero(weighted & (np.abs(totals - 1) > 0.05)):
        report.note(
            f"'{name}': the weights of {uneven} vertices don't add up to 1. They are normalised, as Blender does."
        )
