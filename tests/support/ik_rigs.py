"""The same motion on rigs whose feet are made in other ways."""

from dataclasses import replace

import numpy as np

from blender_animator.model.pose import Pose
from blender_animator.model.skeleton import Skeleton


def on_ik_controls(character, controls=1):
    """Each foot hangs from the root through `controls` bones that move with it, and carries a pole target."""
    old = character.skeleton
    names, parents, sources, offsets = list(old.names), old.parents.tolist(), list(range(len(old))), {}
    for side in "LR":
        foot, parent = old.index(f"Foot.{side}"), 0
        for number in range(controls):
            names.append(f"Control{number}.{side}"), parents.append(parent), sources.append(foot)
            parent = len(names) - 1
        parents[foot] = parent
        offsets[len(names)] = old.inverse_bind[foot] @ (0, -0.5, 0.4, 0)
        names.append(f"Pole.{side}"), parents.append(parent or foot), sources.append(foot)

    def depth(bone):
        return 0 if bone < 0 else 1 + depth(parents[bone])

    order = sorted(range(len(names)), key=depth)
    places, extra = np.append(np.argsort(order), -1), np.tile(np.eye(4), (len(names), 1, 1))
    for bone, offset in offsets.items():
        extra[bone, :, 3] += offset

    def rebuilt(model):
        return (model[..., sources, :, :] @ extra)[..., order, :, :]

    new = Skeleton(tuple(names[bone] for bone in order), places[np.array(parents)[order]], rebuilt(old.bind))
    clips = tuple(
        replace(clip, keys=Pose.from_matrices(new.to_local(rebuilt(old.to_model(clip.keys.matrices())))))
        for clip in character.clips
    )
    meshes = tuple(replace(mesh, bone=int(places[mesh.bone]), joints=places[mesh.joints]) for mesh in character.meshes)
    return replace(character, skeleton=new, clips=clips, meshes=meshes, detail_levels=())


def with_soft_ankles(character, share=0.45):
    """Each foot gets a long heel, and its skin follows the shin by `share`."""
    skeleton, (mesh,) = character.skeleton, character.meshes
    joints, weights, positions = mesh.joints.copy(), mesh.weights.copy(), mesh.positions.copy()
    for side in "LR":
        foot = skeleton.index(f"Foot.{side}")
        ours = ((mesh.joints == foot) * mesh.weights).sum(axis=1) > 0.9
        joints[ours], weights[ours] = (foot, skeleton.parents[foot], 0, 0), (1 - share, share, 0, 0)
        positions[ours, 1] += 2 * np.maximum(positions[ours, 1] - skeleton.bind[foot, 1, 3], 0)
    mesh = replace(mesh, positions=positions, joints=joints, weights=weights)
    return replace(character, meshes=(mesh,), detail_levels=())
