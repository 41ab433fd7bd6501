"""Operators for a graph's parameters, layers and bone masks."""

from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty

from ...editor.canvas import edited_root, edited_tree
from ...editor.live import rig_for
from ...editor.opening import frame_soon, show_layer
from ...nodes.edits import add_layer, add_parameter, add_terminals, remove_layer
from ...nodes.lookup import layer_place
from ...nodes.parameters import KINDS
from ...nodes.tidy import tidy
from ...scene.translations import pgettext_tip
from ..reporting import Outcome
from .base import GraphOperator, redrawn


class BLENDER_ANIMATOR_OT_add_parameter(GraphOperator):
    """Add a value that the game sets and conditions test"""

    bl_idname = "blender_animator.add_parameter"
    bl_label = "Add Parameter"

    kind: EnumProperty(name="Type", description="What the parameter holds", items=KINDS)

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: Any) -> str:
        if properties.is_property_set("kind"):
            return pgettext_tip(next(kind[2] for kind in KINDS if kind[0] == properties.kind))
        return pgettext_tip(cls.__doc__)

    def execute(self, context: bpy.types.Context) -> Outcome:
        tidy(edited_root(context))
        add_parameter(edited_root(context), self.kind.title(), self.kind)
        return redrawn(context)


class _ParameterOperator(GraphOperator):
    @classmethod
    def lacking(cls, context: bpy.types.Context) -> str:
        root = edited_root(context)
        return "" if 0 <= root.active_parameter < len(root.parameters) else "Select a parameter first"


class BLENDER_ANIMATOR_OT_remove_parameter(_ParameterOperator):
    """Remove the selected parameter. Whatever still uses it is listed under Problems"""

    bl_idname = "blender_animator.remove_parameter"
    bl_label = "Remove Parameter"

    def execute(self, context: bpy.types.Context) -> Outcome:
        root = edited_root(context)
        root.parameters.remove(root.active_parameter)
        root.active_parameter = max(min(root.active_parameter, len(root.parameters) - 1), 0)
        return redrawn(context)


class BLENDER_ANIMATOR_OT_move_parameter(_ParameterOperator):
    """Move the selected parameter up or down the list"""

    bl_idname = "blender_animator.move_parameter"
    bl_label = "Move Parameter"

    step: IntProperty(description="-1 for up, 1 for down")

    def execute(self, context: bpy.types.Context) -> Outcome:
        root = edited_root(context)
        place = min(max(root.active_parameter + self.step, 0), len(root.parameters) - 1)
        root.parameters.move(root.active_parameter, place)
        root.active_parameter = place
        return redrawn(context)


def _shown_place(context: bpy.types.Context) -> int:
    return layer_place(edited_root(context), edited_tree(context))


class BLENDER_ANIMATOR_OT_show_layer(bpy.types.Operator):
    """Show this layer's states"""

    bl_idname = "blender_animator.show_layer"
    bl_label = "Show Layer"
    bl_options = {"INTERNAL"}

    index: IntProperty(description="Its place in the list")

    def execute(self, context: bpy.types.Context) -> Outcome:
        root = edited_root(context)
        if not root or not 0 <= self.index < len(root.layers):
            return {"CANCELLED"}
        if self.index != _shown_place(context) or edited_tree(context).is_machine:
            show_layer(context.space_data, root, self.index)
            frame_soon(context.area)
        return redrawn(context)


class BLENDER_ANIMATOR_OT_add_layer(GraphOperator):
    """Add a state machine that plays over the others, such as aiming with the upper body. Blending becomes Local"""

    bl_idname = "blender_animator.add_layer"
    bl_label = "Add Layer"

    def execute(self, context: bpy.types.Context) -> Outcome:
        root = edited_root(context)
        tidy(root)
        add_terminals(add_layer(root, "Layer").tree)
        root.blending = "LOCAL"
        show_layer(context.space_data, root, len(root.layers) - 1)
        frame_soon(context.area)
        return redrawn(context)


class _LayerOperator(GraphOperator):
    @classmethod
    def lacking(cls, context: bpy.types.Context) -> str:
        return "" if _shown_place(context) > 0 else "The base layer is always there, first and whole"

    @staticmethod
    def layer(context: bpy.types.Context) -> Any:
        return edited_root(context).layers[_shown_place(context)]


class BLENDER_ANIMATOR_OT_remove_layer(_LayerOperator):
    """Remove the shown layer with its states"""

    bl_idname = "blender_animator.remove_layer"
    bl_label = "Remove Layer"

    def execute(self, context: bpy.types.Context) -> Outcome:
        root, place = edited_root(context), _shown_place(context)
        show_layer(context.space_data, root, place - 1)
        remove_layer(root, place)
        return redrawn(context)


class BLENDER_ANIMATOR_OT_move_layer(_LayerOperator):
    """Move the shown layer up or down. Each plays over those above it in the list"""

    bl_idname = "blender_animator.move_layer"
    bl_label = "Move Layer"

    step: IntProperty(description="-1 for up, 1 for down")

    def execute(self, context: bpy.types.Context) -> Outcome:
        layers, place = edited_root(context).layers, _shown_place(context)
        layers.move(place, min(max(place + self.step, 1), len(layers) - 1))
        return redrawn(context)


class BLENDER_ANIMATOR_OT_add_mask_bones(_LayerOperator):
    """Add the bones selected in Pose Mode, or else a row in which to pick a bone and its children"""

    bl_idname = "blender_animator.add_mask_bones"
    bl_label = "Add Bones"

    def execute(self, context: bpy.types.Context) -> Outcome:
        layer, rig = self.layer(context), rig_for(context)
        selected = [bone.name for bone in context.selected_pose_bones or () if bone.id_data == rig]
        names = [name for name in selected if name not in layer.mask] or [""]
        for name in names:
            row = layer.mask.add()
            row.name, row.children = name, len(selected) <= 1
        layer.use_mask, layer.active_bone = True, len(layer.mask) - 1
        return redrawn(context)


class BLENDER_ANIMATOR_OT_remove_mask_bone(_LayerOperator):
    """Take the selected row out of the mask"""

    bl_idname = "blender_animator.remove_mask_bone"
    bl_label = "Remove Bone"

    def execute(self, context: bpy.types.Context) -> Outcome:
        layer = self.layer(context)
        layer.mask.remove(layer.active_bone)
        layer.active_bone = max(min(layer.active_bone, len(layer.mask) - 1), 0)
        return redrawn(context)


CLASSES = (
    BLENDER_ANIMATOR_OT_add_parameter,
    BLENDER_ANIMATOR_OT_remove_parameter,
    BLENDER_ANIMATOR_OT_move_parameter,
    BLENDER_ANIMATOR_OT_show_layer,
    BLENDER_ANIMATOR_OT_add_layer,
    BLENDER_ANIMATOR_OT_remove_layer,
    BLENDER_ANIMATOR_OT_move_layer,
    BLENDER_ANIMATOR_OT_add_mask_bones,
    BLENDER_ANIMATOR_OT_remove_mask_bone,
)
