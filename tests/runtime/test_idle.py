from dataclasses import replace

import numpy as np
import pytest

from blender_animator.model.graph import Blending, MatchingMotion
from blender_animator.offline.asset import build_asset
from blender_animator.runtime import Animator
from tests.support.graphs import graph, state
from tests.support.locomotion import walker


@pytest.mark.parametrize("clips", [(), ("WalkStart", "WalkStop")])
def test_motion_matching_with_nobody_steering_stands_and_survives_edits(clips):
    matching = graph([state("Move", MatchingMotion())], blending=Blending.LOCAL)
    character = build_asset(replace(walker(*clips), graph=matching))
    animator, feet = Animator(character, 2), []
    for _ in range(120):
        animator.step(0.05)
        feet.append(animator.bone_transform("Toe.L", 0)[:3, 3])
    assert np.ptp(feet, axis=0).max() < 0.05
    assert animator.progress(0) == pytest.approx(6)
    skin = animator.skin_matrices()
    assert np.abs(skin - np.eye(4)).max() > 0.01  # not the rest pose
    animator.reload(build_asset(replace(character, graph=replace(matching, parameters=()))))
    assert np.abs(animator.skin_matrices() - skin).max() < 1e-6
