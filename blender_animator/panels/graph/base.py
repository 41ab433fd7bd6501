"""What the Animator editor's panels share."""

import bpy

from ...editor.canvas import edited_root, edited_tree
from ...nodes.lookup import version_refusal
from ...nodes.parameters import KINDS
from ..widgets import button


class EditorPanel(bpy.types.Panel):
    bl_space_type = "NODE_EDITOR"
    bl_region_type = "UI"
    bl_category = "Animator"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return edited_tree(context) is not None and not version_refusal(edited_root(context))


def draw_first_parameter(layout: bpy.types.UILayout, advice: str) -> None:
    layout.label(text=advice, translate=False)
    row = layout.row(align=True)
    for kind, label, *_ in KINDS:
        button(row, "add_parameter", text=label, kind=kind)
