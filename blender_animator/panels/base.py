"""Where the add-on's panels sit."""

import bpy


class ViewportPanel(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Animator"
