"""The Animator editor under a simulated mouse and keyboard."""

import addon_utils
import bpy
import numpy as np
from editor_hands import TREE, Hands

from blender_animator.editor.canvas import Canvas
from blender_animator.editor.gestures import dock_of
from blender_animator.editor.opening import frame_soon
from blender_animator.editor.painter import BLUE, GREEN
from blender_animator.nodes.build import build_tree
from blender_animator.preview.playback import is_dragging, playback_of
from tests.support.trees import add_rig, full_graph
from tests.support.window_screen import changed_share
from tests.support.window_ui import EXTENSION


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
    yield from ui.screenshot("4-typed")
    yield from ui.key("RET")
    yield from ui.key("RET")
    yield from ui.drag(at[6], at[16], steps=2)
    yield from ui.screenshot("4-event")
    yield from ui.move(*hands.header("Jump"))


def _coloured(picture, area, point, color, reach=2):
    """Whether the screenshot of `area` has about this colour at a window point."""
    column, row = round(point[0]) - area.x, area.height - 1 - (round(point[1]) - area.y)
    patch = picture[row - reach : row + reach + 1, column - reach : column + reach + 1].astype(float)
    return bool((np.abs(patch - 255 * np.array(color[:3])).max(axis=-1) < 25).any())


def preview(ui):
    """From the 3D viewport's sidebar to a character that changes its pose."""
    rig, _ = _scene(ui)
    view = ui.area()
    view.spaces.active.overlay.show_overlays = False
    view.spaces.active.region_3d.view_distance = 8
    yield from ui.show_sidebar(view)
    yield from Hands(ui, "VIEW_3D").press("open_editor")
    hands = Hands(ui)
    yield from ui.wait_until(lambda: ui.region(hands.area, "UI").active_panel_category == "Animator", "the tab")
    yield from ui.settle()
    view = ui.area()
    view.spaces.active.show_region_ui = False
    hands.node("Idle").speed = 0  # so that the viewport stands still until the parameter is set
    with ui.context(hands.area):
        bpy.ops.blender_animator.add_parameter(kind="BOOL")
        bpy.ops.blender_animator.preview()
    playback = playback_of(rig)

    # Everything below is edited while it plays.
    yield from hands.connect("Idle", "Run")
    yield from hands.press("add_condition")
    yield from hands.press("has_exit_time", 0.43)
    assert not hands.node("Idle").transitions[0].has_exit_time
    hands.node("Idle").transitions[0].duration = 3
    bpy.data.actions["Run"].pose_markers.new("Player::Step").frame = 3
    yield from ui.wait_until(lambda: playback.character.graph == hands.graph(), "the edits")
    before = yield from ui.screenshot(within=view)
    assert changed_share(before, (yield from ui.screenshot(within=view))) == 0
    assert playback.animator.state(0) == "Idle"

    yield from hands.press("as_bool", 0.1)
    yield from ui.wait_until(
        lambda: playback.animator.stepper.status(0, 0)[3] > 0.1 and playback.animator.state(0) == "Run"
    )
    playback.playing = False
    playback.step(1.0)
    picture = yield from ui.screenshot(within=hands.area)
    assert _coloured(picture, hands.area, hands.head("Idle", "Run"), GREEN)
    yield from ui.screenshot("1-cross-fade")
    playback.step(3.0)
    playback.step((1.5 - playback.animator.progress(0) % 1) * 20 / 24)
    picture = yield from ui.screenshot(within=hands.area)
    below = Canvas(hands.area).box(hands.node("Run"))
    bar = [hands.on_node("Run", across, below[3] - below[1] + 7) for across in (0.4, 0.6)]
    assert [_coloured(picture, hands.area, point, GREEN) for point in bar] == [True, False]
    assert not _coloured(picture, hands.area, hands.head("Idle", "Run"), GREEN)
    after = yield from ui.screenshot(within=view)
    yield from hands.press("record_action")
    yield from ui.key("RET")
    yield from ui.screenshot("2-recorded")
    assert playback_of(rig) is playback
    return {
        "changed": changed_share(before, after),
        "events": sorted({it.name for it in playback.recent_events if it.kind == "event"}),
        "recorded": rig.animation_data.action.name,
    }


def zoom_scale_and_frames(ui):
    """An arrow between two states in nested frames is drawn, and picked, halfway between them."""
    rig, actions = _scene(ui)
    tree = rig.blender_animator.graph = build_tree(full_graph(), actions, "Hero")
    hands = yield from _whole_window(ui)
    outer, inner = tree.nodes.new("NodeFrame"), tree.nodes.new("NodeFrame")
    inner.parent, outer.location = outer, (40, 25)
    hands.node("Idle").parent = hands.node("Move").parent = inner
    hands.node("Match").hide = True
    zooms = set()
    for scale, wheel in ((1, 0), (1, -4), (1.75, 0), (0.8, 5)):
        bpy.context.preferences.view.ui_scale = scale
        yield from ui.settle()
        frame_soon(hands.area, [hands.node(name).name for name in ("Idle", "Move", "Stop", "Jump")])
        yield from hands.framed()
        yield from ui.move(*ui.centre(hands.area))
        for _ in range(abs(wheel)):
            yield from ui.event("WHEELUPMOUSE" if wheel > 0 else "WHEELDOWNMOUSE", "PRESS")
        yield from ui.settle()
        half = hands.node("Idle").dimensions.y / bpy.context.preferences.system.ui_scale / 2
        between = (hands.on_node("Idle", 1, half) + hands.on_node("Move", 0, half)) / 2
        yield from ui.click(*between)
        picture = yield from ui.screenshot(f"scale-{scale}-wheel-{wheel}", hands.area)
        assert tree.active_transition == "go", (scale, wheel)
        assert _coloured(picture, hands.area, between, BLUE), (scale, wheel)
        yield from hands.connect("Move", "Idle")
        assert hands.arrows()[7:] == [("Move", "Idle")]
        yield from ui.key("X")
        assert len(hands.arrows()) == 7
        yield from ui.click(*hands.on_node("Idle", 1.1, 165))
        assert not tree.active_transition
        zooms.add(round(Canvas(hands.area).zoom, 2))
    return len(zooms)


def _drag_and_cancel(ui, start):
    yield from ui.key("ESC")  # or the simulated drag inherits the Ctrl of the last key
    yield from ui.move(*start)
    yield from ui.event("LEFTMOUSE", "PRESS")
    for away in (15, 30, 45):
        yield from ui.move(*start + away)
    assert is_dragging()
    yield from ui.key("ESC")
    yield from ui.event("LEFTMOUSE", "RELEASE")
    assert not is_dragging()


def problems_and_layers(ui):
    rig, actions = _scene(ui)
    tree = rig.blender_animator.graph = build_tree(full_graph(), actions, "Hero")
    tree.target = "FULL"
    tree.layers[1].tree.nodes["Wave"].transitions[0].has_exit_time = False
    hands = yield from _whole_window(ui)
    yield from ui.show_sidebar(hands.area)
    frame_soon(hands.area)
    yield from hands.framed()
    yield from _drag_and_cancel(ui, hands.header("Idle"))
    for name in ("Move", "Strafe"):
        yield from ui.click(*hands.header(name))
        yield from ui.screenshot(name)
    dock = dock_of(Canvas(hands.area))
    yield from ui.drag(*(hands.in_window(dock.point(point)) for point in ((4, 0), (3, -0.5))), steps=2)
    assert np.allclose(hands.node("Strafe").children[1].position, (3, -0.5), atol=0.05)
    yield from ui.click(*hands.header("Jump"), "RIGHTMOUSE")
    yield from ui.key("M")  # Make Transition, the menu's first entry
    yield from ui.click(*hands.header("Stop"))
    assert hands.arrows()[-1] == ("Jump", "Stop")
    yield from ui.key("X")
    yield from hands.press("show_problem", 0.3, start=240)
    yield from hands.framed()
    assert (hands.tree, hands.tree.active_transition) == (tree.layers[1].tree, "again")
    yield from ui.screenshot("problem")
    for panel in ("graph_layers", "graph_settings", "problems_popover"):
        yield from ui.move(*hands.in_window((200, 600)))
        with ui.context(hands.area):
            bpy.ops.wm.call_panel(name=f"BLENDER_ANIMATOR_PT_{panel}")
        yield from ui.screenshot(panel)
        yield from ui.key("ESC")
    yield from hands.press("fix_problem", start=400)
    fixed = hands.graph().layers[1] == full_graph().layers[1]
    yield from ui.key("Z", ctrl=True)
    return [fixed, hands.graph().layers[1].transitions[0].has_exit_time]


def disable_and_enable(ui):
    """Blender's evaluated copy of a graph must not outlive the node types, or it crashes sooner or later."""
    rig, actions = _scene(ui)
    rig.blender_animator.graph = build_tree(full_graph(), actions, "Hero")
    bpy.context.scene.collection.objects.link(bpy.data.objects.new("Rebuilds the dependency graph", None))
    bpy.context.view_layer.update()
    hands = yield from _whole_window(ui)
    addon_utils.disable(EXTENSION, default_set=True)
    yield from ui.screenshot()
    addon_utils.enable(EXTENSION, default_set=True)
    yield from ui.screenshot()
    same = hands.graph() == full_graph()
    hands.tree.version = 3
    hands.node("Idle")["motion"] = 99  # one that only the later version knows
    yield from ui.show_sidebar(hands.area)
    yield from ui.screenshot("later version")
    addon_utils.disable(EXTENSION, default_set=True)
    bpy.ops.wm.read_homefile(use_empty=True)
    return same
