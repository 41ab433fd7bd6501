import numpy as np
import pytest

from blender_animator.model import quaternions
from blender_animator.model.locomotion import LocomotionSet
from blender_animator.offline.locomotion.biped import find_body
from blender_animator.runtime.ik.two_bone import Legs
from tests.support.ik_rigs import on_ik_controls
from tests.support.locomotion import bare, clip_of


@pytest.mark.parametrize("clips", [("Idle",), ("Idle", "WalkForward", "RunForward")])
@pytest.mark.parametrize("controls", [0, 2])
def test_the_legs_of_feet_on_ik_controls_are_found(clips, controls):
    plain, rigged = bare(*clips), on_ik_controls(bare(*clips), controls)
    expected, found = (find_body(each.skeleton, each.clips, LocomotionSet()) for each in (plain, rigged))
    for part in ("thighs", "knees", "feet"):
        names = [[c.skeleton.names[b] for b in getattr(body, part)] for c, body in ((plain, expected), (rigged, found))]
        assert names[0] == names[1]
    assert found.size == pytest.approx(expected.size)


def test_feet_on_ik_controls_move_as_they_would_on_their_legs():
    shifts = np.array([[0.05, -0.1, 0.12], [0.0, 0.2, -0.3]])  # the second is out of reach
    tilts = quaternions.from_rotation_vector(np.array([[0.4, 0, 0], [0, 0.3, 0]]))
    results = []
    for character in (bare("WalkForward"), on_ik_controls(bare("WalkForward"), 2)):
        skeleton, clip = character.skeleton, clip_of(character, "WalkForward")
        legs, pose = Legs(skeleton, find_body(skeleton, [clip], LocomotionSet())), clip.keys[np.arange(clip.frames)]
        before = legs.frames(legs.place(pose))[:, 1]
        legs.shift_ankles(pose, legs.place(pose), np.tile(shifts, (clip.frames, 1, 1)), tilts)
        after = legs.frames(legs.place(pose))[:, 1]
        assert np.abs(after[:, 0, :3, 3] - before[:, 0, :3, 3] - shifts[0]).max() < 5e-3
        assert np.abs(after[..., :3, :3] - quaternions.to_matrix(tilts) @ before[..., :3, :3]).max() < 1e-5
        results.append(skeleton.to_model(pose.matrices())[:, [skeleton.index(n) for n in bare().skeleton.names]])
    assert np.abs(results[0] - results[1]).max() < 1e-4
