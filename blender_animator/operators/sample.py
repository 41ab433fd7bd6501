"""Add Sample Character."""

import bpy

from ..pipeline.sample import add_sample_character
from ..scene.translations import pgettext_tip
from .reporting import Outcome, run_job


class BLENDER_ANIMATOR_OT_add_sample(bpy.types.Operator):
    bl_idname = "blender_animator.add_sample"
    bl_label = "Add Sample Character"
    bl_description = "Add a rigged character with its actions and an Animator graph, ready to preview and export"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set(pgettext_tip("Switch to Object Mode first"))
        return context.mode == "OBJECT"

    def execute(self, context: bpy.types.Context) -> Outcome:
        return run_job(self, add_sample_character)


def draw_add_menu(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
    menu.layout.operator(BLENDER_ANIMATOR_OT_add_sample.bl_idname, text="Animator Sample", icon="ARMATURE_DATA")
