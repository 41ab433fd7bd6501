"""The Bone Map and the root motion path as a user sees them."""

import bpy


def map_and_path(ui, take):
    view = ui.area()
    bpy.data.batch_remove(list(bpy.data.objects))
    with ui.context(view):
        bpy.ops.blender_animator.add_sample()
        rig = bpy.context.object
        rig.blender_animator_bone_map.always = True
        bpy.ops.blender_animator.add_animations(filepath=take)
        bpy.ops.view3d.view_all()
    settings = rig.blender_animator
    settings.active_clip = [clip.action.name for clip in settings.clips].index("WalkTurnLeft")
    # A script can't unfold a panel, so copies of them stand open in a tab of their own.
    for name in ("root_motion", "bone_map"):
        panel = getattr(bpy.types, f"BLENDER_ANIMATOR_PT_{name}")
        where = {"bl_space_type": "VIEW_3D", "bl_region_type": "UI", "bl_category": "Open", "bl_label": panel.bl_label}
        bpy.utils.register_class(type(f"TEST_PT_{name}", (bpy.types.Panel,), where | {"draw": panel.draw}))
    yield from ui.show_sidebar(view, "Open")
    before = yield from ui.screenshot(within=ui.region(view))
    bpy.context.window_manager.blender_animator_root_path = True
    yield from ui.wait(2)
    after = yield from ui.screenshot(within=ui.region(view))
    yield from ui.screenshot("retargeting")
    return [int(((it[..., 0] > 0.9 * it.max()) & (it[..., 2] < 0.35 * it.max())).sum()) for it in (before, after)]
