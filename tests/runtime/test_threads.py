"""A large crowd's array work is split among threads, which must change no result."""

from dataclasses import replace

import numpy as np
import pytest

from blender_animator.model import threads
from blender_animator.model.graph import ClipMotion, Graph, Layer, State, Transition
from blender_animator.offline.asset import build_asset
from blender_animator.runtime import Animator
from tests.support.figures import figure


@pytest.fixture
def split(monkeypatch):
    def from_ten_items():
        monkeypatch.setattr(threads, "_LEAST_ITEMS", 10)
        monkeypatch.setattr(threads, "_cores", lambda: 8)

    return from_ten_items


def played():
    states = (State("a", "A", ClipMotion("clip0")), State("b", "B", ClipMotion("clip1"), loop=False))
    there = Transition("t", "a", "b", exit_time=0.1, duration=1, interruptible=True)
    graph = Graph((Layer("base", "Base", states, (there, Transition("u", "b", "a", exit_time=0.3)), "a"),))
    animator, results = Animator(build_asset(replace(figure(), graph=graph)), 101), []
    animator.speeds = np.linspace(0, 2, 101)
    for _ in range(12):
        animator.step(0.03)
        layer = animator.stepper.samples().layers[0]
        results += [animator.stepper.clock, layer.clips, layer.seconds, layer.weights]
    assert animator.stepper.machines[0].fade.frozen.any()
    return results


def test_a_crowd_plays_the_same_to_the_bit(split):
    whole = played()
    split()
    assert all(np.array_equal(one, other) for one, other in zip(whole, played(), strict=True))


def test_every_item_is_done_once_and_an_error_in_another_thread_is_raised(split):
    split()
    parts = []
    threads.in_parts(100, parts.append)
    assert len(parts) > 1 and sorted(item for part in parts for item in range(100)[part]) == list(range(100))
    with pytest.raises(ZeroDivisionError):
        threads.in_parts(100, lambda part: 1 / (100 - part.stop))
