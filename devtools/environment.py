"""The virtual environment: one for each Python version, because each has its own Blender."""

from __future__ import annotations

import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

from . import ROOT, SetupError, debian, run

BPY_FOR_PYTHON = {"3.11": "bpy==4.5.*", "3.13": "bpy==5.2.*"}
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"


def python_in(venv: Path) -> Path:
    return venv / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def prepare(*groups: str) -> Path:
    """The environment's Python, with bpy and these dependency groups of pyproject.toml installed."""
    import tomllib

    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    wanted = {BPY_FOR_PYTHON[PYTHON], *settings["project"]["dependencies"]}
    wanted.update(*(settings["dependency-groups"][group] for group in groups))

    venv = ROOT / f".venv-{PYTHON}"
    record = venv / "installed.txt"
    if not record.exists():
        if not importlib.util.find_spec("ensurepip"):
            debian.install([f"python{PYTHON}-venv"])
        run(sys.executable, "-m", "venv", venv)
        record.touch()
    installed = set(record.read_text(encoding="utf-8").splitlines())
    if wanted - installed:
        run(python_in(venv), "-m", "pip", "install", "--disable-pip-version-check", *sorted(wanted))
        record.write_text("\n".join(sorted(wanted | installed)), encoding="utf-8")
    return python_in(venv)


def with_checkout() -> dict[str, str]:
    """Environment variables under which a child Python imports the checkout from any folder."""
    return {**os.environ, "PYTHONPATH": str(ROOT)}


def other_python() -> list[str]:
    """The command for an installed Python that has a bpy wheel, when the running one has none."""
    for version in BPY_FOR_PYTHON:
        for command in ([f"python{version}"], ["py", f"-{version}"]):
            probe = [*command, "-c", "import sys; print(*sys.version_info[:2], sep='.')"]
            if shutil.which(command[0]) and subprocess.run(probe, capture_output=True).stdout.split() == [
                version.encode()
            ]:
                return command
    versions = " or ".join(BPY_FOR_PYTHON)
    raise SetupError(
        f"Blender's bpy module is built for Python {versions}, and this is {PYTHON}. "
        f"Install Python {versions} from python.org, then run this command again."
    )
