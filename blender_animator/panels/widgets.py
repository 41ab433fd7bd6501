"""Small pieces that any panel may draw."""

from typing import Any

import blf
import bpy


def button(layout: bpy.types.UILayout, verb: str, icon: Any = "NONE", text: str | None = "", **arguments: Any) -> None:
    """An icon that runs one of our operators. With `text=None` it also has the operator's label."""
    with_arguments(layout.operator(f"blender_animator.{verb}", text=text, icon=icon), **arguments)


def with_arguments(call: Any, **arguments: Any) -> None:
    for name, value in arguments.items():
        setattr(call, name, value)


def settings_column(layout: bpy.types.UILayout) -> bpy.types.UILayout:
    column = layout.column()
    column.use_property_split, column.use_property_decorate = True, False
    return column


def hint(layout: bpy.types.UILayout, context: bpy.types.Context, text: str) -> None:
    """Faint, wrapped text. It must be translated already."""
    column = layout.column(align=True)
    column.active, column.scale_y = False, 0.8
    for line in wrapped(context, text, 62):
        column.label(text=line, translate=False)


def wrapped(context: bpy.types.Context, text: str, margin: float) -> list[str]:
    """Lines that fit the sidebar, less `margin` pixels at interface scale 1. Blender's labels don't wrap."""
    scale = context.preferences.system.ui_scale or 1
    room = (context.region.width if context.region and context.region.type == "UI" else 280 * scale) - margin * scale
    blf.size(0, context.preferences.ui_styles[0].widget.points * scale)
    lines: list[str] = []
    for word in text.split():
        if lines and blf.dimensions(0, f"{lines[-1]} {word}")[0] <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines
