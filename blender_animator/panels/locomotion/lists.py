"""The lists in the Locomotion panel."""

from typing import Any

import bpy
from bpy.types import Context, UILayout

from ...scene.properties.locomotion.settings import ACTIVE, item_at
from ...scene.translations import pgettext_iface
from ..widgets import button


def list_button(layout: UILayout, verb: str, icon: str, owner: Any, items: str, text: str = "", **more: Any) -> None:
    button(layout, f"locomotion_{verb}", icon, text, owner=owner.path_from_id(), collection=items, **more)


def draw_list(layout: UILayout, owner: Any, items: str, rows: int = 3) -> tuple[Any, UILayout]:
    """A list with its Add and Remove buttons. Returns the active item or None, and the column of buttons."""
    row, place = layout.row(), getattr(owner, ACTIVE[items])
    row.template_list(f"BLENDER_ANIMATOR_UL_locomotion_{items}", "", owner, items, owner, ACTIVE[items], rows=rows)
    column = row.column(align=True)
    list_button(column, "add", "ADD", owner, items)
    list_button(column, "remove", "REMOVE", owner, items, place=place)
    column.separator()
    return item_at(getattr(owner, items), place), column


class _List(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self, _context: Context, layout: UILayout, _owner: Any, item: Any, _icon: int, _active: Any, _name: str
    ) -> None:
        self.draw_row(layout.row(align=True), item)

    def filter_items(self, _context: Context, owner: Any, items: str) -> tuple[list[int], list[int]]:  # type: ignore[override]
        wanted = self.filter_name.lower()
        names = (self.name_of(item).lower() for item in getattr(owner, items))
        return [self.bitflag_filter_item * (wanted in name) for name in names], []

    def name_of(self, item: Any) -> str:
        target = getattr(item, "action", None) or getattr(item, "object", None)
        return target.name if target else item.name

    def draw_row(self, row: UILayout, item: Any) -> None:
        raise NotImplementedError

    def draw_action(self, row: UILayout, item: Any) -> None:
        if item.action:
            row.label(text=item.action.name, translate=False)
        else:
            row.label(text="No action", icon="ERROR")


def _faint(row: UILayout, text: str) -> None:
    end = row.row()
    end.alignment, end.active = "RIGHT", False
    end.label(text=text, translate=False)


class BLENDER_ANIMATOR_UL_locomotion_databases(_List):
    def draw_row(self, row: UILayout, item: Any) -> None:
        row.prop(item, "name", text="", emboss=False, icon="ASSET_MANAGER" if item.takes else "ERROR")
        _faint(row, str(len(item.takes)))


class BLENDER_ANIMATOR_UL_locomotion_takes(_List):
    def draw_row(self, row: UILayout, item: Any) -> None:
        self.draw_action(row, item)
        if item.trim:
            _faint(row, f"{item.start:.0f}-{item.end:.0f}")
        row.prop(item, "mirror", text="", icon="MOD_MIRROR")


class BLENDER_ANIMATOR_UL_locomotion_overrides(_List):
    def draw_row(self, row: UILayout, item: Any) -> None:
        self.draw_action(row, item)
        _faint(row, UILayout.enum_item_name(item, "role", item.role))


class BLENDER_ANIMATOR_UL_locomotion_rows(_List):
    def draw_row(self, row: UILayout, item: Any) -> None:
        row.prop(item, "name", text="", emboss=False)
        _faint(row, ", ".join(use.name for use in item.databases))


class BLENDER_ANIMATOR_UL_locomotion_schema(_List):
    def draw_row(self, row: UILayout, item: Any) -> None:
        split = row.split(factor=0.68)
        split.label(text=UILayout.enum_item_name(item, "kind", item.kind), translate=False)
        split.prop(item, "weight", text="", emboss=False)


class BLENDER_ANIMATOR_UL_locomotion_markers(_List):
    def draw_row(self, row: UILayout, item: Any) -> None:
        self.draw_action(row, item)
        _faint(row, pgettext_iface("Auto") if item.automatic else f"{item.frame:g}")


class BLENDER_ANIMATOR_UL_locomotion_obstacles(_List):
    def draw_row(self, row: UILayout, item: Any) -> None:
        row.prop(item, "object", text="")


CLASSES = (
    BLENDER_ANIMATOR_UL_locomotion_databases,
    BLENDER_ANIMATOR_UL_locomotion_takes,
    BLENDER_ANIMATOR_UL_locomotion_overrides,
    BLENDER_ANIMATOR_UL_locomotion_rows,
    BLENDER_ANIMATOR_UL_locomotion_schema,
    BLENDER_ANIMATOR_UL_locomotion_markers,
    BLENDER_ANIMATOR_UL_locomotion_obstacles,
)
