"""The Clips panel: which actions are exported, in which order, and how."""

from typing import Any

import bpy
from bpy.types import Context, Object, UILayout

from ..scene.properties.clip_offers import Offer, offers_of
from ..scene.properties.export import settings_of
from ..scene.properties.rigs import actions_of, find_animated
from ..scene.read.action_ranges import timing_of
from ..scene.translations import pgettext_iface
from ..scene.versions import HAS_SLOTS
from .base import ViewportPanel

_NEW_SHOWN = 6
_ICONS: dict[str, Any] = {"ACTION": "ACTION", "SLOT": "ACTION_TWEAK", "STRIP": "NLA_PUSHDOWN", "MIX": "NLA"}


class BLENDER_ANIMATOR_UL_clips(bpy.types.UIList):
    def draw_item(
        self,
        _context: Any,
        layout: Any,
        settings: Any,
        clip: Any,
        _icon: Any,
        _data: Any,
        _name: Any,
        index: Any,
        _flag: Any,
    ) -> None:
        row = layout.row(align=True)
        row.prop(clip, "export", text="", emboss=False, icon="CHECKBOX_HLT" if clip.export else "CHECKBOX_DEHLT")
        rest = row.row(align=True)
        rest.active = clip.export
        if clip.action is None:
            rest.prop(clip, "action", text="")
            return
        number = rest.row()
        number.ui_units_x = 1.1
        before = {other.action for other in settings.clips[:index] if other.export and other.action}
        number.label(text=str(len(before)) if clip.export else "")
        rest.prop(clip.action, "name", text="", emboss=False)
        if (
            clip.export
            and not settings.runtime_only
            and timing_of(settings.id_data, clip.action)[0] > settings.max_frames
        ):
            rest.label(icon="ERROR")
        rest.prop(clip, "in_place", text="", emboss=False, icon="PINNED" if clip.in_place else "UNPINNED")
        if settings.parts == "CLIPS":
            rest.prop(clip, "chosen", text="", emboss=False, icon="EXPORT" if clip.chosen else "DOT")

    def filter_items(self, _context: Any, settings: Any, _name: Any) -> tuple[Any, Any]:
        wanted = self.filter_name.lower()
        names = (clip.action.name.lower() if clip.action else wanted for clip in settings.clips)
        return [self.bitflag_filter_item * (wanted in name) for name in names], []


class BLENDER_ANIMATOR_MT_clips(bpy.types.Menu):
    """More ways to change the list"""

    bl_label = "Clips"

    def draw(self, context: Context) -> None:
        groups = [("export", "Export All", "Export None"), ("in_place", "All in Place", "All with Root Motion")]
        if settings_of(find_animated(context)).parts == "CLIPS":
            groups.append(("chosen", "Choose All", "Choose None"))
        for setting, *labels in groups:
            for label, value in zip(labels, (True, False), strict=True):
                button = self.layout.operator("blender_animator.set_all_clips", text=label)
                button.setting, button.value = setting, value
            self.layout.separator()
        self.layout.operator("blender_animator.read_clip_order")
        self.layout.prop(settings_of(find_animated(context)), "order_is_set")
        self.layout.prop(settings_of(find_animated(context)), "only_used_clips")


class BLENDER_ANIMATOR_PT_clips(ViewportPanel):
    bl_label = "Clips"
    bl_order = 10

    @classmethod
    def poll(cls, context: Context) -> bool:
        return find_animated(context) is not None

    def draw(self, context: Context) -> None:
        rig, layout = find_animated(context), self.layout
        settings = settings_of(rig)
        listed = {clip.action for clip in settings.clips}
        new = [action for action in actions_of(rig) if action not in listed]
        if settings.clips or not new:
            _draw_list(layout, settings)
        if new:
            _draw_new(layout.box(), new)
        if rig.type == "ARMATURE":
            layout.operator("blender_animator.add_animations", icon="IMPORT")
        if settings.only_used_clips:
            layout.prop(settings, "only_used_clips")
        if settings.active_clip < len(settings.clips) and settings.clips[settings.active_clip].action:
            _draw_clip(layout, rig, settings.clips[settings.active_clip])
        if offers := offers_of(rig):
            header, body = layout.panel("blender_animator_offers", default_closed=True)
            header.label(text=pgettext_iface("Add as Clip ({})").format(len(offers)), translate=False)
            if body:
                _draw_offers(body, offers)


def _draw_list(layout: UILayout, settings: Any) -> None:
    row = layout.row()
    row.template_list("BLENDER_ANIMATOR_UL_clips", "", settings, "clips", settings, "active_clip", rows=5)
    buttons = row.column(align=True)
    buttons.operator("blender_animator.add_clip", text="", icon="ADD")
    buttons.operator("blender_animator.remove_clip", text="", icon="REMOVE")
    buttons.separator()
    buttons.menu("BLENDER_ANIMATOR_MT_clips", text="", icon="DOWNARROW_HLT")
    buttons.separator()
    buttons.operator("blender_animator.move_clip", text="", icon="TRIA_UP").step = -1
    buttons.operator("blender_animator.move_clip", text="", icon="TRIA_DOWN").step = 1


def _draw_new(layout: UILayout, actions: list[bpy.types.Action]) -> None:
    column = layout.column(align=True)
    column.label(text="New, and exported too:")
    for action in actions[:_NEW_SHOWN]:
        column.label(text=action.name, icon="ACTION", translate=False)
    if len(actions) > _NEW_SHOWN:
        column.label(text=pgettext_iface("and {} more").format(len(actions) - _NEW_SHOWN), translate=False)
    layout.operator("blender_animator.list_clips", icon="LINENUMBERS_ON")


def _draw_offers(layout: UILayout, offers: list[Offer]) -> None:
    column = layout.column(align=True)
    for offer in offers[:_NEW_SHOWN]:
        button = column.operator(
            "blender_animator.add_as_clip", text=offer.name, icon=_ICONS[offer.source], translate=False
        )
        button.name = offer.name
    if sum(offer.source != "ACTION" for offer in offers) > 1:
        layout.operator("blender_animator.add_as_clip", text="Add All", icon="ADD").name = ""


def _draw_clip(layout: UILayout, rig: Object, clip: Any) -> None:
    frames, rate = timing_of(rig, clip.action)
    column = layout.column(align=True)
    text = pgettext_iface("{} frames, {:.2f} s, {:.4g} fps").format(frames, (frames - 1) / rate, rate)
    column.label(text=text, icon="TIME", translate=False)
    if frames > (limit := settings_of(rig).max_frames) and not settings_of(rig).runtime_only:
        column.label(text=pgettext_iface("Over the limit of {} frames").format(limit), icon="ERROR", translate=False)
    column.prop(clip, "in_place")
    if clip.source != "ACTION":
        kind = UILayout.enum_item_name(clip, "source", clip.source)
        text = pgettext_iface("{} of {}").format(kind, clip.origin.name) if clip.origin else kind
        column.label(text=text, icon=_ICONS[clip.source], translate=False)
    elif HAS_SLOTS and len(clip.action.slots) > 1:
        column.prop(clip, "slot")


CLASSES = (BLENDER_ANIMATOR_UL_clips, BLENDER_ANIMATOR_MT_clips, BLENDER_ANIMATOR_PT_clips)
