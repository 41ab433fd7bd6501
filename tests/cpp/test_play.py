"""`animator-play simulate` against `blender-animator simulate`."""

import random
import shlex
from dataclasses import replace

import pytest

from blender_animator.cli.main import main
from blender_animator.model.graph import clip_motions
from tests.cpp import characters
from tests.support import graphs
from tests.support.cpp import run, written


def compare(capsys, *words):
    """Returns the exit code and the output, which are the same."""
    words = ["simulate", *map(str, words)]
    try:
        code = main(words)
    except SystemExit as stop:
        code = stop.code
    out, err = capsys.readouterr()
    ended = run("gcc", "animator-play", *words, expect=code)
    assert ended.stdout == out
    assert ended.stderr.replace("animator-play", "blender-animator") == err
    return code, out


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    texts = ["it's", 'say "a"', "both ' and \"", "back\\slash\ttab\nline\x7f", "발소리 é 😀\u200b", ""]
    numbers = [1e-5, 0.1 + 0.2, -3, 1e16, 123456789.125, 0]
    events = [(0.00002 + n / 7, "Feet::Step", *carried) for n, carried in enumerate(zip(numbers, texts, strict=True))]
    states = [graphs.state('대기 "1"', "odd", events), graphs.state("Run", "half")]
    links = [graphs.link(states[0].id, "Run", ("x", "greater", 1), "go", duration=0.125)]
    above = [graphs.layer([graphs.state("Wave", "two", events[:2])], name="Arms")]
    folder = tmp_path_factory.mktemp("모델") / "Test"
    folder.mkdir()
    return written(characters.with_graph(graphs.graph(states, links, above)), folder / "Test.character")


@pytest.mark.parametrize(
    "options",
    [
        "--seconds 2",
        "--seconds 2 --json",
        "--seconds=0 --json",
        "--sec 1.1 --dt 0.3 --set 0.7:x=2 --set '0:go= True' --inst 1_0 --json",
        "--seconds 1 --seconds 1.5 --dt 7 --set=-1:go=1 --set 0:x=1e1 --set 9:hit=true",
    ],
)
def test_the_output_is_the_same_to_the_letter(capsys, model, options):
    for given in (model, model.parent):
        code, out = compare(capsys, given, *shlex.split(options))
        assert code == 0 and out


@pytest.mark.parametrize(
    "options",
    [
        *(f"--seconds 2 --set {change}" for change in ("1:speed=2", "x=2", "1:x", "1:x=fast", "1:x=nan", "1:mode=0.5")),
        *(f"--seconds {rest}" for rest in ("-1", "inf", "nan", "soon", "", "2 --dt 0", "2 --dt 0x1", "9e3 --dt 4e3")),
        *(f"--seconds 2 --instances {count}" for count in ("0", "1.0", "1000001")),
        *(f"--seconds 2 --classic-fps {fps}" for fps in ("0", "nan", "60")),  # it has two layers
        "",
    ],
)
def test_so_are_refusals(capsys, model, options):
    assert compare(capsys, model, *options.split()) == (1, "")


def random_changes(rng):
    names = [rng.choice(graphs.PARAMETERS).name for _ in range(12)]
    return [f"--set={rng.randrange(12) / 4}:{name}={graphs.random_value(rng, name)}" for name in names]


def test_random_graphs(capsys, tmp_path):
    for seed in range(300, 312):
        rng, character = random.Random(seed), characters.with_graph(characters.random_graph(seed))
        options = "--seconds", 3, "--dt", rng.choice([1 / 60, 0.25]), "--json", *random_changes(rng)
        assert compare(capsys, written(character, tmp_path / "a.character"), *options)[0] == 0


def test_random_graphs_by_the_classic_engines_rules(capsys, tmp_path):
    said = ""
    for seed in range(30):
        rng, graph = random.Random(seed), (graphs.random_nested_graph if seed % 2 else graphs.random_graph)(seed)
        states = tuple(replace(it, motion=clip_motions(it.motion)[0]) for it in graph.layers[0].states)
        character = characters.with_graph(replace(graph, layers=(replace(graph.layers[0], states=states),)))
        options = "--seconds", 4, "--dt", rng.choice([1 / 60, 0.25]), "--classic-fps", rng.choice([24, 60, 144])
        changes = random_changes(rng) if seed % 5 else []
        code, out = compare(capsys, written(character, tmp_path / "a.character"), *options, *changes)
        assert code == 0
        said += out
    assert said.count("enter") > 150 and said.count("event") > 50


def test_what_it_cant_play_is_refused(model, tmp_path):
    (tmp_path / "cut.character").write_bytes(model.read_bytes()[:999])
    (tmp_path / "empty").mkdir()
    for words, cause in [
        ([tmp_path / "cut.character"], "cut off"),
        ([tmp_path / "missing.character"], "Can't read"),
        ([tmp_path / "empty"], "no .character file"),
        ([model, "--fast"], "unrecognized arguments: --fast"),
    ]:
        ended = run("gcc", "animator-play", "simulate", "--seconds", 1, *words, expect=1)
        assert not ended.stdout and ended.stderr.startswith("error: ") and cause in ended.stderr
    assert "--instances N" in run("gcc", "animator-play", "simulate", "--help").stdout
    assert "simulate" in run("gcc", "animator-play", "--help").stdout
