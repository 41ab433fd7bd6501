"""Importing as a user does it."""

import bpy


def drop_undo_redo(ui, folder, names, operator):
    """Calls the operator as Blender does for files that are dropped on the viewport."""
    view = ui.area()
    yield from ui.move(*ui.centre(view))
    yield from ui.key("A")
    yield from ui.key("X")
    yield from ui.key("RET")
    before = sorted(bpy.data.objects.keys())
    with ui.context(view):
        drop = getattr(bpy.ops.blender_animator, operator)
        assert drop("INVOKE_DEFAULT", True, directory=folder, files=[{"name": name} for name in names]) == {"FINISHED"}
    actions = bpy.data.actions.keys()
    yield from ui.key("NUMPAD_PERIOD")
    yield from ui.wait(0.5)
    yield from ui.screenshot("imported")
    yield from ui.key("Z", ctrl=True)
    assert (sorted(bpy.data.objects.keys()), len(bpy.data.actions)) == (before, 0)
    yield from ui.key("Z", ctrl=True, shift=True)
    assert bpy.data.actions.keys() == actions
    return actions


def drop_takes(ui, folder):
    with ui.context(ui.area()):
        bpy.ops.import_anim.bvh(filepath=f"{folder}/Walk.bvh")
        bpy.ops.export_scene.fbx(filepath=f"{folder}/Jog.fbx", use_selection=True, add_leaf_bones=False)
        bpy.ops.export_scene.gltf(filepath=f"{folder}/Run.glb", use_selection=True)
    bpy.data.batch_remove([bpy.data.objects["Walk"], *bpy.data.actions])
    return (yield from drop_undo_redo(ui, folder, ["Walk.bvh", "Jog.fbx", "Run.glb"], "add_animations"))
