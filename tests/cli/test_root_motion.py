"""Root motion from the saved settings and the flags to the runtime file."""

import pytest

from blender_animator.cli.main import main
from blender_animator.formats import load_character
from blender_animator.nodes.build import build_tree
from blender_animator.runtime import Animator
from blender_animator.scene.properties.rigs import actions_by_clip
from tests.support.graphs import graph, state
from tests.support.rigs import Puppet, add_bones, edit_bone


@pytest.fixture
def export(blender, tmp_path):
    """A climb that starts 5 m away, on a root bone that deforms nothing. The hips lean off to one side."""
    puppet = Puppet()
    add_bones(puppet.rig, {"root": ((0, 0, 0), (0, 1, 0), None)}, deform=False)
    edit_bone(puppet.rig, "root", roll=0)
    edit_bone(puppet.rig, "hips", parent="root")
    puppet.key("root", "location", {1: (3, 4, 0), 7: (3, 2, 1)}, interpolation="LINEAR")
    puppet.key("hips", "location", {1: (0, 0, 0), 7: (0.5, 0, 0)})
    drawn = graph([state("A", "Move", loop=False)], root_motion=True)
    puppet.settings.graph = build_tree(drawn, actions_by_clip(puppet.rig), "Graph")
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "Hero.blend"))
    return lambda *flags: main(["export", str(tmp_path / "Hero.blend"), "--out", str(tmp_path), *flags])


def played(folder):
    """Where the root bone starts, and where the instance ends."""
    animator = Animator(load_character(folder / "Models" / "Hero"))
    start = animator.bone_transform("root")[0, :3, 3].tolist()
    animator.step(10)
    return [*start, *animator.positions[0]]


def test_a_root_bone_that_deforms_nothing_gives_the_motion(export, tmp_path):
    assert export() == 0
    assert played(tmp_path) == pytest.approx([3, 4, 0, 0, -2, 0], abs=1e-3)


def test_flags_choose_the_parts_and_partial_exports_keep_them(export, tmp_path, capsys):
    flags = "--extract", "Move=Height, turning", "--recentre", "all"
    assert export(*flags, "--check") == 0
    assert "The files match Blender" in capsys.readouterr().err
    assert played(tmp_path) == pytest.approx([0, 0, 0, 0, 0, 1], abs=1e-3)
    assert export(*flags, "--only-animator") == 0
    assert played(tmp_path) == pytest.approx([0, 0, 0, 0, 0, 1], abs=1e-3)


@pytest.mark.parametrize("flags", [("--extract", "Move=up"), ("--extract", "travel"), ("--root-bone", "rot")])
def test_a_wrong_flag_is_named(export, flags, capsys):
    try:
        code = export(*flags)
    except SystemExit as stop:
        code = stop.code
    assert code == 1
    assert flags[1] in capsys.readouterr().err


def test_the_drawn_path_follows_the_clips_settings(export, blender):
    from blender_animator.preview.root_path import RootPath
    from blender_animator.scene.properties.export import set_clip_order
    from blender_animator.scene.properties.rigs import actions_of, find_rig

    rig, path = find_rig(blender.context), RootPath()
    set_clip_order(rig, actions_of(rig))
    clip = rig.blender_animator.clips[0]
    clip.recentre = clip.extract_height = True
    assert path.refresh(rig) and not path.refresh(rig)
    assert path.segments[[0, 5], [0, 1]].ravel() == pytest.approx([0, 0, 0, 0, -2, 1], abs=1e-4)
    clip.extract_travel = False
    assert path.refresh(rig)
    assert path.segments[5, 1] == pytest.approx([0, 0, 1], abs=1e-4)
