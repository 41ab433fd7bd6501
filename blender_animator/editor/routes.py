"""Where arrows run between boxes. Plain geometry in canvas units, y up; a box is left, bottom, right, top."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..model.arrays import Bools, Floats, Ints

_LANE = 14.0  # between arrows that join the same two boxes
_ROAD = 56.0  # the most that all lanes take together, so that they still meet the boxes
_CLEARANCE = 12.0
_BENDS = (0.0, 110.0, -110.0, 170.0, -170.0, 260.0, -260.0, 380.0, -380.0)
_COST_OF_BENDS = np.abs(_BENDS) / 400  # in hidden points
_ALONG = np.linspace(0, 1, 41)[:, None]


@dataclass(frozen=True, eq=False)
class Routes:
    segments: Floats  # (count, 2, 2) the pieces that no box hides
    owners: Ints  # (count,) the arrow of each piece
    heads: Floats  # (arrows, 2)
    directions: Floats  # (arrows, 2) unit vectors at the heads

    def nearest(self, point: Sequence[float], reach: float) -> int | None:
        """The arrow closest to `point`, if it is within `reach`. A head is easier to hit than a line."""
        if not len(self.segments):
            return None
        start, along = self.segments[:, 0], self.segments[:, 1] - self.segments[:, 0]
        share = np.einsum("ni,ni->n", point - start, along) / np.maximum((along**2).sum(axis=1), 1e-12)
        distance = np.linalg.norm(start + np.clip(share, 0, 1)[:, None] * along - point, axis=1)
        distance = np.minimum(distance, np.linalg.norm(self.heads[self.owners] - point, axis=1) / 1.6)
        return int(self.owners[distance.argmin()]) if distance.min() <= reach else None


def route(boxes: Floats, ends: Sequence[tuple[int, int]]) -> Routes:
    """An arrow for each (from, to) pair of places in `boxes` (count, 4).

    Arrows keep to the right, so A to B never lies on B to A, and they bend around the boxes in between.
    """
    if not ends:
        return Routes(np.zeros((0, 2, 2)), np.zeros(0, int), np.zeros((0, 2)), np.zeros((0, 2)))
    counts, drawn = Counter(ends), Counter[tuple[int, int]]()
    bends = {pair: _bend(boxes, *pair) for pair in {(min(pair), max(pair)) for pair in ends}}
    curves = []
    for source, target in ends:
        lane, lanes = drawn[source, target], counts[source, target] + counts[target, source]
        drawn[source, target] += 1
        if source == target:
            curves.append(_loop(boxes[source], lane))
        else:
            aside = (lane + counts[target, source] - (lanes - 1) / 2) * min(_LANE, _ROAD / lanes)
            bend = bends[source, target] if source < target else -bends[target, source]
            curves.append(_curves(boxes[source], boxes[target], aside, np.array([bend]))[0])
    return _visible(np.array(curves), boxes)


def inside(points: Floats, boxes: Floats) -> Bools:
    """Whether each of `points` (..., 2) is in any of `boxes`."""
    x, y = points[..., :1], points[..., 1:]
    return ((x > boxes[:, 0]) & (x < boxes[:, 2]) & (y > boxes[:, 1]) & (y < boxes[:, 3])).any(axis=-1)


def _curves(source: Floats, target: Floats, aside: float, bends: Floats) -> Floats:
    """Parabolas between two boxes' centres, moved `aside` and bowed to the right, shape (bends, points, 2)."""
    start, end = (source[:2] + source[2:]) / 2, (target[:2] + target[2:]) / 2
    x, y = end - start
    right = np.array([y, -x]) / max(np.hypot(x, y), 1e-9)
    return start + _ALONG * (end - start) + right * (aside + 2 * _ALONG * (1 - _ALONG) * bends[:, None, None])


def _bend(boxes: Floats, source: int, target: int) -> float:
    """The gentlest bow that clears the other boxes, or else the one that they hide least."""
    ends, reach = boxes[[source, target]], max(_BENDS) / 2 + _CLEARANCE
    near = ((boxes[:, 2:] > ends[:, :2].min(axis=0) - reach) & (boxes[:, :2] < ends[:, 2:].max(axis=0) + reach)).all(1)
    near[[source, target]] = False
    return _bend_among(ends.tobytes() + boxes[near].tobytes()) if source != target else 0.0


@lru_cache(maxsize=1024)
def _bend_among(packed_boxes: bytes) -> float:
    """The two ends come first. While a node is dragged, only the arrows near it miss this cache."""
    boxes = np.frombuffer(packed_boxes).reshape(-1, 4)
    curves = _curves(boxes[0], boxes[1], 0, np.array(_BENDS))
    blocked = inside(curves, boxes[2:] + np.array([-1, -1, 1, 1]) * _CLEARANCE).sum(axis=1)
    return _BENDS[(blocked + _COST_OF_BENDS).argmin()]


def _loop(box: Floats, lane: int) -> Floats:
    """An arc that leaves the top of the box and comes back to it."""
    radius, angle = 20 + _LANE * lane, np.pi * (1.1 - 1.2 * _ALONG)
    centre = np.array([(box[0] + box[2]) / 2, box[3]])
    return centre + radius * np.hstack([1.3 * np.cos(angle), np.sin(angle)])


def _visible(curves: Floats, boxes: Floats) -> Routes:
    """Cut `curves` (arrows, points, 2) at the boxes' edges, and put each head in the middle of its longest run."""
    hidden = inside(curves, boxes)
    shown = ~(hidden[:, :-1] & hidden[:, 1:])
    pieces = np.stack([curves[:, :-1], curves[:, 1:]], axis=2)
    for end, cut in enumerate((hidden[:, :-1] & shown, hidden[:, 1:] & shown)):
        within, without = pieces[cut, end], pieces[cut, 1 - end]
        for _ in range(8):
            middle = (within + without) / 2
            covered = inside(middle, boxes)[:, None]
            within, without = np.where(covered, middle, within), np.where(covered, without, middle)
        pieces[cut, end] = without

    runs = np.cumsum(hidden[:, :-1], axis=1)
    middles = np.array([_middle(run, keep) for run, keep in zip(runs, shown, strict=True)])
    at_head = pieces[np.arange(len(curves)), middles]
    along = at_head[:, 1] - at_head[:, 0]
    directions = along / np.maximum(np.linalg.norm(along, axis=1, keepdims=True), 1e-9)
    return Routes(pieces[shown], np.nonzero(shown)[0], at_head.mean(axis=1), directions)


def _middle(runs: Ints, shown: Bools) -> int:
    if not shown.any():
        return len(shown) // 2
    places = np.flatnonzero(shown & (runs == np.bincount(runs[shown]).argmax()))
    return int(places[len(places) // 2])
