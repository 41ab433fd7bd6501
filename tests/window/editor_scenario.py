"""The Animator editor under a simulated mouse and keyboard."""

import bpy
import numpy as np
from editor_hands import TREE, Hands

from blender_animator.editor._canvas import Canvas
from blender_animator.editor._gestures import dock_of
from blender_animator.nodes._build import build_tree
from blender_animator.preview._playback import playback_of
from tests.support.trees import add_rig, full_graph
from tests.support.window_screen import changed_share


def _scene(ui):
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    with ui.context(ui.area()):
        return add_rig(bpy)


def _whole_window(ui):
    """One Animator editor, as large as the window."""
    area = ui.area()
    yield from ui.move(*ui.centre(area))
    yield from ui.key("SPACE", ctrl=True)
    ui.area().ui_type = TREE
    yield from ui.settle()
    return Hands(ui)


def _add(ui, hands, text, x, y):
    yield from ui.move(*hands.in_window((x, y)))
    yield from ui.key("A", shift=True)
    yield from ui.type(text)
    yield from ui.key("RET")
    yield from ui.move(*hands.in_window((x + 2, y)))
    yield from ui.key("LEFTMOUSE")


def from_nothing(ui):
    _scene(ui)
    hands = yield from _whole_window(ui)
    yield from ui.show_sidebar(hands.area)
    yield from ui.screenshot("1-empty")
    with ui.context(hands.area):
        bpy.ops.node.new_node_tree(type=TREE, name="Hero")
    yield from ui.settle()
    yield from hands.press("use_graph")
    yield from _add(ui, hands, "idle", 250, 570)
    yield from _add(ui, hands, "walk", 600, 570)
    yield from ui.screenshot("2-states")

    yield from hands.connect("Idle", "Walk")
    yield from hands.press("add_parameter", 0.15)
    hands.tree.parameters[0].name = "Speed"
    yield from hands.press("add_condition")
    yield from hands.find("value", 0.72)
    yield from hands.fill("0.5")
    yield from hands.press("has_exit_time", 0.43)

    yield from ui.drag(hands.header("Walk"), hands.header("Idle"), steps=2, ctrl=True)
    yield from ui.drag(hands.socket("Walk"), hands.in_window((430, 330)), steps=2)
    yield from ui.type("jump")
    yield from ui.key("RET")
    yield from hands.connect("Jump", "Idle")
    wired = [("Idle", "Walk"), ("Walk", "Idle"), ("Walk", "Jump"), ("Jump", "Idle")]
    assert hands.arrows() == wired
    assert not hands.tree.links

    yield from ui.click(*hands.head("Walk", "Idle"))
    yield from ui.key("X")
    assert hands.arrows() == [wired[0], *wired[2:]]
    yield from ui.key("Z", ctrl=True)
    assert hands.arrows() == wired
    yield from _drag_the_fade(ui, hands)
    yield from _place_an_event(ui, hands)

    graph = hands.graph()
    yield from ui.key("X")
    assert hands.arrows() == wired[:2]
    yield from ui.key("Z", ctrl=True)
    assert hands.graph() == graph
    yield from ui.key("D", shift=True)
    yield from ui.move(ui.mouse[0] + 260, ui.mouse[1])
    yield from ui.key("LEFTMOUSE")
    assert hands.arrows() == [*wired, ("Jump 2", "Idle")]
    yield from ui.key("Z", ctrl=True)

    path = str(ui.folder / "hero.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.wm.open_mainfile(filepath=path)
    yield from ui.settle()
    assert hands.graph() == graph
    yield from ui.screenshot("5-reopened")
    bpy.data.objects["Hero"].blender_animator.directory = str(ui.folder)
    with ui.context(hands.area):
        bpy.ops.blender_animator.export_model(directory=str(ui.folder))


def _drag_the_fade(ui, hands):
    yield from ui.click(*hands.head("Walk", "Jump"))
    dock = dock_of(Canvas(hands.area))
    length, upper, lower = dock.overlap.source_length, dock.y(55), dock.y(81)

    def at(seconds, y):
        return hands.in_window((dock_of(Canvas(hands.area)).axis.pixel(seconds), y))

    yield from ui.drag(at(length + 0.15, upper), at(length / 2 + 0.15, upper), steps=2)
    yield from ui.drag(at(length / 2 + 0.3, lower), at(length / 2 + 0.2, lower), steps=2)
    yield from ui.drag(at(length, lower), at(0.75 * length, lower), steps=2)
    yield from ui.screenshot("3-transition")


def _place_an_event(ui, hands):
    yield from ui.click(*hands.header("Jump"))
    dock = dock_of(Canvas(hands.area))
    at = {frame: hands.in_window((dock.axis.pixel(frame), dock.y(60))) for frame in (6, 16)}
    yield from ui.click(*at[6])
    yield from ui.type("Player::Land")
    yield from ui.key("RET")
    yield from ui.key("RET")
    yield from ui.drag(at[6], at[16], steps=2)
    yield from ui.screenshot("4-event")
    yield from ui.move(*hands.header("Jump"))
