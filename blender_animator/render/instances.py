"""A crowd's state as the pose pass reads it: tables with a column for each number that an instance has."""

from dataclasses import dataclass

import numpy as np

from ..model.arrays import Floats, Ints
from ..runtime.samples import LayerSamples
from .crowd import Crowd
from .device import Bindings, Device, Resource
from .tables import blank_table, key_table

_GATHERED_SHARE = 1 / 6  # of the crowd; picking out more instances than this costs more than sending them all
_LONG_CLIP = 1024  # frames; in a longer one, a float32 is too coarse for the time


class _Columns:
    def __init__(self, columns: int, count: int) -> None:
        self.stride = -(-count // 4)  # texels
        self.table, texels = blank_table(columns, self.stride)
        self.values = texels.reshape(columns, 4 * self.stride)[:, :count]

    def resized(self, columns: int, count: int) -> "_Columns":
        """Itself if it fits, since fresh memory costs more than filling it."""
        return self if self.values.shape == (columns, count) else _Columns(columns, count)


@dataclass(eq=False)
class Places:
    """Where all instances stand. The same object serves for as long as none of them moves."""

    columns: _Columns  # x, y, z, and the heading's cosine and sine
    angles: Floats  # float32
    texture: Resource = None


class Packer:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._plays = self._spare = _Columns(0, 0)
        self._places = Places(_Columns(0, 0), np.zeros(0))

    def places(self, crowd: Crowd) -> Places:
        """They hold until the next call."""
        columns, last = self._spare.resized(5, len(crowd.positions)), self._places
        self._spare, values, angles = columns, columns.values, crowd.headings
        # A GPU's own sine is too coarse, and so is float32 for a heading that has wound up many turns.
        if max(angles.max(), -angles.min()) > 4 * np.pi:
            angles = angles - 2 * np.pi * np.rint(angles / (2 * np.pi))
        values[:3], angles = crowd.positions.T, angles.astype(np.float32)
        if not (np.array_equal(values[:3], last.columns.values[:3]) and np.array_equal(angles, last.angles)):
            np.cos(angles, out=values[3])
            np.sin(angles, out=values[4])
            self._spare, self._places = last.columns, Places(columns, angles)
        return self._places

    def upload(self, crowd: Crowd, places: Places, chosen: Ints) -> Bindings:
        """For posing `chosen` in that order. If they are many, all are sent and the GPU picks them out."""
        device = self._device
        if len(chosen) > _GATHERED_SHARE * len(crowd.positions):
            places.texture = places.texture or device.table(places.columns.table)
            return {"place_table": places.texture, **self._played(crowd, chosen, slice(None), chosen)}
        few = _Columns(5, len(chosen))
        for column, values in zip(few.values, places.columns.values, strict=True):
            column[:] = values[chosen]
        return {"place_table": device.table(few.table), **self._played(crowd, chosen, chosen, np.arange(len(chosen)))}

    def _played(self, crowd: Crowd, chosen: Ints, sent: Ints | slice, order: Ints) -> Bindings:
        """The order of drawing, then the layers as pose_samples.glsl reads them. `order` finds `chosen` in `sent`."""
        bake, layers, device = crowd.bake, crowd.samples.layers, self._device
        is_long = bool(bake.frames.max() > _LONG_CLIP)
        widths = [_width(layer, place, 3 + is_long) for place, layer in enumerate(layers)]
        self._plays = self._plays.resized(1 + sum(widths), len(crowd.positions[sent]))
        self._plays.values[0, : len(chosen)] = order
        headers, texels = blank_table(len(layers) * (1 + len(bake.skeleton)))
        masks = texels[len(layers) :, 0].reshape(len(layers), -1)
        explicit, start = [], 1
        for place, (layer, width) in enumerate(zip(layers, widths, strict=True)):
            columns, slots = self._plays.values[start : start + width], layer.clips.shape[1]
            for slot in range(slots):
                clips, seconds, weights = (part[:, slot][sent] for part in (layer.clips, layer.seconds, layer.weights))
                own = columns[(3 + is_long) * slot :]
                if is_long:
                    own[3] = frames = np.floor(seconds * bake.rates[clips])
                    seconds = seconds - frames / bake.rates[clips]
                own[0], own[1], own[2] = clips, seconds, weights
            if place:
                columns[(3 + is_long) * slots] = layer.layer_weights[sent]
            if kept := layer.explicit_of(chosen):
                numbers = sum(poses.shape[0] for poses in explicit) + np.arange(len(kept.instances))
                columns[-1] = 0
                columns[-2:, order[kept.instances]] = numbers, kept.weights
                explicit.append(kept.poses)
            texels[place] = start, slots, (start + width - 2) * bool(kept), layer.additive
            masks[place] = 1 if layer.mask is None else layer.mask
            start += width
        layer_table = device.table(headers)
        return {
            "play_table": device.table(self._plays.table),
            "layer_table": layer_table,
            "explicit_table": device.table(key_table(*explicit)) if explicit else layer_table,
            "u_stride": self._plays.stride,
            "u_slot": 3 + is_long,
            "u_layers": len(layers),
        }


def _width(layer: LayerSamples, place: int, slot: int) -> int:
    """Its slots, its weight unless it is the base, and the number and weight of an explicit pose if it has any."""
    return slot * layer.clips.shape[1] + bool(place) + 2 * (layer.explicit is not None)
