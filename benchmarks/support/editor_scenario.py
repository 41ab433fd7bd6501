"""The part of benchmarks/editor.py that runs in Blender's window."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Generator
from dataclasses import replace
from functools import partial
from statistics import median
from typing import Any

import bpy
import numpy as np

from blender_animator.editor import surveys
from blender_animator.editor.opening import frame_soon, show_tree
from blender_animator.model import graph as model
from blender_animator.model.errors import Report
from blender_animator.nodes.build import build_tree
from blender_animator.nodes.edits import connect, select_node
from blender_animator.nodes.lookup import TREE, members_in, states_of
from blender_animator.nodes.tidy import tidy
from blender_animator.preview import playback as previews
from tests.support.trees import CLIPS, add_rig

CASES = {"One canvas": (False, "FULL"), "Machines of ten": (True, "FULL"), "One canvas, classic": (False, "CLASSIC")}
ROUNDS = 7


def graph_of(count: int, in_machines: bool) -> model.Graph:
    """States in a grid, and 10 transitions for every 3. Most lead to a neighbour; 2% come from Any State."""
    random, across = np.random.default_rng(1), 4 if in_machines else math.ceil(count**0.5)

    def position(place: int) -> tuple[float, float]:
        return 260.0 * (place % across), 160.0 * (place // across)

    states = [
        model.State(f"s{at}", f"S{at}", model.ClipMotion(CLIPS[at % 4]), position=position(at)) for at in range(count)
    ]
    machines = [model.SubMachine(f"m{at}", f"M{at}", f"s{10 * at}", "", position(at)) for at in range(count // 10)]
    if in_machines:
        states = [replace(it, position=position(at % 10), machine=f"m{at // 10}") for at, it in enumerate(states)]
    transitions = []
    for at in range(10 * count // 3):
        step = 1 if at < count else int(random.choice([-1, 2, across, -across, across + 1, 2 * across - 1]))
        target = random.integers(count) if at % 20 == 19 and at >= count else (at + step) % count
        source = model.ANY_STATE if at % 50 == 49 else f"s{at % count}"
        test = model.Condition(f"p{at % 12}", model.Comparison.EQUALS, 1 + at // 12)
        transitions.append(model.Transition(f"t{at}", source, f"s{target}", (test,), at % 4 == 0, 0.9, duration=0.1))
    layer = model.Layer("base", "Base", tuple(states), tuple(transitions), "s0", machines=tuple(machines) * in_machines)
    parameters = tuple(model.Parameter(f"p{at}", f"P{at}", model.ParameterKind.INT) for at in range(12))
    return model.Graph((layer,), parameters, model.Blending.LOCAL)


def redraw(ui: Any) -> None:
    for region in ("HEADER", "UI", "WINDOW"):
        with ui.context(ui.area(TREE), region):
            bpy.ops.wm.redraw_timer(type="DRAW", iterations=1)


def edit(tree: Any, turn: int) -> None:
    """A new transition and a moved state, with all that follows: the problem list, and the preview's new graph."""
    states = states_of(tree)
    connect(states[turn], states[turn + 2])
    states[turn].location.x += 7
    select_node(tree, states[turn])
    tidy(tree)
    previews.follow_edits()
    surveys.answer()


def seconds(work: Callable[[], object]) -> float:
    start = time.thread_time()
    work()
    return time.thread_time() - start


def measure(ui: Any) -> Generator[None, None, dict[str, list[dict[str, float]]]]:
    with ui.context(ui.area()):
        rig, actions = add_rig(bpy)
    ui.area().ui_type = TREE
    results = defaultdict(list)
    for case, (in_machines, target) in CASES.items():
        for count in (30, 300):
            root = rig.blender_animator.graph = build_tree(graph_of(count, in_machines), actions, "Graph")
            root.target, space = target, ui.area(TREE).spaces.active
            space.node_tree = root
            yield from ui.show_sidebar(ui.area(TREE))
            tree = members_in(root)[-1].id_data
            show_tree(space, tree)
            frame_soon(ui.area(TREE))
            previews.bake(rig, Report())
            yield from ui.wait(0.5)
            yield from ui.screenshot(f"{case} {count}")
            times = defaultdict(list)
            for turn in range(ROUNDS):
                times["an edit"].append(seconds(partial(edit, tree, turn)))
                times["the redraw after it"].append(seconds(partial(redraw, ui)))
                times["any other redraw"].append(seconds(partial(redraw, ui)))
            results[case].append({work: median(each) for work, each in times.items()})
            previews.stop_all()
            bpy.data.batch_remove(list(bpy.data.node_groups))
    return results
