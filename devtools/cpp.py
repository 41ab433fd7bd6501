"""Builds and lints the C++ runtime. `python -m devtools.cpp format` formats it, and `build NAME` builds it."""

from __future__ import annotations

import os
import platform
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from . import ROOT, SetupError, run

SOURCE, OUT = ROOT / "cpp", ROOT / "out" / "cpp"
FOR_TESTS = (
    *("cmake", "ninja-build", "g++", "clang", "libclang-rt-dev"),
    *("g++-mingw-w64-x86-64-posix", "g++-aarch64-linux-gnu", "qemu-user"),
)
# Versions format differently. Debian 12 and 13 both have this one.
_FORMAT, _TIDY = "clang-format-19", "clang-tidy-19"
FOR_LINT = (_FORMAT, _TIDY, "g++", "g++-mingw-w64-x86-64-posix")
_STYLE = f"--style=file:{SOURCE / '.clang-format'}"
_SANITIZERS = "-O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all"
_JOBS = str(max((os.cpu_count() or 1) // 2, 1))  # tests run beside it


@dataclass(frozen=True)
class Build:
    compiler: str
    flags: str = "-O2"
    options: tuple[str, ...] = ()
    emulator: tuple[str, ...] = ()  # that runs its programs

    @property
    def c_compiler(self) -> str:
        return self.compiler.replace("clang++", "clang").replace("g++", "gcc")


BUILDS = {
    "gcc": Build("g++", "-O3"),
    "sanitized": Build("clang++", _SANITIZERS),
    "avx2": Build("clang++", options=("-DBLENDER_ANIMATOR_AVX2=ON",)),
    "scalar": Build("g++", "-O0 -DBLENDER_ANIMATOR_NO_SIMD", ("-DBUILD_SHARED_LIBS=ON",)),
    "neon": Build(
        "aarch64-linux-gnu-g++",
        options=("-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_EXE_LINKER_FLAGS=-static"),
        emulator=("qemu-aarch64",),
    ),
    "mingw": Build(
        "x86_64-w64-mingw32-g++-posix", "-O1", ("-DCMAKE_SYSTEM_NAME=Windows", "-DCMAKE_EXE_LINKER_FLAGS=-static")
    ),
}


def missing_for(name: str) -> list[str]:
    """What this machine lacks to make and run a build."""
    own = BUILDS[name]
    missing = [tool for tool in ("cmake", "ninja", own.compiler, *own.emulator) if not shutil.which(tool)]
    return missing + ["an x86-64 processor"] * (name == "avx2" and platform.machine() not in ("x86_64", "AMD64"))


def build(name: str, *targets: str) -> Path:
    """Brings a build up to date, and returns its folder. With no targets it builds them all."""
    own, folder = BUILDS[name], OUT / name
    settings = {
        "CMAKE_CXX_COMPILER": own.compiler,
        "CMAKE_C_COMPILER": own.c_compiler,
        "CMAKE_BUILD_TYPE": "None",
        "CMAKE_CXX_FLAGS": own.flags,
        "CMAKE_C_FLAGS": own.flags,
        "BLENDER_ANIMATOR_TESTS": "ON",
        "BLENDER_ANIMATOR_WERROR": "ON",
    }
    quietly("cmake", "-S", SOURCE, "-B", folder, "-GNinja", *(f"-D{k}={v}" for k, v in settings.items()), *own.options)
    quietly("ninja", "-C", folder, "-j", _JOBS, *targets)
    return folder


def quietly(*command: str | Path) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    if done.returncode:
        raise SetupError(f"{' '.join(map(str, command))} failed:\n{done.stdout}")
    return done.stdout


def sources() -> list[Path]:
    found = (path.relative_to(ROOT) for folder in (SOURCE, ROOT / "benchmarks") for path in folder.rglob("*"))
    return sorted(path for path in found if path.suffix in (".h", ".c", ".cpp") and "CMakeFiles" not in path.parts)


def lint() -> bool:
    """Whether clang-format and clang-tidy find nothing. Without them, that is only so outside CI."""
    if missing := [tool for tool in (_FORMAT, _TIDY, BUILDS["mingw"].compiler) if not shutil.which(tool)]:
        print(f"The C++ sources aren't checked: this machine lacks {' and '.join(missing)}.")
        return not os.environ.get("CI")
    formatted = run(_FORMAT, _STYLE, "--dry-run", "--Werror", *sources(), check=False) == 0
    shipped = [path for path in sources() if path.suffix == ".cpp" and path.parts[1] in ("src", "tools")]
    return all([formatted, _tidy(shipped), _tidy_sample()])


def _tidy(files: list[Path], *flags: str) -> bool:
    settings = "--quiet", f"--config-file={SOURCE / '.clang-tidy'}"
    return run(_TIDY, *settings, *files, "--", "-std=c++17", "-Icpp/include", *flags, check=False) == 0


def _tidy_sample() -> bool:
    """As one file, since Windows' headers take seconds each time. By that name, the analyzer follows its includes."""
    unified, files = OUT / "UnifiedSource.cpp", sorted(SOURCE.glob("samples/d3d11/*.cpp"))
    OUT.mkdir(parents=True, exist_ok=True)
    unified.write_text("".join(f'#include "{path}"  // NOLINT\n' for path in files), encoding="utf-8")
    headers = Path(quietly(BUILDS["mingw"].compiler, "-print-file-name=include/c++").strip())
    flags = f"-isystem{headers}", f"-isystem{headers / 'x86_64-w64-mingw32'}", "-DUNICODE", "-DNOMINMAX"
    return _tidy([unified], "--target=x86_64-w64-mingw32", "-DWIN32_LEAN_AND_MEAN", *flags)


if __name__ == "__main__":
    if sys.argv[1:] == ["format"]:
        run(_FORMAT, _STYLE, "-i", *sources())
    else:
        print(build(*sys.argv[2:]))
