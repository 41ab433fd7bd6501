"""Driving a character, and editing its locomotion, in a real window."""

import addon_utils
import bpy
import numpy as np
from mathutils import Euler

from blender_animator.editor.locomotion.plot import plot_boxes
from blender_animator.panels.locomotion import settings as panels
from blender_animator.preview.locomotion.run import run_of
from blender_animator.preview.playback import open_previews, playback_of
from tests.support.walker import add_walker
from tests.support.window_screen import changed_share
from tests.support.window_ui import EXTENSION


def walker(ui):
    """Set up, and seen from +X, so that W leads toward -X."""
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.actions])
    area = ui.area()
    area.spaces.active.region_3d.view_rotation = Euler((1.1, 0, np.pi / 2)).to_quaternion()
    with ui.context(area):
        rig = add_walker()
        bpy.ops.blender_animator.set_up_locomotion()
    return rig


def invoke(ui, operator):
    yield from ui.move(*ui.centre(ui.area()))
    with ui.context(ui.area()):
        assert getattr(bpy.ops.blender_animator, operator)("INVOKE_DEFAULT") == {"RUNNING_MODAL"}
    yield from ui.settle()


def is_modal(ui):
    return any(operator.bl_idname.startswith("BLENDER_ANIMATOR") for operator in ui.window.modal_operators)


def strongly(pixels, channel):
    """Which pixels are clearly red (0) or blue (2)."""
    return pixels[..., channel].astype(int) - pixels[..., 2 - channel] > 130


def trajectory_shares(ui, rig):
    """The orange and the blue that the trajectories add to one paused moment."""
    playback, pictures = playback_of(rig), []
    playback.playing = False
    for shown in (False, True):
        rig.blender_animator_locomotion.preview.show_trajectories = shown
        yield from ui.wait_until(lambda shown=shown: run_of(rig)._shows_trajectories == shown, "the setting")
        pictures.append((yield from ui.screenshot(f"trajectories-{shown}", ui.region(ui.area()))))
    playback.playing = True
    return [float((strongly(pictures[1], channel) & ~strongly(pictures[0], channel)).mean()) for channel in (0, 2)]


def drive(ui):
    rig, seen = walker(ui), {}
    yield from invoke(ui, "drive")
    controller, view = run_of(rig).locomotion.controller, ui.area().spaces.active.region_3d

    def until(name, holds):
        yield from ui.wait_until(lambda: holds(controller.snapshot.value(name)[0]), name)

    yield from ui.event("W", "PRESS")
    yield from until("speed", lambda speed: speed > 3.5)
    yield from ui.wait_until(lambda: controller.positions[0, 0] < -4, "four metres")
    seen["forward"] = (controller.snapshot.velocities[0] / controller.snapshot.speeds[0]).tolist()
    seen["drawn"] = yield from trajectory_shares(ui, rig)
    seen["view_gap"] = float(np.linalg.norm(np.array(view.view_location) - controller.positions[0]))
    seen["travel"] = float(-controller.positions[0, 0])
    yield from ui.key("Q")
    yield from until("gait", lambda gait: gait == 0)
    yield from ui.event("LEFT_SHIFT", "PRESS", shift=True)
    yield from until("gait", lambda gait: gait == 2)
    yield from ui.event("LEFT_SHIFT", "RELEASE")
    yield from until("gait", lambda gait: gait == 1)
    yield from ui.event("SPACE", "PRESS")
    yield from until("movement_mode", bool)
    yield from ui.event("SPACE", "RELEASE")
    yield from until("movement_mode", lambda mode: not mode)
    yield from ui.key("C")
    yield from until("stance", bool)
    before = view.view_rotation.copy()
    yield from ui.drag(ui.mouse, (ui.mouse[0] + 60, ui.mouse[1]), "RIGHTMOUSE", steps=2)
    seen["turned"] = before.rotation_difference(view.view_rotation).angle
    yield from ui.event("W", "RELEASE")
    yield from until("speed", lambda speed: speed == 0)
    yield from ui.key("ESC")
    seen["after"] = [is_modal(ui), playback_of(rig).playing, ui.window.screen.is_animation_playing]
    return seen


def survive(ui):
    seen = {}
    rig = walker(ui)
    with ui.context(ui.area()):
        bpy.ops.ed.undo_push(message="Set up")
        rig.blender_animator_locomotion.movement.run_speed = 3
        bpy.ops.ed.undo_push(message="Slower")
    yield from invoke(ui, "drive")
    yield from ui.key("Z", ctrl=True)
    run = run_of(bpy.data.objects["Walker"])
    yield from ui.wait_until(lambda: run.movement.run_speed > 3.5, "undo to reach the run")
    seen["undo"] = is_modal(ui)

    def load():
        bpy.ops.wm.read_homefile(use_factory_startup=True, load_ui=False)

    def delete():
        bpy.data.objects.remove(bpy.data.objects["Walker"])

    for name, upset in (("delete", delete), ("load", load), ("disable", lambda: addon_utils.disable(EXTENSION))):
        if not is_modal(ui):
            walker(ui)
            yield from invoke(ui, "drive")
        yield from ui.event("D", "PRESS")
        upset()
        yield from ui.wait(0.3)
        yield from ui.event("D", "RELEASE")
        yield from ui.move(ui.mouse[0] + 5, ui.mouse[1])
        yield from ui.screenshot(name)
        seen[name] = [is_modal(ui), open_previews()]
    return seen


def move_marker(ui):
    rig, area, seen = walker(ui), ui.area(), {}
    marker = rig.blender_animator_locomotion.markers.add()
    marker.action = bpy.data.actions["WalkStop"]
    state = rig.animation_data and rig.animation_data.action, bpy.context.scene.frame_current
    before = yield from ui.screenshot()
    yield from invoke(ui, "edit_distance_curve")
    seen["shown"] = changed_share(before, (yield from ui.screenshot("curve")))
    seen["range"], seen["found"] = list(marker.action.frame_range), marker.frame
    with ui.context(area):
        left, bottom, right, top = plot_boxes(bpy.context)[1]
    region = ui.region(area)
    ends = [(region.x + left + share * (right - left), region.y + (bottom + top) / 2) for share in (0.8, 0.5)]
    yield from ui.drag(*ends, steps=2)
    seen["posed"] = bpy.context.scene.frame_current
    yield from ui.key("RET")
    seen["moved"] = [marker.automatic, marker.frame]
    yield from invoke(ui, "edit_distance_curve")
    yield from ui.key("A")
    yield from ui.key("ESC")
    seen["cancelled"] = [marker.automatic, marker.frame]
    seen["put_back"] = state == (rig.animation_data.action, bpy.context.scene.frame_current)
    bpy.ops.blender_animator.locomotion_add(owner="blender_animator_locomotion", collection="overrides")
    seen["sections"] = yield from open_sections(ui, area)
    return seen


def open_sections(ui, area):
    """Draws each section by itself, as a popover, and counts those that showed something."""
    settings, shown = bpy.context.object.blender_animator_locomotion, 0
    settings.active_row, settings.active_feature = 1, 3
    yield from ui.move(area.x + 300, area.y + area.height - 90)
    for panel in panels.CLASSES:
        closed = ui.grab()
        with ui.context(area):
            bpy.ops.wm.call_panel(name=panel.__name__, keep_open=False)
        yield from ui.settle()
        shown += changed_share(closed, ui.grab(panel.bl_label)) > 0.005
        yield from ui.move(ui.mouse[0] + 1, ui.mouse[1])
        yield from ui.key("ESC")
    return [int(shown), len(panels.CLASSES)]
