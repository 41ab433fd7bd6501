"""The sidebar's panels for a graph as a whole."""

from typing import Any

import bpy
from bpy.types import Context, UILayout

from ...editor.canvas import edited_root, edited_tree
from ...editor.live import rig_for, rig_of
from ...nodes.lookup import TREE, graph_of, layer_place, path_to
from ...nodes.parameters import KIND_ICONS
from ...scene.properties.rigs import find_rig
from ...scene.translations import pgettext_iface
from ..parameters import draw_transport
from ..widgets import button, hint, settings_column, with_arguments
from .base import EditorPanel, draw_first_parameter
from .problems import draw_problem_count

_DEFAULT_OF_KIND = {"FLOAT": "default", "INT": "default_int", "BOOL": "default_bool"}


class BLENDER_ANIMATOR_PT_graph_start(EditorPanel):
    """Shown until the editor has a graph that the active character plays."""

    bl_label = "Character"
    bl_order = 0

    @classmethod
    def poll(cls, context: Context) -> bool:
        return getattr(context.space_data, "tree_type", "") == TREE and not rig_of(edited_root(context))

    def draw(self, context: Context) -> None:
        rig, layout = find_rig(context), self.layout
        if rig is None:
            hint(layout, context, pgettext_iface("Select an armature to give it an Animator."))
        elif edited_root(context):
            hint(layout, context, pgettext_iface("No character plays this graph yet."))
            button(layout, "use_graph", "LINKED", pgettext_iface("Use for {}").format(rig.name))
        else:
            button(layout, "open_editor", "NODETREE", "New Graph")


class BLENDER_ANIMATOR_UL_graph_parameters(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self, _context: Context, layout: UILayout, _data: Any, item: Any, _icon: int, _owner: Any, _active: str
    ) -> None:
        split = layout.split(factor=0.64 if item.source else {"BOOL": 0.85, "TRIGGER": 1.0}.get(item.kind, 0.68))
        split.prop(item, "name", text="", emboss=False, icon=KIND_ICONS[item.kind])  # type: ignore[arg-type]
        if item.source:
            split.label(text=item.source, translate=False)
        elif item.kind != "TRIGGER":
            split.prop(item, _DEFAULT_OF_KIND[item.kind], text="")


class BLENDER_ANIMATOR_PT_graph_parameters(EditorPanel):
    bl_label = "Parameters"
    bl_order = 20

    def draw(self, context: Context) -> None:
        root, layout = edited_root(context), self.layout
        if not root.parameters:
            draw_first_parameter(layout.column(), pgettext_iface("Add a value for the game to set:"))
            return
        row = layout.row()
        rows = min(max(len(root.parameters), 4), 8)
        row.template_list(
            "BLENDER_ANIMATOR_UL_graph_parameters", "", root, "parameters", root, "active_parameter", rows=rows
        )
        side = row.column(align=True)
        side.operator_menu_enum("blender_animator.add_parameter", "kind", text="", icon="ADD")
        button(side, "remove_parameter", "REMOVE")
        side.separator()
        button(side, "move_parameter", "TRIA_UP", step=-1)
        button(side, "move_parameter", "TRIA_DOWN", step=1)
        if 0 <= root.active_parameter < len(root.parameters):
            column = settings_column(layout).column(align=True)
            column.prop(root.parameters[root.active_parameter], "kind")
            column.prop(root.parameters[root.active_parameter], "source_choice")


class BLENDER_ANIMATOR_UL_mask_bones(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self, context: Context, layout: UILayout, _data: Any, item: Any, _icon: int, _owner: Any, _active: str
    ) -> None:
        rig, row = rig_for(context), layout.row(align=True)
        row.label(text="", icon="BLANK1")  # somewhere to click that selects the row
        if rig:
            row.prop_search(item, "name", rig.data, "bones", text="")
        else:
            row.prop(item, "name", text="", icon="BONE_DATA")
        row.prop(item, "children", text="", icon="OUTLINER")


class BLENDER_ANIMATOR_PT_graph_layers(EditorPanel):
    bl_label = "Layers"
    bl_order = 30
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        root, layout = edited_root(context), self.layout
        shown = layer_place(root, edited_tree(context))
        column = layout.column(align=True)
        for place, layer in enumerate(root.layers):
            call = column.operator(
                "blender_animator.show_layer", text=layer.name, translate=False, depress=place == shown
            )
            with_arguments(call, index=place)
        row = layout.row(align=True)
        button(row, "add_layer", "ADD", None)
        button(row, "remove_layer", "REMOVE")
        button(row, "move_layer", "TRIA_UP", step=-1)
        button(row, "move_layer", "TRIA_DOWN", step=1)
        if not root.layers:
            return
        layer, column = root.layers[shown], settings_column(layout)
        for name in ("name", "mode", "weight", "weight_choice", "use_mask") if shown else ("name",):
            column.prop(layer, name)
        if shown and layer.use_mask:
            row = layout.row()
            row.template_list("BLENDER_ANIMATOR_UL_mask_bones", "", layer, "mask", layer, "active_bone", rows=2)
            side = row.column(align=True)
            button(side, "add_mask_bones", "ADD")
            button(side, "remove_mask_bone", "REMOVE")


class BLENDER_ANIMATOR_PT_graph_settings(EditorPanel):
    bl_label = "Graph"
    bl_order = 40
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        column = settings_column(self.layout)
        for name in ("target", "blending", "root_motion", "source_folder"):
            column.prop(edited_root(context), name)


def _draw_breadcrumb(layout: UILayout, root: Any, tree: Any) -> None:
    if not (path := path_to(tree)):
        return
    row = layout.row(align=True)
    for depth, name in enumerate((root.layers[layer_place(root, tree)].name, *(it.draw_label() for it in path))):
        icon: Any = "RIGHTARROW" if depth else "NONE"
        call = row.operator(
            "blender_animator.edit_machine", text=name, icon=icon, translate=False, depress=depth == len(path)
        )
        with_arguments(call, leave=True, depth=depth)
    layout.separator()


def draw_header(header: Any, context: Context) -> None:
    if getattr(context.space_data, "tree_type", "") != TREE:
        return
    layout, root = header.layout, edited_root(context)
    layout.separator()
    if not edited_tree(context):
        button(layout, "open_editor", "NODETREE", "New Graph")
        return
    if len(root.layers) > 1:
        name = root.layers[layer_place(root, edited_tree(context))].name
        layout.popover("BLENDER_ANIMATOR_PT_graph_layers", text=name, icon="RENDERLAYERS", translate=False)
        layout.separator()
    _draw_breadcrumb(layout, root, edited_tree(context))
    rig = find_rig(context)
    if graph_of(rig) == root:
        draw_transport(layout, rig)
        layout.separator()
    draw_problem_count(layout, context)


CLASSES = (
    BLENDER_ANIMATOR_UL_graph_parameters,
    BLENDER_ANIMATOR_UL_mask_bones,
    BLENDER_ANIMATOR_PT_graph_start,
    BLENDER_ANIMATOR_PT_graph_parameters,
    BLENDER_ANIMATOR_PT_graph_layers,
    BLENDER_ANIMATOR_PT_graph_settings,
)
