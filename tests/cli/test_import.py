from blender_animator.cli.main import main
from blender_animator.formats.export.writing import ExportOptions, write_export
from blender_animator.model.errors import Report
from tests.support.engine_files import contents, mesh_file, put
from tests.support.importing import deformation_error, limb_character


def test_files_become_a_scene(blender, tmp_path):
    write_export(limb_character(), tmp_path, ExportOptions(), Report())
    model, scene = tmp_path / "Models/Limb", tmp_path / "new folder/한.blend"
    assert main(["import", str(model / "Limb.mesh"), str(model / "At30.clip"), "--out", str(scene)]) == 0
    blender.ops.wm.open_mainfile(filepath=str(scene))
    assert deformation_error(blender, blender.data.objects["Limb"], limb_character()) < 2e-5


def test_a_refusal_keeps_the_previous_scene(blender, tmp_path, capfd):
    scene, mesh = tmp_path / "scene.blend", tmp_path / "cut.mesh"
    scene.write_text("earlier work")
    mesh.write_bytes(b"\x05\0\0\0")
    assert main(["import", str(mesh), "--out", str(scene)]) == 1
    assert "cut.mesh" in capfd.readouterr().err
    assert scene.read_text() == "earlier work"


def test_out_must_be_a_blend_file(tmp_path, capfd):
    assert main(["import", "hero.mesh", "--out", str(tmp_path / "hero.mesh")]) == 1
    assert "ends in .blend" in capfd.readouterr().err


def test_clips_that_stay_behind_are_named(blender, tmp_path, capfd):
    write_export(limb_character(), tmp_path, ExportOptions(), Report())
    model = tmp_path / "Models/Limb"
    (model / "Unlisted.clip").write_bytes((model / "At30.clip").read_bytes())
    assert main(["import", str(model / "Limb.mesh"), "--out", str(tmp_path / "scene.blend")]) == 0
    assert "were not loaded: 'Unlisted.clip'." in capfd.readouterr().err


def test_a_scene_that_is_there_already_is_kept(addon, tmp_path, capfd):
    (mesh,) = put(tmp_path, {"Hero.mesh": mesh_file()})
    out = tmp_path / "art"
    for mine in (b"first", b"second"):
        put(out, {"hero.blend": mine, "hero.blend1": b"older"})
        assert main(["import", str(mesh), "--out", str(out / "hero.blend")]) == 0
    files = contents(out)
    assert files.pop("hero.blend") != b"second" and str(out / "hero.blend.2.bak") in capfd.readouterr().err
    assert files == {"hero.blend.bak": b"first", "hero.blend.2.bak": b"second", "hero.blend1": b"older"}
