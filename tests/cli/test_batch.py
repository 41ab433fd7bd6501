import json
import shutil

import numpy as np
import pytest

from blender_animator.cli.batch.jobs import jobs_in
from blender_animator.cli.batch.ledger import FILE_NAME, Ledger
from blender_animator.formats.png import encode_png
from blender_animator.model.errors import AnimatorError
from tests.support.command import blender_animator


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name, encoding="utf-8")


def batch(folder, *flags, expect=0):
    ended = blender_animator("batch", "art", "--out", "game", "--json", *flags, cwd=folder, expect=expect)
    assert "Traceback" not in ended.stderr
    return {entry["name"]: entry for entry in json.loads(ended.stdout)["characters"]}, ended.stderr


def statuses(results):
    return {name: entry["status"] for name, entry in results.items()}


def paint(path, grey):
    path.write_bytes(encode_png(np.full((2, 2, 4), (grey, grey, grey, 255), np.uint8)))


def save_puppet(bpy, path, texture=None):
    from tests.support.rigs import Puppet

    path.parent.mkdir(parents=True, exist_ok=True)
    puppet = Puppet()
    if texture:
        paint(texture, 10)
        material = bpy.data.materials.new("Skin")
        if not material.node_tree:
            material.use_nodes = True
        image = material.node_tree.nodes.new("ShaderNodeTexImage")
        image.image = bpy.data.images.load(str(texture))
        material.node_tree.links.new(image.outputs[0], material.node_tree.nodes["Principled BSDF"].inputs[0])
        puppet.body.data.materials.append(material)
    bpy.ops.wm.save_as_mainfile(filepath=str(path))


def test_finds_models_with_their_animations(tmp_path):
    touch(tmp_path, "Hero.FBX", "hero@Run.fbx", "Hero@Wave.bvh", "Hero.blend1", "notes.txt", ".git/x.glb")
    touch(tmp_path, "deep/Orc.mesh", "deep/Idle.clip", "deep/Alone@Run.fbx", "out/Models/Hero/Hero.mesh")
    found = {job.name: {path.name for path in job.more} for job in jobs_in(tmp_path, tmp_path / "out")}
    assert found == {"Hero": {"hero@Run.fbx", "Hero@Wave.bvh"}, "Orc": {"Idle.clip"}, "Alone@Run": set()}


def test_sources_with_one_export_name_are_all_refused(tmp_path):
    touch(tmp_path, "a/Hero.fbx", "b/HERO.glb", "Orc.glb")
    refusals = {job.source.name: job.refusal for job in jobs_in(tmp_path, tmp_path / "out")}
    assert "HERO.glb" in refusals["Hero.fbx"]
    assert "Hero.fbx" in refusals["HERO.glb"]
    assert not refusals["Orc.glb"]


@pytest.mark.parametrize(("folder", "why"), [("none", "not a folder"), ("empty", "holds no"), ("Models", "overwrite")])
def test_refuses_a_wrong_folder(tmp_path, folder, why):
    touch(tmp_path, "empty/notes.txt", "Models/Orc/Orc.mesh")
    with pytest.raises(AnimatorError, match=why):
        jobs_in(tmp_path / folder, tmp_path)


@pytest.mark.parametrize(
    "change",
    [
        lambda root: (root / "art/Hero.fbx").write_text("edited"),
        lambda root: (root / "art/skin.png").write_text("edited"),
        lambda root: touch(root, "art/missing.png"),
        lambda root: touch(root, "art/Hero@Run.fbx"),
        lambda root: (root / "game/Models/Hero/Hero.mesh").write_text("edited"),
        lambda root: (root / "game/Textures/Hero/Hero.xml").unlink(),
        lambda root: (root / "game" / FILE_NAME).write_text("[]"),
        lambda root: (root / "game" / FILE_NAME).write_bytes(b"\xff{"),
    ],
)
def test_any_change_ends_a_skip_but_a_move_does_not(tmp_path, change):
    def opened(root, **options):
        return Ledger(root / "art", root / "game", options), jobs_in(root / "art", root / "game")[0]

    first, moved = tmp_path / "first", tmp_path / "moved"
    touch(first, "art/Hero.fbx", "art/skin.png", "game/Models/Hero/Hero.mesh", "game/Textures/Hero/Hero.xml")
    ledger, job = opened(first)
    ledger.remember(
        job, ledger.entry_for(job, ledger.recipe(job), [first / "art/skin.png", first / "art/missing.png"], [])
    )
    shutil.move(first, moved)
    assert Ledger.unchanged(*opened(moved))
    assert not Ledger.unchanged(*opened(moved, locomotion=True))
    change(moved)
    assert not Ledger.unchanged(*opened(moved))


def test_carries_on_past_a_bad_file_then_redoes_only_what_changed(blender, tmp_path):
    art = tmp_path / "art"
    save_puppet(blender, art / "Hero.blend", texture=tmp_path / "skin.png")
    blender.ops.export_scene.gltf(filepath=str(art / "Orc.gltf"), export_format="GLTF_SEPARATE")
    touch(art, "Broken.fbx")

    results, said = batch(tmp_path, expect=1)
    assert statuses(results) == {"Broken": "failed", "Hero": "exported", "Orc": "exported"}
    assert "3/3" in said
    assert "Broken.fbx" in said.partition("error: 1 of 3")[2]
    assert (tmp_path / "game/Models/Hero/Move.clip").exists()
    ledger = json.loads((tmp_path / "game" / FILE_NAME).read_text())["exports"]
    assert set(ledger["Orc"]["inputs"]) | {"Orc.gltf"} == {"Orc.gltf", "Orc.bin", "skin.png"}

    (art / "Broken.fbx").unlink()
    paint(tmp_path / "skin.png", 200)
    assert statuses(batch(tmp_path)[0]) == {"Hero": "exported", "Orc": "unchanged"}
    table = blender_animator("batch", art, "--out", tmp_path / "game").stdout
    assert table.endswith("0 exported, 2 unchanged, 0 failed.\n")


def test_survives_a_crash_and_a_hang(blender, tmp_path):
    art = tmp_path / "art"
    save_puppet(blender, art / "Good.blend")
    script = blender.data.texts.new("on_load.py")
    script.use_module = True
    for name, text in (("Hangs", "import time; time.sleep(300)"), ("Dies", "import os; os._exit(9)")):
        script.from_string(text)
        blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / f"{name}.blend"))

    shutil.move(tmp_path / "Dies.blend", art)
    results, _ = batch(tmp_path, "--trust-scripts", "--jobs", 1, expect=1)
    assert statuses(results) == {"Dies": "failed", "Good": "exported"}
    assert "exit code 9" in results["Dies"]["error"]

    (art / "Dies.blend").unlink()
    shutil.move(tmp_path / "Hangs.blend", art)
    results, _ = batch(tmp_path, "--trust-scripts", "--timeout", 3, expect=1)
    assert statuses(results) == {"Good": "unchanged", "Hangs": "failed"}
    assert "--timeout" in results["Hangs"]["error"]
    assert statuses(batch(tmp_path, "--trust-scripts", "--force", "--timeout", 0.01, expect=1)[0])["Good"] == "failed"
