"""What a driven character is playing and why, in a corner of the 3D viewport."""

from contextlib import ExitStack

import bpy

from ...model.locomotion import Gait
from ...preview.locomotion.run import Run
from ...preview.playback import open_previews, playback_of
from ...preview.player import Playback
from ...runtime.locomotion.locomotion import Match
from ...scene.properties.rigs import find_rig
from ...scene.session import draw_until
from ...scene.translations import pgettext_iface
from ..painter import BAR, FAINT, ORANGE, PLATE, TEXT, YELLOW, Color, Painter, faded

_WIDTH, _LINE, _PAD, _BAR = 260, 17, 9, 80  # pixels, at an interface scale of 1
_GAITS = {Gait.WALK: "Walk", Gait.RUN: "Run", Gait.SPRINT: "Sprint"}

Line = tuple[str, str, Color]  # left, right


def start(undo: ExitStack) -> None:
    draw_until(undo, bpy.types.SpaceView3D, _draw)


def free_box(context: bpy.types.Context) -> tuple[float, float, float, float]:
    """The part of the viewport that its toolbar, headers and sidebar don't cover: left, bottom, right, top."""
    region = context.region
    left, right, top = 0, region.width, region.height
    for other in context.area.regions:
        x, y = other.x - region.x, other.y - region.y
        if other.width > 1 and 0 <= x < region.width and 0 <= y + other.height - 1 < region.height:
            left = max(left, x + other.width) if other.alignment == "LEFT" else left
            right = min(right, x) if other.alignment == "RIGHT" else right
            top = min(top, y) if other.alignment == "TOP" else top
    return left, 0, right, top


def lines_of(playback: Playback, run: Run) -> list[Line]:
    snapshot, instances = run.locomotion.controller.snapshot, playback.watched
    doing = [pgettext_iface(_GAITS[Gait(snapshot.gaits[instances])])]
    doing += [pgettext_iface("Crouch")] * bool(snapshot.crouching[instances])
    doing += [pgettext_iface("In Air")] * bool(snapshot.in_air[instances])
    doing += [pgettext_iface("Strafe")] * bool(run.pilot and run.pilot.strafe)
    lines = [(", ".join(doing), f"{snapshot.speeds[instances]:.2f} m/s", TEXT)]
    state = pgettext_iface("State: {}").format(playback.animator.state(instances))
    is_alone = run.sets_graph_aside
    lines.append((pgettext_iface("Motion matching, without a graph") if is_alone else state, "", FAINT))
    if match := run.match(instances):
        lines += _choice(run, match)
        clip = pgettext_iface("{} (mirrored)").format(match.clip) if match.mirrored else match.clip
        lines.append((clip, f"{match.seconds:.2f} s", ORANGE))
    return lines


def _choice(run: Run, match: Match) -> list[Line]:
    if not match.databases:
        return []
    searched = pgettext_iface("Searching: {}").format(", ".join(match.databases)), "", FAINT
    if match.row is not None:
        return [(pgettext_iface("Row: {}").format(run.row_name(match)), "", FAINT), searched]
    return [(pgettext_iface("No chooser row applies"), "", YELLOW), searched]


def _draw() -> None:
    context = bpy.context
    playback = playback_of(find_rig(context)) if open_previews() else None
    run = playback.driver if playback else None
    if playback and isinstance(run, Run) and run.shows_match and context.space_data.overlay.show_overlays:  # type: ignore[attr-defined]
        match = run.match(playback.watched)
        _draw_plate(context, lines_of(playback, run), match.costs if match else {})


def _draw_plate(context: bpy.types.Context, lines: list[Line], costs: dict[str, float]) -> None:
    paint = Painter(scale := context.preferences.system.ui_scale)
    left, _, _, top = free_box(context)
    left, top = left + 14 * scale, top - 56 * scale  # below Blender's own text
    right, pad, step = left + _WIDTH * scale, _PAD * scale, _LINE * scale
    paint.box((left, top - 2 * pad - step * (len(lines) + len(costs)), right, top), faded(PLATE, 0.85), 5)
    y = top - pad - step / 2
    for text, figure, color in lines:
        paint.text(left + pad, y, text, color, room=right - left - 3 * pad - paint.width_of(figure))
        paint.text(right - pad, y, figure, color, align=1)
        y -= step
    start, full = right - pad - _BAR * scale, max([1.0, *costs.values()])
    for label, cost in costs.items():
        paint.text(left + pad, y, pgettext_iface(label[:1].upper() + label[1:]), FAINT, room=start - left - 2 * pad)
        paint.box((start, y - 0.4 * step, right - pad, y + 0.4 * step), BAR, 2)
        paint.box((start, y - 0.4 * step, start + _BAR * scale * cost / full, y + 0.4 * step), faded(ORANGE, 0.6), 2)
        paint.text(right - pad - 4 * scale, y, f"{cost:.2f}", TEXT, 10, align=1)
        y -= step
