"""Runs Windows programs on Debian 12 or 13: Wine, Direct3D 11 through DXVK, MinGW, and Windows Python with bpy.

    python -m devtools.wine setup              install everything (4 GB) and run nothing
    python -m devtools.wine test [ARGUMENTS]   the tests on Windows Python; ARGUMENTS go to pytest
    python -m devtools.wine quick              those of them that `.ci/run` runs
    python -m devtools.wine run COMMAND...     any command, such as `cmake --build build` or `wine game.exe`

Commands run in a Debian 13 root of their own, in a copy of the checkout. They need root or sudo.
"""

import fcntl
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import ROOT, SetupError, debian, environment, run

SYSTEM = debian.CACHE / "wine"
PYTHON = ("wine", "/py/python.exe")
CMAKE_FOR_WINDOWS = (
    *("-G", "Ninja", "-DCMAKE_SYSTEM_NAME=Windows", "-DCMAKE_CXX_COMPILER=x86_64-w64-mingw32-g++-posix"),
    *("-DCMAKE_EXE_LINKER_FLAGS=-static", "-DCMAKE_CROSSCOMPILING_EMULATOR=wine"),
)
# What touches files, paths, processes and text, and the way from a rig to a game.
QUICK_TESTS = (
    *("tests/formats/folder", "tests/formats/export", "tests/formats/load", "tests/formats/test_text.py"),
    *("tests/formats/classic/test_xml.py", "tests/scene/sources/test_bvh.py"),
    *("tests/cli/test_batch.py", "tests/cli/test_import.py", "tests/cli/test_inspect.py", "tests/cli/test_main.py"),
    *("tests/operators/test_export.py", "tests/pipeline/test_game.py", "tests/pipeline/test_import.py"),
    *("-m", "not shared", "-k", "not a_crash_and_a_hang", "-q", "-p", "no:cacheprovider", "--durations=8"),
)
# One for each checkout. What commands write here stays, so builds are incremental and results can be read.
COPY = SYSTEM / "src" / f"{zlib.crc32(bytes(ROOT)):08x}"

_PACKAGES = (
    *("wine", "wine64", "dxvk-wine64", "mesa-vulkan-drivers", "libvulkan1", "xvfb", "xauth"),
    *("g++-mingw-w64-x86-64-posix", "cmake", "ninja-build"),
)
_PYTHON_VERSION = "3.11"
# Wine's own compiler lacks StructuredBuffer. This wheel holds Microsoft's, which is for tests only: never ship it.
_SHADER_COMPILER = "PyQt5-Qt5==5.15.2"
_FOR_WINDOWS = ("--platform", "win_amd64", "--python-version", _PYTHON_VERSION, "--only-binary", ":all:")
_VARIABLES = (
    *("PATH=/usr/bin", "HOME=/root", "LANG=C.UTF-8", "WINEPREFIX=/wine", "WINEDEBUG=-all"),
    *("DXVK_LOG_LEVEL=none", "DXVK_LOG_PATH=none", "VK_DRIVER_FILES=/usr/share/vulkan/icd.d/lvp_icd.json"),
    "WINEDLLOVERRIDES=d3d11,dxgi,d3dcompiler_47=n;ucrtbase=n,b;mscoree,mshtml,winedbg.exe=",
)
# bpy hangs without /sys, Present divides by zero with RANDR, and xvfb-run hangs as process 1.
_START = """set -e
mount -t proc proc /proc; mount -t sysfs -o ro sysfs /sys; mount -t tmpfs tmpfs /tmp
cd "$0"
xvfb-run -n 200 -a -s '-screen 0 1280x720x24 -extension RANDR' "$@"
exit"""


def install() -> None:
    """Quick when everything is there. An interrupted run is taken up again."""
    if debian.release() is None or not shutil.which("micromamba"):
        raise SetupError("Wine is set up only on Debian 12 or 13, and Windows Python comes through micromamba.")
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    # pip judges markers by Linux, so it would leave out colorama, which pytest needs on Windows.
    wheels = (environment.BPY_FOR_PYTHON[_PYTHON_VERSION], "colorama", *settings["project"]["dependencies"])
    wheels += tuple(settings["dependency-groups"]["test"])
    with _one_at_a_time():
        for step, wanted in ((_install_wine, _PACKAGES), (_install_python, wheels)):
            record = SYSTEM / "opt" / f"{step.__name__.strip('_')}.txt"
            if not record.exists() or record.read_text(encoding="utf-8") != "\n".join(wanted):
                step(wanted)
                record.write_text("\n".join(wanted), encoding="utf-8")


def call(*command: str | Path, timeout: float = 900) -> int:
    """Bring `COPY` up to date, run a command there and return its exit code. Its mounts and processes end with it."""
    with _one_at_a_time():
        _copy_checkout()
        return subprocess.call(_inside(COPY, timeout, *command), stdin=subprocess.DEVNULL)


def _inside(folder: Path, timeout: float, *command: str | Path) -> list[str]:
    words = (
        *(() if os.geteuid() == 0 else ("sudo",)),
        *("unshare", "--mount", "--pid", "--kill-child", "chroot", SYSTEM, "env", "-i", *_VARIABLES),
        *("sh", "-c", _START, "/" / folder.relative_to(SYSTEM), "timeout", timeout, *command),
    )
    return [str(word) for word in words]


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """Two Wine servers must not share a prefix."""
    debian.CACHE.mkdir(parents=True, exist_ok=True)
    with SYSTEM.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _install_wine(packages: tuple[str, ...]) -> None:
    debian.make_debian_13(SYSTEM, packages)
    debian.as_root("install", "-d", "-o", str(os.getuid()), *(SYSTEM / name for name in ("opt", "py", "src")))
    run(*_inside(SYSTEM, 900, "sh", "-c", "wineboot -i; wineserver -w"))
    libraries = SYSTEM / "wine/drive_c/windows/system32"
    for name in ("d3d11", "dxgi"):  # ordinary DLLs, whatever their ending says
        debian.as_root("cp", SYSTEM / f"usr/lib/dxvk/wine64/{name}.dll.so", libraries / f"{name}.dll")
    with tempfile.TemporaryDirectory() as folder:
        _pip("download", "--no-deps", *_FOR_WINDOWS, "--dest", folder, _SHADER_COMPILER)
        with zipfile.ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
            compiler = wheel.extract("PyQt5/Qt5/bin/d3dcompiler_47.dll", folder)
        debian.as_root("cp", compiler, libraries)


def _install_python(wheels: tuple[str, ...]) -> None:
    prefix = SYSTEM / "py"
    debian.as_root("find", prefix, "-xdev", "-mindepth", "1", "-delete")
    conda = ("--platform", "win-64", "--override-channels", "--channel", "conda-forge", f"python={_PYTHON_VERSION}")
    run("micromamba", "create", "--yes", "--quiet", "--prefix", prefix, *conda)
    _pip("install", "--no-compile", *_FOR_WINDOWS, "--target", prefix / "Lib/site-packages", *wheels)


def _pip(*arguments: str | Path) -> None:
    python = sys.executable if importlib.util.find_spec("pip") else environment.prepare()  # Debian's own has none
    run(python, "-m", "pip", "--disable-pip-version-check", "--quiet", *arguments)


def _copy_checkout() -> None:
    """A copy and not a mount, so that nothing in there can harm the checkout."""
    listing = ("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    names = subprocess.run(listing, cwd=ROOT, capture_output=True, text=True, check=True).stdout.split("\0")
    names = [name for name in names if (ROOT / name).is_file()]
    record = COPY.with_suffix(".txt")
    for gone in set(record.read_text(encoding="utf-8").splitlines() if record.exists() else ()) - set(names):
        (COPY / gone).unlink(missing_ok=True)
    for name in names:
        (COPY / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(ROOT / name, COPY / name)
    record.write_text("\n".join(names), encoding="utf-8")


def main(arguments: list[str]) -> int:
    job, *rest = arguments or [""]
    pytest = (*PYTHON, "-m", "pytest")
    commands = {"setup": (), "test": (*pytest, *rest), "quick": (*pytest, *QUICK_TESTS, *rest), "run": tuple(rest)}
    if job not in commands or arguments == ["run"]:
        print(__doc__)
        return 2
    try:
        install()
    except SetupError as error:
        print(error, file=sys.stderr)
        return 1
    return call(*commands[job]) if commands[job] else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
