"""Going to a state by its name."""

from collections.abc import Iterator
from typing import Any

import bpy
from bpy.props import EnumProperty

from ...editor.canvas import edited_root, edited_tree
from ...editor.opening import frame_soon, show_tree
from ...nodes.edits import select_node
from ...nodes.lookup import MACHINE, layer_place, members_of, path_to, trees_of
from ...nodes.naming import kept_items
from ...scene.translations import USERS_NAMES, pgettext_tip
from ..reporting import Outcome
from .base import redrawn


def _members(root: Any) -> Iterator[tuple[str, str, Any]]:
    """A key for each state and machine of the graph, its name with where it lies, and its node."""
    for tree in trees_of(root) if root else ():
        place = layer_place(root, tree)
        where = [
            *(it.name for it in root.layers[place : place + 1] if place),
            *(it.draw_label() for it in path_to(tree)),
        ]
        for node in members_of(tree):
            yield f"{place}:{node.uid}", " ▸ ".join([*where, node.draw_label()]), node


def _items(_operator: Any, context: bpy.types.Context | None) -> list[tuple[Any, ...]]:
    members = enumerate(_members(edited_root(context or bpy.context)))
    return kept_items(
        (key, name, "", "NODETREE" if node.bl_idname == MACHINE else "ACTION", at) for at, (key, name, node) in members
    )


class BLENDER_ANIMATOR_OT_find_state(bpy.types.Operator):
    """Go to a state of any layer or sub-state machine by typing its name"""

    bl_idname = "blender_animator.find_state"
    bl_label = "Find State"
    bl_options = {"INTERNAL"}
    bl_property = "state"

    state: EnumProperty(name="State", description="Where to go", items=_items, translation_context=USERS_NAMES)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set(pgettext_tip("Open a graph in the Animator editor first"))
        return edited_tree(context) is not None

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> Outcome:
        context.window_manager.invoke_search_popup(self)
        return {"INTERFACE"}

    def execute(self, context: bpy.types.Context) -> Outcome:
        node = next((node for key, _, node in _members(edited_root(context)) if key == self.state), None)
        if node is None:
            return {"CANCELLED"}
        show_tree(context.space_data, node.id_data)
        select_node(node.id_data, node)
        frame_soon(context.area, [node.name])
        return redrawn(context)


CLASSES = (BLENDER_ANIMATOR_OT_find_state,)
