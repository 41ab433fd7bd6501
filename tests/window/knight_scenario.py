"""Builds docs/knight.md's character in a real window, and tries it out. Its screenshots are the manual's."""

import re
import sys

import bpy
import numpy as np
from tutorial_scenario import aim, clear_the_stage, open_the_editor

from blender_animator.editor import surveys
from blender_animator.editor.canvas import Canvas
from blender_animator.editor.gestures import dock_of
from blender_animator.editor.opening import frame_soon, show_layer, show_tree
from blender_animator.nodes.compile import compile_graph
from blender_animator.nodes.lookup import transitions_of
from blender_animator.nodes.tidy import tidy
from blender_animator.preview.playback import playback_of
from tests.support import knight
from tests.support.window_screen import changed_share

ops = bpy.ops.blender_animator
SIGNS = {">": "GREATER", "<": "LESS", "=": "EQUALS"}
NOT_IN_A_DRAW = {"compile_graph", "problems_of", "translated", "flattened", "used_actions"}


def _frame(hands):
    frame_soon(hands.area)
    yield from hands.framed()


def _add_states(hands, rows):
    nodes = []
    for down, row in enumerate(rows):
        for across, cell in enumerate(row.split("|")):
            name, is_named, action = cell.lstrip("*").partition("=")
            if name != "-":
                with hands.ui.context(hands.area):
                    ops.add_state(action=action if is_named else name, motion="BLEND_1D" if name == "Move" else "CLIP")
                node = hands.tree.nodes.active
                node.title, node.location, node.loop = name, (250 * across, -160 * down), cell[0] != "*"
                nodes.append(node)
    return nodes


def _wire(ui, hands, plan):
    """The first arrows are dragged. The rest arrive as Blender's links, which saves a minute of software rendering."""
    yield from _frame(hands)
    for place, line in enumerate(filter(None, map(str.strip, re.split("[;\n]", plan)))):
        ends, _, when = line.partition(": ")
        source, target = ends.split(" > ")
        if source == "Entry":
            with ui.context(hands.area):
                ops.make_transition("INVOKE_DEFAULT", source="Entry", branch=True)
            yield from ui.click(*hands.header(target))
        elif place < 2:
            yield from ui.drag(hands.socket(source), hands.header(target), steps=1)
        else:
            hands.tree.links.new(hands.node(source).outputs[0], hands.node(target).inputs[0])
            tidy(hands.tree)
        node, transition = transitions_of(hands.tree)[-1]
        assert (node, transition.select, len(transition.conditions)) == (hands.node(source), True, 0), line
        words = when.split(", ") if when else ["end"]
        transition.has_exit_time, transition.exit_time, transition.duration = "end" in words, 0.9, 0.15
        for test in (word.split() for word in words if word != "end"):
            name = test[test[0] == "not"]
            root = hands.area.spaces.active.node_tree
            root.active_parameter = root.parameters.find(name)
            with ui.context(hands.area):
                ops.add_condition()
            condition = transition.conditions[-1]
            condition.comparison, condition.value = (
                (SIGNS[test[1]], float(test[2])) if test[2:] else ("EQUALS", len(test) == 1)
            )


def _build_machine(ui, hands, name, corner, first):
    nodes = _add_states(hands, knight.STATES[name])
    for node in hands.tree.nodes:
        node.select = node in nodes
    yield from ui.move(*ui.centre(hands.area))
    yield from ui.key("G", ctrl=True)
    hands.tree.nodes.active.title, hands.tree.nodes.active.location = name, corner
    yield from ui.key("TAB")
    hands.node("Entry").location, hands.node("Exit").location = (-160, -170), (770, -170)
    yield from _frame(hands)
    yield from hands.connect("Entry", first)
    yield from _wire(ui, hands, knight.TRANSITIONS[name])
    yield from ui.key("TAB", ctrl=True)


def _build(ui, hands):
    root = hands.tree
    root.nodes.remove(hands.node("Idle"))
    with ui.context(hands.area):
        for name, kind in knight.PARAMETERS.items():
            ops.add_parameter(kind=kind)
            root.parameters[-1].name = name
    for machine in (("Moving", (0, 0), "Idle"), ("Combat", (340, 0), "Guard"), ("Hit", (170, -190), "Flinch")):
        yield from _build_machine(ui, hands, *machine)
    hands.node("Entry").location, hands.node("Any State").location = (-220, 0), (-220, -190)
    yield from _frame(hands)
    yield from hands.connect("Entry", "Moving")
    yield from _wire(ui, hands, knight.TRANSITIONS["Base"])
    root.nodes["Combat"].tree.nodes["Dodge Right"].mirror = True
    for row, (name, speed) in zip(
        root.nodes["Moving"].tree.nodes["Move"].children, (("Walk", 1.4), ("Run", 4)), strict=True
    ):
        row.action, row.position[0] = bpy.data.actions[name], speed
    root.nodes["Moving"].tree.nodes["Sprint"].speed = 1.3
    for name, bone in (("Upper Body", "Spine"), ("Weapon", "Root")):
        with ui.context(hands.area):
            ops.add_layer()
        layer = root.layers[-1]
        layer.name, layer.use_mask = name, True
        row = layer.mask.add()
        row.name, row.children = bone, name == "Upper Body"
        _add_states(hands, knight.STATES[name])
        yield from _wire(ui, hands, knight.TRANSITIONS[name])
    for _, transition in transitions_of(hands.tree):
        transition.duration = 0.6  # the weapons change places halfway, while Swap has the hand behind the back
    show_layer(hands.area.spaces.active, root, 0)


def _find(ui, hands, typed):
    yield from ui.move(*ui.centre(hands.area))
    yield from ui.key("F", ctrl=True)
    yield from ui.type(typed)
    yield from ui.key("RET")
    yield from _frame(hands)


def _scrub(ui, hands, rig):
    """Returns how much of the viewport each gesture changed."""
    graph, changes = compile_graph(hands.tree), []

    def drag(start, end):
        yield from ui.move(*hands.in_window(start))
        yield from ui.event("LEFTMOUSE", "PRESS")
        before = yield from ui.screenshot(within=ui.area())
        yield from ui.move(*hands.in_window(end))
        playback_of(rig).playing = False
        yield from ui.event("LEFTMOUSE", "RELEASE")
        changes.append(changed_share(before, (yield from ui.screenshot(within=ui.area()))))

    yield from _find(ui, hands, "slash 1")
    assert hands.tree.nodes.active.name == "Slash 1"
    dock = dock_of(Canvas(hands.area))
    yield from drag((dock.left, dock.y(33)), (dock.left + (dock.right - dock.left) / 3, dock.y(33)))
    audition = playback_of(rig).audition
    assert abs(audition.position - 1 / 3) < 0.01
    yield from ui.screenshot("knight-combat")
    yield from ui.click(*hands.head("Guard", "Block"))
    dock = dock_of(Canvas(hands.area))
    yield from drag(*((dock.axis.pixel(at), dock.y(33)) for at in (0.1, dock.overlap.start + 0.1)))
    assert abs(playback_of(rig).audition.status().share - 2 / 3) < 0.05
    yield from ui.screenshot("knight-transition")
    yield from ui.click(*hands.in_window(np.reshape(dock.play_button, (2, 2)).mean(axis=0)))
    assert playback_of(rig).playing
    playback_of(rig).playing = False

    yield from _find(ui, hands, "move")
    dock = dock_of(Canvas(hands.area))
    yield from drag(dock.dot, (dock.point((3, 0))[0], dock.dot[1]))
    assert abs(dock_of(Canvas(hands.area)).values[0] - 3) < 0.05
    yield from ui.screenshot("knight-blend")
    assert compile_graph(hands.tree) == graph
    assert (playback_of(rig).animator.time, playback_of(rig).history) == (0, [])
    return changes


def _play(ui, hands, rig):
    for key, name, mode, value in (
        *(("W", "Speed", "HOLD", 3), ("E", "Armed", "TOGGLE", 1), ("F", "Attack", "HOLD", 1)),
        *(("Q", "Weapon", "TOGGLE", 1), ("Q", "Swap", "HOLD", 1), ("H", "Hit", "HOLD", 1)),
    ):
        with ui.context(hands.area):
            ops.add_key("INVOKE_DEFAULT", parameter=rig.blender_animator.graph.parameters[name].uid)
        yield from ui.key(key)
        row = rig.blender_animator_preview.bindings[-1]
        row.mode, row.value = mode, value
    for node in hands.tree.nodes:
        node.select = False
    yield from ui.move(*hands.in_window((100, 600)))
    with ui.context(hands.area):
        bpy.ops.wm.call_panel(name="BLENDER_ANIMATOR_PT_preview_keys")
    yield from ui.screenshot("keys")
    yield from ui.key("ESC")
    with ui.context(hands.area):
        ops.play_with_keys("INVOKE_DEFAULT")
    playback = playback_of(rig)
    rig.blender_animator_preview.time_scale = 3

    def until(state, layer=0):
        def has_come():
            return state in [it.name for it in playback.visits][seen:] and playback.animator.state(0, layer) == state

        return ui.wait_until(has_come, state, timeout=20)

    yield from ui.move(*ui.centre(ui.area()))
    for key, value, state in (("W", "PRESS", "Move"), ("W", "RELEASE", "Idle")):
        seen = len(playback.visits)
        yield from ui.event(key, value)
        yield from until(state)
    for key, *awaited in (("E", "Guard"), ("F", "Guard"), ("H", "Guard"), ("Q", "Free", 1), ("F", "Guard")):
        seen = len(playback.visits)
        yield from ui.key(key)
        yield from until(*awaited)
    yield from ui.key("ESC")
    assert not ui.window.modal_operators
    playback.playing, rig.blender_animator_preview.time_scale = False, 1
    playback.step(0.5)
    playback.set_parameter("Attack")
    playback.step(0.4)
    return [it.name for it in playback.visits if it.layer == "Base"]


def _watching_draws(found):
    """A profiler that notes the whole-graph functions that run under one of our draw functions."""

    def watch(frame, event, _argument):
        if event == "call" and (name := frame.f_code.co_name) in NOT_IN_A_DRAW:
            while frame.f_back:
                frame = frame.f_back
            found.add(f"{name} in {frame.f_code.co_name}")

    return watch


def build_and_play(ui):
    yield from clear_the_stage(ui)
    with ui.context(ui.area()):
        rig = knight.add_knight()
    rig.blender_animator_preview.show_statistics = False
    yield from ui.screenshot("sidebar")
    hands = yield from open_the_editor(ui)
    ui.area().spaces.active.show_region_ui = hands.area.spaces.active.show_region_ui = False
    yield from ui.wait(0.4)
    yield from _build(ui, hands)
    root = hands.tree
    yield from ui.show_sidebar(hands.area)
    yield from _frame(hands)
    yield from ui.screenshot("knight-layer", hands.area)
    aim(ui.area(), (0.9, 0, 0.95), 3.8, turn=-25)
    changes = yield from _scrub(ui, hands, rig)
    visited = yield from _play(ui, hands, rig)
    show_tree(hands.area.spaces.active, root.nodes["Combat"].tree)
    yield from _frame(hands)
    yield from ui.screenshot("knight-playing")

    with ui.context(ui.area()):
        squire = knight.add_squire(rig)
        ops.fill_overrides()
        for row in squire.blender_animator_overrides.rows:
            row.replacement = bpy.data.actions.get(f"Squire {row.original.name}")
        squire.blender_animator_overrides.active_row = 14
        ops.preview()
    for each in (rig, squire):
        playback = playback_of(each)
        playback.playing = False
        playback.set_parameter("Armed")
        playback.step(3)
    aim(ui.area(), (2.4, 0, 0.9), 6, turn=-12)
    callers = set()
    sys.setprofile(_watching_draws(callers))
    root.target = "CLASSIC"
    yield from ui.show_sidebar(ui.area())
    yield from ui.wait_until(lambda: any("problems_of" in it for it in callers), "the problems")
    root.target = "FULL"
    sys.setprofile(None)
    with ui.context(hands.area):
        bpy.ops.screen.area_close()
    yield from ui.settle()
    yield from ui.show_sidebar(ui.area())
    yield from ui.screenshot("knight-squire")
    for each in (rig, squire):
        bpy.context.view_layer.objects.active = each
        with ui.context(ui.area()):
            ops.export_model(directory=str(ui.folder))
    problems = [it.message for it in surveys.problems(root) if it.severity != "note"]
    return {"changes": changes, "visited": visited, "callers": sorted(callers), "problems": problems}
