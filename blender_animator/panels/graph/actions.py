"""The panels about a character's actions: those that the graph doesn't use yet, and its overrides."""

from typing import Any

import bpy
from bpy.types import Context, UILayout

from ...editor import surveys
from ...editor.canvas import edited_root
from ...editor.live import rig_of
from ...model.names import listed
from ...nodes.lookup import graph_of
from ...nodes.overrides import overrides_of
from ...scene.properties.export import settings_of
from ...scene.properties.rigs import find_rig
from ...scene.translations import pgettext_iface
from ..base import ViewportPanel
from ..widgets import button, hint
from .base import EditorPanel


class BLENDER_ANIMATOR_UL_unused_actions(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self, _context: Context, layout: UILayout, _data: Any, item: Any, _icon: int, _owner: Any, _active: str
    ) -> None:
        row = layout.row(align=True)
        row.label(text=item.name, translate=False)
        row.emboss = "NONE"
        button(row, "add_unused_action", "ADD", action=item.name_full)

    def draw_filter(self, _context: Context, _layout: UILayout) -> None:
        """The panel has the search field, where it can't be folded away."""

    def filter_items(self, context: Context, data: Any, _name: Any) -> tuple[Any, Any]:
        unused, words = _unused(context), search_of(context).casefold().split()
        shown = (it.session_uid in unused and all(word in it.name.casefold() for word in words) for it in data.actions)
        return [self.bitflag_filter_item * is_shown for is_shown in shown], []


def _unused(context: Context) -> set[int]:
    return surveys.surveyed(surveys.unused, edited_root(context)) or set()


def search_of(context: Context) -> str:
    return context.window_manager.blender_animator_action_search  # type: ignore[attr-defined]


class BLENDER_ANIMATOR_PT_unused_actions(EditorPanel):
    bl_label = "Unused Actions"
    bl_order = 25

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and bool(_unused(context) and rig_of(edited_root(context)))

    def draw(self, context: Context) -> None:
        column = self.layout.column()
        column.prop(context.window_manager, "blender_animator_action_search", text="", icon="VIEWZOOM")
        column.template_list(
            "BLENDER_ANIMATOR_UL_unused_actions", "", bpy.data, "actions", edited_root(context), "active_action", rows=6
        )
        column.prop(settings_of(rig_of(edited_root(context))), "only_used_clips", text="Export Only Used Clips")


class BLENDER_ANIMATOR_UL_overrides(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self, _context: Context, layout: UILayout, _data: Any, item: Any, _icon: int, _owner: Any, _active: str
    ) -> None:
        column = layout.column(align=True)  # side by side, neither name would fit
        column.label(text=item.original.name if item.original else "?", translate=False)
        column.prop(item, "replacement", text="")

    def filter_items(self, _context: Any, table: Any, _name: Any) -> tuple[Any, Any]:
        names = (row.original.name.casefold() if row.original else "" for row in table.rows)
        return [self.bitflag_filter_item * (self.filter_name.casefold() in name) for name in names], []


def _lacking(rig: bpy.types.Object) -> str:
    names = surveys.surveyed(surveys.foreign, rig)
    if isinstance(names, str):
        return names
    text = pgettext_iface("{} doesn't export {}, so it stands in its rest pose there. Choose its own actions.")
    return text.format(rig.name, listed(names, 3)) if names else ""


class BLENDER_ANIMATOR_PT_overrides(ViewportPanel):
    """Shown where the graph is shared, has overrides, or needs some."""

    bl_label = "Overrides"
    bl_parent_id = "BLENDER_ANIMATOR_PT_character"

    @classmethod
    def poll(cls, context: Context) -> bool:
        rig = find_rig(context)
        if not (root := graph_of(rig)):
            return False
        is_shared = root.users - root.use_fake_user > 1 and any(
            obj != rig and graph_of(obj) == root for obj in bpy.data.objects
        )
        return bool(is_shared or overrides_of(rig).rows or _lacking(rig))

    def draw(self, context: Context) -> None:
        layout, rig = self.layout, find_rig(context)
        if lacking := _lacking(rig):
            box = layout.box()
            title = box.row()
            title.alert = True
            title.label(text="Actions are missing", icon="ERROR")
            hint(box, context, lacking)
        if (table := overrides_of(rig)).rows:
            layout.template_list(
                "BLENDER_ANIMATOR_UL_overrides", "", table, "rows", table, "active_row", rows=3, maxrows=3
            )
        button(layout, "fill_overrides", "FILE_REFRESH", None)


CLASSES = (
    BLENDER_ANIMATOR_UL_unused_actions,
    BLENDER_ANIMATOR_UL_overrides,
    BLENDER_ANIMATOR_PT_unused_actions,
    BLENDER_ANIMATOR_PT_overrides,
)
