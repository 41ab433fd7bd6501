import json
import os
import re
import shutil

import pytest

from blender_animator.cli.main import main
from blender_animator.formats import load_character
from blender_animator.model.graph import graph_of_clips
from blender_animator.model.mesh import DetailLevel
from tests.support.engine_files import SCENE, clip_file, export, hero, mesh_file, put, triangle
from tests.support.shared import ROOT


def inspect(path, capsys):
    assert main(["inspect", str(path), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_it_gives_the_dialect_contents_and_problems(tmp_path, capsys):
    files = {
        "Hero.mesh": mesh_file(vertices=triangle(weights=(0.5, 0, 0, 0)), dialect="aabb"),
        "Run.clip": clip_file(rate=29.97, dialect="no-duration"),
        "level.xml": SCENE,
    }
    mesh, clip, scene = (inspect(path, capsys) for path in put(tmp_path, files))
    assert (mesh["dialect"], mesh["triangles"], mesh["bones"][2]) == ("aabb", 1, {"name": "Hand", "parent": 1})
    assert "don't sum to 1" in mesh["problems"][0]
    assert (clip["dialect"], clip["clips"][0]["frames"], clip["clips"][0]["rate"]) == ("no-duration", 2, 29.97)
    assert [(row["object"], row["events"]) for row in scene["animators"]] == [
        ("Player", ["Player::Step"]),
        ("Twin", []),
    ]


def test_it_reads_every_file_of_an_export_and_finds_no_problem(tmp_path, capsys):
    export(hero("Run", graph=graph_of_clips(["Run"]), detail_levels=(DetailLevel(hero().meshes, 9.0),)), tmp_path)
    paths = [path for path in tmp_path.rglob("*.*") if path.suffix not in (".png", ".bin")] + [tmp_path / "Models/Hero"]
    results = [inspect(path, capsys) for path in paths]
    kinds = {"mesh", "clip", "materials", "descriptor", "animator", "character", "graph", "texture", "data", "model"}
    assert {facts["kind"] for facts in results} == kinds and not any(facts["problems"] for facts in results)
    texture = inspect(tmp_path / "Models/Hero/Hero.dds", capsys)
    assert (texture["bones"], texture["frames"], texture["clips"]) == (7, 4, 1)
    for path in paths:
        assert main(["inspect", str(path)]) == 0 and capsys.readouterr().out.endswith("problems: none\n")


@pytest.mark.parametrize(("name", "cause"), [("cut.mesh", "cut off"), ("absent.clip", "no such file")])
def test_a_refusal_exits_1_and_leaves_standard_output_empty(tmp_path, capsys, name, cause):
    put(tmp_path, {"cut.mesh": mesh_file()[:-9]})
    assert main(["inspect", str(tmp_path / name), "--json"]) == 1
    out, error = capsys.readouterr()
    assert not out and name in error and cause in error


def swap(name, pattern, text):
    return lambda folder: (folder / name).write_text(re.sub(pattern, text, (folder / name).read_text(), count=1))


def lose(*names):
    return lambda folder: [(folder / name).unlink() for name in names]


IN_THE_GRAPH = [
    (swap("Classic.graph.json", '"entry": "[^"]+"', '"entry": "gone"'), "no entry state"),
    (swap("Classic.graph.json", '"source": "[^"]+"', '"source": "gone"'), "one of its states is missing"),
    (swap("Classic.graph.json", '"parameter": "[^"]+"', '"parameter": "gone"'), "parameter is missing"),
    (lose("Walk.clip", "Classic.model.xml"), "plays 'Walk'"),
]
ELSEWHERE = [
    (swap("Classic.animator.xml", r'animIndex="\d"', 'animIndex="9"'), "animIndex 9"),
    (lose("../../Textures/Classic/SamplePalette.png"), "SamplePalette.png is missing"),
    (lose("../../Textures/Classic/Classic.xml"), "material file of Classic.mesh is missing"),
    (lose("Classic.graph.json"), "'Classic.graph.json', which are missing"),
    (lambda folder: os.truncate(folder / "Classic.dds", 999), "cut off"),
    (lambda folder: os.truncate(folder / "../../Textures/Classic/SamplePalette.png", 99), "cut off"),
]


@pytest.mark.parametrize(("damage", "cause"), IN_THE_GRAPH + ELSEWHERE)
def test_a_damaged_folder_does_not_pass(tmp_path, capsys, damage, cause):
    folder = shutil.copytree(ROOT / "tests/released/v1/export", tmp_path / "out") / "Models/Classic"
    assert not inspect(folder, capsys)["damaged"]
    damage(folder)
    assert main(["inspect", str(folder), "--json"]) == 1
    assert any(cause in problem for problem in json.loads(capsys.readouterr().out)["problems"])
    if (damage, cause) in IN_THE_GRAPH:
        with pytest.warns(UserWarning, match=cause):
            load_character(folder)
