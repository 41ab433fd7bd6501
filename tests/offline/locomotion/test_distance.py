from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from blender_animator.model.distance_curve import DistanceCurve
from blender_animator.model.errors import Report
from blender_animator.model.locomotion import LocomotionSet, Marker, MarkerKind
from blender_animator.offline.locomotion.database import prepare_database
from tests.support.locomotion import bare, clip_of, places


def curve(*distances):
    return DistanceCurve(np.arange(len(distances), dtype=float), np.array(distances, float))


def baked(marker, report=None):
    character = replace(bare(), locomotion=LocomotionSet(markers=(marker,)))
    return prepare_database(character, report or Report()).curves[marker.clip][1]


def test_interpolates_and_clamps():
    assert curve(-4, -2, -1).time_at([-9, -3, -1.5, 5]).tolist() == [0, 0.5, 1.5, 2]


def test_fewer_than_two_keys_give_zero():
    assert curve().time_at([1.0]).tolist() == curve(3).time_at([1.0]).tolist() == [0]


def test_a_flat_stretch_gives_its_start():
    assert curve(-2, -2, -1, -1, 0, 0).time_at([-2, -1, -0.5, 0, 1]).tolist() == [0, 2, 3.5, 4, 4]
    assert curve(0, 0, 0).time_at([0.0, 1.0]).tolist() == [0, 0]


def test_a_curve_that_runs_backward_is_reported_and_still_usable():
    wrong = curve(0, 2, 1, 3)
    assert "runs backward at 1.00 s" in wrong.problem()
    assert wrong.time_at([1.5, 2.5]).tolist() == [0.75, 2.75]
    assert not curve(0, 1, 1).problem()


@given(st.lists(st.sampled_from([0.0, 0.1, 0.7]), min_size=2, max_size=20), st.floats(0, 1))
def test_the_time_found_has_that_distance(steps, share):
    rising = curve(*np.cumsum(steps))
    distance = rising.distances[0] + share * np.ptp(rising.distances)
    assert rising.distance_at(rising.time_at(distance)) == pytest.approx(distance)


@pytest.mark.parametrize("gait", ["Walk", "Run"])
@pytest.mark.parametrize(
    ("ending", "kind"),
    [
        ("Start", MarkerKind.START),
        ("Stop", MarkerKind.STOP),
        ("Pivot", MarkerKind.PIVOT),
        ("Forward", MarkerKind.TRAVEL),
    ],
)
def test_finds_the_marker(gait, ending, kind):
    found, clip = baked(Marker(gait + ending)), clip_of(bare(), gait + ending)
    hips = places(bare().skeleton, clip.sample(np.array([0, found.marker, clip.seconds])))[
        :, bare().skeleton.index("Hips")
    ]
    before, after = np.linalg.norm(np.diff(hips[:, :2], axis=0), axis=1)
    assert found.kind == kind
    assert found.distance_at(found.marker) == pytest.approx(0)
    assert (found.distances[0], found.distances[-1]) == pytest.approx((-before, after), rel=0.1, abs=0.05)
    assert (before > 0.5, after > 0.5) == (ending in ("Stop", "Pivot"), ending != "Stop")


def test_a_moved_marker_moves_the_zero():
    moved = baked(Marker("WalkForward", MarkerKind.PIVOT, 0.5))
    assert moved.distances[0] == pytest.approx(-0.7, abs=0.02)


def test_warns_of_a_clip_that_goes_nowhere():
    report = Report()
    baked(Marker("Idle", MarkerKind.STOP, 0.0), report)
    assert "'Idle' covers no distance" in report.warnings[0]


def test_warns_of_a_stop_that_overshoots_and_returns():
    report, pivot = Report(), baked(Marker("WalkPivot"))
    assert not pivot.problem()
    baked(Marker("WalkPivot", MarkerKind.STOP, pivot.marker + 0.8), report)
    assert "'WalkPivot' runs backward" in report.warnings[0]
