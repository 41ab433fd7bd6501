"""System packages, on Debian and its relatives. Elsewhere these functions do nothing."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from . import SetupError, run

# What the bpy wheel links to, and Mesa, which draws without a window or a graphics card.
FOR_BPY = (
    *("libx11-6", "libxrender1", "libxfixes3", "libxi6", "libxkbcommon0", "libsm6", "libxxf86vm1"),
    *("libgl1", "libegl1", "libegl-mesa0", "libgl1-mesa-dri"),
)
# moderngl opens libGL.so and libEGL.so, which only the -dev packages have.
FOR_TESTS = ("libgl-dev", "libegl-dev", "glslang-tools", "spirv-cross", "git")
APT_INSTALL = ("apt-get", "install", "--yes", "--quiet", "--no-install-recommends")
# Outside the checkout, so that clones share it.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "blender-animator"


def has_apt() -> bool:
    return shutil.which("apt-get") is not None


def release() -> int | None:
    """Debian's major version, or None on any other system."""
    path = Path("/etc/debian_version")
    major = path.read_text(encoding="ascii").split(".")[0] if path.exists() else ""
    return int(major) if major.isdigit() else None


def as_root(*command: str | Path) -> None:
    words = ("env", "DEBIAN_FRONTEND=noninteractive", *command)
    if os.geteuid() == 0:
        run(*words)
    elif shutil.which("sudo"):
        run("sudo", *words)
    else:
        raise SetupError(f"This needs root, and sudo is not installed. Run as root: {' '.join(map(str, command))}")


def install(packages: Sequence[str]) -> None:
    missing = [name for name in packages if not _is_installed(name)] if has_apt() else []
    if missing:
        # A stranger's broken package source fails the update but not the install.
        as_root("sh", "-c", f"apt-get update --quiet; {' '.join((*APT_INSTALL, *missing))}")


def make_debian_13(root: Path, packages: Sequence[str]) -> None:
    """A second system in `root`, for programs that are too old in Debian 12. What is there already is kept."""
    install(["debootstrap"])
    if not (root / "etc/debian_version").exists() or (root / "debootstrap").exists():
        root.parent.mkdir(parents=True, exist_ok=True)
        as_root("rm", "-rf", "--one-file-system", root)  # what an interrupted run left
        as_root("debootstrap", "--variant=minbase", "trixie", root)
    as_root("chroot", root, *APT_INSTALL, *packages)


def _is_installed(package: str) -> bool:
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ", package]
    return "installed" in subprocess.run(query, capture_output=True, text=True).stdout.split()
