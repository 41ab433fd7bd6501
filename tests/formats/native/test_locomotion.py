import json

import numpy as np
import pytest

from blender_animator.formats.export.writing import ExportOptions, write_export
from blender_animator.formats.load.character import load_character
from blender_animator.model.errors import AnimatorError, Report
from blender_animator.model.locomotion import Chooser, ChooserRow, ChooserTest, Marker, MarkerKind
from blender_animator.runtime.locomotion import Locomotion
from blender_animator.runtime.locomotion.course import CourseSegment, drive
from tests.support.locomotion import FORWARD, bare, edited, walker


@pytest.fixture
def character():
    chooser = Chooser((ChooserRow("Fast <&> 빠름", (ChooserTest("speed", 0.5, np.inf, True),), ("Walk", "Idle")),))
    markers = (Marker("WalkStop"), Marker("WalkStart", MarkerKind.START, 0.25))
    return edited(walker("Idle", "WalkStart", "WalkStop"), chooser=chooser, markers=markers)


@pytest.fixture
def folder(character, tmp_path):
    write_export(character, tmp_path, ExportOptions(max_frames=50), Report())
    return tmp_path / "Models" / character.name


def test_an_export_with_long_takes_plays_as_its_source(character, folder):
    loaded = load_character(folder)
    assert loaded.locomotion == character.locomotion
    assert [(c.name, c.frames) for c in loaded.clips] == [(c.name, c.frames) for c in character.clips]
    assert max(clip.frames for clip in loaded.clips) > 50
    course = [CourseSegment(1, FORWARD)]
    assert drive(Locomotion(loaded), course)[0] == pytest.approx(drive(Locomotion(character), course)[0], abs=1e-3)


def test_the_arrays_can_be_read_with_json_and_offsets_alone(character, folder):
    document = json.loads((folder / "Sample.locomotion.json").read_text("utf-8"))
    raw, library = (folder / "Sample.locomotion.bin").read_bytes(), document["data"]["library"]

    def array(name):
        entry = document["arrays"][name]
        return np.frombuffer(raw, "<f4", np.prod(entry["shape"]), entry["offset"]).reshape(entry["shape"])

    stop = library["takes"][next(curve["take"] for curve in library["curves"] if curve["clip"] == "WalkStop")]
    assert (stop["clip"], stop["mirrored"], len(array("curve0"))) == ("WalkStop", False, stop["rows"])
    first = stop["first_row"]
    assert array("root_velocity")[first + 10, 1] == pytest.approx(-1.4, abs=0.05)
    path = library["features"][3]
    metres = array("features")[first] / array("feature_scale") + array("feature_mean")
    assert metres[path["first_column"] + 1] == pytest.approx(-1.4 / 3, abs=0.03)
    assert array("pose_rotation").shape == (sum(take["rows"] for take in library["takes"]), len(character.skeleton), 4)


def test_nothing_is_written_without_a_set(tmp_path):
    assert not [
        path for path in write_export(bare("Idle"), tmp_path, ExportOptions(), Report()) if "locom" in path.name
    ]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda d: d.update(version=99), "Update Blender Animator"),
        (lambda d: d["data"].pop("settings"), "no 'settings'"),
        (lambda d: d["data"]["settings"]["movement"].update(walk_speed="fast"), "movement.walk_speed"),
        (lambda d: d["data"]["settings"].update(feet=["one"]), "settings.feet"),
        (lambda d: d["data"]["settings"]["schema"][0].update(kind="smell"), "smell"),
        (lambda d: d["data"]["settings"]["databases"][0].pop("name"), r"settings.databases\[0\].name must be given"),
        (lambda d: d["data"]["long_takes"][0].update(rate=0), "rate is 0"),
        (lambda d: d["arrays"].pop("long0_rotation"), "long0_rotation"),
    ],
)
def test_damage_is_refused_by_name(folder, edit, message):
    path = folder / "Sample.locomotion.json"
    document = json.loads(path.read_text("utf-8"))
    edit(document)
    path.write_text(json.dumps(document))
    with pytest.raises(AnimatorError, match=rf"Sample\.locomotion\.json.*{message}"):
        load_character(folder)
