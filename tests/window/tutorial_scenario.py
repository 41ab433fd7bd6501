"""Follows docs/tutorial.md in a real window. Its screenshots are the manual's."""

import bpy
import numpy as np
from editor_hands import Hands
from mathutils import Euler

from blender_animator.preview.playback import playback_of

TAKES = ("Idle", "Walk", "Attack")


def aim(area, target, distance, turn=25, tilt=76):
    view = area.spaces.active.region_3d
    view.view_location, view.view_distance = target, distance
    view.view_rotation = Euler(np.radians((tilt, 0, turn))).to_quaternion()


def clear_the_stage(ui):
    """An empty scene, in a viewport as large as the window."""
    bpy.data.batch_remove(list(bpy.data.objects))
    for kind in ("TIMELINE", "OUTLINER", "PROPERTIES"):
        with ui.context(ui.area(kind)):
            bpy.ops.screen.area_close()
        yield from ui.settle()
    space = ui.area().spaces.active
    space.show_region_toolbar = space.overlay.show_text = space.overlay.show_cursor = False
    space.shading.color_type = "TEXTURE"
    aim(ui.area(), (0.9, 0, 0.95), 5.5)
    yield from ui.show_sidebar(ui.area())


def open_the_editor(ui):
    yield from Hands(ui, "VIEW_3D").press("open_editor")
    hands = Hands(ui)
    yield from ui.wait_until(lambda: ui.region(hands.area, "UI").active_panel_category == "Animator", "the tab")
    yield from ui.wait_until(lambda: ui.region(ui.area(), "UI").active_panel_category == "Animator", "its old tab")
    yield from ui.wait(0.3)
    yield from hands.framed()
    return hands


def from_fbx_to_a_game(ui, downloads):
    yield from clear_the_stage(ui)
    viewport = Hands(ui, "VIEW_3D")
    with ui.context(ui.area()):
        bpy.ops.import_scene.fbx(filepath=f"{downloads}/Hero.fbx")
    yield from ui.settle()
    yield from viewport.find("add_animations", start=150)
    with ui.context(ui.area()):
        bpy.ops.blender_animator.add_animations(directory=downloads, files=[{"name": f"{n}.fbx"} for n in TAKES])
    rig = bpy.context.object
    rig.name = "Hero"
    rig.blender_animator_preview.show_statistics = False  # a software renderer's times would mislead
    yield from ui.screenshot("tutorial-imported")

    hands = yield from open_the_editor(ui)
    ui.area().spaces.active.show_region_ui = False
    yield from ui.drag(hands.socket("Entry"), hands.header("Idle"), steps=2)
    with ui.context(hands.area):
        for kind, name in (("FLOAT", "Speed"), ("BOOL", "Attack")):
            bpy.ops.blender_animator.add_parameter(kind=kind)
            hands.tree.parameters[-1].name = name
    yield from hands.connect("Attack", "Idle")
    hands.node("Attack").loop = False
    for source, target in (("Idle", "Attack"), ("Walk", "Idle"), ("Idle", "Walk")):
        yield from hands.connect(source, target)
        yield from hands.press("add_condition")
        transition = hands.node(source).transitions[-1]
        transition.has_exit_time = False
        condition = transition.conditions[0]
        condition.parameter.point_at(hands.tree.parameters["Attack" if target == "Attack" else "Speed"])
        condition.suit_parameter()
        if target != "Attack":
            condition.comparison, condition.value = "GREATER" if target == "Walk" else "LESS", 0.1
    with ui.context(hands.area):
        bpy.ops.blender_animator.preview()
    yield from hands.find("as_float")
    yield from hands.fill("1")
    playback = playback_of(rig)
    yield from ui.wait_until(lambda: playback.animator.state(0) == "Walk", "the walk")
    yield from ui.screenshot("tutorial-preview")
    with ui.context(hands.area):
        bpy.ops.blender_animator.stop_preview()
        bpy.ops.screen.area_close()
    yield from ui.settle()

    yield from ui.show_sidebar(viewport.area)
    bpy.ops.wm.save_as_mainfile(filepath=str(ui.folder / "Hero.blend"))
    rig.blender_animator.directory = "//Resources"
    yield from viewport.press("export_again", start=400)
    yield from ui.wait_until(lambda: not ui.window.modal_operators, "the export")


def the_sample(ui):
    yield from clear_the_stage(ui)
    yield from Hands(ui, "VIEW_3D").press("add_sample")
    rig = bpy.context.object
    hands = yield from open_the_editor(ui)
    ui.area().spaces.active.show_region_ui = False
    yield from ui.click(*hands.head("Walk", "Run"))
    yield from ui.screenshot("editor", hands.area)
    settings = rig.blender_animator_preview
    settings.count, settings.vary_parameters, settings.vary_speed = 100, 0.5, 0.3
    with ui.context(hands.area):
        for name in ("jump", "attack"):
            bpy.ops.blender_animator.vary_parameter(parameter=name, varies=True)
            settings.varied[name].share = 0.25
        bpy.ops.blender_animator.preview()
        bpy.ops.blender_animator.pause_preview()
    playback = playback_of(rig)
    playback.step(0.5)
    playback.set_parameter("Speed", 1.4)
    playback.step(0.9)
    aim(ui.area(), (0.8, 2.2, 0.5), 9.5, turn=20, tilt=68)
    yield from ui.screenshot("overview")
    with ui.context(hands.area):
        bpy.ops.screen.area_close()
    yield from ui.settle()
    yield from ui.show_sidebar(ui.area())
    aim(ui.area(), (1.5, 4, 0.5), 15, turn=25, tilt=66)
    yield from ui.screenshot("crowd")
    states = set(playback.animator.state().tolist())

    settings.count, settings.show_statistics = 1, False
    aim(ui.area(), (0, 0, 1), 8, turn=90, tilt=66)
    yield from ui.move(*ui.centre(ui.area()))
    with ui.context(ui.area()):
        bpy.ops.blender_animator.drive("INVOKE_DEFAULT")
    yield from ui.event("D", "PRESS")
    yield from ui.wait_until(lambda: playback_of(rig).animator.positions[0, 1] > 3, "a run")
    yield from ui.event("S", "PRESS")
    yield from ui.screenshot("locomotion")
    yield from ui.key("ESC")
    return sorted(states)
