"""A crowd's state as the pose pass reads it: tables with a column for each number that an instance has."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ..model.arrays import Floats, Ints
from ..model.pose import Pose
from ..model.threads import in_parts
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
        self._spare, angles = columns, np.empty(len(crowd.headings), np.float32)
        moved = [] if columns.values.shape == last.columns.values.shape else [True]

        def convert(part: slice) -> None:
            values, turns = columns.values[:, part], crowd.headings[part]
            # A GPU's own sine is too coarse, and so is float32 for a heading that has wound up many turns.
            if max(turns.max(), -turns.min()) > 4 * np.pi:
                turns = turns - 2 * np.pi * np.rint(turns / (2 * np.pi))
            values[:3], angles[part] = crowd.positions[part].T, turns
            if (
                moved
                or (values[:3] != last.columns.values[:3, part]).any()
                or (angles[part] != last.angles[part]).any()
            ):
                moved.append(True)

        def turn(part: slice) -> None:
            np.cos(angles[part], out=columns.values[3, part])
            np.sin(angles[part], out=columns.values[4, part])

        in_parts(len(angles), convert)
        if moved:
            in_parts(len(angles), turn)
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
        clips, layers, device = crowd.clips, crowd.samples.layers, self._device
        is_long = bool(clips.frames.max() > _LONG_CLIP)
        widths = [_width(layer, place, 3 + is_long) for place, layer in enumerate(layers)]
        self._plays = self._plays.resized(1 + sum(widths), len(crowd.positions[sent]))
        self._plays.values[0, : len(chosen)] = order
        headers, texels = blank_table(len(layers) * (1 + len(clips.skeleton)))
        masks = texels[len(layers) :, 0].reshape(len(layers), -1)
        explicit: list[Pose] = []
        start = 1
        for place, (layer, width) in enumerate(zip(layers, widths, strict=True)):
            columns, slots = self._plays.values[start : start + width], layer.clips.shape[1]
            played = layer.clips[sent], layer.seconds[sent], layer.weights[sent]
            own = columns[: (3 + is_long) * slots].reshape(slots, 3 + is_long, -1)
            in_parts(own.shape[-1], partial(_write_slots, own, clips.rates, *played))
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


def _write_slots(slots: Floats, rates: Floats, clips: Ints, seconds: Floats, weights: Floats, part: slice) -> None:
    """`slots` has shape (slots, 3 or 4, instances)."""
    clips, seconds, slots = clips[part].T, seconds[part].T, slots[..., part]
    if slots.shape[1] > 3:
        slots[:, 3] = frames = np.floor(seconds * rates[clips])
        seconds = seconds - frames / rates[clips]
    slots[:, 0], slots[:, 1], slots[:, 2] = clips, seconds, weights[part].T


def _width(layer: LayerSamples, place: int, slot: int) -> int:
    """Its slots, its weight unless it is the base, and the number and weight of an explicit pose if it has any."""
    return slot * layer.clips.shape[1] + bool(place) + 2 * (layer.explicit is not None)
