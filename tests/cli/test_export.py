"""The `export` command."""

import json
import subprocess
import sys

import numpy as np
import pytest

from blender_animator.cli.main import main
from blender_animator.formats import load_character
from tests.support.rigs import BONES, Puppet, add_action, add_material, add_prop, changed


@pytest.fixture
def source(blender, tmp_path):
    puppet = Puppet()
    puppet.key(None, "location", {1: (0, 0, 0), 7: (0, -3, 0)}, interpolation="LINEAR")
    for name in ("Idle", "Wave"):
        add_action(puppet.rig, name)
    puppet.add_control("socket", (1, 0, 1), "hand")
    for name in ("Axe", "Hat"):
        add_material(add_prop(puppet.rig, "hand", name), name)
    changed(puppet.settings, sample_rate=48, parts="ANIMATOR")
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "Hero.blend"))
    return tmp_path / "Hero.blend"


def run(source, *flags):
    return main(["export", str(source), "--out", str(source.parent / "out"), *flags])


def test_it_exports_everything_by_the_saved_settings(source, capsys):
    assert run(source) == 0
    character = load_character(source.parent / "out" / "Models" / "Hero")
    assert [(clip.name, clip.rate) for clip in character.clips] == [("Idle", 48), ("Move", 48), ("Wave", 48)]
    assert "Exported 'Hero' (6 bones, 96 triangles, 3 clips)" in capsys.readouterr().err


def test_flags_override_them(source, capsys):
    flags = "--name Big --scale 2 --rate 24 --leave-out Hat --keep-bone socket --single-material --check"
    assert run(source, *flags.split(), "--clip", "Wave", "--clip", "Move", "--in-place", "all") == 0
    character = load_character(source.parent / "out" / "Models" / "Big")
    assert [(clip.name, clip.frames) for clip in character.clips] == [("Wave", 7), ("Move", 7)]
    assert {*character.skeleton.names} == {*BONES, "socket"} and len(character.materials) == 1
    assert [mesh.name for mesh in character.meshes] == ["Axe", "Body"]
    assert character.skeleton.bind[0, 2, 3] == pytest.approx(1.6)
    np.testing.assert_allclose(*character.clips[1].keys.translation[[0, -1], 0, :2], atol=1e-5)
    assert "The files match Blender" in capsys.readouterr().err


def test_one_clip_is_added_to_an_export(source):
    assert run(source, "--clip", "Wave") == run(source, "--only-clip", "Idle") == 0
    assert [clip.name for clip in load_character(source.parent / "out" / "Models" / "Hero").clips] == ["Wave", "Idle"]


def test_flags_take_a_short_clip_name_unless_two_clips_have_it(blender, source, capsys):
    for name, whole in {"Idle": "A|Hit", "Wave": "B|Hit", "Move": "Rig|Rig|Move"}.items():
        blender.data.actions[name].name = whole
    blender.ops.wm.save_mainfile()
    assert run(source, "--clip", "Move", "--in-place", "Move") == run(source, "--only-clip", "B|Hit") == 0
    clips = load_character(source.parent / "out" / "Models" / "Hero").clips
    assert [clip.name for clip in clips] == ["Rig|Rig|Move", "B|Hit"]
    assert run(source, "--clip", "Hit") != 0
    assert "'Hit' could mean 'A|Hit'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--clip", "wave"], "no action called 'wave'. It has 'Wave'"),
        (["--keep-bone", "sock"], "no bone called 'sock'. It has 'socket'"),
        (["--leave-out", "Cape"], "no mesh called 'Cape'"),
        (["--atlas-size", "5"], "Give 64 to 16384"),
        (["--max-frames", "10"], "--max-frames"),
        (["--only-animator"], "Export everything once"),
        (["--name", " "], "needs a name"),
    ],
)
def test_refusals_name_the_file_and_the_way_out(source, capsys, flags, words):
    assert run(source, *flags) == 1
    message = capsys.readouterr().err.splitlines()[-1]
    assert words in message and "Hero.blend" in message
    assert not [path for path in (source.parent / "out").rglob("*") if path.is_file()]


@pytest.mark.parametrize("file", ["khronos/Fox.glb", "quaternius/KnightCharacter.blend"])
def test_real_characters_pass_the_independent_comparison(blender, shared, tmp_path, file):
    source = scene = shared / "data" / "characters" / file
    if source.suffix == ".glb":
        blender.ops.import_scene.gltf(filepath=str(source))
        blender.ops.wm.save_as_mainfile(filepath=str(scene := tmp_path / "scene.blend"))
    assert main(["export", str(source), "--out", str(tmp_path)]) == 0
    command = [sys.executable, shared / "tools" / "compare_with_blender.py", scene, tmp_path, source.stem]
    compared = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert compared.returncode == 0, compared.stdout + compared.stderr


def test_runtime_only_lifts_the_classic_limits_and_every_command_takes_its_file(source, capsys):
    limits = "--max-bones", "2", "--max-frames", "3"
    assert run(source, *limits) == 1 and "--runtime-only" in capsys.readouterr().err
    assert run(source, *limits, "--runtime-only", "--precision", "0.002", "--check") == 0
    said = capsys.readouterr().err
    assert "for a Precision of 2 mm" in said and "The files match Blender" in said and "warning" not in said
    assert {path.suffix for path in (source.parent / "out").rglob("*.*")} == {".character", ".png"}
    file = (source.parent / "out/Models/Hero/Hero.character").rename(source.parent / "Hero.character")
    assert main(["simulate", str(file), "--seconds", "1"]) == 0 and "enter  Idle" in capsys.readouterr().out
    assert main(["inspect", str(file), "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["kind"], facts["precision"], len(facts["clips"])) == ("character", 0.002, 3)
    assert 0 < facts["worst_error"] <= 0.002 and "weren't found" in facts["problems"][0]


def test_a_static_model_has_a_runtime_file_too(blender, tmp_path, capsys):
    blender.ops.mesh.primitive_cube_add(location=(1, 2, 3), rotation=(0.3, 0, 0))
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "Crate.blend"))
    assert run(tmp_path / "Crate.blend", "--runtime-only", "--check") == 0
    assert "The files match Blender" in capsys.readouterr().err
