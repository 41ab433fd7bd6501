"""A production scene, exported as a user does it."""

import bpy
import numpy as np

from blender_animator.formats.load.character import load_character
from blender_animator.pipeline.export.log import last_messages
from blender_animator.scene.versions import assign_action
from tests.support.rigs import BONES, Puppet, activate, add_action, add_bones, add_object, add_prop, changed
from tests.support.slots import add_bow, add_strip
from tests.window.export_scenario import is_busy, press


def _scene():
    """In centimetres: a control rig with a trimmed strip, a bow with its own rig, and a hidden shield."""
    bpy.data.batch_remove(list(bpy.data.objects))
    puppet, controls = Puppet("Hero"), add_object("Controls", bpy.data.armatures.new("Controls"), scale=(100,) * 3)
    bpy.data.actions.remove(puppet.action)
    add_bones(controls, BONES)
    for bone in puppet.rig.pose.bones:
        changed(bone.constraints.new("COPY_TRANSFORMS"), target=controls, subtarget=bone.name)
    take = add_action(controls, "Take", frames=(1, 10, 20))
    assign_action(controls, take)
    add_strip(controls, "Start", take, action_frame_end=10)
    add_bow(parent=puppet.rig)
    add_prop(puppet.rig, "arm", "Shield").hide_set(True)
    puppet.rig.scale, bpy.context.scene.unit_settings.scale_length = (100,) * 3, 0.01
    activate(controls)
    return puppet


def export_a_production_scene(ui):
    puppet, area, seen = _scene(), ui.area(), {}
    changed(area.spaces.active.region_3d, view_location=(100, 0, 80), view_distance=600)
    changed(puppet.settings, directory=str(ui.folder), check=True, scene_units="KEEP")

    def export():
        yield from press(ui, area, "export_again")
        yield from ui.wait_until(lambda: not is_busy(ui, "export_again"), "the export")
        character = load_character(ui.folder / "Models" / "Hero")
        seen["clips"] = [clip.name for clip in character.clips]
        return float(np.ptp(np.concatenate([mesh.positions[:, 2] for mesh in character.meshes])))

    yield from ui.show_sidebar(area)
    seen["kept"] = yield from export()
    yield from ui.screenshot("offers")
    with ui.context(area):
        bpy.ops.blender_animator.use_unit_scale()
        bpy.ops.blender_animator.add_as_clip(name="Start")
    seen["height"] = yield from export()
    seen["messages"] = last_messages(puppet.rig)
    before = yield from ui.screenshot("added")
    with ui.context(area):
        bpy.ops.blender_animator.preview()
    yield from ui.wait(1)
    after = yield from ui.screenshot("previewed")
    middle = np.s_[300:800, 200:700]
    seen["crowd"] = int((np.abs(after[middle].astype(int) - before[middle]).max(axis=2) > 20).sum())
    return seen
