import json
from dataclasses import replace

import numpy as np
import pytest

from blender_animator.cli.main import main
from blender_animator.formats import load_character
from blender_animator.model.character import Character
from blender_animator.model.skeleton import Skeleton
from tests.cli.test_drive import exported
from tests.support import terrain
from tests.support.locomotion import bare, walker

HILL = terrain.ramp(3, start=0.2)
COURSE = [{"seconds": 1.5, "move": [0, -1], "walk": True, "look_at": [50, -50, 2]}]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return exported(walker("Idle", "WalkForward", "RunForward"), tmp_path_factory.mktemp("drive"))


def run(model, folder, collision, course=COURSE):
    (folder / "course.json").write_text(json.dumps(course))
    if isinstance(collision, list | dict):
        (folder / "ground.json").write_text(json.dumps(collision))
        collision = folder / "ground.json"
    files = "--course", folder / "course.json", "--collision", collision, "--out", folder / "run.npz"
    return main(["drive", *map(str, (model, *files))])


def level_model(folder):
    points = HILL.triangles.reshape(-1, 3)
    up, four = np.tile((0.0, 0.0, 1.0), (len(points), 1)), np.zeros((len(points), 4))
    vertices = {"positions": points, "normals": up, "tangents": up[:, ::-1], "uvs": up[:, :2], "weights": four}
    corners = np.arange(len(points)).reshape(-1, 3)
    mesh = replace(bare().meshes[0], bone=0, joints=four.astype(int), triangles=corners, **vertices)
    root = Skeleton(("Root",), np.array([-1]), np.eye(4)[None])
    return exported(Character("Level", root, (mesh,), bare().materials), folder)


@pytest.mark.parametrize("source", ["triangles", "model"])
def test_it_climbs_the_collision_with_footsteps(model, tmp_path, source):
    assert run(model, tmp_path, HILL.triangles.tolist() if source == "triangles" else level_model(tmp_path)) == 0
    result = np.load(tmp_path / "run.npz")
    names, joints, steps = result["names"].tolist(), result["joints"], result["footsteps"]
    assert result["controller"][-1, 2] > 0.5
    assert len(steps) >= 2 and np.abs(np.diff(steps[:, 1])).min() == 1
    toe = joints[round(steps[-1, 0] * 60) :][:10, names.index(("Toe.L", "Toe.R")[int(steps[-1, 1])])]
    assert 0 < (toe[:, 2] - HILL.height(toe)).min() < 0.06
    across = joints[-1, names.index("UpperArm.L")] - joints[-1, names.index("UpperArm.R")]
    assert np.arctan2(across[1], across[0]) > 0.1  # the chest has turned to the left


@pytest.mark.parametrize(
    ("collision", "course", "message"),
    [
        ({"triangles": []}, COURSE, "not a list of triangles"),
        ([[[0, 0, 0], [1, 0, 0]]], COURSE, "triangle 1"),
        ([], [{"seconds": 1, "look_at": [1, 2]}], "an x, a y and a z"),
    ],
)
def test_bad_ground_and_targets_are_refused(model, tmp_path, capsys, collision, course, message):
    assert run(model, tmp_path, collision, course) != 0
    assert message in capsys.readouterr().err


def test_the_file_keeps_the_settings(model):
    assert load_character(model).locomotion.ik == walker("Idle", "WalkForward", "RunForward").locomotion.ik
