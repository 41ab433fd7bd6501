"""Exporting as a user does it."""

import threading
from contextlib import suppress

import bpy

from blender_animator.formats.folder.locks import turn_at
from blender_animator.model.errors import Report
from blender_animator.pipeline.export.log import last_messages
from blender_animator.scene.properties.export import set_clip_order
from blender_animator.scene.properties.rigs import meshes_of
from blender_animator.scene.read.character import read_character
from tests.support.deformation import worst_error
from tests.support.materials import Sheet, vertex_colours_over_mirrored_uvs
from tests.support.rig_cases import CASES
from tests.support.rigs import Puppet, add_action, add_prop, turn
from tests.support.window_ui import EXTENSION


def is_busy(ui, operator):
    return any(running.bl_idname == f"BLENDER_ANIMATOR_OT_{operator}" for running in ui.window.modal_operators)


def press(ui, view, operator):
    yield from ui.move(*ui.centre(view))
    with ui.context(view):
        getattr(bpy.ops.blender_animator, operator)("INVOKE_DEFAULT")
    yield from ui.settle()


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def export_cancel_and_confirm(ui):
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    puppet, view, out = Puppet("Hero", "Walk"), ui.area(), ui.folder / "game"
    CASES["inverse_kinematics"](puppet)
    add_prop(puppet.rig, "hand", "Sword")
    puppet.settings.kept_bones.add().bone = puppet.add_control("socket", (1, 0, 1), "hand")
    set_clip_order(puppet.rig, [add_action(puppet.rig, "Idle"), puppet.action])
    add_action(puppet.rig, "Jump")
    puppet.body.modifiers[0].use_deform_preserve_volume = puppet.settings.check = True
    out.mkdir()
    bpy.context.view_layer.update()
    arm = puppet.rig.pose.bones["arm"]
    arm.rotation_quaternion = unkeyed = turn(1, 1)
    with ui.context(view):
        bpy.ops.view3d.localview(frame_selected=False)
        assert not puppet.body.visible_get() and len(meshes_of(puppet.rig)) == 2
        bpy.ops.view3d.localview(frame_selected=False)
    yield from ui.show_sidebar(view)

    # The first export goes through the file dialog.
    puppet.settings.directory = str(out)
    yield from ui.search(view, "Animator Model")
    yield from ui.wait_until(lambda: len(bpy.context.window_manager.windows) == 2, "the file dialog")
    yield from ui.wait(0.5)
    yield from ui.screenshot("dialog")
    dialog = bpy.context.window_manager.windows[1]
    with bpy.context.temp_override(window=dialog, area=dialog.screen.areas[0]):
        bpy.ops.file.execute()
    yield from ui.wait_until(lambda: last_messages(puppet.rig), "the export")
    yield from ui.screenshot("exported")
    first = files(out)
    assert out / "Models" / "Hero" / "Jump.clip" in first
    assert any("Preserve Volume" in text for _, text in last_messages(puppet.rig))

    # A long one shows its progress, and Esc stops it.
    puppet.settings.max_frames = 200_000
    long = add_action(puppet.rig, "Long", frames=[1, 200_000])
    yield from press(ui, view, "export_again")
    yield from ui.wait(1)
    assert is_busy(ui, "export_again")
    yield from ui.screenshot("progress")
    yield from ui.key("ESC")
    yield from ui.wait_until(lambda: not is_busy(ui, "export_again"), "the export to stop", timeout=10)
    assert files(out) == first and len(bpy.data.scenes) == 1
    assert puppet.rig.animation_data.action == puppet.action and tuple(arm.rotation_quaternion) == unkeyed
    bpy.data.actions.remove(long)

    # Losing a bone needs consent.
    puppet.settings.kept_bones.clear()
    yield from press(ui, view, "export_again")
    yield from ui.wait_until(lambda: not is_busy(ui, "export_again"), "the question")
    yield from ui.screenshot("question")
    assert files(out) == first
    yield from ui.key("RET")
    yield from ui.wait_until(lambda: any("socket" in text for _, text in last_messages(puppet.rig)), "the export")
    assert b"socket" not in (out / "Models" / "Hero" / "Hero.mesh").read_bytes()
    yield from ui.settle()
    assert tuple(arm.rotation_quaternion) == unkeyed


def meddle_from_a_second_window(ui):
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    puppet, view, out = Puppet("Hero", "Walk"), ui.area(), ui.folder / "game"
    CASES["inverse_kinematics"](puppet)
    puppet.settings.directory, puppet.settings.max_frames = str(out), 200_000
    add_action(puppet.rig, "Long", frames=[1, 200_000])
    with ui.context(view):
        for _ in range(3):
            bpy.context.scene.frame_end += 1
            bpy.ops.ed.undo_push()
        bpy.ops.wm.window_new()
    yield from ui.wait(0.5)
    second, end = bpy.context.window_manager.windows[1], bpy.context.scene.frame_end

    def key(kind, **details):
        for event, value in (("MOUSEMOVE", "NOTHING"), (kind, "PRESS"), (kind, "RELEASE")):
            second.event_simulate(event, value, x=200, y=200, **details)
            yield from ui.settle()

    # Its keys are held, but for Esc.
    yield from press(ui, view, "export_again")
    yield from key("Z", ctrl=True)
    assert is_busy(ui, "export_again") and bpy.context.scene.frame_end == end
    yield from key("ESC")
    yield from ui.wait_until(lambda: not (is_busy(ui, "export_again") or second.modal_operators), "the stop", 10)

    # A script's undo stops the export first.
    yield from press(ui, view, "export_again")
    with bpy.context.temp_override(window=second, area=second.screen.areas[0]):
        bpy.ops.ed.undo()
    yield from ui.wait_until(lambda: not is_busy(ui, "export_again"), "the export to stop", timeout=10)
    assert bpy.context.scene.frame_end == end - 1 and len(bpy.data.scenes) == 1 and not out.exists()

    # Disabling the add-on ends the thread, which here waits for its turn at a scene file.
    bpy.data.actions.remove(bpy.data.actions["Long"])
    game, level = bpy.context.scene.blender_animator_game, ui.folder / "level.xml"
    game.folder, game.scene_file = str(ui.folder), str(level)
    level.write_text("<Scene/>")
    with turn_at(level, Report()):
        yield from press(ui, ui.area(), "export_to_game")
        yield from ui.wait_until(lambda: threading.active_count() > 1, "the thread")
        bpy.ops.preferences.addon_disable(module=EXTENSION)
        assert threading.active_count() == 1
    yield from ui.settle()
    assert not (ui.folder / "Resources").exists()
    return level.read_text()


def invoke_every_operator(ui):
    """With nothing set up, as a shortcut of the user's own would."""
    invoked = []
    for name in sorted(dir(bpy.ops.blender_animator), key=lambda name: name == "add_sample"):
        operator = getattr(bpy.ops.blender_animator, name)
        yield from ui.move(*ui.centre(ui.area()))
        with ui.context(ui.area()), suppress(RuntimeError):  # a traceback also goes to the output
            if not operator.poll():
                continue
            invoked.append(name)
            operator("INVOKE_DEFAULT")
        yield from ui.key("ESC")
        for window in bpy.context.window_manager.windows[1:]:
            with bpy.context.temp_override(window=window):
                bpy.ops.wm.window_close()
    return invoked


def read_every_kind(ui):
    """On the oldest Blender that we support, which has no action slots."""
    errors = {}
    for name, change in CASES.items():
        bpy.data.batch_remove([*bpy.data.objects, *bpy.data.actions])
        with ui.context(ui.area()):
            puppet = Puppet()
            change(puppet)
            errors[name] = worst_error(puppet.rig, read_character(puppet.rig, Report()))
    yield
    return errors


def bake_a_material(ui):
    """Baking borrows a scene and Edit mode, and must give back what the user had."""
    sheet, view = Sheet(bpy), ui.area()
    wanted = vertex_colours_over_mirrored_uvs(sheet)
    with ui.context(view):
        bpy.ops.object.mode_set(mode="EDIT")
        found, report = sheet.shown()
    yield from ui.settle()
    return [float(abs(found - wanted).max()), report.warnings, bpy.context.mode, bpy.context.active_object.name]
