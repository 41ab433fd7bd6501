import json

import pytest

from blender_animator.cli.main import main
from blender_animator.formats.export.writing import ExportOptions, write_export
from blender_animator.model.errors import Report
from tests.support.graphs import character, graph, layer, link, state

STATES = [state("Idle"), state("Run", "half", [(0.5, "Feet::Step")]), state("Stop", loop=False)]
TRANSITIONS = [link("Idle", "Run", ("x", "greater", 1), "go", duration=0.125), link("Run", "Stop", at=1.5)]


def exported(folder, **settings):
    write_export(character(graph(STATES, TRANSITIONS, **settings)), folder, ExportOptions(), Report())
    return folder / "Models" / "Test"


@pytest.fixture
def model(tmp_path):
    return exported(tmp_path)


def simulate(capsys, model, options):
    assert main(["simulate", str(model), "--json", *options.split()]) == 0
    return [tuple(json.loads(line).values()) for line in capsys.readouterr().out.splitlines()]


@pytest.mark.parametrize("dt", [0.01, 0.1, 1])
@pytest.mark.parametrize("xml_only", [False, True])
def test_times_are_when_things_happened(capsys, model, dt, xml_only):
    if xml_only:
        for path in model.glob("*.json"):
            path.unlink()
    assert simulate(capsys, model, f"--seconds 3 --dt {dt} --set 1:x=2 --set 0:go=true --instances 3") == [
        (0, "enter", "Idle"),
        (1, "enter", "Run"),
        (1.25, "event", "Feet::Step"),
        (1.75, "event", "Feet::Step"),
        (1.75, "enter", "Stop"),
    ]


def test_a_set_waits_for_a_step_and_the_run_ends_on_time(capsys, model):
    lines = simulate(capsys, model, "--seconds 1.1 --dt 0.3 --set 0.7:x=2 --set 0:go=1")
    assert lines == [(0, "enter", "Idle"), (0.9, "enter", "Run")]


def test_lines_have_the_promised_form_and_upper_layers_are_named(capsys, tmp_path):
    model = exported(tmp_path, above=[layer([state("Wave")], name="Arms")])
    assert main(["simulate", str(model), "--seconds", "0", "--json"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        '{"time": 0.0, "kind": "enter", "name": "Idle"}',
        '{"time": 0.0, "kind": "enter", "name": "Wave", "layer": "Arms"}',
    ]


def test_the_classic_engine_leaves_after_one_loop(capsys, model):
    lines = simulate(capsys, model, "--seconds 2 --set 0:x=2 --set 0:go=true --classic-fps 60")
    assert [name for _, _, name in lines] == ["Idle", "Run", "Feet::Step", "Stop"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--set 1:speed=2", "no parameter called 'speed'"),
        ("--set x=2", "TIME:NAME=VALUE"),
        ("--set 1:x=fast", "TIME:NAME=VALUE"),
        ("--set 1:x=nan", "TIME:NAME=VALUE"),
        ("--set 1:mode=0.5", "Int"),
        ("--dt 0", "--dt"),
        ("--seconds inf", "--seconds"),
        ("--instances 0", "1 or more"),
        ("--classic-fps 0", "frame rate"),
    ],
)
def test_bad_options_are_refused_before_any_output(capsys, model, options, words):
    assert main(["simulate", str(model), "--json", "--seconds", "2", *options.split()]) == 1
    out, err = capsys.readouterr()
    assert not out
    assert words in err
