import struct

import numpy as np
import pytest

from blender_animator.formats import AnimatorError, Report
from blender_animator.formats.classic.clip_file import ClipDialect, decode_clip, encode_clip
from blender_animator.formats.classic.clip_reading import read_clips
from blender_animator.formats.classic.mesh_reading import read_mesh
from tests.support.engine_files import BONES, TRACKS, bone, clip_file, key, mesh_file, put


def read(folder, data, name="Run", bones=BONES):
    mesh, path = put(folder, {"Hero.mesh": mesh_file(bones), f"{name}.clip": data})
    report, (skeleton, _) = Report(), read_mesh(mesh, Report())
    clips = read_clips(path, skeleton, report)
    return clips, skeleton.to_model(clips[0].keys.matrices())[..., :3, 3], " ".join(report.warnings)


@pytest.mark.parametrize("dialect", ClipDialect)
def test_every_dialect_is_detected_kept_and_played(tmp_path, dialect):
    data = clip_file(rate=25, dialect=dialect)
    file = decode_clip(data, "Run.clip")
    assert (file.dialect, encode_clip(file)) == (dialect, data)
    (clip,), places, warnings = read(tmp_path, data)
    assert (clip.name, clip.rate, clip.seconds, warnings) == ("Run", 25, 0.04, "")
    np.testing.assert_allclose(places[:, 2], [(0.5, 0, 1), (0.5, -0.2, 1)])


def test_a_quarter_turn_about_the_engines_y_brings_the_left_hand_forward(tmp_path):
    tracks = {**TRACKS, "Hips": [key((0, 100, 0), (0, 0.5**0.5, 0, 0.5**0.5), (2, 1, 1))] * 2}
    np.testing.assert_allclose(read(tmp_path, clip_file(tracks))[1][0, 2], (0, -1, 1), atol=1e-7)


@pytest.mark.parametrize(
    ("stored", "file", "name"),
    [
        ("mixamo.com", "Run", "Run"),
        ("Armature|Run", "Armature_Run", "Armature|Run"),
        ("Armature|Armature|Run", "Run", "Armature|Armature|Run"),
        ("Armature|Run", "Limp", "Limp"),
        ("run", "run__2", "run"),
        ("Attack", "Attack_2", "Attack_2"),
        ("idle", "Idle", "Idle"),
        ("달리기", "dalrigi", "달리기"),
        ("Walk", "Limp", "Limp"),
        ("", "Run", "Run"),
    ],
)
def test_the_stored_name_counts_only_where_the_file_is_named_after_it(tmp_path, stored, file, name):
    assert read(tmp_path, clip_file(name=stored), file)[0][0].name == name


def test_the_clips_of_one_file_are_told_apart(tmp_path):
    takes = [struct.pack("<I", n) + clip_file(name=name) for n, name in enumerate(["Kick", "Kick", "mixamo.com"])]
    clips, _, _ = read(tmp_path, struct.pack("<I", 3) + b"".join(takes), "All")
    assert [clip.name for clip in clips] == ["Kick", "Kick_2", "All"]


def test_a_bone_with_no_track_gets_the_identity_and_not_its_rest_pose(tmp_path):
    _, places, warnings = read(tmp_path, clip_file({"Hips": TRACKS["Hips"]}))
    np.testing.assert_array_equal(places[:, 2], places[:, 1])
    assert "no track for 'Hand'" in warnings


def test_a_short_track_holds_its_last_key(tmp_path):
    _, places, warnings = read(tmp_path, clip_file({**TRACKS, "Hand": [key((50, 0, 0))] * 4}))
    assert places[:, 1, 1].tolist() == [0, -0.2, -0.2, -0.2] and "'Hips' are short" in warnings


def test_a_single_pose_lasts_one_frame(tmp_path):
    (clip,), places, _ = read(tmp_path, clip_file({name: keys[:1] for name, keys in TRACKS.items()}))
    assert clip.seconds == 1 / 30 and (places[0] == places[1]).all()


def test_the_classic_limits_do_not_apply_to_reading(tmp_path):
    assert read(tmp_path, clip_file({name: keys * 3000 for name, keys in TRACKS.items()}))[0][0].frames == 6000


@pytest.mark.parametrize(("on_bones", "on_tracks"), [("mixamorig:", ""), ("", "mixamorig:"), ("a:", "b:")])
def test_a_namespace_is_matched_with_a_warning(tmp_path, on_bones, on_tracks):
    bones = [(on_bones + name, *rest) for name, *rest in BONES]
    _, places, warnings = read(tmp_path, clip_file({on_tracks + n: keys for n, keys in TRACKS.items()}), bones=bones)
    np.testing.assert_allclose(places[1, 2], (0.5, -0.2, 1))
    assert "prefix" in warnings


def test_bones_that_share_a_name_share_its_track(tmp_path):
    _, places, _ = read(tmp_path, clip_file(), bones=[*BONES, bone("Hand", 2, (100, 100, 0))])
    np.testing.assert_allclose(places[0, 2:, 0], (0.5, 1))


def test_only_moving_tracks_without_a_bone_are_reported(tmp_path):
    _, _, warnings = read(tmp_path, clip_file({**TRACKS, "Tail": TRACKS["Hips"], "Lamp": TRACKS["Hand"]}))
    assert "'Tail' match no bone" in warnings and "Lamp" not in warnings


def test_long_quaternions_and_a_zero_rate_are_repaired_and_a_zero_scale_is_kept(tmp_path):
    tracks = {"Hips": [key(turn=(0, 0, 0, 2))] * 2, "Hand": [key(scale=(0, 0, 0))] * 2}
    (clip,), _, warnings = read(tmp_path, clip_file(tracks, rate=0))
    assert clip.rate == 30 and clip.keys.rotation[0, 1, 3] == 1 and not clip.keys.stretch[:, 2].any()
    assert "normalised" in warnings and "frame rate is 0" in warnings


REFUSED = {
    "cut off": clip_file()[:-1],
    "4,000,000,000 is larger than the file": clip_file(frames=4_000_000_000),
    "no frames": clip_file(frames=0),
    "no keys": clip_file({}, frames=10),
    "frame rate is NaN": clip_file(rate=np.nan),
    "track 'Hand' holds NaN": clip_file({**TRACKS, "Hand": [key((np.nan, 0, 0))] * 2}),
    "zero scales and quaternions": clip_file({"Hips": [key(turn=(1, 1, 1, 0.9), scale=(0, 0, 0))] * 2}),
    "another rig: 0 of its tracks": clip_file({"Fin": TRACKS["Hips"]}),
    "another rig: its names have another prefix": clip_file(
        dict.fromkeys(["x:Hips", "x:Hand", "x:Hand_$AssimpFbx$_Translation"], TRACKS["Hips"])
    ),
    "would become": clip_file({"Hips": [key()] * 3000, **{f"n{n}": [key()] for n in range(300)}}),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_bad_files_are_refused_by_name_and_cause(tmp_path, cause):
    with pytest.raises(AnimatorError, match=rf"Run\.clip.*{cause}"):
        read(tmp_path, REFUSED[cause])
