"""An export replaces only what it wrote and nobody has changed. All else is first kept in a backup."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from blender_animator.formats import AnimatorError, load_character
from blender_animator.formats.export.writing import Game, Parts
from blender_animator.formats.png import encode_png
from blender_animator.model.graph import graph_of_clips
from blender_animator.model.mesh import Image, Material
from tests.support.engine_files import SCENE, contents, export, hero, put, put_game
from tests.support.shared import ROOT

KILLED_AT_THE_END = """
import os, sys
from pathlib import Path
from tests.formats.export.test_users_files import hero, to_game

sys.addaudithook(lambda event, what: event == "os.remove" and str(what[0]).endswith("journal") and os._exit(9))
to_game(Path(sys.argv[1]), hero("Jump", name=sys.argv[2]), sys.argv[3])
"""


def painted(shade):
    return encode_png(np.full((2, 2, 4), shade, np.uint8))


def version(number, out, **options):
    """Every file differs from that of another version."""
    clips = ["Run", *(f"Extra{n}" for n in range(number))]
    materials = (Material("Skin", Image("skin.png", painted(number)), diffuse=(number / 9, 0, 0, 1)),)
    character = hero(*clips, seed=number, shear=number / 9, materials=materials, graph=graph_of_clips(clips))
    return " ".join(export(character, out, extra_files={"skinning.hlsl": b"%d\n" % number}, **options).warnings)


def backups(folder):
    return {name: data for name, data in contents(folder).items() if name.endswith(".bak")}


def to_game(root, character, name="", **options):
    game = Game(root / "Resource/Model", root / "Resource/Scene/level.xml", name)
    return " ".join(export(character, root / "Resources", game=game, **options).warnings)


@pytest.mark.parametrize("runtime_only", [False, True])
def test_each_edited_file_is_kept_every_time_and_untouched_ones_never_are(tmp_path, runtime_only):
    for number in range(2):
        assert not version(number, tmp_path / "clean", runtime_only=runtime_only)
    for place, name in enumerate(contents(tmp_path / "clean")):
        out, kept = shutil.copytree(tmp_path / "clean", tmp_path / str(place)), {}
        for number, ending in ((2, ".bak"), (3, ".2.bak")):
            kept[name + ending] = (out / name).read_bytes() + b"mine" * number
            (out / name).write_bytes(kept[name + ending])
            said = version(number, out, runtime_only=runtime_only)
            assert kept.items() <= backups(out).items() and (str(out / name) + ending in said or "export.json" in name)
        assert backups(out) == kept or name.endswith(".character" if runtime_only else ".export.json")


def test_someone_elses_files_are_kept_before_they_are_replaced_or_removed(tmp_path):
    theirs = {f"Models/Hero/{name}": name.encode() for name in ("Hero.graph.json", "Hero.mesh", "Hero.detail.bin")}
    put(tmp_path, theirs)
    export(hero("Run"), tmp_path)
    assert backups(tmp_path) == {f"{name}.bak": data for name, data in theirs.items()}
    assert load_character(tmp_path / "Models/Hero").clips[0].name == "Run"


def test_a_refused_export_leaves_no_backup(tmp_path):
    version(0, tmp_path)
    put(tmp_path, {"Models/Hero/Run.clip": b"mine"})
    (tmp_path / "Textures").rename(tmp_path / "Elsewhere")
    put(tmp_path, {"Textures": b"in the way"})
    before = contents(tmp_path)
    with pytest.raises(AnimatorError):
        version(1, tmp_path)
    assert contents(tmp_path) == before


def test_a_repainted_image_that_blender_then_uses_stays_the_users(tmp_path):
    version(0, tmp_path)
    (image,) = put(tmp_path, {"Textures/Hero/skin.png": painted(1)})
    assert not version(1, tmp_path)
    export(hero("Run"), tmp_path)
    assert image.read_bytes() == painted(1)


def test_line_ends_that_git_changed_are_no_edit(tmp_path):
    version(0, tmp_path)
    texts = {name: data for name, data in contents(tmp_path).items() if name.endswith((".xml", ".json", ".hlsl"))}
    put(tmp_path, {name: data.replace(b"\n", b"\r\n") for name, data in texts.items()})
    assert not version(1, tmp_path) and not backups(tmp_path)


@pytest.mark.parametrize("name", ["Classic", "Layered", "Mover"])
def test_an_export_of_the_first_release_is_known_as_ours_unless_it_was_edited(tmp_path, name):
    for out in ("untouched", "edited"):
        shutil.copytree(ROOT / "tests/released/v1/export", tmp_path / out)
    texture = tmp_path / f"edited/Models/{name}/{name}.dds"
    mine = texture.read_bytes()[:-4] + np.float32(2).tobytes()
    texture.write_bytes(mine)
    for out in ("untouched", "edited"):
        export(hero("Run", name=name), tmp_path / out, extra_files={"skinning.hlsl": b"new"})
    assert not backups(tmp_path / "untouched") and list(backups(tmp_path / "edited").values()) == [mine]


@pytest.mark.parametrize("runtime_only", [False, True])
@pytest.mark.parametrize(("first", "second"), [("A:B", "A?B"), ("Hero", "HERO"), ("Élf", "Elf"), ("Orc", "Orc.")])
def test_two_names_with_one_file_name_do_not_share_a_folder(tmp_path, first, second, runtime_only):
    export(hero("Run", name=first), tmp_path, runtime_only=runtime_only)
    before = contents(tmp_path)
    with pytest.raises(AnimatorError, match=f"over the export of '{first}'"):
        export(hero("Jump", name=second), tmp_path)
    assert contents(tmp_path) == before
    assert not export(hero("Run", name=first, seed=1), tmp_path).warnings


def test_the_first_releases_folder_has_an_owner_too(tmp_path):
    out = shutil.copytree(ROOT / "tests/released/v1/export", tmp_path / "out")
    with pytest.raises(AnimatorError, match="over the export of 'Mover'"):
        export(hero(name="Mövér"), out)


DESCRIPTOR = """<?xml version="1.0"?>
<!-- 주인공 -->
<Model lod="2">
\t<Name>Hero</Name>
\t<Path>Hero\\Hero</Path> <!-- not Hero2 -->
\t<Shader>Toon</Shader>
\t<Material>Hero/Hero</Material>
\t<Collider radius="3"/>
\t<Animations>
\t\t<!-- moving -->
\t\t{}
\t</Animations>
</Model>
"""
RUN, IDLE = "<Animation>Hero/Run</Animation> <!-- fast -->", '<Animation loop="1">Hero/Idle</Animation>'
JUMP = "<Animation>Hero/Jump</Animation>"


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("cp949", "\r\n"), ("utf-16", "\r\n")])
@pytest.mark.parametrize(
    ("clips", "lines", "is_kept"),
    [
        (["Run", "Idle"], [RUN, IDLE], False),
        (["Run", "Idle", "Jump"], [RUN, IDLE, JUMP], False),
        (["Jump", "Idle", "Run"], [JUMP, IDLE, RUN], True),
        (["Idle"], [IDLE], True),
    ],
)
def test_a_games_descriptor_keeps_its_comments_and_elements(tmp_path, encoding, newline, clips, lines, is_kept):
    def text(rows):
        return DESCRIPTOR.format("\n\t\t".join(rows)).replace("\n", newline).encode(encoding)

    put_game(tmp_path)
    (path,) = put(tmp_path, {"Resource/Model/PlayerModel.xml": text([RUN, IDLE])})
    to_game(tmp_path, hero(*clips), "New")
    assert path.read_bytes() == text(lines)
    assert list(backups(tmp_path / "Resource").values()) == [text([RUN, IDLE])] * is_kept


def test_a_scene_is_kept_only_when_an_animator_that_is_not_ours_goes(tmp_path):
    scene = put_game(tmp_path)
    assert f"{scene.resolve()}.bak" in to_game(tmp_path, hero("Run", "Idle"), "Player")
    export(hero("Swim"), tmp_path / "Resources")
    to_game(tmp_path, hero("Run", "Idle", "Jump"), "Player")
    to_game(tmp_path, hero("Run"), "Player")
    assert list(backups(tmp_path / "Resource").values()) == [SCENE.encode()]
    scene.write_bytes(mine := scene.read_bytes().replace(b"<Animator>", b"<Animator><!-- tuned -->", 1))
    to_game(tmp_path, hero("Run", "Idle"), "Player")
    assert backups(scene.parent)["level.xml.2.bak"] == mine


def test_only_the_animator_goes_to_the_game(tmp_path):
    put_game(tmp_path)
    before = contents(tmp_path)
    to_game(tmp_path, replace(hero("Run"), graph=graph_of_clips(["Idle"])), "Player", parts=Parts.ANIMATOR)
    assert {name for name, data in before.items() if contents(tmp_path)[name] != data} == {"Resource/Scene/level.xml"}


def test_exports_into_one_scene_at_once_all_add_their_object(tmp_path):
    scene, names = put_game(tmp_path), [f"Orc{n}" for n in range(6)]
    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(lambda name: to_game(tmp_path, hero("Run", name=name)), names))
    assert set(names) <= {found.get("name") for found in ElementTree.parse(scene).getroot()}
    assert list(scene.parent.iterdir()) == [scene]


@pytest.mark.parametrize(("model", "name"), [("Hero", "Player"), ("Orc", "")])
@pytest.mark.parametrize("edited", [False, True])
def test_recovery_restores_the_descriptor_and_scene_and_keeps_later_edits(tmp_path, model, name, edited):
    put_game(tmp_path / "old")
    before = contents(tmp_path / "old")
    command = [sys.executable, "-c", KILLED_AT_THE_END, tmp_path / "old", model, name]
    assert subprocess.run(command, cwd=ROOT, timeout=120).returncode == 9
    root, clip = (tmp_path / "old").rename(tmp_path / "moved"), f"Resources/Models/{model}/Jump.clip"
    if edited:
        before["Resource/Scene/level.xml"] = (root / "Resource/Scene/level.xml").read_bytes() + b"<!-- mine -->"
        put(root, {"Resource/Scene/level.xml": before["Resource/Scene/level.xml"], clip: b"mine"})
    with pytest.raises(AnimatorError, match="frames"):
        export(hero("Run", name=model), root / "Resources", max_frames=2)
    assert {name: data for name, data in contents(root).items() if not name.endswith(".bak")} == before
    assert backups(root).get(f"{clip}.bak") == (b"mine" if edited else None)
