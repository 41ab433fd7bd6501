"""Blends each instance's bones once, into a palette that drawing reads."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..model.clip_table import ClipTable
from ..model.errors import AnimatorError
from ..model.graph import Blending
from ..runtime.samples import Samples
from . import tables
from .bindings import GROUP, POSE_HIERARCHY, POSE_LOCAL, POSE_MATRIX, RESULT_IMAGE
from .device import Device, Resource
from .vertices import MOST_BONES

_PALETTE_BYTES = 64 * 2**20


@dataclass(frozen=True, eq=False)
class Palette:
    """Bind pose to world for `count` packed instances from `first` on: a row an instance, three texels a bone."""

    texture: Resource
    first: int
    count: int


class PosePass:
    def __init__(self, device: Device, bake: ClipTable, name: str) -> None:
        self._device, self.bake, self._bones = device, bake, len(bake.skeleton)
        most_bones = min(device.max_side // 3, MOST_BONES)
        if self._bones > most_bones:
            raise AnimatorError(
                f"'{name}' has {self._bones} bones, and the preview can draw {most_bones} on this GPU. "
                "Export fewer bones."
            )
        room = min(device.max_layers * tables.SIDE**2, tables.MAX_TEXELS)
        frames = min(room // (4 * self._bones), 2**24)  # a row's number travels as a float32
        if len(bake.skin()) > frames:
            raise AnimatorError(
                f"'{name}' has {len(bake.skin())} frames in all, and this GPU's textures hold {frames} of its poses. "
                "Leave some clips out, or shorten them."
            )
        self._skeleton = device.table(tables.skeleton_table(bake.skeleton))
        self._targets: dict[str, Resource] = {}
        self._rows = 0

    @cached_property
    def skin_table(self) -> Resource:
        return self._device.table(tables.skin_table(self.bake))

    @cached_property
    def _key_table(self) -> Resource:
        return self._device.table(tables.key_table(self.bake.keys()))

    def palettes(self, samples: Samples, packed: tables.PackedInstances, count: int) -> Iterator[Palette]:
        """Pose `count` instances, as many at a time as a texture holds. Each palette overwrites the one before."""
        self._make_room(count)
        device, palette = self._device, self._target("palette")
        bindings = {
            "instance_table": device.table(packed.records),
            "skeleton_table": self._skeleton,
            "explicit_table": self._skeleton if packed.explicit is None else device.table(packed.explicit),
            "u_stride": packed.stride,
            "u_bones": self._bones,
        }
        if samples.blending is Blending.LOCAL:
            bindings |= {
                "key_table": self._key_table,
                "layer_table": device.table(tables.layer_table(samples, self._bones)),
                "u_layers": len(samples.layers),
                "local_matrices": self._target("local"),
            }
            passes = [(POSE_LOCAL, self._target("local")), (POSE_HIERARCHY, palette)]
        else:
            bindings["skin_table"] = self.skin_table
            passes = [(POSE_MATRIX, palette)]
        for first in range(0, count, self._rows):
            rows = min(self._rows, count - first)
            groups = -(-self._bones // GROUP[0]), -(-rows // GROUP[1])
            # Posing nobody is the only way Blender offers to wait for draws that still read the palette.
            device.dispatch(passes[-1][0], bindings | {RESULT_IMAGE: palette, "u_first": 0, "u_count": 0}, (1, 1))
            for shader, result in passes:
                device.dispatch(shader, bindings | {RESULT_IMAGE: result, "u_first": first, "u_count": rows}, groups)
            yield Palette(palette, first, rows)

    def _make_room(self, count: int) -> None:
        """Grow in powers of two, so that a turning camera doesn't ask for a new texture each frame."""
        most = min(self._device.max_side, _PALETTE_BYTES // (48 * self._bones))
        rows = min(2 ** int(np.ceil(np.log2(count))), most)
        if rows > self._rows:
            self._rows = rows
            self._targets.clear()

    def _target(self, name: str) -> Resource:
        if name not in self._targets:
            self._targets[name] = self._device.target(3 * self._bones, self._rows)
        return self._targets[name]
