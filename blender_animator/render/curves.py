"""Shape keys and visibility on the GPU, as shapes.glsl reads them."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from ..model.arrays import Floats, Ints
from ..model.clip_table import ClipTable
from ..model.curves import CurveKind
from ..model.errors import AnimatorError
from ..model.mesh import Mesh, Shape
from ..runtime.curves import curves_of, is_shown
from ..runtime.samples import Samples
from .device import Bindings, Device
from .tables import blank_table

_MOST_ENTRIES = 2**24  # their numbers travel as float32


class CurvePass:
    """Only what the clips change is uploaded, so a mesh whose shape keys never move draws as fast as any other."""

    def __init__(self, device: Device, clips: ClipTable, meshes: Sequence[Mesh]) -> None:
        self._device, self._clips, table = device, clips, clips.curve_table
        keys = {(CurveKind.VALUE, shape.name) for mesh in meshes for shape in mesh.shapes}
        used = (
            table.is_visibility | [curve.key in keys for curve in clips.named_curves] if keys else table.is_visibility
        )
        self._places = np.flatnonzero(used & (table.animated | (table.is_visibility & (table.defaults < 0.5))))
        self._columns = {clips.named_curves[place].key: column for column, place in enumerate(self._places.tolist())}
        self._meshes: WeakKeyDictionary[Mesh, Bindings] = WeakKeyDictionary()

    def of_instances(self, samples: Samples, chosen: Ints) -> Bindings:
        """A row for each of `chosen`: a shape key's distance from its default, or 1 where a mesh shows."""
        if not self._columns:
            return {}
        curves, places = self._clips.curve_table, self._places
        values, defaults = curves_of(self._clips, samples, chosen, places), curves.defaults[places]
        values = np.where(curves.is_visibility[places], is_shown(values, defaults), values - defaults)
        table, texels = blank_table(-(-values.size // 4))
        texels.reshape(-1)[: values.size] = values.ravel()
        return {"curve_table": self._device.table(table), "u_curves": len(places)}

    def of_mesh(self, mesh: Mesh) -> Bindings:
        """Empty for a mesh that no curve changes."""
        if mesh not in self._meshes:
            shapes = {self._columns.get((CurveKind.VALUE, shape.name), -1): shape for shape in mesh.shapes}
            shapes.pop(-1, None)
            visibility = self._columns.get((CurveKind.VISIBILITY, mesh.name), -1)
            self._meshes[mesh] = {}
            if shapes or visibility >= 0:
                table = _shape_table(mesh, shapes) if shapes else blank_table(1)[0]
                self._meshes[mesh] = {
                    "shape_table": self._device.table(table),
                    "u_vertices": len(mesh.positions) * bool(shapes),
                    "u_visibility": visibility,
                }
        return self._meshes[mesh]


def _shape_table(mesh: Mesh, shapes: dict[int, Shape]) -> Floats:
    """`shapes` are by their curves' columns."""
    vertices, count = np.concatenate([shape.vertices for shape in shapes.values()]), len(mesh.positions)
    if len(vertices) > _MOST_ENTRIES:
        raise AnimatorError(
            f"The shape keys of '{mesh.name}' move {len(vertices):,} vertices in all, and the preview can draw "
            f"{_MOST_ENTRIES:,}. Mute some of them."
        )
    table, texels = blank_table(count + 2 * len(vertices))
    sizes = np.bincount(vertices, minlength=count)
    texels[:count, 0], texels[:count, 1] = sizes.cumsum() - sizes, sizes.cumsum()
    rows = [np.column_stack([s.offsets, np.full(len(s.vertices), column), s.normals]) for column, s in shapes.items()]
    texels[count:].reshape(-1, 8)[:, :7] = np.concatenate(rows)[np.argsort(vertices, kind="stable")]
    return table
