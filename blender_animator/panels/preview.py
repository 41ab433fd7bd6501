"""The Preview panel."""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import Context, UILayout

from ..model.graph import ParameterKind
from ..nodes.lookup import graph_of
from ..preview.playback import open_previews, playback_of, previewed_model
from ..preview.player import Playback
from ..preview.readout import texture_size
from ..preview.settings import PreviewSettings, preview_settings
from ..render.variety import varies_unasked
from ..scene.translations import pgettext_iface
from .base import ViewportPanel
from .keys import BLENDER_ANIMATOR_PT_preview_keys, draw_play_with_keys
from .parameters import draw_live_parameters, draw_transport
from .widgets import wrapped


class BLENDER_ANIMATOR_PT_preview(ViewportPanel):
    bl_label = "Preview"
    bl_order = 20

    @classmethod
    def poll(cls, context: Context) -> bool:
        return previewed_model(context) is not None or open_previews() > 0

    def draw(self, context: Context) -> None:
        layout, model = self.layout, previewed_model(context)
        playback = playback_of(model)
        row = layout.row()
        row.scale_y = 1.3
        draw_transport(row, model)
        row.operator("blender_animator.bake", text="" if playback else "Bake", icon="TEXTURE")
        if open_previews() > bool(playback):
            layout.operator("blender_animator.stop_all_previews", icon="X")
        if model is None:
            return
        settings = preview_settings(model)
        column = layout.column(align=True)
        if not (settings.layout == "POINTS" and settings.points):
            column.prop(settings, "count")
        if playback or settings.time_scale != 1:
            column.prop(settings, "time_scale")
        if playback:
            _draw_messages(layout, context, playback)
            _draw_watched(layout, settings, playback)
            draw_live_parameters(layout, model)
        draw_play_with_keys(layout, model)


def _draw_messages(layout: UILayout, context: Context, playback: Playback) -> None:
    for message in filter(None, (playback.problem, *playback.warnings[-2:])):
        column = layout.box().column(align=True)
        column.alert = message is playback.problem
        for place, line in enumerate(wrapped(context, message, 104)):
            column.label(text=line, icon="BLANK1" if place else "ERROR", translate=False)


def _draw_watched(layout: UILayout, settings: PreviewSettings, playback: Playback) -> None:
    if playback.animator.count > 1:
        row = layout.row(align=True)
        row.prop(settings, "watched")
        row.operator("blender_animator.pick_instance", text="", icon="EYEDROPPER")
        row.prop(settings, "watched_only", text="Only", toggle=True)
    if playback.character.clips:
        state = playback.animator.state(playback.watched)
        if len(playback.choices()) > 1:
            layout.menu(BLENDER_ANIMATOR_MT_preview_states.__name__, text=state, icon="ACTION", translate=False)
        else:
            layout.label(text=pgettext_iface("State: {}").format(state), icon="ACTION", translate=False)


class BLENDER_ANIMATOR_MT_preview_states(bpy.types.Menu):
    bl_label = "State"
    bl_description = "What the preview plays. With no transitions, nothing else would change it"
    bl_options = {"SEARCH_ON_KEY_PRESS"}

    def draw(self, context: Context) -> None:
        playback = playback_of(previewed_model(context))
        for name in playback.choices() if playback else ():
            self.layout.operator("blender_animator.preview_state", text=name, translate=False).state = name


class _Section(ViewportPanel):
    bl_parent_id = "BLENDER_ANIMATOR_PT_preview"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return previewed_model(context) is not None

    def settings(self, context: Context) -> PreviewSettings:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        return preview_settings(previewed_model(context))


class BLENDER_ANIMATOR_PT_preview_crowd(_Section):
    bl_label = "Crowd"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, self.settings(context)
        layout.prop(settings, "layout")
        layout.prop(settings, "points" if settings.layout == "POINTS" else "spacing")
        layout.prop(settings, "seed")
        layout.label(text="Variety")
        column = layout.column(align=True)
        for name in ("vary_phase", "vary_speed", "vary_heading", "vary_parameters"):
            column.prop(settings, name)
        if tree := graph_of(previewed_model(context)):
            _draw_varied(layout.column(align=True), settings, tree.parameters)


def _draw_varied(layout: UILayout, settings: PreviewSettings, parameters: Iterable[Any]) -> None:
    layout.use_property_split = False
    for parameter in parameters:
        choice, kind = settings.varied.get(parameter.uid), ParameterKind[parameter.kind]
        varies, row = choice.varies if choice else varies_unasked(kind), layout.split(factor=0.4, align=True)
        left = row.row()
        left.alignment = "LEFT"
        toggle = left.operator(
            "blender_animator.vary_parameter",
            text=parameter.name,
            icon="CHECKBOX_HLT" if varies else "CHECKBOX_DEHLT",
            emboss=False,
            translate=False,
        )
        toggle.parameter, toggle.varies = parameter.uid, not varies
        if varies and not varies_unasked(kind):
            row.prop(choice, "share" if kind is ParameterKind.BOOL else "per_minute")


class BLENDER_ANIMATOR_PT_preview_display(_Section):
    bl_label = "Display"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, self.settings(context)
        layout.prop(settings, "coloring")
        column = layout.column(align=True)
        column.use_property_split = False
        for name in ("use_detail", "show_skeleton", "show_statistics", "show_texture"):
            column.prop(settings, name)
        if playback := playback_of(previewed_model(context)):
            layout.label(text=texture_size(playback.character), translate=False)


class BLENDER_ANIMATOR_PT_preview_classic(_Section):
    bl_label = "As Classic Engine"

    def draw_header(self, context: Context) -> None:
        self.layout.prop(preview_settings(previewed_model(context)), "classic", text="")

    def draw(self, context: Context) -> None:
        settings = self.settings(context)
        self.layout.active = settings.classic
        self.layout.prop(settings, "classic_fps")


CLASSES = (
    BLENDER_ANIMATOR_MT_preview_states,
    BLENDER_ANIMATOR_PT_preview,
    BLENDER_ANIMATOR_PT_preview_keys,
    BLENDER_ANIMATOR_PT_preview_crowd,
    BLENDER_ANIMATOR_PT_preview_display,
    BLENDER_ANIMATOR_PT_preview_classic,
)
