"""`animator-play drive` against `blender-animator drive`."""

import json

import numpy as np
import pytest

from blender_animator.cli.main import main
from tests.cpp import characters
from tests.cpp.movers import file_of
from tests.support import terrain
from tests.support.cpp import run, written

COURSE = [
    {"seconds": 1.025, "move": [0, -1], "look_at": [2, -3, 1.5]},
    {"seconds": 0.5, "move": [1, 1e0], "face": [0, -1], "jump": True, "walk": 1, "sprint": None},
]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return file_of("pack", tmp_path_factory.mktemp("모델"))


def both(capsys, *words, expect=0):
    words = ["drive", *map(str, words)]
    assert main(words) == expect
    ended = run("gcc", "animator-play", *words, expect=expect)
    return tuple(capsys.readouterr()), (ended.stdout, ended.stderr)


def test_json_is_a_line_a_tick(capsys, model, tmp_path):
    (tmp_path / "course.json").write_text(json.dumps(COURSE, indent=1), encoding="utf-16", newline="\r\n")
    (tmp_path / "ramp.json").write_text(json.dumps(terrain.ramp(start=0.5).triangles.tolist()), encoding="utf-8-sig")
    told = both(capsys, model, "--course", tmp_path / "course.json", "--collision", tmp_path / "ramp.json", "--json")
    python, cpp = ([json.loads(line) for line in out.splitlines()] for out, _ in told)
    assert told[0][1] == told[1][1] and len(python) == 92 and python[60]["controller"][2] > 0.1
    assert all(list(line) == ["controller", "joints"] for line in python + cpp)
    for key in ("controller", "joints"):
        np.testing.assert_allclose([line[key] for line in cpp], [line[key] for line in python], atol=1e-4)


def test_out_has_the_same_arrays_and_keeps_what_was_there(capsys, model, tmp_path):
    (course := tmp_path / "course.json").write_text(json.dumps(COURSE), encoding="utf-8")
    python, cpp = both(capsys, model, "--course", course, "--out", out := tmp_path / "new" / "run.npz")
    assert python[0] == cpp[0] == "" and python[1].splitlines()[0] == cpp[1].splitlines()[0]
    assert "run.npz.bak" in cpp[1]
    with np.load(out) as found, np.load(f"{out}.bak") as wanted:
        assert found.files == wanted.files and found["names"].tolist() == wanted["names"].tolist()
        assert len(wanted["footsteps"])
        for name, tolerance in (("joints", 1e-4), ("controller", 1e-9), ("footsteps", 1e-6)):
            np.testing.assert_allclose(found[name], wanted[name], atol=tolerance)


@pytest.mark.parametrize(
    "text",
    [
        *("", "{}", "[1]", "[]", "[{}]", '[{"seconds": 1}] x', '[{"seconds": NaN}]', '[{"seconds": 1 "walk": true}]'),
        *(f'[{{"seconds": {value}}}]' for value in ("-1", '"2"', "true", "3601", "1e999", '1, "seconds": 2')),
        *(
            f'[{{"seconds": 1, {rest}}}]'
            for rest in ('"run": true', '"move": [1.5]', '"walk": "no"', '"look_at": {"x": 1}')
        ),
    ],
)
def test_bad_courses_are_refused_in_the_same_words(capsys, model, tmp_path, text):
    (tmp_path / "course.json").write_text(text, encoding="utf-8")
    python, cpp = both(capsys, model, "--course", tmp_path / "course.json", "--json", expect=1)
    assert python == cpp


def test_so_is_all_else(capsys, model, tmp_path):
    (course := tmp_path / "course.json").write_text(json.dumps(COURSE), encoding="utf-8")
    still = written(characters.with_graph(characters.random_graph(1)), tmp_path / "still.character")
    for words in ([model], [still, "--json"], [model, "--json", "--collision", course]):
        python, cpp = both(capsys, *words, "--course", course, expect=1)
        assert python == cpp
