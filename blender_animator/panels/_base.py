"""Where the add-on's panels sit."""


class ViewportPanel:
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Animator"
