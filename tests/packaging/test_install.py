"""Installs the package as a user would, and runs it far from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile

import pytest
from PIL import Image

from blender_animator.formats.export.cpp_library import library_files
from devtools.environment import python_in
from tests.support.command import blender_animator
from tests.support.shared import ROOT

pytestmark = pytest.mark.packaging


def call(*command, cwd, expect=0):
    env = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "GIT_"))}
    ended = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=400)
    assert ended.returncode == expect, ended.stdout + ended.stderr
    return ended


class Installation:
    """A new virtual environment with `source` and its dependencies in it."""

    def __init__(self, folder, source):
        self.folder, self.python = folder, python_in(folder / "venv")
        venv.create(folder / "venv", symlinks=os.name != "nt")
        call(sys.executable, "-m", "pip", "--python", self.python, "install", "--no-compile", *source, cwd=folder)
        self.site = next((folder / "venv").rglob("site-packages"))

    def borrow_blender(self):
        """Stands in for the `blender` extra's download of 1 GB: the real bpy, from the environment of the tests."""
        (self.site / "borrowed.pth").write_text(sysconfig.get_path("platlib"), encoding="utf-8")

    def run(self, *arguments, expect=0):
        return call(self.python.with_name("blender-animator"), *arguments, cwd=self.folder, expect=expect)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, committed in a repository of its own."""
    copy = tmp_path_factory.mktemp("repository")
    for name in call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).stdout.split(
        "\0"
    ):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Working tree"]):
        call("git", *command, cwd=copy)
    return copy


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", repository, cwd=folder)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def without_blender(wheel, tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("numpy_only"), [wheel])


def test_the_wheel_holds_what_the_zip_does(wheel, extension_zip):
    with zipfile.ZipFile(wheel) as built, zipfile.ZipFile(extension_zip) as extension:
        package = {name.partition("/")[2] for name in built.namelist() if ".dist-info/" not in name}
        metadata = built.read(next(name for name in built.namelist() if name.endswith("METADATA"))).decode()
        assert package == {
            name for name in extension.namelist() if not name.startswith(("LICENSE", "blender_manifest"))
        }
        assert any(name.endswith("LICENSES/MIT.txt") for name in built.namelist())
    assert "Provides-Extra: blender\nRequires-Dist: bpy" in metadata.replace("\r", "")


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_demo_runs_from_an_installation(route, wheel, repository, tmp_path):
    source = wheel if route == "wheel" else f"git+{repository.as_uri()}"
    installed = Installation(tmp_path, ["--no-deps", source])
    installed.borrow_blender()
    where = call(installed.python, "-c", "import blender_animator as b; print(b.__file__)", cwd=tmp_path).stdout
    assert where.startswith(str(installed.site))
    installed.run("demo", "--out", "made")
    assert {".mesh", ".clip", ".dds", ".xml", ".hlsl", ".blend"} <= {path.suffix for path in tmp_path.glob("made/**/*")}
    (picture,) = tmp_path.glob("made/*.png")
    assert len(Image.open(picture).getcolors(2**24)) > 50


def test_it_depends_only_on_what_blender_ships(without_blender):
    assert {path.name.split("-")[0] for path in without_blender.site.glob("*.dist-info")} == {
        "blender_animator",
        "charset_normalizer",
        "numpy",
    }


def test_an_installation_copies_the_cpp_library(without_blender):
    without_blender.run("cpp-library", "--out", "Game")
    for name, path in library_files().items():
        assert (without_blender.folder / "Game/BlenderAnimator" / name).read_bytes() == path.read_bytes()


def test_exports_play_without_blender(without_blender, demo_out, tmp_path):
    blender_animator("export", next(demo_out.glob("*.blend")), "--out", tmp_path, "--name", "Hero", "--locomotion")
    model = tmp_path / "Models" / "Hero"
    mesh = next(model.glob("*.mesh"))
    assert json.loads(without_blender.run("inspect", mesh, "--json").stdout)
    lines = without_blender.run("simulate", model, "--seconds", "1", "--dt", "0.1", "--json").stdout.splitlines()
    assert json.loads(lines[0])["kind"] == "enter"
    (without_blender.folder / "course.json").write_text('[{"seconds": 0.5, "move": [0, -1]}]')
    without_blender.run("drive", model, "--course", "course.json", "--out", "drive.npz")
    with zipfile.ZipFile(without_blender.folder / "drive.npz") as archive:
        assert "joints.npy" in archive.namelist()


@pytest.mark.parametrize("command", ["demo", "export", "import", "preview", "batch"])
def test_a_command_that_needs_blender_says_so(without_blender, demo_model, command):
    mesh = next(demo_model.glob("*.mesh"))
    arguments = {
        "demo": [],
        "export": [mesh, "--out", "made"],
        "import": [mesh, "--out", "made.blend"],
        "preview": [demo_model, "--image", "made.png"],
        "batch": [demo_model, "--out", "made"],
    }
    said = without_blender.run(command, *arguments[command], expect=1).stderr
    assert f"'{command}' needs Blender" in said
    assert "[blender]" in said
    assert "Traceback" not in said
