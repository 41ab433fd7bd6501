"""Each way into a game's build, with the README's program."""

import re
import subprocess

import pytest

from blender_animator.formats.export.cpp_library import copy_cpp_library
from blender_animator.model.errors import Report
from blender_animator.sample.character import sample_character
from devtools import cpp
from tests.support.cpp import built, written
from tests.support.shared import ROOT

PROJECT = """cmake_minimum_required(VERSION 3.21)
project(Game CXX)
{}
add_executable(game main.cpp)
target_link_libraries(game PRIVATE BlenderAnimator::runtime)
"""


def blocks_of(page):
    return re.findall(r"^```cpp\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return written(sample_character(), tmp_path_factory.mktemp("sample") / "Sample.character")


@pytest.fixture
def game(tmp_path):
    (program,) = blocks_of("README.md")
    assert len(program.splitlines()) <= 20
    (tmp_path / "main.cpp").write_text(program, encoding="utf-8")
    return tmp_path


def assert_it_walks(program, sample):
    said = subprocess.run([program], cwd=sample.parent, check=True, capture_output=True, text=True).stdout
    assert said.count("Footstep") >= 3
    missing = subprocess.run([program], cwd=program.parent, capture_output=True, text=True)
    assert missing.returncode and "cut off" in missing.stdout


def cmake_build(game, line, *options):
    (game / "CMakeLists.txt").write_text(PROJECT.format(line), encoding="utf-8")
    cpp.quietly("cmake", "-S", game, "-B", game / "build", "-GNinja", *options)
    cpp.quietly("ninja", "-C", game / "build", "-j1")
    return game / "build" / "game"


def test_add_subdirectory_on_a_copy_in_a_game_with_fast_maths(game, sample):
    built("gcc")
    copy_cpp_library(game, Report())
    assert_it_walks(cmake_build(game, "add_subdirectory(BlenderAnimator)", "-DCMAKE_CXX_FLAGS=-ffast-math"), sample)
    assert not list(game.rglob("animator-play"))


def test_find_package_after_installing(game, sample):
    cpp.quietly("cmake", "--install", built("gcc"), "--prefix", game / "prefix")
    line, prefix = "find_package(BlenderAnimator 0.2 REQUIRED)", f"-DCMAKE_PREFIX_PATH={game / 'prefix'}"
    assert_it_walks(cmake_build(game, line, prefix), sample)
    assert (game / "prefix/bin/animator-play").exists()


def test_the_sources_alone_as_in_a_visual_studio_project(game, sample):
    """With no definitions, and as a later C++."""
    built("gcc")
    flags = "-std=c++20", "-fno-exceptions", "-fno-rtti", f"-I{cpp.SOURCE / 'include'}"
    cpp.quietly("g++", *flags, game / "main.cpp", *(cpp.SOURCE / "src").glob("*.cpp"), "-o", game / "game")
    assert_it_walks(game / "game", sample)


def test_the_manuals_examples_compile(tmp_path):
    built("gcc")
    (tmp_path / "page.cpp").write_text("\n".join(blocks_of("docs/cpp.md")), encoding="utf-8")
    cpp.quietly("g++", "-std=c++17", "-fsyntax-only", f"-I{cpp.SOURCE / 'include'}", tmp_path / "page.cpp")


def test_mingw_builds_everything_without_a_warning():
    assert (built("mingw") / "animator-play.exe").read_bytes().startswith(b"MZ")


def test_the_library_has_no_globals_threads_exceptions_or_rtti():
    symbols = [
        line.split() for line in cpp.quietly("nm", "-f", "sysv", built("gcc") / "libblender_animator.a").splitlines()
    ]
    rows = [[cell.strip() for cell in " ".join(words).split("|")] for words in symbols if "|" in " ".join(words)]
    needed = {row[0] for row in rows if row[2] == "U"} - {row[0] for row in rows if row[2] != "U"}
    maths = r"sqrt|cbrt|sin|cos|sincos|tanh?|a(sin|cos|tan2?)|exp|expm1|log|log1p|pow|hypot|fmod|floor"
    plain = rf"calloc|free|(__)?(mem|str)\w+|{maths}"
    assert [
        name for name in needed if not re.fullmatch(rf"({plain})f?|_GLOBAL_OFFSET_TABLE_|__stack_chk_fail", name)
    ] == []
    assert "calloc" in needed
    assert [row[0] for row in rows if re.match(r"\.(t?bss|t?data(?!\.rel\.ro)|init_array)", row[6])] == []
