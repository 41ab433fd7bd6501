import json

import pytest

from blender_animator.cli.main import main
from blender_animator.formats.export.cpp_library import copy_cpp_library, library_files
from blender_animator.formats.folder.checksums import checksum
from blender_animator.model.errors import Report
from tests.support.shared import ROOT


def files_of(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def copied(tmp_path):
    assert main(["cpp-library", "--out", str(tmp_path / "Game")]) == 0
    return tmp_path / "Game" / "BlenderAnimator"


def test_the_copy_has_the_sources_and_their_licence_but_no_tests(copied):
    files = files_of(copied)
    assert files.pop("copied.json") and files == {name: path.read_bytes() for name, path in library_files().items()}
    assert {"CMakeLists.txt", "include/blender_animator/animator.h", "src/schema.inc"} <= files.keys()
    assert files["LICENSE.txt"] == (ROOT / "LICENSES/MIT.txt").read_bytes()
    assert not [name for name in files if name.startswith("tests")]


@pytest.mark.parametrize("inside", [False, True])
def test_copying_again_touches_nothing_even_after_git_changed_the_line_ends(copied, inside):
    source = copied / "src/pose.cpp"
    source.write_bytes(source.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    before, report = {path: path.stat().st_mtime_ns for path in copied.rglob("*") if path.is_file()}, Report()
    assert copy_cpp_library(copied if inside else copied.parent, report) == copied
    assert {path: path.stat().st_mtime_ns for path in copied.rglob("*") if path.is_file()} == before
    assert "up to date" in report.outcome and not report.warnings


def test_an_update_replaces_what_it_wrote_and_keeps_what_the_user_did(copied):
    fresh, record, outside = (
        files_of(copied),
        json.loads((copied / "copied.json").read_bytes()),
        copied.parent / "main.cpp",
    )
    for name in ("src/pose.cpp", "src/gone.cpp", "src/gone_but_edited.cpp", "../main.cpp"):
        (copied / name).write_bytes(b"older")
        record["files"][name] = checksum(b"older")
    (copied / "copied.json").write_text(json.dumps(record))
    for name in ("src/graph.cpp", "src/gone_but_edited.cpp", "notes.txt"):
        (copied / name).write_bytes(b"mine")
    copy_cpp_library(copied.parent, report := Report())
    kept = ["src/graph.cpp.bak", "src/gone_but_edited.cpp.bak", "notes.txt"]
    assert files_of(copied) == fresh | dict.fromkeys(kept, b"mine")
    assert outside.read_bytes() == b"older" and len(report.warnings) == 2


def test_a_folder_that_cant_be_made_is_refused(tmp_path, capsys):
    (tmp_path / "Game").write_bytes(b"a file")
    assert main(["cpp-library", "--out", str(tmp_path / "Game")]) == 1
    assert "Can't write" in capsys.readouterr().err


def test_the_operator_copies_it_too(blender, copied, tmp_path):
    assert blender.ops.blender_animator.copy_cpp_library(directory=str(tmp_path / "Other")) == {"FINISHED"}
    assert files_of(tmp_path / "Other" / "BlenderAnimator") == files_of(copied)
    with pytest.raises(RuntimeError, match="Choose the folder"):
        blender.ops.blender_animator.copy_cpp_library(directory="")
