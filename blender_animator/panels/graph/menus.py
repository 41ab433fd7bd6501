"""The Animator editor's entries in Blender's menus."""

from typing import Any

import bpy
from bpy.types import Context

from ...editor.canvas import edited_tree
from ...editor.live import actions_for
from ...nodes.lookup import ANY, ENTRY, EXIT_NODE, MACHINE, MEMBERS, SOURCES, STATE, entries_of
from ...nodes.selection import active_node, selected_states, selected_transitions
from ...nodes.states import MOTIONS
from ..widgets import button, with_arguments


class BLENDER_ANIMATOR_MT_add_action(bpy.types.Menu):
    """Add a state that plays one of the character's actions"""

    bl_label = "Action"

    def draw(self, context: Context) -> None:
        for action in actions_for(context):
            call = self.layout.operator("blender_animator.add_state", text=action.name, icon="ACTION", translate=False)
            with_arguments(call, action=action.name_full)


def draw_add_menu(menu: Any, context: Context) -> None:
    tree, layout = edited_tree(context), menu.layout
    if not tree:
        return
    layout.operator_context = "INVOKE_REGION_WIN"
    layout.menu("BLENDER_ANIMATOR_MT_add_action", icon="ACTION")
    for motion, label, _, icon, _ in MOTIONS:
        button(layout, "add_state", *(("NODE", "Empty State") if motion == "CLIP" else (icon, label)), motion=motion)
    layout.separator()
    button(layout, "add_machine", "NODETREE", None)
    others = [
        (ANY, "Any State", "STICKY_UVS_DISABLE"),
        (ENTRY, "Entry", "PLAY"),
        (EXIT_NODE, "Exit", "SCREEN_BACK"),
        ("NodeFrame", "Frame", "MENU_PANEL"),
    ]
    for kind, label, icon in others:
        if kind != ENTRY or not entries_of(tree):
            with_arguments(layout.operator("node.add_node", text=label, icon=icon), type=kind, use_transform=True)
    layout.separator()
    button(layout, "graph_from_actions", "NODETREE", "States for Unused Actions")


def draw_node_menu(menu: Any, context: Context) -> None:
    tree, layout = edited_tree(context), menu.layout
    kinds = {node.bl_idname for node in tree.nodes if node.select} if tree else set()
    if not kinds and not (tree and selected_transitions(tree)):
        return
    layout.operator_context = "INVOKE_REGION_WIN"
    if not kinds:
        button(layout, "delete_transitions", "TRASH", None)
        button(layout, "audition", "PLAY", "Loop Transition")
    if node := active_node(tree, SOURCES):
        button(layout, "make_transition", "FORWARD", None)
        if node.bl_idname in MEMBERS:
            button(layout, "set_entry", "HOME", None)
        if node.bl_idname == STATE:
            button(layout, "audition", "PLAY", "Play State")
    if len(selected_states(tree) or selected_transitions(tree)) > 1:
        layout.operator_menu_enum("blender_animator.copy_to_selected", "part", icon="COPYDOWN")
    if kinds:
        button(layout, "select_transitions", "RESTRICT_SELECT_OFF", None)
        button(layout, "group_states", "NODETREE", None)
    if MACHINE in kinds:
        button(layout, "edit_machine", "NONE", None)
        button(layout, "ungroup_states", "NONE", None)
    layout.separator()


def draw_select_menu(menu: Any, context: Context) -> None:
    if edited_tree(context):
        menu.layout.operator_context = "INVOKE_REGION_WIN"
        button(menu.layout, "find_state", "VIEWZOOM", None)


def draw_animation_menu(menu: Any, _context: Context) -> None:
    menu.layout.separator()
    button(menu.layout, "open_editor", "NODETREE", None)


def draw_marker_menu(menu: Any, context: Context) -> None:
    if getattr(context.space_data, "mode", "") == "ACTION":
        menu.layout.separator()
        button(menu.layout, "mark_event", "PMARKER_ACT", None)
