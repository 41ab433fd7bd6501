import numpy as np
import pytest

from blender_animator.model.errors import Report
from blender_animator.model.graph import Event, played_clips
from blender_animator.scene.properties.export import set_clip_order
from tests.support.trees import CLIPS, add_rig


@pytest.fixture
def orc(blender, built):
    """A second character with actions of its own, on the first one's graph."""
    set_clip_order(built.rig, list(built.actions.values()))
    rig, actions = add_rig(blender, ["Orc_Run", "Orc_Jump", "Orc_Idle", "Orc_Walk", "Orc_Walk_Back"])
    set_clip_order(rig, list(actions.values()))
    rig.name, rig.blender_animator.graph = "Orc", built.tree
    return rig


def test_missing_actions_are_named_until_they_are_overridden(blender, built, orc):
    from blender_animator.nodes.character import read_animated

    report, before = Report(), built.graph()
    read_animated(orc, report)
    assert "'Orc' doesn't export 'Idle', 'Jump', 'Run', 'Walk'" in report.warnings[-1]
    blender.ops.blender_animator.fill_overrides()
    blender.data.actions["Orc_Idle"].pose_markers.new("Orc::Grunt").frame = 11
    report = Report()
    graph = read_animated(orc, report).character.graph
    assert (played_clips(graph), report.warnings) == ({f"Orc_{name}" for name in CLIPS}, [])
    assert graph.layers[0].states[0].motion.events == (Event(0.5, "Orc::Grunt"),)
    assert built.graph() == before


def test_a_running_preview_follows_the_table(blender, built, orc):
    from blender_animator.preview import playback

    playing = playback.start(orc, Report())
    assert np.abs(playing.animator.skin_matrices(0) - np.eye(4)).max() < 1e-5
    blender.ops.blender_animator.fill_overrides()
    playback.follow_edits()
    assert np.abs(playing.animator.skin_matrices(0) - np.eye(4)).max() > 0.1


def test_a_fix_made_for_one_rig_leaves_the_shared_actions(blender, built, orc):
    from blender_animator.nodes.problems import mend, tree_problems

    blender.ops.blender_animator.fill_overrides()
    mend(
        built.tree, orc, next(it for it in tree_problems(built.tree, orc) if it.fix and it.fix.label == "Play by Time")
    )
    assert (built.states["Stop"].motion, played_clips(built.graph())) == ("CLIP", set(CLIPS))
