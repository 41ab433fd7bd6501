"""The zip that Blender installs."""

import tomllib
import zipfile
from pathlib import Path

from . import ROOT

_PACKAGE = ROOT / "blender_animator"
_MANIFEST = ROOT / "blender_manifest.toml"


def build_zip(folder: Path) -> Path:
    """Write the package's files, the C++ runtime, the manifest and the licences. The same tree gives the same bytes."""
    manifest = tomllib.loads(_MANIFEST.read_text(encoding="utf-8"))
    files = {path.relative_to(_PACKAGE).as_posix(): path for path in _PACKAGE.rglob("*") if _is_shipped(path)}
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    parts = settings["tool"]["setuptools"]["package-data"]["blender_animator.cpp"]
    library = (path for part in parts for path in (ROOT / "cpp").glob(part) if _is_shipped(path))
    for path in (*library, _MANIFEST, ROOT / "LICENSE.md", *(ROOT / "LICENSES").iterdir()):
        files[path.relative_to(ROOT).as_posix()] = path

    folder.mkdir(parents=True, exist_ok=True)
    target = folder / f"{manifest['id']}-{manifest['version']}.zip"
    with zipfile.ZipFile(target, "w") as archive:
        for name, path in sorted(files.items()):
            entry = zipfile.ZipInfo(name)  # dated 1980, not today
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
    return target


def _is_shipped(path: Path) -> bool:
    parts = path.relative_to(ROOT).parts
    return path.is_file() and not any(part == "__pycache__" or part.startswith(".") for part in parts)
