"""One bone's transform for many instances, without posing the rest of the skeleton."""

from dataclasses import replace

import numpy as np

from ..model.arrays import Floats, Ints
from ..model.clip_table import ClipTable
from ..model.graph import Blending
from ..model.skeleton import lineage
from .evaluate import skin_of
from .samples import LayerSamples, Samples


class Attachment:
    """Holds a table of just the bone and its ancestors."""

    def __init__(self, table: ClipTable, bone: int) -> None:
        self._chain = lineage(table.skeleton, bone)
        self._chain_table, self._bone_table = table.of_chain(self._chain), table.of_chain([bone])

    def model_transforms(self, samples: Samples, instances: Ints) -> Floats:
        """Bone to model space, shape (instances, 4, 4)."""
        if samples.blending is Blending.MATRIX and samples.layers[0].explicit is None:
            table = self._bone_table  # skin matrices already hold the hierarchy
        else:
            table, samples = self._chain_table, replace(samples, layers=tuple(map(self._narrowed, samples.layers)))
        return skin_of(table, samples, instances)[:, -1] @ table.skeleton.bind[-1]

    def _narrowed(self, layer: LayerSamples) -> LayerSamples:
        explicit = layer.explicit and replace(layer.explicit, poses=layer.explicit.poses[:, self._chain])
        return replace(layer, explicit=explicit, mask=None if layer.mask is None else layer.mask[self._chain])


def world_transforms(positions: Floats, headings: Floats) -> Floats:
    """Model to world space, shape (instances, 4, 4)."""
    world = np.tile(np.eye(4), (len(headings), 1, 1))
    cos, sin = np.cos(headings), np.sin(headings)
    world[:, 0, 0], world[:, 0, 1], world[:, 1, 0], world[:, 1, 1] = cos, -sin, sin, cos
    world[:, :3, 3] = positions
    return world
