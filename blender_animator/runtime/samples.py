"""What a step leaves for posing: the one hand-over from the runtime to the GPU and to the numpy evaluator."""

from dataclasses import dataclass

import numpy as np

from ..model.arrays import Floats, Ints
from ..model.graph import Blending
from ..model.pose import Pose


@dataclass(frozen=True, eq=False)
class ExplicitPoses:
    """Local poses that no clip holds: an interrupted blend, inertialization, IK."""

    instances: Ints  # (count,) each at most once
    weights: Floats  # (count,)
    poses: Pose  # (count, bones); on an additive layer, changes from the identity
    curves: Floats | None = None  # (count, 2, curves) the mix of named curves that goes with each, if any is animated


@dataclass(frozen=True, eq=False)
class LayerSamples:
    """An instance's sample weights and its explicit weight sum to 1. An unused slot has weight 0 and any valid clip."""

    clips: Ints  # (instances, slots) places in the clip table
    seconds: Floats  # (instances, slots) from the clip's start, already wrapped
    weights: Floats  # (instances, slots)
    layer_weights: Floats  # (instances,) 0 where the layer has nothing to play; ignored on the base layer
    explicit: ExplicitPoses | None = None
    additive: bool = False
    mask: Floats | None = None  # (bones,) 0 to 1

    def explicit_of(self, instances: Ints) -> ExplicitPoses | None:
        """The explicit poses of these instances alone, numbered by their places in `instances`."""
        if self.explicit is None:
            return None
        places = np.full(len(self.clips), -1)
        places[self.explicit.instances] = np.arange(len(self.explicit.instances))
        users = (places[instances] >= 0).nonzero()[0]
        places = places[instances[users]]
        own = self.explicit
        curves = None if own.curves is None else own.curves[places]
        return ExplicitPoses(users, own.weights[places], own.poses[places], curves) if len(users) else None


@dataclass(frozen=True, eq=False)
class Samples:
    layers: tuple[LayerSamples, ...]
    blending: Blending  # matrix blending has one layer
