"""Where arrows run between boxes. Plain geometry in canvas units, y up; a box is left, bottom, right, top."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..model.arrays import Bools, Floats, Ints
from .box_grid import BoxGrid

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
    lanes = np.zeros(len(ends))
    for arrow, (source, target) in enumerate(ends):
        lane, count = drawn[source, target], counts[source, target] + counts[target, source]
        drawn[source, target] += 1
        aside = (lane + counts[target, source] - (count - 1) / 2) * min(_LANE, _ROAD / count)
        lanes[arrow] = lane if source == target else aside
    places = np.array(ends)
    pairs, pair_of = np.unique(np.sort(places, axis=1), axis=0, return_inverse=True)
    bends = _bends(boxes, pairs)[pair_of.ravel()] * np.sign(places[:, 1] - places[:, 0])
    curves, loops = _curves(boxes[places], lanes, bends), places[:, 0] == places[:, 1]
    for arrow in loops.nonzero()[0]:
        curves[arrow] = _loop(boxes[places[arrow, 0]], lanes[arrow])
    return _visible(curves, BoxGrid(boxes), (bends == 0) & ~loops)


def inside(points: Floats, boxes: Floats) -> Bools:
    """Whether each of `points` (..., 2) is in any of `boxes`."""
    x, y = points[..., :1], points[..., 1:]
    return ((x > boxes[:, 0]) & (x < boxes[:, 2]) & (y > boxes[:, 1]) & (y < boxes[:, 3])).any(axis=-1)


def _curves(ends: Floats, aside: Floats, bends: Floats) -> Floats:
    """Parabolas (count, points, 2) between the centres of boxes (count, 2, 4), `aside` and bowed to the right."""
    start, end = ((ends[:, None, at, :2] + ends[:, None, at, 2:]) / 2 for at in (0, 1))
    way = end - start
    right = way[..., ::-1] * (1, -1) / np.maximum(np.linalg.norm(way, axis=-1, keepdims=True), 1e-9)
    return start + _ALONG * way + right * (aside[:, None, None] + 2 * _ALONG * (1 - _ALONG) * bends[:, None, None])


def _bends(boxes: Floats, pairs: Ints) -> Floats:
    """For each pair, the gentlest bow that clears the other boxes, or else the one that they hide least."""
    grid = BoxGrid(boxes + np.array([-1, -1, 1, 1]) * _CLEARANCE)
    best, least = np.zeros(len(pairs)), np.full(len(pairs), np.inf)
    for bend, cost in zip(_BENDS, _COST_OF_BENDS, strict=True):
        if not len(rows := (least > cost).nonzero()[0]):
            break
        curves = _curves(boxes[pairs[rows]], np.zeros(len(rows)), np.full(len(rows), bend))
        costs = grid.holds(curves, pairs[rows]).sum(axis=1) + cost
        better = costs < least[rows]
        best[rows[better]], least[rows[better]] = bend, costs[better]
    return best


def _loop(box: Floats, lane: float) -> Floats:
    """An arc that leaves the top of the box and comes back to it."""
    radius, angle = 20 + _LANE * lane, np.pi * (1.1 - 1.2 * _ALONG)
    centre = np.array([(box[0] + box[2]) / 2, box[3]])
    return centre + radius * np.hstack([1.3 * np.cos(angle), np.sin(angle)])


def _visible(curves: Floats, grid: BoxGrid, straight: Bools) -> Routes:
    """Cut `curves` (arrows, points, 2) at the boxes' edges, and put each head in the middle of its longest run."""
    hidden = grid.holds(curves)
    shown = ~(hidden[:, :-1] & hidden[:, 1:])
    pieces = np.stack([curves[:, :-1], curves[:, 1:]], axis=2)
    for end, cut in enumerate((hidden[:, :-1] & shown, hidden[:, 1:] & shown)):
        within, without = pieces[cut, end], pieces[cut, 1 - end]
        for _ in range(8):
            middle = (within + without) / 2
            covered = grid.holds(middle)[:, None]
            within, without = np.where(covered, middle, within), np.where(covered, without, middle)
        pieces[cut, end] = without

    at_head = pieces[np.arange(len(curves)), _middles(hidden, shown)]
    along = at_head[:, 1] - at_head[:, 0]
    directions = along / np.maximum(np.linalg.norm(along, axis=1, keepdims=True), 1e-9)
    joins = straight[:, None] & ~hidden[:, 1:-1]  # a straight run is drawn as one piece
    starts, stops = shown & ~np.pad(joins, ((0, 0), (1, 0))), shown & ~np.pad(joins, ((0, 0), (0, 1)))
    segments = np.stack([pieces[starts, 0], pieces[stops, 1]], axis=1)
    return Routes(segments, np.nonzero(starts)[0], at_head.mean(axis=1), directions)


def _middles(hidden: Bools, shown: Bools) -> Ints:
    """The middle piece of each arrow's longest run."""
    places = np.arange(shown.shape[1])
    lengths = (places + 1 - np.maximum.accumulate(hidden[:, :-1] * places, axis=1)) * shown
    return np.where(shown.any(axis=1), lengths.argmax(axis=1) - (lengths.max(axis=1) - 1) // 2, len(places) // 2)
