"""What every command says about files and places that it can't use."""

import pytest

from blender_animator.cli.main import main
from blender_animator.formats.export.writing import ExportOptions, write_export
from blender_animator.model.errors import Report
from tests.support.importing import limb_character

MESH = "Models/Limb/Limb.mesh"


@pytest.fixture
def refusal(tmp_path, monkeypatch, capfd):
    """Runs a command beside an export, and returns its standard error."""
    write_export(limb_character(), tmp_path, ExportOptions(), Report())
    monkeypatch.chdir(tmp_path)

    def run(command):
        before = set(tmp_path.rglob("*"))
        capfd.readouterr()
        assert main(command.split()) == 1
        out, err = capfd.readouterr()
        assert not out and "Traceback" not in err and "Errno" not in err
        assert set(tmp_path.rglob("*")) == before
        return err

    return run


@pytest.mark.parametrize("suffix", [".blend", ".fbx", ".glb", ".gltf", ".bvh", ".mesh"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n", "git lfs pull"),
        (b"\x89PNG" + bytes(range(256)), " again"),
    ],
    ids=["empty", "lfs", "picture"],
)
def test_a_source_that_is_not_what_it_seems(blender, refusal, tmp_path, suffix, content, cause):
    (tmp_path / f"Hero{suffix}").write_bytes(content)
    message = refusal(f"export Hero{suffix} --out game").splitlines()[-1]
    assert f"Hero{suffix}" in message and cause in message


def test_a_cut_off_mesh_is_described_in_its_own_dialect(refusal, tmp_path):
    whole = (tmp_path / MESH).read_bytes()
    (tmp_path / "cut.mesh").write_bytes(whole[: len(whole) * 3 // 4])
    assert "Read as 'standard', it is cut off" in refusal("inspect cut.mesh")


@pytest.mark.parametrize(
    "command", [f"export {MESH} --out taken", "batch Models --out taken", f"import {MESH} --out taken/deep/Limb.blend"]
)
def test_a_file_where_a_folder_should_be(blender, refusal, tmp_path, command):
    (tmp_path / "taken").write_text("mine")
    assert "taken is a file, not a folder" in refusal(command)


def test_a_folder_name_that_is_too_long(blender, refusal):
    assert "Check that the folder is writable" in refusal(f"export {MESH} --out {'x' * 300}")


def test_more_instances_than_memory_holds(refusal):
    assert "--instances" in refusal("simulate Models/Limb --seconds 1 --instances 99999999999")


@pytest.mark.parametrize("command", ["", "export a.fbx --out x --scale 0", "inspect a.mesh --bogus", "preview a"])
def test_wrong_arguments_are_a_refusal_of_one_line(capsys, command):
    with pytest.raises(SystemExit) as stop:
        main(command.split())
    out, err = capsys.readouterr()
    assert stop.value.code == 1 and not out and err.count("\n") == 1 and "--help" in err
