"""A course of motion matching, as the Python runtime plays it. docs/runtime-file.md describes the JSON."""

from dataclasses import replace

import numpy as np

from blender_animator.formats import load_character
from blender_animator.offline.asset import build_asset
from blender_animator.runtime.locomotion import Locomotion
from blender_animator.runtime.locomotion.course import joints_of
from tests.support.locomotion import walker

DT, TICKS = 1 / 60, 15  # in a line
_WAYS = [(0, -1)] * 8 + [(1, 0)] * 6 + [(-1, 0)] * 7 + [(0, 0)] * 6 + [(0, 0.5)] * 5 + [(1, -1)] * 4 + [(0, 0)] * 4
INPUTS = [{"move": list(way), "face": [0, -1] if 32 <= n < 36 else [0, 0], "walk": True} for n, way in enumerate(_WAYS)]


def course_character():
    source = walker("Idle", "WalkForward", "WalkStart", "WalkStop", "WalkPivot")
    return build_asset(replace(source, meshes=(), materials=()), 1e-3)


def course_trace(path, inputs):
    locomotion = Locomotion(load_character(path))
    ((_, driver),) = locomotion.animator.drivers.by_state.values()
    for given in inputs:
        locomotion.controller.set_input(**given)
        events = [event for _ in range(TICKS) for event in locomotion.step(DT)]
        match = locomotion.match()
        yield {
            "input": given,
            "events": [{"time": round(it.time, 9), "name": it.name, "number": it.number} for it in events],
            "playing": [match.clip, match.mirrored, match.row],
            "progress": round(match.seconds, 9),
            "query": _rounded(driver.queries(np.zeros(1, int))),
            "place": _rounded(locomotion.controller.positions),
            "joints": _rounded(joints_of(locomotion)),
        }


def _rounded(values):
    return (np.round(values.astype(float).ravel(), 6) + 0.0).tolist()
