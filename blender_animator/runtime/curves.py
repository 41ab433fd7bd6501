"""Blends named curves through all layers. docs/faces-and-props.md has the rules."""

import numpy as np

from ..model.arrays import Bools, Floats, Ints
from ..model.clip_table import ClipTable
from ..model.curves import CurveKey, CurveKind
from ..model.errors import AnimatorError
from ..model.names import listed
from .evaluate import slots_in_use
from .samples import LayerSamples, Samples

_TIE = 1e-6


def curves_of(table: ClipTable, samples: Samples, instances: Ints, columns: Ints) -> Floats:
    """The values of the curves at `columns`, shape (instances, columns)."""
    curves = table.curve_table
    values, bones = np.tile(curves.defaults[columns], (len(instances), 1)), curves.bones[columns]
    for place, layer in enumerate(samples.layers if curves.animated[columns].any() else ()):
        share = layer.layer_weights[instances, None] if place else np.ones(1)
        if layer.mask is not None:
            share = share * np.where(bones < 0, 1, layer.mask[bones])
        sums, weights = layer_mix(table, layer, instances, columns).swapaxes(0, 1)
        values = values + share * sums if layer.additive else values * (1 - share * weights) + share * sums
    return values


def layer_mix(table: ClipTable, layer: LayerSamples, instances: Ints, columns: Ints) -> Floats:
    """One layer's mix, as CurveTable defines it. On an additive layer it sums changes since each clip's start."""
    mix = np.zeros((len(instances), 2, len(columns)))
    for users, clips, seconds, weights in slots_in_use(layer, instances):
        own = table.curve_mix(clips, seconds * table.rates[clips], columns)
        if layer.additive:
            own[:, 0] -= table.curve_mix(clips, 0 * seconds, columns)[:, 0]
        mix[users] += weights[:, None, None] * own
    if layer.explicit and layer.explicit.curves is not None and (explicit := layer.explicit_of(instances)):
        assert explicit.curves is not None
        mix[explicit.instances] += explicit.weights[:, None, None] * explicit.curves[..., columns]
    return mix


def is_shown(values: Floats, defaults: Floats) -> Bools:
    """A tie goes to the default, so half way through a swap one of the two meshes shows."""
    return np.where(np.abs(values - 0.5) <= _TIE, defaults, values) > 0.5


class CurveOverrides:
    """What a game has set in place of the animation. It goes by name, so it outlasts a reload."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._values: dict[CurveKey, Floats] = {}  # NaN where the animation plays

    def set(self, table: ClipTable, key: CurveKey, instances: Ints, values: Floats | None) -> None:
        _place_of(table, key)
        if key not in self._values:
            self._values[key] = np.full(self._count, np.nan)
        self._values[key][instances] = np.nan if values is None else values

    def read(self, table: ClipTable, samples: Samples, key: CurveKey, instances: Ints) -> Floats | Bools:
        """Numbers, or for visibility whether the mesh shows, shape (instances,)."""
        column = np.array([_place_of(table, key)])
        values = curves_of(table, samples, instances, column)[:, 0]
        if key in self._values:
            own = self._values[key][instances]
            values = np.where(np.isnan(own), values, own)
        return is_shown(values, table.curve_table.defaults[column]) if key[0] is CurveKind.VISIBILITY else values


def _place_of(table: ClipTable, key: CurveKey) -> int:
    kind, name = key
    if isinstance(name, str) and key in table.curve_table.places:
        return table.curve_table.places[key]
    what = "mesh" if kind is CurveKind.VISIBILITY else "curve or shape key"
    names = [curve.name for curve in table.named_curves if curve.kind is kind]
    names = [known for known in names if str(name).casefold() in known.casefold()] or names
    known = f"Choose from: {listed(names)}." if names else "It has none."
    raise AnimatorError(f"The character has no {what} called {name!r}. {known}")
