"""Shape keys and visibility on the GPU, against meshes that numpy shaped."""

from dataclasses import replace

import numpy as np
import pytest

from blender_animator.model.errors import Report
from blender_animator.offline.asset import build_asset
from blender_animator.offline.mesh.detail_levels import detail_levels_of
from blender_animator.render import pose_pass
from blender_animator.render.camera import Camera
from blender_animator.render.renderer import Crowd, CrowdRenderer, Look
from blender_animator.runtime import Animator
from tests.render.test_renderer import FRONT, SIDE, device
from tests.support.faces import breather, shaped

pytestmark = pytest.mark.usefixtures("gpu_ready")

PLACES = np.array([(-1.4, 0, -0.9), (-0.2, 0, -0.9), (1, 0, -0.9)])
MOMENTS = (("clip0", 0.1), ("clip0", 0.9), ("clip1", 0.5))
WEIGHTS = ({"Breathe": 0.1 - 0.25}, {"Breathe": 0.9 - 0.25}, {"Calves": 1 - 0.25})


def picture(character, instances, level=0):
    from blender_animator.preview.offscreen import drawn_offscreen

    animator = Animator(build_asset(character), len(instances))
    for place, instance in enumerate(instances):
        animator.play(*MOMENTS[instance], place)
    crowd = Crowd(animator.stepper.clips, animator.stepper.samples(), PLACES[instances], animator.headings)
    renderer, camera = CrowdRenderer(device(), character, Report()), Camera(FRONT, np.diag([0.5, 1, -0.1, 1]), SIDE)
    return drawn_offscreen((SIDE, SIDE), lambda: renderer.draw(crowd, camera, Look(level=level)))


@pytest.mark.parametrize("level", [0, 1])
def test_each_instance_has_its_own_shapes_and_props(level, monkeypatch):
    monkeypatch.setattr(pose_pass, "_PALETTE_BYTES", 2 * 48 * 7)  # two palettes for the three
    character = breather(rings=30, sides=16, turn=0, shear=0)
    character = replace(character, detail_levels=detail_levels_of(character))
    meshes, expected = (character, *character.detail_levels)[level].meshes, np.zeros((SIDE, SIDE, 4))
    for instance, weights in enumerate(WEIGHTS):
        own = tuple(shaped(mesh, weights) for mesh in meshes if (instance, mesh.name) != (1, "arm"))
        alone = picture(replace(character, meshes=own, curves=(), detail_levels=()), [instance])
        expected = np.where(alone[..., 3:] > 0, alone, expected)
    assert (np.abs(picture(character, [0, 1, 2], level) - expected).max(axis=-1) > 0.02).sum() <= 2
    assert (np.abs(picture(replace(character, curves=()), [0, 1, 2], level) - expected).max(axis=-1) > 0.02).sum() > 100
