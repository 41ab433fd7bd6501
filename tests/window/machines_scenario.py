"""Sub-state machines, nested blend trees and whole selections under a simulated mouse and keyboard."""

import bpy
from editor_hands import TREE, Hands

from blender_animator.editor.opening import frame_soon
from blender_animator.nodes.build import build_tree
from blender_animator.scene.properties.export import set_clip_order
from tests.support.trees import CLIPS, add_rig, full_graph


def group_and_enter(ui):
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    with ui.context(ui.area()):
        rig, actions = add_rig(bpy, [*CLIPS, "Dodge Left", "Dodge Right", "Cheer"])
    tree = rig.blender_animator.graph = build_tree(full_graph(), actions, "Hero")
    tree.target = "FULL"
    ui.area().ui_type = TREE
    hands = Hands(ui)
    yield from ui.settle()
    yield from ui.show_sidebar(hands.area)
    frame_soon(hands.area)
    yield from hands.framed()
    yield from ui.click(*hands.header("Move"))
    yield from ui.click(*hands.header("Strafe"), shift=True)
    yield from ui.screenshot("1-two-states")
    yield from ui.key("G", ctrl=True)
    tree.nodes.active.title = "Moving"
    yield from hands.connect("Moving", "Jump")
    yield from ui.screenshot("2-grouped")
    yield from ui.click(*hands.header("Moving"))
    yield from ui.key("TAB")
    yield from hands.framed()
    assert hands.tree.is_machine
    yield from hands.connect("Strafe", "Exit")
    yield from ui.click(*hands.header("Move"))
    with ui.context(hands.area):
        bpy.ops.blender_animator.add_blend_child(nested=True)
    yield from ui.screenshot("3-inside")
    yield from ui.click(*hands.header("Entry"))
    yield from hands.press("make_transition", 0.86)
    yield from ui.click(*hands.header("Strafe"))
    yield from ui.screenshot("4-branch")
    layer = hands.graph().layers[0]
    drawn = [(layer.names[it.source], layer.names[it.target]) for it in layer.transitions[7:]]
    yield from ui.key("TAB")
    yield from hands.framed()
    assert hands.tree == tree
    grouped = hands.graph()
    yield from ui.key("G", ctrl=True, alt=True)
    assert not hands.graph().layers[0].machines
    with ui.context(hands.area):
        bpy.ops.blender_animator.select_transitions()
    yield from ui.screenshot("5-ungrouped")
    yield from ui.key("Z", ctrl=True)
    assert hands.graph() == grouped

    hands.area.ui_type = "VIEW_3D"
    set_clip_order(bpy.data.objects["Hero"], [bpy.data.actions[name] for name in CLIPS])
    with ui.context(ui.area()):
        orc, own = add_rig(bpy, ["Orc Idle", "Orc Walk"])
        set_clip_order(orc, list(own.values()))
        orc.blender_animator.graph = bpy.data.objects["Hero"].blender_animator.graph
        bpy.ops.blender_animator.fill_overrides()
    yield from ui.show_sidebar(ui.area())
    yield from ui.screenshot("6-overrides")
    return drawn
