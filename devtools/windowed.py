"""A Blender that can open a window, which the bpy module can't."""

import os
import platform
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

from . import ROOT, debian

_DEBIAN_13 = debian.CACHE / "debian13"
_LAUNCHER = _DEBIAN_13.with_name("blender")
_PACKAGES = (
    *("blender", "python3-numpy", "python3-requests", "python3-charset-normalizer"),
    *("libgl1-mesa-dri", "libglx-mesa0", "libegl-mesa0"),
)


def find_blender() -> Path | None:
    """$BLENDER, else one on the PATH that is new enough for the add-on, else the one that `install` made."""
    if chosen := os.environ.get("BLENDER"):
        return Path(chosen)
    if (on_path := shutil.which("blender")) and _is_supported(on_path):
        return Path(on_path)
    return _LAUNCHER if _LAUNCHER.exists() else None


def install() -> None:
    """Get a virtual screen and Blender. Debian 12's own Blender is too old, so it borrows Debian 13's."""
    debian.install(["xvfb"])
    release = debian.release()
    if find_blender() or release is None:
        return
    if release >= 13:
        debian.install(_PACKAGES)
        return
    debian.make_debian_13(_DEBIAN_13, [*_PACKAGES, "patchelf"])
    _make_launcher()
    _link_korean()


def _is_supported(blender: str) -> bool:
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text(encoding="utf-8"))
    said = subprocess.run([blender, "--version"], capture_output=True, text=True).stdout
    found = re.search(r"Blender (\d+)\.(\d+)", said)
    oldest = manifest["blender_version_min"].split(".")[:2]
    return found is not None and [*map(int, found.groups())] >= [*map(int, oldest)]


def _link_korean() -> None:
    """Debian's Blender looks for its languages in /usr/share/locale and nowhere else."""
    for name in ("languages", "ko/LC_MESSAGES/blender.mo"):
        link = Path("/usr/share/locale", name)
        if not link.exists():
            debian.as_root("mkdir", "-p", link.parent)
            debian.as_root("ln", "-sf", _DEBIAN_13 / "usr/share/locale" / name, link)


def _make_launcher() -> None:
    """Point Blender and its Python at Debian 13's own libraries, so that they run without root or mounts."""
    usr = _DEBIAN_13 / "usr"
    lib = usr / "lib" / f"{platform.machine()}-linux-gnu"
    folders = ":".join(map(str, (lib, lib / "blas", lib / "lapack", lib / "pulseaudio", usr / "lib")))
    loader = next(lib.glob("ld-linux*"))
    for program in ("/usr/bin/blender", "/usr/bin/python3.13"):
        debian.as_root("chroot", _DEBIAN_13, "patchelf", "--set-interpreter", loader, program)
    _LAUNCHER.write_text(
        "#!/bin/sh\n"
        f'export LD_LIBRARY_PATH="{folders}" PATH="{usr}/bin:$PATH" PYTHONHOME="{usr}"\n'
        f'export BLENDER_SYSTEM_RESOURCES="{usr}/share/blender" LIBGL_DRIVERS_PATH="{lib}/dri"\n'
        f'exec "{usr}/bin/blender" "$@"\n',
        encoding="utf-8",
    )
    _LAUNCHER.chmod(0o755)
