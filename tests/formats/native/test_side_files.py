import json

import numpy as np
import pytest

from blender_animator.formats import AnimatorError
from blender_animator.formats.native.arrays import array_files, read_array_file
from blender_animator.formats.native.graph import encode_graph, read_graph
from blender_animator.model import graph as g
from tests.support.engine_files import put
from tests.support.graphs import random_graph

# Users keep such files, so this text must load in every release.
VERSION_1 = """{"format": "blender-animator/graph", "version": 1, "blending": "local",
 "root_motion": true, "target": "full",
 "parameters": [{"id": "p", "name": "속도", "kind": "float", "default": 0.5, "source": "speed"}],
 "layers": [{"id": "l", "name": "Base", "entry": "a", "weight": 0.5, "additive": true, "mask": ["hand"],
  "states": [
   {"id": "a", "name": "A", "loop": false, "speed": 2, "speed_parameter": "p", "position": [1, 2],
    "motion": {"type": "clip", "clip": "Run", "events": [{"time": 0.25, "function": "S::M"}]}},
   {"id": "b", "name": "B", "motion": {"type": "blend_tree", "parameters": ["p"],
    "children": [{"motion": {"clip": "Run"}, "position": [3, 0]}]}},
   {"id": "c", "name": "C", "motion": {"type": "distance", "motion": {"clip": "Stop"}, "mode": "to_target"}},
   {"id": "d", "name": "D", "motion": {"type": "matching", "database": "Walks"}}],
  "transitions": [{"id": "t", "source": "*", "target": "b", "has_exit_time": false, "exit_time": 0.5, "offset": 0.1,
   "duration": 0.2, "interruptible": true, "to_self": true,
   "conditions": [{"parameter": "p", "comparison": "not_equal", "value": 3}]}]}]}"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
def test_a_version_1_graph_loads(tmp_path, encoding):
    states = (
        g.State("a", "A", g.ClipMotion("Run", (g.Event(0.25, "S::M"),)), False, 2, "p", (1, 2)),
        g.State("b", "B", g.BlendTree(("p",), (g.BlendChild(g.ClipMotion("Run"), (3, 0)),))),
        g.State("c", "C", g.DistanceMotion(g.ClipMotion("Stop"), g.DistanceMode.TO_TARGET)),
        g.State("d", "D", g.MatchingMotion("Walks")),
    )
    link = g.Transition("t", "*", "b", (g.Condition("p", g.Comparison.NOT_EQUAL, 3),), False, 0.5, 0.1, 0.2, True, True)
    parameter = g.Parameter("p", "속도", g.ParameterKind.FLOAT, 0.5, "speed")
    graph = g.Graph(
        (g.Layer("l", "Base", states, (link,), "a", 0.5, True, ("hand",)),), (parameter,), g.Blending.LOCAL, True
    )
    assert read_graph(put(tmp_path, {"a.json": VERSION_1.encode(encoding)})[0]) == graph
    assert read_graph(put(tmp_path, {"a.json": encode_graph(graph)})[0]) == graph


@pytest.mark.parametrize("seed", range(10))
def test_any_graph_comes_back_equal(tmp_path, seed):
    graph = random_graph(seed, layers=3)
    assert read_graph(put(tmp_path, {"a.json": encode_graph(graph)})[0]) == graph


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 3', "has version 3.*Update Blender Animator"),
        ("animator/graph", "animator/detail", "not a graph file"),
        ('"speed": 2', '"speed": NaN', "not a finite number"),
        ('"speed": 2', '"speed": "fast"', r"layers\[0\].states\[0\].speed must be a number"),
        ('"speed": 2', '"speed": "inf"', "speed must be a number, not 'inf'"),
        ('"type": "matching"', '"type": "magic"', "type must be one of"),
        ('"kind": "float"', '"kind": []', "kind must be one of"),
        ('"id": "t", ', "", r"transitions\[0\].id must be given"),
        ("[1, 2]", "[" * 100_000, "not valid JSON"),
    ],
    ids=lambda text: text[:20],
)
def test_a_damaged_or_newer_graph_is_refused_with_the_place(tmp_path, old, new, cause):
    with pytest.raises(AnimatorError, match=rf"a\.json.*{cause}"):
        read_graph(put(tmp_path, {"a.json": VERSION_1.replace(old, new)})[0])


ARRAYS = {
    "bytes": np.array([True, False, True]),
    "empty": np.zeros((0, 3)),
    "grid": np.arange(6, dtype=">f4").reshape(2, 3).T,
}


def test_arrays_are_raw_little_endian_and_aligned(tmp_path):
    files = array_files("a", "test", 1, {"answer": 42}, ARRAYS)
    assert json.loads(files["a.json"])["arrays"]["grid"] == {"type": "f32", "shape": [3, 2], "offset": 16}
    assert np.frombuffer(files["a.bin"], "<f4", 6, 16).tolist() == [0, 3, 1, 4, 2, 5]
    file = read_array_file(put(tmp_path, files)[0], "test", 1)
    assert file.data == {"answer": 42} and all(np.array_equal(file.arrays[name], ARRAYS[name]) for name in ARRAYS)
    with pytest.raises(AnimatorError, match="has shape"):
        file.array("grid", None, 3)


@pytest.mark.parametrize(
    "wrong", [{"shape": [10**12, 10**12]}, {"shape": [-1]}, {"offset": 40}, {"offset": -4}, {"type": "O"}]
)
def test_arrays_that_do_not_fit_their_bytes_are_refused(tmp_path, wrong):
    files = array_files("a", "test", 1, {}, ARRAYS)
    document = json.loads(files["a.json"])
    document["arrays"]["grid"] |= wrong
    with pytest.raises(AnimatorError, match="array 'grid' is described wrongly"):
        read_array_file(put(tmp_path, files | {"a.json": json.dumps(document)})[0], "test", 1)
