import json
import shutil

import numpy as np
import pytest

from blender_animator.cli.main import main
from blender_animator.formats.export.writing import ExportOptions, write_export
from blender_animator.model.errors import Report
from tests.support.locomotion import bare, walker


def exported(character, out):
    write_export(character, out, ExportOptions(), Report())
    return out / "Models" / character.name


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return exported(walker("Idle", "WalkForward", "RunForward"), tmp_path_factory.mktemp("drive"))


def run(model, folder, course):
    (folder / "course.json").write_text(course if isinstance(course, str) else json.dumps(course))
    return main(
        ["drive", str(model), "--course", str(folder / "course.json"), "--out", str(folder / "new" / "run.npz")]
    )


def test_writes_names_joints_and_controller(model, tmp_path):
    course = [{"seconds": 1.51, "move": [0, -1], "walk": True}, {"seconds": 1.49, "face": [1, 0], "jump": True}]
    assert run(model, tmp_path, course) == 0
    result = np.load(tmp_path / "new" / "run.npz")
    names, joints, controller = result["names"].tolist(), result["joints"], result["controller"]
    assert names == list(walker().skeleton.names)
    assert (joints.shape, controller.shape) == ((180, len(names), 3), (180, 3))
    assert (controller[90] - controller[89]) * 60 == pytest.approx([0, -1.4, 0], abs=0.02)
    assert np.count_nonzero(np.diff(controller[:, 2] > 0)) == 2  # one jump, although it is held
    assert np.abs(joints[:, names.index("Hips"), :2] - controller[:, :2]).max() < 0.3
    left = joints[-1, names.index("Hand.L")] - joints[-1, names.index("Hand.R")]
    assert left[1] > 2 * abs(left[0])


@pytest.mark.parametrize(
    ("course", "message"),
    [
        ("{", "not valid JSON"),
        ({"seconds": 1}, "not a list"),
        ([], "lasts 0 s"),
        ([{"move": [0, 1]}], "'seconds' is missing"),
        ([{"seconds": -1}], "'seconds' is -1"),
        ([{"seconds": 1e9}], "lasts 1e+09 s"),
        ([{"seconds": 1}, {"seconds": 1, "move": [1]}], "entry 2: 'move'"),
        ([{"seconds": 1, "walk": "yes"}], "true or false"),
        ([{"seconds": 1, "wlak": True}], "'wlak'"),
    ],
)
def test_a_bad_course_is_refused(model, tmp_path, capsys, course, message):
    assert run(model, tmp_path, course) == 1
    error = capsys.readouterr().err
    assert "course.json" in error and message in error
    assert not (tmp_path / "new").exists()


def test_an_export_without_locomotion_says_how_to_get_it(tmp_path, capsys):
    assert run(exported(bare("Idle"), tmp_path), tmp_path, [{"seconds": 1}]) == 1
    assert "--locomotion" in capsys.readouterr().err


def test_the_runtime_file_alone_goes_the_same_way_as_its_folder(model, tmp_path):
    joints = []
    for given in (model, shutil.copy(model / "Sample.character", tmp_path)):
        assert run(given, tmp_path, [{"seconds": 1, "move": [1, -1]}]) == 0
        joints.append(np.load(tmp_path / "new" / "run.npz")["joints"])
    assert np.array_equal(*joints)
