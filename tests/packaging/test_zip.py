import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from blender_animator.formats.export.cpp_library import library_files
from devtools.extension import build_zip
from tests.support.shared import ROOT

pytestmark = pytest.mark.packaging


def test_blender_accepts_the_zip(extension_zip, addon):
    tool = next(Path(addon.utils.resource_path("LOCAL")).rglob("blender_ext.py"))
    ended = subprocess.run([sys.executable, tool, "validate", extension_zip], capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    assert "Success" in ended.stdout


def test_the_zip_holds_the_add_on_and_nothing_else(extension_zip):
    with zipfile.ZipFile(extension_zip) as archive:
        names = set(archive.namelist())
        manifest = tomllib.loads(archive.read("blender_manifest.toml").decode())
    assert {"__init__.py", "shaders/skinning.hlsl", "LICENSES/MIT.txt", "LICENSES/GPL-3.0-or-later.txt"} <= names
    assert not [name for name in names if Path(name).name.startswith(("test_", "conftest")) or "tests/" in name]
    library = {f"cpp/{name}" for name in library_files()}
    assert library == {name for name in names if name.startswith("cpp/")}
    assert {Path(name).suffix for name in names - library} <= {
        ".py",
        ".glsl",
        ".hlsl",
        ".toml",
        ".md",
        ".txt",
        ".json",
        ".po",
    }
    assert set(manifest["permissions"]) == {"files"}
    assert manifest["id"] == "blender_animator" and "blender" not in manifest["name"].lower()  # the platform's rule
    assert manifest["version"] == tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]


def test_the_same_tree_gives_the_same_zip(extension_zip, tmp_path):
    assert build_zip(tmp_path).read_bytes() == extension_zip.read_bytes()
