"""Plays a trace's inputs in the plain player and in the runtime. docs/runtime-file.md describes the JSON."""

from pathlib import Path

import numpy as np

from blender_animator.formats import load_character
from blender_animator.runtime import Animator
from tests.support.faces import VALUE

from .plain.file import File
from .plain.player import Player

FOLDER = Path(__file__).with_name("files")
TOLERANCES = {
    "time": 1e-6,
    "progress": 1e-6,
    "place": 1e-4,
    "curves": 1e-5,
    "skin": 2e-5,
    "query": 1e-4,
    "joints": 5e-4,
}


def plain_trace(path, steps):
    player = Player(File(path.read_bytes()), load_character(path).graph)
    for step in steps:
        for name, value in step["set"].items():
            player.set(name, value)
        events = player.step(step["dt"])
        layers = {layer.drawn.name: (layer.current.state.name, layer.current.progress) for layer in player.layers}
        yield _row(step, events, layers, player.place(), player.curves(), player.skin())


def runtime_trace(path, steps):
    character = load_character(path)
    animator = Animator(character)
    readers = {it.name: animator.curve if it.kind is VALUE else animator.mesh_visible for it in character.curves}
    for step in steps:
        for name, value in step["set"].items():
            animator.set(name, value)
        events = [(it.time, it.kind, it.name, it.layer, it.number, it.text) for it in animator.step(step["dt"])]
        layers = {it.name: (animator.state(0, it.name), animator.progress(0, it.name)) for it in character.graph.layers}
        place = [*animator.positions[0], animator.headings[0]]
        curves = {name: read(name, 0) for name, read in readers.items()}
        yield _row(step, events, layers, place, curves, animator.skin_matrices(0))


def plain_search(path, queries):
    """Every row of the first search set, in turn."""
    file, sets = File(path.read_bytes()), "locomotion.search_sets"
    features, rows = np.reshape(file["locomotion.database.features.values"], (-1, len(queries[0]))), f"{sets}.rows"
    ends = dict(zip(file.items(rows, 0), file.items(f"{sets}.end_costs", 0, rows), strict=True))
    for query in queries:
        costs = {row: ((features[row] - np.float32(query)) ** 2).sum() + end for row, end in ends.items()}
        least = min(costs.values())
        tied = [row for row, cost in costs.items() if cost <= least + 1e-4 * (1 + least)]
        yield {"query": query, "row": min(tied), "cost": round(least, 7), "tied": len(tied)}


def _row(step, events, layers, place, curves, skin):
    keys = ("time", "kind", "name", "layer", "number", "text")
    named = [dict(zip(keys, (round(time, 9), *rest), strict=True)) for time, *rest in events]
    return {
        "dt": step["dt"],
        "set": step["set"],
        "events": sorted(named, key=lambda event: list(layers).index(event["layer"])),
        "states": [state for state, _ in layers.values()],
        "progress": [round(progress, 9) for _, progress in layers.values()],
        "place": (np.round(place, 6) + 0.0).tolist(),
        "curves": {name: round(float(value), 6) for name, value in curves.items()},
        "skin": (np.round(skin[:, :3].ravel(), 6) + 0.0).tolist(),
    }
