"""A distance curve with its marker, along the bottom of the 3D viewport."""

from dataclasses import dataclass

import bpy
import numpy as np

from ...model.arrays import Floats
from ...model.distance_curve import DistanceCurve
from ...model.locomotion import MarkerKind
from ...scene.translations import pgettext_iface
from ..canvas import Box
from ..painter import BLUE, EDGE, FAINT, GREEN, ORANGE, TEXT, YELLOW, Painter, faded
from .readout import free_box

_KINDS = {MarkerKind.START: "Start", MarkerKind.STOP: "Stop", MarkerKind.PIVOT: "Pivot", MarkerKind.TRAVEL: "Cycle"}
_HEIGHT = 190  # pixels, at an interface scale of 1


@dataclass(frozen=True, eq=False)
class Plot:
    clip: str
    curve: DistanceCurve
    frames: tuple[float, float]  # the action's first and last
    contacts: Floats  # (keys, 2) 1 where the left or right toe is planted
    automatic: bool

    @property
    def marker_frame(self) -> float:
        return float(np.interp(self.curve.marker, self.curve.times[[0, -1]], self.frames))


def plot_boxes(context: bpy.types.Context) -> tuple[Box, Box]:
    """The plate, and the graph inside it."""
    left, _, right, _ = free_box(context)
    plate = np.array([left, 0, right, 0]) + context.preferences.system.ui_scale * np.array([14, 44, -14, 44 + _HEIGHT])
    graph = plate + context.preferences.system.ui_scale * np.array([62, 44, -16, -34])
    return tuple(plate.tolist()), tuple(graph.tolist())


def draw_plot(context: bpy.types.Context, plot: Plot) -> None:
    paint, curve = Painter(scale := context.preferences.system.ui_scale), plot.curve
    plate, (left, bottom, right, top) = plot_boxes(context)
    paint.plate(plate)
    ends, levels = curve.times[[0, -1]], (min(curve.distances.min(), 0), max(curve.distances.max(), 1e-3))
    x, y = np.interp(curve.times, ends, (left, right)), np.interp(curve.distances, levels, (bottom, top))
    marker, zero = float(np.interp(curve.marker, ends, (left, right))), float(np.interp(0, levels, (bottom, top)))
    for level, height in ((0, zero), *zip(levels, (bottom, top), strict=True)):
        if level == 0 or abs(height - zero) > 12 * scale:
            paint.lines([[(left, height), (right, height)]], EDGE)
            paint.text(left - 6 * scale, height, f"{level:.2f} m", FAINT, 10, align=1)
    points = np.column_stack([x, y])
    paint.lines(np.stack([points[:-1], points[1:]], axis=1), BLUE, 2)
    for side, planted in enumerate(plot.contacts.T[:, :-1] > 0.5):
        low = np.full(planted.sum(), bottom - (13 + 7 * side) * scale)
        paint.boxes(np.column_stack([x[:-1][planted], low, x[1:][planted], low + 4 * scale]), faded(GREEN, 0.6))
    paint.text(left - 6 * scale, bottom - 15 * scale, pgettext_iface("Feet"), FAINT, 10, align=1)
    paint.lines([[(marker, bottom - 22 * scale), (marker, top + 4 * scale)]], ORANGE, 2)
    paint.dot(marker, zero, 5, ORANGE)
    for frame, place, align in ((plot.frames[0], left, 0), (plot.frames[1], right, 1)):
        paint.text(place, bottom - 32 * scale, f"{frame:g}", FAINT, 10, align=align)
    _draw_title(paint, plot, plate)
    if problem := curve.problem():
        sentences = pgettext_iface("This curve {}").format(problem).replace(". ", ".\n").splitlines()
        for line, text in enumerate(sentences):
            paint.text(left + 12 * scale, top - (24 + 16 * line) * scale, text, YELLOW, room=right - left)


def _draw_title(paint: Painter, plot: Plot, plate: Box) -> None:
    form = pgettext_iface("{} found at frame {:g}") if plot.automatic else pgettext_iface("{} at frame {:g}")
    about = form.format(pgettext_iface(_KINDS[plot.curve.kind]), round(plot.marker_frame, 1))
    pad, y = 12 * paint.scale, plate[3] - 16 * paint.scale
    paint.text(plate[0] + pad, y, plot.clip, TEXT, room=plate[2] - plate[0] - 3 * pad - paint.width_of(about))
    paint.text(plate[2] - pad, y, about, ORANGE, align=1)
