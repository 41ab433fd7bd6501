"""The runtime file in an export's folder: it is always written, and never says other than the files beside it."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from blender_animator.formats import AnimatorError, Report, load_character
from blender_animator.formats.export.writing import ExportOptions, Parts, existing_clip_order, write_export
from blender_animator.formats.load.inspection import inspect_file
from blender_animator.model.clip import Clip
from blender_animator.model.graph import Blending, ClipMotion, DistanceMode, DistanceMotion
from blender_animator.model.locomotion import Marker, MarkerKind
from blender_animator.offline.graph.problems import problems_of
from blender_animator.offline.locomotion.setup import with_locomotion
from blender_animator.runtime import Animator
from blender_animator.runtime.locomotion import Controller, Locomotion
from tests.support.graphs import graph, state
from tests.support.locomotion import FORWARD, bare, clip_of, edited, walker

WALKS = ("Idle", "WalkStart", "WalkStop")


def export(character, out, **options):
    report = Report()
    write_export(character, out, ExportOptions(**options), report)
    return report


def files_in(out):
    return {path.relative_to(out).as_posix(): path.read_bytes() for path in out.rglob("*") if path.is_file()}


def pose_at(model, seconds=0.4, report=None):
    animator = Animator(load_character(model, report))
    animator.step(seconds)
    return animator.skin_matrices(0)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "Models/Sample"


@pytest.fixture
def file(folder):
    return folder / "Sample.character"


def test_a_folder_plays_its_runtime_file_and_so_does_the_file_alone(tmp_path, folder, file):
    report = export(bare("Walk", "Run"), tmp_path)
    assert not report.warnings and "worst error on the skin is 0.0" in report.notes[0]
    alone = tmp_path / "elsewhere/Renamed.character"
    alone.parent.mkdir()
    shutil.copy(file, alone)
    beside_images, without = Report(), Report()
    assert np.array_equal(pose_at(folder), pose_at(file, report=beside_images))
    assert np.array_equal(pose_at(folder), pose_at(alone, report=without))
    assert np.array_equal(pose_at(folder), pose_at(alone.parent))
    assert not beside_images.warnings and "weren't found" in without.warnings[0]
    assert load_character(file).materials[0].diffuse_map.data == bare().materials[0].diffuse_map.data


def test_the_same_input_gives_the_same_bytes(tmp_path):
    for out in ("one", "two"):
        export(walker(*WALKS), tmp_path / out, max_frames=50)
    assert files_in(tmp_path / "one") == files_in(tmp_path / "two")


def test_a_clip_that_was_swapped_by_hand_plays(tmp_path, folder, file):
    export(bare("Walk", "Run"), tmp_path)
    export(replace(bare("Idle"), clips=(replace(clip_of(bare(), "Idle"), name="Walk"),)), tmp_path / "other")
    shutil.copy(tmp_path / "other/Models/Sample/Walk.clip", folder)
    report = Report()
    assert pose_at(folder, report=report) == pytest.approx(pose_at(tmp_path / "other/Models/Sample"), abs=1e-3)
    assert not report.warnings and "Export again" in report.notes[0]
    assert "Export again" in inspect_file(folder)["problems"][0]


@pytest.mark.parametrize("has_graph", [False, True])
def test_an_animator_that_was_edited_by_hand_plays(tmp_path, folder, has_graph):
    export(replace(bare("Walk"), graph=graph([state("Walk", "Walk")]) if has_graph else None), tmp_path)
    path = folder / ("Sample.graph.json" if has_graph else "Sample.animator.xml")
    path.write_text(
        path.read_text()
        .replace('name": "Walk"', 'name": "Stroll"')
        .replace('"Walk"', '"Stroll"', 0 if has_graph else -1)
    )
    assert Animator(load_character(folder)).state(0) == "Stroll"


def test_other_line_ends_leave_the_runtime_file_in_use_and_damage_to_it_does_not(tmp_path, folder, file):
    export(bare("Walk"), tmp_path)
    for path in (*folder.glob("*.xml"), *folder.glob("*.json")):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert load_character(folder).asset.precision > 0
    file.write_bytes(file.read_bytes()[:-9])
    assert pose_at(folder).shape == (20, 4, 4) and load_character(folder).asset.precision == 0


def test_runtime_only_writes_the_same_file_and_the_images_and_clears_the_rest(tmp_path, folder):
    export(walker(*WALKS), tmp_path)
    whole = files_in(tmp_path)
    (folder / "notes.txt").write_bytes(b"mine")
    assert not export(walker(*WALKS), tmp_path, runtime_only=True, max_bones=3, max_frames=5).warnings
    kept = {name: data for name, data in whole.items() if name.endswith((".character", ".png"))}
    assert files_in(tmp_path) == kept | {"Models/Sample/notes.txt": b"mine"}
    assert existing_clip_order(tmp_path, "Sample") == [clip.name for clip in walker(*WALKS).clips]
    assert Locomotion(load_character(folder)).match().clip in WALKS
    with pytest.raises(AnimatorError, match="Export everything, or turn off Runtime Only"):
        export(walker(*WALKS), tmp_path, runtime_only=True, parts=Parts.ANIMATOR)


def test_a_large_texture_is_warned_of_and_can_be_left_out(tmp_path, folder):
    idle = clip_of(bare(), "Idle")
    clips = (
        replace(idle, keys=idle.keys[np.arange(500) % idle.frames]),
        *(Clip(f"{n}", 30.0, idle.keys[:2]) for n in range(79)),
    )
    (warning,) = export(replace(bare(), clips=clips), tmp_path).warnings
    assert "51.2 MB" in warning and "--no-transform-texture" in warning
    assert (folder / "Sample.dds").stat().st_size == pytest.approx(51.2e6, rel=0.001)
    assert not export(replace(bare(), clips=clips), tmp_path, transform_texture=False).warnings
    assert not (folder / "Sample.dds").exists()


@pytest.mark.parametrize("frames", [40, 100])
def test_a_long_clip_that_is_exported_again_replaces_its_old_take(tmp_path, folder, file, frames):
    character = walker(*WALKS)
    export(character, tmp_path, max_frames=50)
    idle = clip_of(character, "Idle")
    assert idle.frames > 50
    keys, head = idle.keys[np.arange(frames) % idle.frames], character.skeleton.index("Head")
    keys.translation[:, head] *= 2
    export(replace(bare(), clips=(replace(idle, keys=keys),)), tmp_path, parts=Parts.CLIPS, max_frames=50)
    for model in (file, folder):
        loaded = load_character(model)
        assert {clip.name: clip.frames for clip in loaded.clips} == {c.name: c.frames for c in character.clips} | {
            "Idle": frames
        }
        takes = loaded.asset.locomotion.database.poses
        take = takes.keys()[takes.rows_of([clip.name for clip in takes.clips].index("Idle"))]
        assert take.translation[0, head] == pytest.approx(keys.translation[0, head], abs=1e-3)


def test_an_animator_only_export_bakes_its_distance_curves(tmp_path, folder, file):
    export(walker(*WALKS), tmp_path)
    stopping = graph([state("Stop", DistanceMotion(ClipMotion("WalkStop"), DistanceMode.TO_TARGET))])
    character = edited(replace(walker(*WALKS), graph=stopping), markers=(Marker("WalkStop", MarkerKind.STOP, 1.25),))
    export(character, tmp_path, parts=Parts.ANIMATOR)
    (curve,) = json.loads((folder / "Sample.locomotion.json").read_bytes())["data"]["library"]["curves"]
    assert (curve["clip"], curve["marker"]) == ("WalkStop", 1.25)
    assert load_character(file).asset.locomotion.database.curves[0].distance.marker == 1.25
    assert load_character(folder).asset.precision > 0


def test_adding_locomotion_to_a_graph_with_matrix_blending_gives_a_valid_graph(tmp_path, folder):
    drawn = graph([state("Idle", "Idle")], blending=Blending.MATRIX)
    export(with_locomotion(replace(bare(*WALKS), graph=drawn), Report()), tmp_path)
    loaded = load_character(folder)
    problems = problems_of(loaded.graph, {clip.name: (clip.frames, clip.rate) for clip in loaded.clips})
    assert [problem.message for problem in problems if problem.severity == "error"] == []


def test_a_graph_that_locomotion_sets_aside_is_named(tmp_path, file):
    report = export(replace(walker(*WALKS), graph=graph([state("Mine", "Idle")])), tmp_path)
    assert any("set aside" in note for note in report.notes)
    locomotion = Locomotion(load_character(file))
    assert "set aside" in locomotion.warnings[0]
    assert (locomotion.animator.state(0), Animator(load_character(file)).state(0)) == ("Locomotion", "Mine")


@pytest.mark.parametrize("nobody", [[], (), np.array([]), np.zeros(2, bool)])
def test_input_for_nobody_changes_nothing(nobody):
    controller = Controller(count=2)
    controller.set_input(nobody, move=FORWARD, jump=True)
    controller.set_input(nobody, move=[], walk=[])
    assert not controller.step(0.5).positions.any()


def test_the_classic_record_counts_frames_as_the_texture_holds_them(tmp_path, folder, file):
    export(edited(walker(*WALKS), databases=()), tmp_path, max_frames=21)
    export(replace(bare(), graph=graph([state("Idle", "Idle")])), tmp_path, parts=Parts.ANIMATOR)
    for model in (folder, file):
        animator = Animator(load_character(model))
        animator.play(progress=0.525)
        assert animator.classic_records()["current"][["frame", "ratio"]][0].tolist() == pytest.approx((10, 0.5))
    assert clip_of(load_character(file), "Idle").frames == clip_of(bare(), "Idle").frames
