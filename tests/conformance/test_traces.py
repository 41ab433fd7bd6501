import json

import numpy as np
import pytest

from blender_animator.formats import load_character
from blender_animator.formats.native.runtime_file import encode_runtime_file
from blender_animator.offline.asset import build_asset
from blender_animator.runtime.locomotion.matching.chooser import PoseSearch

from .cases import CASES, nested
from .course import course_trace
from .traces import FOLDER, TOLERANCES, plain_search, plain_trace, runtime_trace


def assert_same(found, wanted, where):
    for key, value in wanted.items():
        if key == "events":
            assert len(found[key]) == len(value), where
            for pair in zip(found[key], value, strict=True):
                assert_same(*pair, where)
        else:
            close = pytest.approx(value, abs=TOLERANCES[key]) if key in TOLERANCES else value
            assert found[key] == close, (where, key)


def lines_of(name):
    return [json.loads(line) for line in (FOLDER / f"{name}.jsonl").read_bytes().splitlines()]


@pytest.mark.parametrize("play", [runtime_trace, plain_trace])
@pytest.mark.parametrize("name", CASES)
def test_a_file_plays_as_its_trace(name, play):
    steps = lines_of(name)
    assert len(steps) > 20
    for place, pair in enumerate(zip(play(FOLDER / f"{name}.character", steps), steps, strict=True)):
        assert_same(*pair, place)


def test_the_course_plays_as_its_trace():
    lines = lines_of("course")
    assert len({line["playing"][0] for line in lines}) > 2
    found = course_trace(FOLDER / "course.character", [line["input"] for line in lines])
    for place, pair in enumerate(zip(found, lines, strict=True)):
        assert_same(*pair, place)


@pytest.mark.parametrize("seed", range(20, 32))
def test_random_graphs_play_as_in_the_plain_player(seed, tmp_path):
    (character, steps), path = nested(seed, 1 + seed % 3), tmp_path / "random.character"
    path.write_bytes(encode_runtime_file(build_asset(character, 1e-4)))
    for place, pair in enumerate(zip(runtime_trace(path, steps[:20]), plain_trace(path, steps[:20]), strict=True)):
        assert_same(*pair, place)


@pytest.mark.parametrize("copies", [1, 2000])
def test_searches_find_the_traces_rows_in_a_crowd_of_any_size(copies):
    lines, path = lines_of("search"), FOLDER / "search.character"
    queries, locomotion = [line["query"] for line in lines], load_character(path).asset.locomotion
    assert [it["row"] for it in plain_search(path, queries)] == [line["row"] for line in lines]
    assert sum(line["tied"] > 1 for line in lines) >= 5
    search = PoseSearch(locomotion.search_sets[0], locomotion.database.features)
    rows, costs = search.nearest(np.array(queries * copies, np.float32))
    assert rows.tolist() == [line["row"] for line in lines] * copies
    assert costs[: len(lines)] == pytest.approx([line["cost"] for line in lines], abs=1e-5)
