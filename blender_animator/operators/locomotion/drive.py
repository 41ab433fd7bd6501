"""Driving a character with the keyboard."""

from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.types import Context, Event, Object

from ...preview.locomotion.pilot import KEYS, Pilot
from ...preview.locomotion.run import Run, Steering, run_of, start_run
from ...preview.playback import playback_of, redraw
from ...scene.properties.rigs import find_rig
from ...scene.properties.units import model_unit
from ...scene.session import Session
from ...scene.translations import pgettext_tip
from ..reporting import Outcome, run_job
from .setup import LocomotionOperator

_HELP = (
    (("EVENT_W", "EVENT_A", "EVENT_S", "EVENT_D"), "Move"),
    (("EVENT_SHIFT",), "Sprint"),
    (("EVENT_Q",), "Walk or Run"),
    (("EVENT_C",), "Crouch"),
    (("EVENT_SPACEKEY",), "Jump"),
    (("EVENT_F",), "Strafe"),
    (("MOUSE_RMB_DRAG",), "Look"),
    (("EVENT_ESC",), "Stop"),
)
_WIDE_ICONS = {"EVENT_SPACEKEY": 2.5, "EVENT_ESC": 1.0}


@dataclass
class Modals(Session):
    """What running operators show. Blender drops those without a word when we are disabled."""

    helped: object = None  # the one whose keys the status bar shows
    drawing: ExitStack = field(default_factory=ExitStack)  # the one distance curve that is open

    def close(self) -> None:
        self.drawing.close()
        hide_keys(self.helped)


def show_keys(owner: object, keys: tuple[tuple[tuple[str, ...], str], ...]) -> None:
    def draw(header: Any, _context: Context) -> None:
        for icons, text in keys:
            row = header.layout.row(align=True)
            for icon in icons:
                row.label(text="", icon=icon)
                row.separator(factor=_WIDE_ICONS.get(icon, 0.0))
            row.label(text=text)

    Modals.current().helped = owner
    bpy.context.workspace.status_text_set(draw)


def hide_keys(owner: object) -> None:
    modals = Modals.current()
    if owner is not None and owner is modals.helped:
        modals.helped = None
        if workspace := getattr(bpy.context, "workspace", None):
            workspace.status_text_set(None)


def rig_by_uid(context: Context, uid: int) -> Object | None:
    """A reference kept by a running operator would dangle after undo."""
    return next((obj for obj in context.scene.objects if obj.session_uid == uid), None)


def is_over(rectangle: bpy.types.Area | bpy.types.Region, event: Event) -> bool:
    return 0 <= event.mouse_x - rectangle.x < rectangle.width and 0 <= event.mouse_y - rectangle.y < rectangle.height


def in_viewport(cls: type[bpy.types.Operator], context: Context) -> bool:
    cls.poll_message_set(pgettext_tip("Use it in a 3D viewport"))
    return context.area is not None and context.area.type == "VIEW_3D"


class BLENDER_ANIMATOR_OT_drive(LocomotionOperator):
    bl_idname = "blender_animator.drive"
    bl_label = "Drive"
    bl_description = (
        "Walk the character around with W, A, S and D. Shift sprints, Q switches between walking and running, "
        "C crouches, Space jumps and Esc stops. Settings can be changed meanwhile"
    )
    edits = False

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and in_viewport(cls, context)

    def invoke(self, context: Context, _event: Event) -> Outcome:
        rig = find_rig(context)
        if (run := run_of(rig)) and run.pilot:  # the button is pressed again
            _park(rig, run)
            return {"FINISHED"}
        if "CANCELLED" in run_job(self, lambda report: start_run(rig, Steering.KEYS, report)):
            return {"CANCELLED"}
        run = run_of(rig)
        self._rig = rig.session_uid
        self._mouse: tuple[int, int] | None = None  # while the view is being turned
        run.pilot = self._pilot = Pilot(context.area, model_unit(rig))
        if run.follows_view:
            self._pilot.frame(run.movement.height)
        show_keys(self._pilot, _HELP)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Outcome:
        rig, pilot = rig_by_uid(context, self._rig), self._pilot
        run, area = run_of(rig), pilot.area()
        if not run or run.pilot is not pilot or not area:
            self.cancel(context)
            return {"FINISHED", "PASS_THROUGH"}
        if event.type == "ESC" and event.value == "PRESS":
            self.cancel(context)
            return {"FINISHED"}
        if event.type in {"LEFT_SHIFT", "RIGHT_SHIFT"}:
            pilot.sprint = event.value == "PRESS"
        elif event.type in KEYS and event.value == "RELEASE":
            pilot.held.discard(event.type)
        elif event.type in KEYS and event.value == "PRESS" and is_over(area, event) and not _is_shortcut(event):
            pilot.sprint = event.shift
            pilot.press(event.type)
            playback_of(rig).playing = True
            return {"RUNNING_MODAL"}
        elif self._looks(area, event):
            return {"RUNNING_MODAL"}
        elif event.type == "WINDOW_DEACTIVATE" or (event.value == "PRESS" and not event.type.startswith("WHEEL")):
            pilot.let_go()  # a drag, a menu or another window may take the releases
        return {"PASS_THROUGH"}

    def cancel(self, context: Context) -> None:
        hide_keys(self._pilot)
        rig = rig_by_uid(context, self._rig) if context.scene else None
        if (run := run_of(rig)) and run.pilot is self._pilot:
            _park(rig, run)

    def _looks(self, area: bpy.types.Area, event: Event) -> bool:
        """Turns the view while the right or middle button is held, and says whether that took the event."""
        if event.type in {"RIGHTMOUSE", "MIDDLEMOUSE"} and event.value == "PRESS":
            covered = any(is_over(region, event) for region in area.regions if region.type != "WINDOW")
            pans = event.type == "MIDDLEMOUSE" and (event.ctrl or (event.shift and not self._pilot.held))
            self._mouse = (event.mouse_x, event.mouse_y) if is_over(area, event) and not (covered or pans) else None
            return self._mouse is not None
        if self._mouse is None or event.type not in {"RIGHTMOUSE", "MIDDLEMOUSE", "MOUSEMOVE"}:
            return False
        self._pilot.orbit(event.mouse_x - self._mouse[0], event.mouse_y - self._mouse[1])
        self._mouse = (event.mouse_x, event.mouse_y) if event.type == "MOUSEMOVE" else None
        return True


def _is_shortcut(event: Event) -> bool:
    return event.ctrl or event.alt or event.oskey


def _park(rig: Object, run: Run) -> None:
    """Pausing ends the run here, which is where Record to Action should end."""
    hide_keys(run.pilot)
    run.pilot, playback_of(rig).playing = None, False
    redraw()
