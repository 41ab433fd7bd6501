from dataclasses import replace

import numpy as np

from blender_animator.model.errors import Report
from blender_animator.model.graph import Blending, MatchingMotion
from blender_animator.offline.locomotion.setup import with_locomotion
from blender_animator.runtime import Animator
from blender_animator.sample.character import sample_character
from tests.support.graphs import graph, state


def test_motion_matching_with_nobody_steering_stands_and_survives_edits():
    matching = graph([state("Move", MatchingMotion())], blending=Blending.LOCAL)
    character = replace(with_locomotion(sample_character(), Report()), graph=matching)
    animator = Animator(character, 2)
    animator.step(0.5)
    skin = animator.skin_matrices()
    assert np.abs(skin - np.eye(4)).max() > 0.01  # not the rest pose
    animator._reload(replace(character, graph=replace(matching, parameters=())))
    assert np.abs(animator.skin_matrices() - skin).max() < 1e-6
