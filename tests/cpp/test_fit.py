"""What an engine needs: jobs, its own heap, rollback, and no crash on any file. cpp/tests has the checks."""

import re

import pytest

from blender_animator.model.graph import Blending
from tests.cpp import characters, movers
from tests.support import graphs
from tests.support.cpp import run, written
from tests.support.faces import breather


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    states = [graphs.state("A", graphs.tree("x", ("one", 0, 0), ("odd", 1, 0))), graphs.state("B", "half")]
    ways = [graphs.link(a, b, at=0.05, duration=2, interruptible=True) for a, b in ("AB", "BA")]
    restless = [graphs.graph(states, ways, blending=blending, root_motion=True) for blending in Blending]
    drawn = [*map(characters.random_graph, range(200, 210)), *restless]
    made = [breather(), *map(characters.with_graph, drawn)]
    return [written(character, folder / f"{number}.character") for number, character in enumerate(made)]


@pytest.mark.parametrize("build", ["sanitized", "gcc", "avx2"])
def test_jobs_rollback_memory_and_bad_arguments(files, build):
    assert run(build, "animator-checks", *files).stdout == f"Checked {len(files)} files.\n"


def test_damaged_files_and_saved_states_never_crash(files, tmp_path):
    moving = [movers.file_of(name, tmp_path) for name in ("pack", "mixed")]
    for rounds, chosen in ((1200, files), (150, moving)):
        refused, played, restored = map(
            int, re.findall(r"\d+", run("sanitized", "animator-fuzz", 1, rounds, *chosen).stdout)
        )
        assert min(refused, played) > rounds * len(chosen) / 10
        assert restored > played / 10
