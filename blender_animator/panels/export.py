"""The Export panel."""

import textwrap
from typing import Any, cast

from bpy.types import Context, UILayout

from ..pipeline.export.log import last_messages
from ..scene.properties.export import settings_of
from ..scene.properties.rigs import actions_of, find_model
from ..scene.properties.units import ignores_unit_scale
from ..scene.translations import pgettext_iface
from .base import ViewportPanel
from .export_settings import draw_settings


class BLENDER_ANIMATOR_PT_export(ViewportPanel):
    bl_label = "Export"
    bl_order = 40

    @classmethod
    def poll(cls, context: Context) -> bool:
        return find_model(context) is not None

    def draw(self, context: Context) -> None:
        model, layout = find_model(context), self.layout
        settings = settings_of(model)
        button = layout.row()
        button.scale_y = 1.4
        text = pgettext_iface("Export {}").format(settings.model_name or model.name)
        button.operator("blender_animator.export_again", text=text, icon="EXPORT", translate=False)
        if not (model.pose or actions_of(model)):
            layout.label(text="A static model: it has no armature", icon="INFO")
        if ignores_unit_scale(model):
            offer = layout.box().column(align=True)
            offer.label(text="Unit Scale is ignored", icon="INFO")
            offer.operator("blender_animator.use_unit_scale").use = True
            offer.operator("blender_animator.use_unit_scale", text="Keep Ignoring It").use = False
        layout.prop(settings, "directory", text="", placeholder="Folder")
        if settings.parts != "EVERYTHING":  # so that a partial export never comes as a surprise
            layout.prop(settings, "parts")
        if messages := last_messages(model):
            header, body = layout.panel("blender_animator_last_export")
            header.label(text="Last Export", icon=cast(Any, messages[0][0]))
            if body:
                _draw_messages(body, context, messages)


class BLENDER_ANIMATOR_PT_export_settings(ViewportPanel):
    bl_label = "Settings"
    bl_parent_id = "BLENDER_ANIMATOR_PT_export"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        model, layout = find_model(context), self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        name = pgettext_iface("Name")
        layout.prop(settings_of(model), "model_name", text=name, placeholder=model.name, translate=False)
        draw_settings(layout, model, "sidebar")


def _draw_messages(layout: UILayout, context: Context, messages: list[tuple[Any, str]]) -> None:
    letters = max(int((context.region.width / context.preferences.system.ui_scale - 85) / 6), 12)
    for icon, text in messages:
        column = layout.column(align=True)
        column.scale_y = 0.8
        for number, line in enumerate(textwrap.wrap(text, letters)):
            column.label(text=line, icon="BLANK1" if number else icon, translate=False)
