"""The editor's buttons."""

import pytest

from blender_animator.model.errors import Report
from blender_animator.model.graph import BlendTree, DistanceMotion, Event, MatchingMotion
from tests.support.trees import add_rig


def problems(built):
    from blender_animator.nodes.problems import tree_problems

    return tree_problems(built.tree, built.rig)


def test_every_kind_of_state_can_be_added(built, editor):
    for motion in ("BLEND_1D", "BLEND_2D", "DISTANCE", "MATCHING"):
        editor.ops.blender_animator.add_state(motion=motion, action="Run")
    line, plane, distance, matching = (state.motion for state in built.graph().layers[0].states[6:])
    assert [type(it) for it in (plane, distance, matching)] == [BlendTree, DistanceMotion, MatchingMotion]
    assert (line.parameters, plane.parameters, distance.motion.clip) == (("speed",), ("speed", "pace"), "Run")


def test_events_go_on_the_state_or_on_the_action(built, editor):
    ops = editor.ops.blender_animator
    editor.select(built.states["Jump"])
    ops.add_event(function="Player::Own", frame=6, as_marker=False)
    ops.add_event(function="Player::Shared", frame=11, as_marker=True)
    with pytest.raises(RuntimeError, match="Script::Method"):
        ops.add_event(function="Plain", frame=11, as_marker=True)
    base, upper = built.graph().layers
    assert base.states[3].motion.events == (Event(0.25, "Player::Own"), Event(0.5, "Player::Shared"))
    assert upper.states[0].motion.events == (Event(0.5, "Player::Shared"),)
    ops.remove_event(clip=0, index=0, is_marker=True)
    ops.remove_event(clip=0, index=0, is_marker=False)
    assert built.graph().layers[0].states[3].motion.events == ()


def test_a_rig_without_a_graph_still_exports_its_pose_markers(blender):
    from blender_animator.nodes.character import read_animated
    from blender_animator.scene.versions import assign_action

    rig, actions = add_rig(blender, ["Walk"])
    assert read_animated(rig, Report()).character.graph is None
    assign_action(rig, actions["Walk"])
    blender.context.scene.frame_set(6)
    blender.ops.blender_animator.mark_event(function="Player::Step")
    assert read_animated(rig, Report()).character.graph.layers[0].states[0].motion.events == (
        Event(0.25, "Player::Step"),
    )


def test_an_export_is_told_of_what_can_never_play(built):
    from blender_animator.nodes.character import read_animated

    report = Report()
    read_animated(built.rig, report)
    assert report.warnings == []
    built.states["Stop"].transitions[0].has_exit_time = False
    read_animated(built.rig, report)
    assert ["'Stop' to 'Idle' can never fire" in warning for warning in report.warnings] == [True]


def test_functions_are_offered_from_use_python_and_cpp(blender, built, tmp_path):
    from blender_animator.nodes.event_functions import search_functions
    from blender_animator.preview import playback

    (tmp_path / "Player.cpp").write_text("REGISTER_MONOBEHAVIOR_METHOD(Player, Step);", encoding="utf-8")
    built.tree.source_folder = str(tmp_path)
    built.actions["Run"].pose_markers.new("Dust::Puff")
    blender.data.texts.new("game.py").write('@animator.on("Sword::Swing")\ndef swing(instance): ...')
    playback.start(built.rig, Report()).animator.on("Sound::Play")(print)
    assert search_functions(None, blender.context, "") == [
        ("Dust::Puff", "In use"),
        ("Player::Step", "C++, In use"),
        ("Sound::Play", "Python"),
        ("Sword::Swing", "Python"),
    ]


def test_layers_are_added_masked_moved_and_removed(blender, built, editor):
    ops = editor.ops.blender_animator
    assert not ops.remove_layer.poll()
    ops.add_layer()
    ops.add_state(action="Run")
    ops.add_mask_bones()
    built.tree.layers[2].mask[0].name = "Spine"
    ops.move_layer(step=-1)
    ops.move_layer(step=-1)
    added = built.graph().layers[1]
    assert (added.name, added.mask, added.entry) == ("Layer", ("Spine", "Arm"), added.states[0].id)
    ops.remove_layer()
    assert [layer.name for layer in built.graph().layers] == ["Ground", "Upper"]
    assert (len(blender.data.node_groups), editor.space.edit_tree) == (2, built.tree)


@pytest.mark.parametrize(
    ("spoil", "selected"),
    [
        (lambda built: setattr(built.tree.nodes["Entry"], "target", ""), "Idle"),
        (lambda built: setattr(built.states["Jump"].clip, "action", None), "Jump"),
        (lambda built: built.states["Strafe"].transitions.clear(), "Match"),
        (lambda built: setattr(built.states["Stop"].transitions[0], "has_exit_time", False), "rest"),
        (lambda built: built.tree.parameters.remove(2), "aim"),
    ],
    ids=["no entry", "no action", "unreachable", "never fires", "missing parameter"],
)
def test_a_problem_leads_to_its_node_or_arrow(built, editor, spoil, selected):
    built.tree.target = "FULL"
    assert problems(built) == []
    spoil(built)
    editor.ops.blender_animator.show_problem(index=0, message=problems(built)[0].message)
    nodes = [node.label or node.name for node in built.tree.nodes if node.select]
    assert (nodes or [built.tree.active_transition]) == [selected]


def test_each_fix_does_to_the_tree_what_it_does_to_the_graph(built, editor):
    built.tree.nodes.remove(built.tree.nodes["Entry"])
    fixes = 0
    while problem := next((it for it in problems(built) if it.fix), None):
        wanted = problem.fix.apply(built.graph())
        editor.ops.blender_animator.fix_problem(index=0, message=problem.message)
        assert built.graph() == wanted, problem.fix.label
        fixes += 1
        assert fixes < 40
    assert fixes >= 4


def test_a_later_version_shows_its_refusal_and_nothing_to_edit(blender, built, editor):
    from blender_animator.panels.graph.base import EditorPanel

    editor.select(built.states["Idle"])
    built.tree.layers[1].tree.version = 3
    shown = [panel.bl_label for panel in EditorPanel.__subclasses__() if panel.poll(blender.context)]
    assert shown == ["Problems"]
