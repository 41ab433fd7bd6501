"""The traces of tests/conformance/, in every build."""

import json

import numpy as np
import pytest

from blender_animator.formats import load_character
from tests.conformance.cases import CASES
from tests.conformance.traces import FOLDER, TOLERANCES
from tests.support.cpp import RUNNABLE, Script, in_direct3d, near, same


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
