"""A step of 10,000 instances against the one-instance reference in a loop: `python -m benchmarks.runtime`."""

import random
import sys
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from blender_animator.model.graph import Blending, Graph
from blender_animator.runtime import Animator
from tests.support import graphs
from tests.support.reference_animator import ReferenceAnimator

COUNT, DT, TARGET = 10_000, 1 / 60, 50
STEPS, SETTLING_STEPS = 60, 30


def busy_graph() -> Graph:
    """20 states with two events each, and 60 transitions: by exit time, by an Int, and by a trigger or a Float."""
    rng, names = random.Random(1), [f"S{number}" for number in range(20)]
    events = [(0.25, "Feet::Left"), (0.75, "Feet::Right")]
    states = [graphs.state(name, rng.choice(["one", "two"]), events) for name in names]
    transitions = []
    for number, name in enumerate(names):
        first, second, third = rng.sample([other for other in names if other != name], 3)
        when = ["hit"] if number % 2 else [("x", "greater", 0.9), "go"]
        transitions += [
            graphs.link(name, first, *when, duration=0.2, interruptible=number % 4 == 0),
            graphs.link(name, second, ("mode", "equals", number % 8), duration=0.3),
            graphs.link(name, third, at=1, duration=0.3),
        ]
    return graphs.graph(states, transitions)


def against_reference() -> float:
    """Both get the same input, and setting it is timed: each instance changes a parameter about once a second."""
    graph, rng = busy_graph(), np.random.default_rng(1)
    animator = Animator(graphs.character(graph), COUNT)
    references = [ReferenceAnimator(graph, graphs.LENGTHS) for _ in range(COUNT)]
    animator.speeds = speeds = rng.uniform(0.7, 1.3, COUNT)
    inputs = []
    for step in range(SETTLING_STEPS + STEPS):
        name, chosen = ("mode", "x", "hit", "go")[step % 4], rng.choice(COUNT, COUNT // 60, replace=False)
        values = rng.random(len(chosen)) if name == "x" else rng.integers(8 if name == "mode" else 2, size=len(chosen))
        inputs.append((name, values, chosen))
    scales = speeds.tolist()

    def arrays(dt: float, name: str, values: np.ndarray, chosen: np.ndarray) -> int:
        animator.set(name, values, chosen)
        return len(animator.step(dt))

    def loop(dt: float, name: str, values: np.ndarray, chosen: np.ndarray) -> int:
        for instance, value in zip(chosen.tolist(), values.tolist(), strict=True):
            references[instance].set(name, value)
        return sum(len(reference.step(dt * scale)) for reference, scale in zip(references, scales, strict=True))

    results = []
    for run in (arrays, loop):
        for given in inputs[:SETTLING_STEPS]:  # long steps spread the instances over the graph
            run(0.3, *given)
        start = time.process_time()
        happened = sum(run(DT, *given) for given in inputs[SETTLING_STEPS:])
        results.append(((time.process_time() - start) / STEPS, happened))
    (fast, happened), (slow, expected) = results
    if happened != expected or animator.state().tolist() != [r.layers[0].current.state.name for r in references]:
        raise SystemExit("The runtime and the reference disagree.")
    print(f"{COUNT} instances, 20 states, 60 transitions, {happened / STEPS:.0f} events and transitions a step")
    print(
        f"  step {fast * 1e3:.3f} ms, reference {slow * 1e3:.1f} ms: {slow / fast:.0f} times faster (target {TARGET})"
    )
    return slow / fast


def show(label: str, work: Callable[[], object], repeats: int = 120) -> None:
    start = time.process_time()
    for _ in range(repeats):
        work()
    print(f"  {label}: {(time.process_time() - start) / repeats * 1e3:.3f} ms")


def playing(graph: Graph, count: int = COUNT) -> Animator:
    clips = [graphs.waving_clip(name, seconds, 1, (0, -1), 0.5) for name, seconds in graphs.LENGTHS.items()]
    animator = Animator(graphs.character(graph, clips), count)
    animator.speeds = np.random.default_rng(1).uniform(0.7, 1.3, count)
    animator.step(5)
    return animator


def frame(animator: Animator, *inputs: str) -> Callable[[], object]:
    """A step and its samples, after giving every instance a new value of each of `inputs`."""
    rng = np.random.default_rng(2)

    def work() -> None:
        for name in inputs:
            animator.set(name, rng.random(animator.count))
        animator.step(DT)
        animator.stepper.samples()

    return work


def frame_costs() -> None:
    states = [graphs.state("A", "one"), graphs.state("B", "two")]
    fading = graphs.graph(states, [graphs.link(a, b, at=0, duration=0.5) for a, b in ("AB", "BA")])
    cutting_in = [graphs.link(a, b, at=0.1, duration=0.5, interruptible=True) for a, b in ("AB", "BA")]
    square = graphs.tree("xy", ("one", 0, 0), ("two", 1, 0), ("half", 0, 1), ("odd", 1, 1))
    print(f"A step and its samples, {COUNT} instances")
    show("all cross-fading", frame(playing(fading)))
    show("all cross-fading, with root motion", frame(playing(replace(fading, root_motion=True))))
    show("all interrupted without end, 5 bones", frame(playing(graphs.graph(states, cutting_in))))
    show("all in a 2D blend tree, with new inputs", frame(playing(graphs.graph([graphs.state("A", square)])), "x", "y"))
    print(f"One bone's transform, {COUNT} instances, all cross-fading")
    for blending in Blending:
        animator = playing(replace(fading, blending=blending))
        show(f"{blending} blending", lambda animator=animator: animator.bone_transform("hand"), 10)
    print("One instance on the 20-state graph")
    one = playing(busy_graph(), 1)
    show("a step", lambda: one.step(DT), 2000)
    show("a parameter, a step and its samples", frame(one, "x"), 2000)


if __name__ == "__main__":
    ratio = against_reference()
    frame_costs()
    sys.exit(ratio < TARGET)
