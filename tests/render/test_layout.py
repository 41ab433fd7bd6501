from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from blender_animator.model.graph import (
    ClipMotion,
    Comparison,
    Condition,
    Graph,
    Layer,
    Parameter,
    ParameterKind,
    State,
    Transition,
)
from blender_animator.offline.asset import build_asset
from blender_animator.render.layout import grid, scatter
from blender_animator.render.variety import Choice, Variety
from blender_animator.runtime import Animator
from tests.support.figures import figure


def closest(places):
    return (np.linalg.norm(places[:, None] - places, axis=-1) + 1e9 * np.eye(len(places))).min()


@given(st.integers(1, 300), st.floats(0.05, 5), st.floats(0, 5))
def test_every_layout_has_room_for_all_and_leaves_the_rig_its_own(count, spacing, gap):
    for places, least in ((grid(count, spacing, gap), 0.999), (scatter(count, spacing, gap, 1), 0.1)):
        assert places.shape == (count, 3) and closest(places) > least * spacing
        assert np.linalg.norm(places, axis=1).min() >= 0.999 * gap


def test_one_character_stands_beside_the_rig():
    assert grid(1, 2.0, 2.0).tolist() == [[2, 0, 0]]


def test_the_seed_decides_the_scatter():
    assert np.array_equal(scatter(9, 1, 1, 4), scatter(9, 1, 1, 4))
    assert not np.allclose(scatter(9, 1, 1, 4), scatter(9, 1, 1, 5))


def varied(variety, count=400):
    states = (State("a", "A", ClipMotion("clip0")), State("b", "B", ClipMotion("clip1")))
    conditions = (Condition("speed", Comparison.GREATER, 3.0), Condition("kind", value=2))
    kinds = {"speed": ParameterKind.FLOAT, "kind": ParameterKind.INT, "on": ParameterKind.BOOL}
    parameters = tuple(Parameter(name, name, kind) for name, kind in kinds.items())
    graph = Graph((Layer("base", "Base", states, (Transition("t", "a", "b", conditions),), "a"),), parameters)
    animator = Animator(build_asset(replace(figure(), graph=graph)), count)
    variety.apply(animator, graph)
    return animator


def test_variety_spreads_phase_speed_and_parameters_but_spares_the_first():
    animator = varied(Variety(phase=0.5, speed=0.2, parameters=1.0, choices=(Choice("on", True),)))
    assert (np.ptp(animator.progress()), np.ptp(animator.speeds)) == pytest.approx((0.5, 0.4), abs=0.02)
    assert 0.1 < (animator.get("speed") > 3).mean() < 0.5 and 0.4 < animator.get("on").mean() < 0.6
    assert {0, 1, 2} <= set(animator.get("kind"))
    assert (animator.progress(0), animator.speeds[0], animator.get("speed", 0), animator.get("on", 0)) == (0, 1, 0, 0)


def test_numbers_vary_unless_unticked_and_bools_only_if_ticked():
    animator = varied(Variety(parameters=1.0, choices=(Choice("kind", False),)))
    assert animator.get("speed").any() and not animator.get("kind").any() and not animator.get("on").any()
    assert varied(Variety(choices=(Choice("on", True, 0.1),))).get("on").mean() == pytest.approx(0.1, abs=0.04)


def test_a_seed_gives_each_instance_the_same_values_however_large_the_crowd():
    few, many, other = varied(Variety(3), 5), varied(Variety(3), 50), varied(Variety(4), 5)
    assert np.array_equal(few.progress(), many.progress()[:5]) and not np.allclose(few.progress(), other.progress())
