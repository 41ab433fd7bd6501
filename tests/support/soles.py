"""Measures skinned feet against a terrain's formula, and finds when they are planted."""

from dataclasses import dataclass

import numpy as np

from blender_animator.model.ground import turned
from blender_animator.model.skeleton import lineage
from blender_animator.offline.mesh.weld import by_material
from blender_animator.runtime.locomotion import Locomotion

DT = 1 / 60


@dataclass(frozen=True)
class Walk:
    gaps: np.ndarray  # (ticks, 2) from each foot's skin to the ground; negative is inside
    planted: np.ndarray  # (ticks, 2) as the IK has it
    speeds: np.ndarray  # (ticks, 2) of the slowest vertex of each foot, since the tick before
    joints: np.ndarray  # (ticks, bones, 3)
    positions: np.ndarray  # (ticks, 3)
    events: list

    @property
    def still(self):
        """Where a foot is down, and part of it keeps under a tenth of the body's speed before and after the tick."""
        body = np.linalg.norm(np.gradient(self.positions[:, :2], axis=0), axis=1, keepdims=True) / DT
        slow = self.speeds < 0.1 * np.maximum(body, 0.5)
        return slow & np.roll(slow, -1, axis=0) & (self.gaps < 0.02)


def foot_vertices(character, foot):
    """Positions, joints and weights of the skin that follows a foot."""
    skeleton = character.skeleton
    carried = np.array([foot in lineage(skeleton, bone) for bone in range(len(skeleton))])
    meshes = by_material(character.meshes, skeleton)
    parts = [np.concatenate([getattr(mesh, part) for mesh in meshes]) for part in ("positions", "joints", "weights")]
    return [part[(carried[parts[1]] * parts[2]).sum(axis=1) > 0.5] for part in parts]


def skinned(animator, skin, positions, joints, weights):
    matrices = np.einsum("nk,nkij->nij", weights, skin[joints, :3])
    model = np.einsum("nij,nj->ni", matrices[..., :3], positions) + matrices[..., 3]
    return turned(model, animator.headings[0]) + animator.positions[0]


def measured(character, animator, terrain, steps):
    """`steps` steps the animator, and yields each step's events."""
    feet, rows, events = [foot_vertices(character, foot) for foot in character.asset.ik.body.feet], [], []
    heads = character.skeleton.bind[:, :3, 3], np.arange(len(character.skeleton))[:, None]
    last = [np.inf, np.inf]
    for happened in steps:
        skin = animator.skin_matrices(0)
        now = [skinned(animator, skin, *foot) for foot in feet]
        gaps = [terrain.distance(foot).min() for foot in now]
        speeds = [np.linalg.norm(foot - before, axis=1).min() / DT for foot, before in zip(now, last, strict=True)]
        last = now
        joints = skinned(animator, skin, *heads, np.ones_like(heads[1]))
        rows.append((gaps, animator.ik.contacts[0] > 0.95, speeds, joints, animator.positions[0].copy()))
        events += happened
    return Walk(*map(np.array, zip(*rows, strict=True)), events)


def walk_over(character, terrain, metres, **inputs):
    """Along -Y, on the terrain's triangles. It gives up after 20 s."""
    hero = Locomotion(character)
    hero.controller.set_collision(terrain.triangles)
    hero.controller.set_input(**{"move": (0, -1), **inputs})

    def steps():
        while -hero.controller.positions[0, 1] < metres and hero.animator.time < 20:
            yield hero.step(DT)

    return measured(character, hero.animator, terrain, steps())
