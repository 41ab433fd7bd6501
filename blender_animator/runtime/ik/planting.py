"""How firmly each foot is planted in the blend that an animator shows."""

import numpy as np

from ...model.arrays import Bools, Floats
from ...model.compiled_ik import CompiledIK
from ..samples import LayerSamples
from ..stepper import Stepper


def planting(stepper: Stepper, ik: CompiledIK) -> Floats:
    """The contacts, the clips' pace, the share of matched states and the swings, shape (4, instances, 2 feet).

    A layer counts as much as it moves the foot. A frozen pose that no clip holds is left out of the mean.
    """
    layers = stepper.blended().layers
    total = _of_layer(stepper, ik, 0, layers[0])
    for place, layer in enumerate(layers[1:], 1):
        share = layer.layer_weights[:, None] * (1 if layer.mask is None else layer.mask[list(ik.body.feet)])
        if not layer.additive and share.any():
            total += (_of_layer(stepper, ik, place, layer) - total) * share
    return total


def firmness(stepper: Stepper) -> Bools:
    """Where a state that shows in the base layer asks for a firm lock, or none is matched, shape (instances,)."""
    fade, (firm, matched) = stepper.machines[0].fade, np.zeros((2, len(stepper.clock)), bool)
    for state, driver in fade.drivers.items():
        instances = np.flatnonzero((fade.current.state == state) | (fade.fading & (fade.previous.state == state)))
        firm[instances] |= driver.is_firm(instances)
        matched[instances] = True
    return firm | ~matched


def _of_layer(stepper: Stepper, ik: CompiledIK, place: int, layer: LayerSamples) -> Floats:
    fade, (rows, share) = stepper.machines[place].fade, stepper.clips.rows_at(layer.clips, layer.seconds)
    sums, weights = np.zeros((4, len(rows), 2)), layer.weights.sum(axis=1)
    for part, table in ((0, ik.contacts), (3, ik.swings)):
        values = table[rows] + (table[rows + 1] - table[rows]) * share[..., None]
        sums[part] = (values * layer.weights[..., None]).sum(axis=1)
    sums[1] = (ik.paces[layer.clips] * layer.weights).sum(axis=1, keepdims=True)
    current = fade.share(slice(None), stepper.clock)
    for state, driver in fade.drivers.items():
        shown = current * (fade.current.state == state) + (1 - current) * (fade.fading & (fade.previous.state == state))
        if len(instances := shown.nonzero()[0]):
            sums[0, instances] += shown[instances, None] * driver.contacts(instances)
            sums[3, instances] += shown[instances, None] * driver.swings(instances)
            sums[2] += shown[:, None]
            weights += shown
    return sums / np.where(weights > 0, weights, 1)[:, None]
