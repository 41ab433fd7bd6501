"""Every operator, called before anything that it needs is there, refuses or works, and never gives a traceback."""

import bpy
import pytest

from blender_animator.scene.properties.locomotion.settings import locomotion_settings

SCENES = {
    "nothing": lambda ops: None,
    "a mesh": lambda ops: ops.mesh.primitive_cube_add(),
    "a bare armature": lambda ops: ops.object.armature_add(),
    "an empty locomotion set": lambda ops: (ops.object.armature_add(), turn_on_locomotion()),
}


def turn_on_locomotion():
    locomotion_settings(bpy.context.object).version = 1


def place_for(blender, editor):
    """The context of a script, of the viewport, or of the Animator editor with no graph or an empty one."""
    if editor == "script":
        return {}
    window = blender.context.window_manager.windows[0]
    area = max(window.screen.areas, key=lambda area: area.width * area.height)
    area.type = "VIEW_3D" if editor == "viewport" else "NODE_EDITOR"
    if editor != "viewport":
        area.spaces.active.tree_type = "BlenderAnimatorTree"
    if editor == "empty graph":
        area.spaces.active.node_tree = blender.data.node_groups.new("Empty", "BlenderAnimatorTree")
    return {"window": window, "area": area, "region": next(it for it in area.regions if it.type == "WINDOW")}


@pytest.mark.parametrize("editor", ["script", "viewport", "no graph", "empty graph"])
@pytest.mark.parametrize("scene", SCENES)
def test_no_operator_gives_a_traceback(gpu_ready, blender, capfd, monkeypatch, tmp_path, scene, editor):
    monkeypatch.chdir(tmp_path)
    names, failed, is_fresh = dir(blender.ops.blender_animator), {}, False
    for name in names:
        if not is_fresh:
            blender.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
            SCENES[scene](blender.ops)
            place = place_for(blender, editor)
        operator, said = getattr(blender.ops.blender_animator, name), ""
        with blender.context.temp_override(**place):
            try:
                is_fresh = not operator.poll() or operator() == {"CANCELLED"}
            except RuntimeError as refusal:
                said, is_fresh = str(refusal), False
        said += "".join(capfd.readouterr())  # where Blender puts the traceback of a poll or an update
        if "Traceback" in said:
            failed[name] = said
    place_for(blender, "viewport")  # a new file may keep the screen
    assert len(names) > 50 and not failed, "\n".join(f"{name}: {said}" for name, said in failed.items())
