"""Runs the C++ runtime's programs, and plays a character in both runtimes at once."""

import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from blender_animator.formats import load_character
from blender_animator.formats.native.runtime_file import encode_runtime_file
from blender_animator.model.curves import CurveKind
from blender_animator.model.errors import Report
from blender_animator.offline.asset import build_asset
from blender_animator.runtime import Animator
from devtools import cpp
from tests.support.shared import unavailable

RUNNABLE = [name for name in cpp.BUILDS if name != "mingw"]
SWAP = [0, 2, 1, 3]  # between Blender's axes and Direct3D's


@cache
def built(build, *targets):
    if missing := cpp.missing_for(build):
        unavailable(f"The C++ build '{build}' needs {', '.join(missing)}.")
    if build == "avx2" and Path("/proc/cpuinfo").exists() and "avx2" not in Path("/proc/cpuinfo").read_text():
        pytest.skip("This processor has no AVX2.")
    return cpp.build(build, *targets)


def run(build, program, *arguments, given=None, expect=0):
    command = [*cpp.BUILDS[build].emulator, built(build, program) / program, *map(str, arguments)]
    ended = subprocess.run(command, input=given, capture_output=True, encoding="utf-8", timeout=900)
    assert ended.returncode == expect, f"{program} exited with {ended.returncode}\n{ended.stderr[-6000:]}"
    return ended


def written(character, path, precision=1e-4):
    path.write_bytes(encode_runtime_file(build_asset(character, precision)))
    return path


def in_direct3d(matrices):
    """The upper three rows of (..., 3 or 4, 4) matrices."""
    return np.asarray(matrices)[..., SWAP[:3], :][..., SWAP]


def near(wanted, tolerance):
    """A check of a line of numbers."""
    wanted = np.array(wanted, float).ravel()

    def check(words):
        assert len(words) == len(wanted)
        assert (np.abs(np.array(words, float) - wanted) <= tolerance).all(), f"{words} is not {wanted.tolist()}"

    return check


def same(wanted, tolerance=1e-6):
    """A check of a line of names and numbers."""

    def check(words):
        assert len(words) == len(wanted), f"{words} is not {wanted}"
        found = [word if isinstance(own, str) else float(word) for word, own in zip(words, wanted, strict=True)]
        assert found == pytest.approx(wanted, abs=tolerance)

    return check


class Script:
    """Commands for cpp/tests/script.c, each with a check of its answer."""

    def __init__(self):
        self.lines, self.where = [], ""

    def add(self, *words, check=None, outcome="ok"):
        self.lines.append(("\t".join(map(str, words)), check, outcome, self.where))

    def run(self, build):
        given = "".join(f"{line}\n" for line, *_ in self.lines)
        answers = run(build, "animator-script", given=given).stdout.split("\n")[:-1]
        for (line, check, outcome, where), answer in zip(self.lines, answers, strict=True):
            *words, found = answer.split("\t")[1:]
            try:
                assert found == outcome, answer
                if check:
                    check(words)
            except AssertionError as error:
                raise AssertionError(f"{where}: {line!r}: {error}") from error


class Twin:
    """Does each thing to the Python runtime now, and adds it to a script that expects the same."""

    def __init__(self, script, path, count=1):
        self.script, self.python = script, Animator(load_character(path, Report()), count)
        script.add("load", path)
        script.add("create", count)

    @property
    def graph(self):
        return self.python.stepper.graph

    @property
    def asset(self):
        return self.python.stepper.asset

    def reload(self, path):
        self.python.reload(load_character(path, Report()))
        self.script.add("load", path)
        self.script.add("reload")

    def set(self, instance, name, value):
        self.python.set(name, value, instance)
        self.script.add("set", instance, name, float(value))

    def play(self, instance, layer, state, progress):
        self.python.play(state, progress, instance, layer)
        self.script.add("play" if state else "seek", instance, layer, progress, state)

    def set_layer_weight(self, instance, layer, weight):
        self.python.set_layer_weight(layer, weight, instance)
        self.script.add("weight", instance, layer, weight)

    def set_speed(self, instance, speed):
        self.python.speeds[instance] = speed
        self.script.add("speed", instance, speed)

    def place(self, instance, x, y, z, heading):
        self.python.positions[instance], self.python.headings[instance] = (x, y, z), heading
        self.script.add("place", instance, x, z, y, -heading)

    def set_curve(self, instance, curve, value):
        is_value = curve.kind is CurveKind.VALUE
        (self.python.set_curve if is_value else self.python.set_mesh_visible)(curve.name, value, instance)
        self.script.add("curve" if is_value else "visible", instance, curve.name, "" if value is None else value)

    def step(self, dt):
        start, events = self.python.time, sorted(self.python.step(dt), key=lambda event: event.instance)
        rows = [(e.instance, e.time - start, e.kind, e.name, e.layer, e.number, e.text) for e in events]
        self.script.add("step", dt, check=same([word for row in rows for word in row]))

    def compare(self, bone, tolerance=2e-5):
        """All that can be read of every instance. With that tolerance on matrices, 2 m away is within 0.1 mm."""
        python, add, everyone = self.python, self.script.add, range(self.python.count)
        skins, held = python.skin_matrices(), python.bone_transform(bone)
        reads = {CurveKind.VALUE: python.curve, CurveKind.VISIBILITY: python.mesh_visible}
        curves = [reads[curve.kind](curve.name) for curve in self.asset.named_curves]
        layers = [(python.state(layer=it.name), python.progress(layer=it.name)) for it in self.graph.layers]
        values = [python.get(name) for name in python.parameters]
        for n in everyone:
            add("states", n, check=same([own[n].item() for layer in layers for own in layer]))
            add("values", n, check=near([own[n] for own in values], 0))
            add("where", n, check=near([*python.positions[n, SWAP[:3]], -python.headings[n]], 1e-4))
            add("palette", n, check=near(in_direct3d(skins[n]), tolerance))
            add("bone", n, bone, check=near(in_direct3d(held[n]), 5 * tolerance))
            add("curves", n, check=near([own[n] for own in curves], 1e-5))
