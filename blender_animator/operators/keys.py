"""Binding keys to parameters, and playing the character with them."""

from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty
from bpy.types import Context, Event, Object

from ..editor.live import rig_for
from ..nodes.lookup import TREE, graph_of, parameter_by_id
from ..nodes.naming import kept_items
from ..nodes.parameters import KIND_ICONS
from ..preview import playback as previews
from ..preview.keyboard import Binding, Keyboard
from ..preview.settings import key_name, preview_settings
from ..scene.translations import USERS_NAMES, pgettext_iface, pgettext_tip
from .locomotion.drive import hide_keys, is_over, rig_by_uid, show_keys
from .reporting import Outcome, run_job

_NO_KEYS = ("MOUSE", "TIMER", "WINDOW", "TRACKPAD", "NDOF", "CTRL", "ALT", "OSKEY", "NONE", "TEXTINPUT")


def _bindings_of(rig: Object, key: str) -> list[Binding]:
    rows = preview_settings(rig).bindings
    return [Binding(row.key, row.parameter, row.mode, row.value) for row in rows if row.key == key]


class _KeysOperator(bpy.types.Operator):
    bl_options: set[Any] = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set(pgettext_tip("Select a rig whose graph has parameters"))
        return bool((root := graph_of(rig_for(context))) and root.parameters)


def _parameter_items(_operator: Any, context: Context | None) -> list[tuple[Any, ...]]:
    parameters = getattr(graph_of(rig_for(context or bpy.context)), "parameters", ())
    return kept_items((it.uid, it.name, "", KIND_ICONS[it.kind], place) for place, it in enumerate(parameters))


class BLENDER_ANIMATOR_OT_add_key(_KeysOperator):
    """Choose a parameter, and then press the key that should set it"""

    bl_idname = "blender_animator.add_key"
    bl_label = "Bind Key"

    parameter: EnumProperty(
        name="Parameter", description="What the key sets", items=_parameter_items, translation_context=USERS_NAMES
    )
    index: IntProperty(description="The row that gets another key; -1 adds one", default=-1, options={"SKIP_SAVE"})

    def invoke(self, context: Context, _event: Event) -> Outcome:
        self._rig = rig_for(context).session_uid
        context.workspace.status_text_set(pgettext_iface("Press a key. Esc cancels"))
        context.window.cursor_modal_set("TEXT")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Outcome:
        cancels = event.type in ("ESC", "LEFTMOUSE", "RIGHTMOUSE")
        if event.value != "PRESS" or (not cancels and any(word in event.type for word in _NO_KEYS)):
            return {"RUNNING_MODAL"}
        self.cancel(context)
        if cancels or not (rig := rig_by_uid(context, self._rig)):
            return {"CANCELLED"}
        rows = preview_settings(rig).bindings
        if 0 <= self.index < len(rows):
            rows[self.index].key = event.type
        elif parameter := parameter_by_id(graph_of(rig), self.parameter):
            row = rows.add()
            row.key, row.parameter, row.mode = event.type, parameter.uid, "SET" if parameter.kind == "INT" else "HOLD"
        return {"FINISHED"}

    def cancel(self, context: Context) -> None:
        context.workspace.status_text_set(None)
        context.window.cursor_modal_restore()
        previews.redraw()


class BLENDER_ANIMATOR_OT_remove_key(_KeysOperator):
    """Remove this key"""

    bl_idname = "blender_animator.remove_key"
    bl_label = "Remove Key"

    index: IntProperty(description="Its place in the list")

    def execute(self, context: Context) -> Outcome:
        preview_settings(rig_for(context)).bindings.remove(self.index)
        previews.redraw()
        return {"FINISHED"}


class BLENDER_ANIMATOR_OT_play_with_keys(_KeysOperator):
    """Preview, and let the bound keys set its parameters while the mouse is over the viewport or the Animator"""

    bl_idname = "blender_animator.play_with_keys"
    bl_label = "Play with Keys"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Context, _event: Event) -> Outcome:
        rig = rig_for(context)
        if (playback := previews.playback_of(rig)) and playback.keyboard:  # the button is pressed again
            playback.keyboard = None
            return {"FINISHED"}
        if "CANCELLED" in run_job(self, lambda report: previews.start(rig, report)):
            return {"CANCELLED"}
        self._rig, self._keyboard = rig.session_uid, Keyboard()
        previews.playback_of(rig).keyboard = self._keyboard
        rows = ((row, parameter_by_id(graph_of(rig), row.parameter)) for row in preview_settings(rig).bindings)
        help_ = [((), f"{key_name(row.key)}: {parameter.name}") for row, parameter in rows if parameter]
        show_keys(self._keyboard, (*help_, (("EVENT_ESC",), "Stop")))
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Outcome:
        rig = rig_by_uid(context, self._rig)
        playback, is_press = previews.playback_of(rig), event.value == "PRESS"
        if not playback or playback.keyboard is not self._keyboard:
            self.cancel(context)
            return {"FINISHED", "PASS_THROUGH"}
        if event.type == "ESC" and is_press:
            self.cancel(context)
            return {"FINISHED"}
        bindings = _bindings_of(rig, event.type) if is_press else []
        if event.value == "RELEASE":
            self._keyboard.release(playback, event.type)
        elif bindings and not (event.ctrl or event.alt or event.oskey) and _is_over_a_stage(context, event):
            if not event.is_repeat:
                playback.resume()
                self._keyboard.press(playback, bindings)
            return {"RUNNING_MODAL"}
        elif event.type == "WINDOW_DEACTIVATE" or (
            is_press and "WHEEL" not in event.type and "SHIFT" not in event.type
        ):
            self._keyboard.release(playback)  # a drag, a menu or another window may take the releases
        return {"PASS_THROUGH"}

    def cancel(self, context: Context) -> None:
        hide_keys(self._keyboard)
        if playback := previews.playback_of(rig_by_uid(context, self._rig) if context.scene else None):
            self._keyboard.release(playback)
            playback.keyboard = None if playback.keyboard is self._keyboard else playback.keyboard
            previews.redraw()


def _is_over_a_stage(context: Context, event: Event) -> bool:
    return any(is_over(area, event) for area in context.screen.areas if area.ui_type in ("VIEW_3D", TREE))


CLASSES = (BLENDER_ANIMATOR_OT_add_key, BLENDER_ANIMATOR_OT_remove_key, BLENDER_ANIMATOR_OT_play_with_keys)
