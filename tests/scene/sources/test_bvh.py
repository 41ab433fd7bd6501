import re

import numpy as np
import pytest

from blender_animator.model.errors import AnimatorError, Report
from tests.support.importing import joint_paths
from tests.support.mocap import blender_bvh, write_bvh


@pytest.fixture
def read(blender):
    from blender_animator.scene.sources.bvh import read_bvh

    return lambda path, report=None: read_bvh(path, report or Report()).take


@pytest.mark.parametrize("unit", [1, 0.1, 0.0254 / 0.45, 0.0254, 0.01, 0.001])
def test_joints_are_where_blender_puts_them_in_metres(blender, read, tmp_path, unit):
    path = write_bvh(tmp_path / "take.bvh", unit, hips=(2, 1, -3))
    take = read(path)
    rig = blender_bvh(blender, path, global_scale=unit)
    paths = joint_paths(blender, rig, rig.animation_data.action, np.arange(9) / 30)
    for bone, name in enumerate(take.skeleton.names):
        assert take.joints[:, bone, :3, 3] == pytest.approx(paths[name], abs=1e-5)
    assert take.skeleton.bind[0, :3, 3] == pytest.approx([0, 0, 0.95], abs=1e-5)


@pytest.mark.parametrize(
    ("written", "rate"),
    [("0.0333333", 30), ("0.033", 30), (".0083333", 120), ("0.016667", 60), ("0.04", 25), ("0.0333667", 29.97)],
)
def test_rounded_frame_times(read, tmp_path, written, rate):
    assert read(write_bvh(tmp_path / "take.bvh", frame_time=written)).rate == pytest.approx(rate, rel=2e-6)


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp949", "\r\n"), ("utf-8", "\r")]
)
def test_text_as_editors_save_it(read, tmp_path, encoding, newline):
    path = write_bvh(tmp_path / "take.bvh")
    plain = read(path)
    path.write_text(path.read_text().replace("Head", "머리%20"), encoding, newline=newline)
    take = read(path)
    assert take.skeleton.names == tuple(name.replace("Head", "머리%20") for name in plain.skeleton.names)
    assert np.array_equal(take.joints, plain.joints)


def in_rows(text, change):
    header, rows = text.split("0.0333333\n")
    return f"{header}0.0333333\n" + "".join(f"{change(row)}\n" for row in rows.splitlines())


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda text: re.sub(r"\n\s*\{", " {", text),
        lambda text: re.sub(r"\n\s*\{", "{", text),
        lambda text: re.sub(r"\{\s*(OFFSET .*)\s*", r"{ \1 ", text),
        lambda text: "# exported by hand\n" + text.replace("{\n", "{\n// a joint\n") + "; the end\n",
        lambda text: in_rows(text, lambda row: f"# a frame\n{row} // ends here\n"),
        lambda text: text.replace("Time: ", "Time:").replace("Frames: ", "Frames :"),
        lambda text: text.replace("End Site", "END SITE tip").replace("JOINT", "Joint").replace("rotation", "ROTATION"),
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace(".", ","),
        lambda text: in_rows(text, lambda row: row.replace(" ", ", ")),
    ],
)
def test_text_as_other_programs_write_it(read, tmp_path, rewrite):
    path, report = write_bvh(tmp_path / "take.bvh"), Report()
    plain, text = read(path), path.read_text()
    assert rewrite(text) != text
    path.write_text(rewrite(text))
    take = read(path, report)
    assert (take.skeleton.names, take.rate, report.warnings) == (plain.skeleton.names, plain.rate, [])
    assert np.array_equal(take.joints, plain.joints) and np.array_equal(take.skeleton.bind, plain.skeleton.bind)


@pytest.mark.parametrize("change", [lambda row: f"7 {row}", lambda row: f"{row} 0", lambda row: row.partition(" ")[2]])
def test_rows_with_a_column_too_many_or_few_are_refused(read, tmp_path, change):
    path = write_bvh(tmp_path / "take.bvh")
    path.write_text(in_rows(path.read_text(), change))
    with pytest.raises(AnimatorError, match=r"take\.bvh, line \d+ has \d+ columns"):
        read(path)


def test_z_up_stands_upright_and_rests_facing_forward(read, tmp_path):
    take = read(write_bvh(tmp_path / "take.bvh", axes=(2, 0, 1)))
    heads = dict(zip(take.skeleton.names, take.skeleton.bind[:, :3, 3], strict=True))
    assert take.joints[:, take.skeleton.index("Head"), 2, 3].min() > 1.4
    assert heads["LeftHand"] == pytest.approx([0.71, 0, 1.45], abs=1e-4)


def test_a_zero_pose_that_lies_down_is_replaced_by_a_standing_frame(read, tmp_path):
    path = write_bvh(tmp_path / "take.bvh", axes=(1, 2, 0), frames=1)
    header, row = path.read_text().rstrip().rsplit("\n", 1)
    path.write_text(f"{header}\n3 0.95 2 0 0 90{' 0' * (len(row.split()) - 6)}\n")
    skeleton = read(path).skeleton
    assert skeleton.bind[skeleton.index("LeftHand"), :3, 3] == pytest.approx([0.71, 0, 1.45], abs=1e-4)


@pytest.mark.parametrize("frames", [0, 1])
def test_a_pose_or_a_bare_skeleton_lasts_one_frame(read, tmp_path, frames):
    take = read(write_bvh(tmp_path / "take.bvh", 0.01, frames))
    assert len(take.joints) == 2
    assert take.joints[:, 0, 2, 3] == pytest.approx(0.95)


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "",
        lambda text: text[:300],
        lambda text: text[:-40],
        lambda text: text.replace("0.300000", "nan"),
        lambda text: text.replace("0.0333333", "0"),
    ],
)
def test_damaged_files_are_refused_by_name(read, tmp_path, damage):
    path = write_bvh(tmp_path / "take.bvh")
    path.write_text(damage(path.read_text()))
    with pytest.raises(AnimatorError, match=r"take\.bvh"):
        read(path)


def test_missing_frames_are_reported(read, tmp_path):
    path, report = write_bvh(tmp_path / "take.bvh"), Report()
    path.write_text(path.read_text().replace("Frames: 9", "Frames: 90"))
    assert len(read(path, report).joints) == 9
    assert "9 of 90 frames" in report.warnings[0]
