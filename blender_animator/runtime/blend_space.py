"""The weights of a blend tree's clips: linear on a line, and barycentric over triangles in a plane.

So at most three clips play at once, and their positions average to the input. An input outside the points moves to the
nearest place inside.
"""

from collections.abc import Sequence

import numpy as np

from ..model.arrays import Floats, Ints
from ..model.compiled_graph import NONE, BlendSpace, most_clips


def blend_weights(space: BlendSpace, inputs: Floats) -> tuple[Ints, Floats]:
    """Children and their weights, which sum to 1, each of shape (slots, count), for `inputs` (axes, count)."""
    points, weights = _point_weights(space, inputs)
    return space.children[points], weights


def tree_weights(spaces: Sequence[BlendSpace], inputs: Sequence[Floats]) -> tuple[Ints, Floats]:
    """The same for a tree with those in it, and the inputs of each. Weights multiply on the way down."""
    if len(spaces) == 1:
        return blend_weights(spaces[0], inputs[0])
    clips, columns = max(int(space.children.max()) for space in spaces) + 1, np.arange(inputs[0].shape[1])
    shares = np.zeros((clips + len(spaces), len(columns)))  # of each motion, then of each tree
    shares[clips] = 1
    for row, (space, values) in enumerate(zip(spaces, inputs, strict=True), clips):
        rows = np.where(space.subtrees == NONE, space.children, clips + space.subtrees)
        for points, weights in zip(*_point_weights(space, values), strict=True):
            shares[rows[points], columns] += weights * shares[row]
    motions = np.argsort(shares[:clips] == 0, axis=0, kind="stable")[: most_clips(spaces)]
    return motions, shares[motions, columns]


def _point_weights(space: BlendSpace, inputs: Floats) -> tuple[Ints, Floats]:
    if space.slots == 1:
        points, weights = np.zeros((1, inputs.shape[1]), int), np.ones((1, inputs.shape[1]))
    elif len(inputs) == 1:
        points, weights = _on_line(space, inputs[0])
    elif space.slots == 2:
        points, weights = _on_outline(space, inputs)
    else:
        points, weights = _in_plane(space, inputs)
    return points, weights


def _on_line(space: BlendSpace, values: Floats) -> tuple[Ints, Floats]:
    place = np.interp(values, space.points[:, 0], np.arange(len(space.points)))
    left = np.minimum(place.astype(int), len(space.points) - 2)
    return np.stack([left, left + 1]), np.stack([1 - (place - left), place - left])


def _on_outline(space: BlendSpace, inputs: Floats) -> tuple[Ints, Floats]:
    start, end = space.points[space.outline.T]
    along = end - start
    x, y = inputs[0] - start[:, :1], inputs[1] - start[:, 1:]
    share = np.clip((x * along[:, :1] + y * along[:, 1:]) / (along**2).sum(axis=1, keepdims=True), 0, 1)
    side = ((x - share * along[:, :1]) ** 2 + (y - share * along[:, 1:]) ** 2).argmin(axis=0)
    share = share[side, np.arange(len(side))]
    return space.outline[side].T, np.stack([1 - share, share])


def _in_plane(space: BlendSpace, inputs: Floats) -> tuple[Ints, Floats]:
    shares = space.barycentric[..., :1] * inputs[0] + space.barycentric[..., 1:2] * inputs[1]
    shares += space.barycentric[..., 2:]
    triangle, columns = shares.min(axis=1).argmax(axis=0), np.arange(inputs.shape[1])
    points, weights = space.triangles[triangle].T.copy(), shares[triangle, :, columns].T.copy()
    outside = (weights.min(axis=0) < -1e-12).nonzero()[0]
    if len(outside):
        points[:2, outside], weights[:2, outside] = _on_outline(space, inputs[:, outside])
        weights[2, outside] = 0
    weights[weights < 1e-12] = 0
    return points, weights
