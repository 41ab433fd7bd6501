"""The Keys panel, in the viewport's sidebar and in the editor's."""

from typing import Any

import bpy
from bpy.types import Context, Object, UILayout

from ..editor.live import rig_for
from ..nodes.lookup import graph_of
from ..preview.playback import playback_of
from ..preview.settings import key_name, preview_settings
from ..scene.translations import pgettext_iface
from .base import ViewportPanel
from .graph.base import EditorPanel
from .widgets import button, hint, with_arguments


def draw_play_with_keys(layout: UILayout, rig: Object) -> None:
    if preview_settings(rig).bindings:
        playback = playback_of(rig)
        layout.operator("blender_animator.play_with_keys", icon="EVENT_W", depress=bool(playback and playback.keyboard))


def _draw_binding(layout: UILayout, row: Any, place: int, parameter: Any) -> None:
    split = layout.split(factor=0.3, align=True)
    with_arguments(split.operator("blender_animator.add_key", text=key_name(row.key), translate=False), index=place)
    rest = split.row(align=True)
    rest.alert = parameter is None
    rest.label(text=f" {parameter.name if parameter else '?'}", translate=False)
    button(rest, "remove_key", "REMOVE", index=place)
    if parameter and parameter.kind != "TRIGGER":
        split = layout.split(factor=0.3, align=True)
        split.label(text="")
        rest = split.row(align=True)
        rest.prop(row, "mode", text="")
        if parameter.kind != "BOOL":
            rest.prop(row, "value", text="")


class _Keys(bpy.types.Panel):
    bl_label = "Keys"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool((root := graph_of(rig_for(context))) and root.parameters)

    def draw(self, context: Context) -> None:
        rig, layout = rig_for(context), self.layout
        parameters, rows = {it.uid: it for it in graph_of(rig).parameters}, preview_settings(rig).bindings
        for place, row in enumerate(rows):
            _draw_binding(layout.column(align=True), row, place, parameters.get(row.parameter))
        if not rows:
            hint(layout, context, pgettext_iface("Bind keys to parameters, to play the character as in a game."))
        layout.operator_menu_enum("blender_animator.add_key", "parameter", icon="ADD")


class BLENDER_ANIMATOR_PT_preview_keys(_Keys, ViewportPanel):
    bl_parent_id = "BLENDER_ANIMATOR_PT_preview"


class BLENDER_ANIMATOR_PT_graph_keys(_Keys, EditorPanel):
    bl_parent_id = "BLENDER_ANIMATOR_PT_graph_preview"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return EditorPanel.poll(context) and super().poll(context)
