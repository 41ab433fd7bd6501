import errno
import itertools
import json
import os
import subprocess
import sys
import threading

import pytest

from blender_animator.formats import AnimatorError, Report, load_character
from blender_animator.formats.export.writing import ExportOptions, write_export
from blender_animator.formats.folder.checksums import checksum
from blender_animator.formats.folder.transaction import transaction
from blender_animator.model.errors import Cancelled
from tests.support.engine_files import contents, export, hero, put
from tests.support.shared import ROOT

KILLED = """
import os, sys
from pathlib import Path
from tests.support.engine_files import export, hero

def die(event, arguments):
    if event == sys.argv[2] and str(arguments[int(event == "os.rename")]).endswith(sys.argv[3]):
        os._exit(9)

sys.addaudithook(die)
export(hero("Run", "Jump", seed=1, shear=0.1), Path(sys.argv[1]))
"""


@pytest.fixture
def previous(tmp_path):
    export(hero("Idle", "Run"), tmp_path)
    return contents(tmp_path)


def export_another(out, report):
    write_export(hero("Run", "Jump", seed=1, shear=0.1), out, ExportOptions(), report)


@pytest.mark.parametrize("error", [OSError(errno.EACCES, "in use"), KeyboardInterrupt()])
def test_a_failure_at_any_rename_keeps_the_previous_export(tmp_path, previous, monkeypatch, error):
    real = os.replace
    for failing in itertools.count():
        calls = itertools.count()

        def replace(source, target, calls=calls, failing=failing):
            if next(calls) == failing:
                raise error
            real(source, target)

        monkeypatch.setattr(os, "replace", replace)
        try:
            export_another(tmp_path, Report())
        except (AnimatorError, KeyboardInterrupt):
            assert contents(tmp_path) == previous
        else:
            break
    assert failing > 5 and sorted(path.name for path in tmp_path.iterdir()) == ["Models", "Textures"]


@pytest.mark.parametrize("file", ["Hero.mesh", "Hero.dds", "Hero.export.json"])
def test_a_cancel_keeps_the_previous_export_and_makes_no_new_folder(tmp_path, previous, file):
    def cancel(_share, doing):
        if file in doing:
            raise Cancelled

    for out in (tmp_path, tmp_path / "new/folder"):
        with pytest.raises(Cancelled):
            export_another(out, Report(on_progress=cancel))
    assert contents(tmp_path) == previous and not (tmp_path / "new").exists()


@pytest.mark.parametrize(("event", "file", "renaming"), [("open", "4.part", False), ("os.rename", "Hero.dds", True)])
def test_a_killed_export_loses_nothing(tmp_path, previous, event, file, renaming):
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path, event, file], cwd=ROOT, timeout=120).returncode == 9
    report = Report()
    load_character(tmp_path / "Models/Hero", report)
    assert (previous.items() <= contents(tmp_path).items()) != renaming
    assert any("unfinished" in warning for warning in report.warnings) == renaming
    with pytest.raises(AnimatorError, match="frames"):
        export(hero("Run"), tmp_path, max_frames=2)
    assert contents(tmp_path) == previous


def test_a_folder_in_a_files_place_is_refused(tmp_path, previous):
    (tmp_path / "Models/Hero/Jump.clip").mkdir()
    with pytest.raises(AnimatorError, match=r"Jump\.clip: a folder has that name\. Nothing was changed"):
        export_another(tmp_path, Report())
    assert contents(tmp_path) == previous


def test_two_exports_of_one_model_do_not_mix(tmp_path):
    with transaction(tmp_path, "Hero", Report()) as changes:
        changes.files[tmp_path / "first"] = b"1"
        with pytest.raises(AnimatorError, match="Another export of Hero"):
            export_another(tmp_path, Report())
    assert contents(tmp_path) == {"first": b"1"}


def test_files_that_did_not_change_are_not_touched(tmp_path, previous):
    mesh = tmp_path / "Models/Hero/Hero.mesh"
    os.utime(mesh, (1e9, 1e9))
    export(hero("Idle", "Run", seed=1), tmp_path)
    assert mesh.stat().st_mtime == 1e9 and contents(tmp_path) != previous


def test_a_file_that_another_program_has_open_is_waited_for_and_blocks_no_later_export(tmp_path, previous):
    """Only Windows minds an open file."""
    with (tmp_path / "Models/Hero/Hero.dds").open("rb"):
        if sys.platform == "win32":
            with pytest.raises(AnimatorError, match=r"Hero\.dds: another program has it open"):
                export_another(tmp_path, Report())
            assert contents(tmp_path) == previous
        export(hero("Idle", "Run"), tmp_path, extra_files={"new.txt": b"1"})
    with (tmp_path / "Models/Hero/Hero.dds").open("rb") as held:
        threading.Timer(0.5, held.close).start()
        export_another(tmp_path, Report())
    assert [clip.name for clip in load_character(tmp_path / "Models/Hero").clips] == ["Run", "Jump"]


def test_a_journal_reaches_no_other_file_outside_the_folder(tmp_path):
    (mine,) = put(tmp_path, {"mine.txt": b"mine"})
    rows = [["../mine.txt", "0.old", checksum(b"mine")], str(mine)]
    put(tmp_path / "out/.Hero.exporting", {"journal": json.dumps(rows), "0.old": b"other"})
    export(hero(), tmp_path / "out")
    assert mine.read_bytes() == b"mine"


def test_a_journal_of_the_first_release_is_still_undone(tmp_path, previous):
    (mesh,) = put(tmp_path, {"Models/Hero/Hero.mesh": b"new"})
    put(tmp_path / ".Hero.exporting", {"journal": json.dumps([str(mesh)]), "0.old": previous["Models/Hero/Hero.mesh"]})
    with transaction(tmp_path, "Hero", Report()):
        assert previous.items() <= contents(tmp_path).items()
