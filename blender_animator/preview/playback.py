"""Starts, runs and stops previews. While none is open, no timer runs and nothing is drawn or watched."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Context, Object

from ..model.errors import AnimatorError, Report
from ..nodes.lookup import TREE
from ..scene.properties.rigs import find_model, find_rig
from ..scene.session import Session, draw_until
from .audition import Cue
from .device import BlenderDevice
from .live import show_parameters
from .player import Playback
from .readout import draw_readouts
from .rig_preview import RigPreview
from .settings import preview_settings
from .viewport import View

_TICK = 1 / 90  # seconds; a little faster than most screens, since Blender's timers run late
_LOOK = 0.1  # seconds between looks at settings and edits, and between redraws of sidebars
_LONGEST_LOOK = 0.5  # a large graph is slow to compare, so it is looked at less often
_LONGEST_STEP = 0.25  # after a stall, carry on from where the crowd stood


@dataclass
class Previews(Session):
    by_rig: dict[int, RigPreview] = field(default_factory=dict)  # by session_uid
    loop: "_Loop | None" = None  # while any is open

    def close(self) -> None:
        stop_all()


def playback_of(rig: Object | None) -> Playback | None:
    view = view_of(rig)
    return view.playback if view else None


def view_of(rig: Object | None) -> View | None:
    preview = Previews.current().by_rig.get(rig.session_uid) if rig else None
    return preview.view if preview else None


def open_previews() -> int:
    return len(Previews.current().by_rig)


def start(rig: Object, report: Report) -> Playback:
    """Play the rig's preview, baking it first unless it is open already."""
    playback = playback_of(rig) or bake(rig, report)
    playback.resume()
    return playback


def audition(rig: Object, cue: Cue, position: float | None, report: Report) -> None:
    """Show a state or a transition by itself, in a preview that is opened if need be. See `Playback.show`."""
    playback = playback_of(rig) or bake(rig, report)
    if not playback.audition or replace(playback.audition.cue, values=cue.values) != cue:
        follow_edits()  # it may have been drawn a moment ago
    playback.show(cue, position)
    redraw()


def bake(rig: Object, report: Report) -> Playback:
    """Read the rig and build its textures. An open preview plays on with them; otherwise one opens, paused."""
    previews = Previews.current()
    preview = previews.by_rig.get(rig.session_uid)
    if preview:
        preview.bake(rig, report)
    else:
        preview = RigPreview(rig, report)
        preview.playback.playing = False
    previews.by_rig[rig.session_uid] = preview
    previews.loop = previews.loop or _Loop()
    preview.playback.warnings.clear()
    try:
        previews.loop.prepare(preview)
    except BaseException:
        stop(rig)
        raise
    for warning in preview.playback.warnings:
        report.warn(warning)
    refresh()
    return preview.playback


def step(rig: Object, seconds: float) -> None:
    """Pause, and let exactly this much time pass."""
    preview = Previews.current().by_rig[rig.session_uid]
    preview.playback.playing = False
    preview.follow(rig, edits=False)
    preview.step(seconds)
    redraw()


def stop(rig: Object) -> None:
    Previews.current().by_rig.pop(rig.session_uid, None)
    refresh()


@persistent
def stop_all(*_: object) -> None:
    previews = Previews.current()
    if previews.by_rig or previews.loop:
        previews.by_rig.clear()
        refresh()


def follow_edits() -> None:
    """Apply changed settings, graphs and actions now. The preview's timer does this by itself."""
    previews, changed = Previews.current(), False
    for uid, preview in list(previews.by_rig.items()):
        rig = preview.rig()
        if rig is None:
            del previews.by_rig[uid]
            changed = True
        elif preview.scene == bpy.context.scene.session_uid and preview.follow(rig, edits=_may_read(rig)):
            changed = True
            try:
                previews.loop.prepare(preview)
            except AnimatorError as refusal:
                preview.playback.problem = str(refusal)
    if changed:
        refresh()


def previewed_model(context: Context) -> Object | None:
    """The model that the buttons are about. Selecting the floor doesn't take them away from a playing rig."""
    model = find_model(context)
    if model and (model.type == "ARMATURE" or playback_of(model)):
        return model
    rig = find_rig(context)
    return rig if playback_of(rig) or (context.area and context.area.type == "NODE_EDITOR") else model


def redraw(sidebars: bool = True) -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D" or area.ui_type == TREE:
                for region in area.regions:
                    if region.type == "WINDOW" or (sidebars and region.type in {"UI", "HEADER"}):
                        region.tag_redraw()


def is_dragging() -> bool:
    """Whether bones, keys or nodes are being moved. Dragging a node and Duplicate do that as one step of a macro."""
    running = [it for window in bpy.context.window_manager.windows for it in window.modal_operators if it]
    return any(step.bl_idname.startswith("TRANSFORM_OT") for it in running for step in (it, *it.macros))


def refresh() -> None:
    """Call when a preview has opened or closed, or its parameters may have changed."""
    previews = Previews.current()
    if previews.loop and not previews.by_rig:
        previews.loop.close()
        previews.loop = None
    show_parameters([preview.playback for preview in _open()])
    redraw()


def _open() -> Iterable[RigPreview]:
    return Previews.current().by_rig.values()


def _may_read(rig: Object) -> bool:
    """Baking poses the rig for a moment, which would upset a drag, a render or Edit Mode."""
    return not is_dragging() and rig.mode != "EDIT" and not bpy.app.is_job_running("RENDER")  # type: ignore[func-returns-value]


class _Loop:
    """The timer, the handlers and the shaders that all open previews share."""

    def __init__(self) -> None:
        self._device: BlenderDevice | None = None
        self._last_tick = self._last_look = time.perf_counter()
        self._look = _LOOK
        self._frame_seconds: deque[float] = deque(maxlen=30)
        self._timer = self._tick  # Blender knows a timer by identity, and each `self._tick` is a new object
        self._undo = ExitStack()
        draw_until(self._undo, bpy.types.SpaceView3D, self._draw, "POST_VIEW")
        draw_until(self._undo, bpy.types.SpaceView3D, self._draw_readouts)
        handlers = bpy.app.handlers
        watchers: tuple[tuple[Any, Callable[..., None]], ...] = (
            (handlers.depsgraph_update_post, _note_updates),
            (handlers.undo_post, _note_undo),
            (handlers.redo_post, _note_undo),
        )
        for listeners, listener in watchers:
            listeners.append(listener)
            self._undo.callback(listeners.remove, listener)
        bpy.app.timers.register(self._timer, first_interval=_TICK)

    def close(self) -> None:
        self._undo.close()
        if bpy.app.timers.is_registered(self._timer):
            bpy.app.timers.unregister(self._timer)
        del self._timer  # it refers to us, and the shaders should go now, not at some later collection

    def prepare(self, preview: RigPreview) -> None:
        if not bpy.app.background:
            self._device = self._device or BlenderDevice()
            preview.view.prepare(self._device)

    def _tick(self) -> float | None:
        try:
            self._advance()
        except BaseException:
            stop_all()  # Blender drops a timer that raises, which would leave a frozen crowd
            raise
        if Previews.current().loop is not self:
            return None
        return _TICK if any(preview.playback.playing for preview in _open()) else _LOOK

    def _advance(self) -> None:
        now = time.perf_counter()
        seconds, self._last_tick = now - self._last_tick, now
        looking = now - self._last_look >= self._look
        if looking:
            follow_edits()
            self._last_look = time.perf_counter()
            self._look = min(max(8 * (self._last_look - now), _LOOK), _LONGEST_LOOK)
        playing = [preview for preview in _open() if preview.playback.playing]
        for preview in playing:
            preview.step(min(seconds, _LONGEST_STEP) * preview.time_scale)
        if playing:
            self._frame_seconds.append(seconds)
            redraw(sidebars=looking)

    def _draw(self) -> None:
        for view, rig in _in_this_scene():
            try:
                view.draw_in_viewport(rig)
            except Exception as error:  # such as a driver refusing a shader: say so once, not at every redraw
                view.renderer, view.playback.playing = None, False
                view.playback.problem = f"The preview can't be drawn ({error}). See the system console."
                raise

    def _draw_readouts(self) -> None:
        if bpy.context.space_data.overlay.show_overlays:  # type: ignore[attr-defined]
            draw_readouts([(view, preview_settings(rig)) for view, rig in _in_this_scene()], self._frame_seconds)


def _in_this_scene() -> Iterator[tuple[View, Object]]:
    for preview in _open():
        if preview.scene == bpy.context.scene.session_uid and (rig := preview.rig()):
            yield preview.view, rig


def _note_updates(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    for preview in _open():
        preview.scene_changed()
        for update in depsgraph.updates:
            if isinstance(update.id, bpy.types.Action):
                preview.edits.suspect(update.id.original.session_uid)


def _note_undo(*_: object) -> None:
    for preview in _open():
        preview.scene_changed()
        preview.edits.suspect()
