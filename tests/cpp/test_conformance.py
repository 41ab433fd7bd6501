"""The traces of tests/conformance/, in every build."""

import json

import numpy as np
import pytest

from blender_animator.formats import load_character
from tests.conformance.cases import CASES
from tests.conformance.course import DT, TICKS
from tests.conformance.test_traces import lines_of
from tests.conformance.traces import FOLDER, TOLERANCES
from tests.support.cpp import RUNNABLE, Script, in_direct3d, near, run, same
from tests.support.cpp_locomotion import within


def add_trace(script, name):
    path, start = FOLDER / f"{name}.character", 0.0
    asset = load_character(path).asset
    layers, curves = [layer.name for layer in asset.graphs[0].layers], [curve.name for curve in asset.named_curves]

    def by_layer(check):
        def sort_and_check(words):
            events = sorted(zip(*[iter(words)] * 7, strict=True), key=lambda event: layers.index(event[4]))
            check([word for event in events for word in event])

        return sort_and_check

    script.add("load", path)
    script.add("create", 1)
    for number, step in enumerate(map(json.loads, path.with_suffix(".jsonl").read_bytes().splitlines()), 1):
        script.where = f"{name}.jsonl:{number}"
        for parameter, value in step["set"].items():
            script.add("set", 0, parameter, float(value))
        events = [
            (0, e["time"] - start, e["kind"], e["name"], e["layer"], e["number"], e["text"]) for e in step["events"]
        ]
        script.add("step", step["dt"], check=by_layer(same([word for e in events for word in e], TOLERANCES["time"])))
        start += step["dt"]
        states = [word for pair in zip(step["states"], step["progress"], strict=True) for word in pair]
        script.add("states", 0, check=same(states, TOLERANCES["progress"]))
        x, y, z, heading = step["place"]
        script.add("where", 0, check=near([x, z, y, -heading], TOLERANCES["place"]))
        script.add("curves", 0, check=near([step["curves"][curve] for curve in curves], TOLERANCES["curves"]))
        script.add("palette", 0, check=near(in_direct3d(np.reshape(step["skin"], (-1, 3, 4))), TOLERANCES["skin"]))


@pytest.mark.parametrize("build", RUNNABLE)
def test_each_file_plays_as_its_trace(build):
    script = Script()
    for name in CASES:
        add_trace(script, name)
    script.run(build)


@pytest.mark.parametrize("build", RUNNABLE)
def test_the_course_plays_as_its_trace(build):
    script, heard = Script(), []
    script.add("load", FOLDER / "course.character")
    script.add("locomotion", 1)
    for number, line in enumerate(lines := lines_of("course")):
        script.where, given, (clip, mirrored, row) = f"course.jsonl:{number + 1}", line["input"], line["playing"]
        script.add("input", 0, *given["move"], *given["face"], int(given["walk"]))
        for tick in range(number * TICKS, (number + 1) * TICKS):

            def hear(words, start=tick * DT):
                heard.extend(
                    word for e in zip(*[iter(words)] * 7, strict=True) for word in (start + float(e[1]), e[3], e[5])
                )

            script.add("step", DT, check=hear)
        playing = same([clip, line["progress"], int(mirrored), -1 if row is None else row])
        script.add("snapshot", 0, check=lambda words, playing=playing: playing(words[:4]))
        script.add("bones", 0, check=within(np.reshape(line["joints"], (-1, 3)), TOLERANCES["joints"]))
    script.run(build)
    same([word for line in lines for event in line["events"] for word in event.values()])(heard)


@pytest.mark.parametrize("build", RUNNABLE)
def test_searches_find_the_traces_rows(build):
    lines = lines_of("search")
    given = " ".join(str(value) for line in lines for value in line["query"])
    found = run(build, "animator-locomotion", "search", FOLDER / "search.character", given=given).stdout.split()
    same([word for line in lines for word in (line["row"], line["cost"])], 1e-5)(found)
