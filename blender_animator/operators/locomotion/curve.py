"""Showing a distance curve, and dragging its marker."""

from collections.abc import Callable
from typing import Any

import bpy
import numpy as np
from bpy.types import Context, Event, Object

from ...editor.locomotion.plot import Plot, draw_plot, plot_boxes
from ...model.errors import Report
from ...offline.locomotion.distance import distance_curve
from ...pipeline.locomotion import prepared_take
from ...scene.properties.locomotion.conversion import read_marker
from ...scene.properties.locomotion.settings import item_at, locomotion_settings
from ...scene.properties.rigs import clip_name, find_rig
from ...scene.session import draw_until
from ...scene.translations import pgettext_tip
from ...scene.versions import assign_action
from ..reporting import Outcome, run_job
from .drive import Modals, hide_keys, in_viewport, is_over, rig_by_uid, show_keys
from .setup import LocomotionOperator

_HELP = (
    (("MOUSE_LMB_DRAG",), "Move Marker"),
    (("EVENT_A",), "Find Marker"),
    (("EVENT_RETURN",), "Done"),
    (("EVENT_ESC",), "Cancel"),
)
_NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "MOUSEMOVE", "NUMPAD_", "NDOF", "TIMER")


def _active_marker(rig: Object | None) -> Any:
    settings = locomotion_settings(rig) if rig else None
    marker = item_at(settings.markers, settings.active_marker) if settings else None
    return marker if marker and marker.action else None


class BLENDER_ANIMATOR_OT_edit_distance_curve(LocomotionOperator):
    bl_idname = "blender_animator.edit_distance_curve"
    bl_label = "Show Curve"
    bl_description = "Show the distance curve and drag its marker. Meanwhile the rig holds the pose at the marker"
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        if not (super().poll(context) and in_viewport(cls, context)):
            return False
        cls.poll_message_set(pgettext_tip("Add a distance curve and choose its action"))
        return _active_marker(find_rig(context)) is not None

    def invoke(self, context: Context, _event: Event) -> Outcome:
        rig = find_rig(context)
        marker = _active_marker(rig)

        def job(report: Report) -> None:
            self._take = prepared_take(rig, clip_name(marker.action), report)

        if "CANCELLED" in run_job(self, job):
            return {"CANCELLED"}
        self._rig, self._area, self._dragging = rig.session_uid, context.area.as_pointer(), False
        self._before, self._put_back = (marker.automatic, marker.frame), _posed_by(rig, marker.action)
        self._show(context, marker)
        draw_until(Modals.current().drawing, bpy.types.SpaceView3D, self._draw)
        show_keys(self._take, _HELP)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Outcome:
        marker, pressed = _active_marker(rig_by_uid(context, self._rig)), event.value == "PRESS"
        if marker is None or context.area is None:
            return self._end(context, "CANCELLED")
        if pressed and event.type in {"ESC", "RIGHTMOUSE"}:
            marker.automatic, marker.frame = self._before
            return self._end(context, "CANCELLED")
        region = next(region for region in context.area.regions if region.type == "WINDOW")
        with context.temp_override(region=region):
            plate, graph = plot_boxes(context)
        x, y = event.mouse_x - region.x, event.mouse_y - region.y
        if event.type == "LEFTMOUSE":
            self._dragging = pressed and is_over(region, event) and plate[0] < x < plate[2] and plate[1] < y < plate[3]
        if pressed and (event.type in {"RET", "NUMPAD_ENTER"} or (event.type == "LEFTMOUSE" and not self._dragging)):
            return self._end(context, "FINISHED")
        if self._dragging:
            marker.automatic, marker.frame = False, round(float(np.interp(x, graph[::2], self._plot.frames)))
        elif pressed and event.type == "A":
            marker.automatic = True
        else:
            return {"PASS_THROUGH"} if event.type.startswith(_NAVIGATION) else {"RUNNING_MODAL"}
        self._show(context, marker)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        Modals.current().drawing.close()
        hide_keys(self._take)

    def _end(self, context: Context, outcome: Any) -> Outcome:
        self.cancel(context)
        if rig := rig_by_uid(context, self._rig):
            self._put_back(rig)
        if context.area:
            context.area.tag_redraw()
        return {outcome}

    def _show(self, context: Context, marker: Any) -> None:
        curve, frames = distance_curve(self._take, read_marker(marker)), tuple(marker.action.frame_range)
        self._plot = Plot(marker.action.name, curve, frames, self._take.contacts, marker.automatic)
        marker.frame = round(self._plot.marker_frame, 3)
        context.scene.frame_set(round(marker.frame))
        context.area.tag_redraw()

    def _draw(self) -> None:
        if bpy.context.area.as_pointer() == self._area:
            draw_plot(bpy.context, self._plot)


def _posed_by(rig: Object, action: bpy.types.Action) -> Callable[[Object], None]:
    """Plays `action` on the rig, and returns how to undo that."""
    data, frame = rig.animation_data, bpy.context.scene.frame_current
    active = data.action.session_uid if data and data.action else None
    pose, basis = {bone.name: bone.matrix_basis.copy() for bone in rig.pose.bones}, rig.matrix_basis.copy()
    assign_action(rig, action)

    def put_back(found: Object) -> None:
        assign_action(found, next((it for it in bpy.data.actions if it.session_uid == active), None))
        posed: list[tuple[Any, Any]] = [(it, pose[it.name]) for it in found.pose.bones if it.name in pose]
        for owner, matrix in ((found, basis), *posed):
            if owner.matrix_basis != matrix:
                owner.matrix_basis = matrix
        bpy.context.scene.frame_set(frame)

    return put_back
