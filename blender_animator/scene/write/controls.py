"""Poses a rig's body through whatever moves it: its own bones, IK targets and poles, or the controls of Rigify.

Each control moves with the part of the body that it rests on. FK and IK controls then agree, so the action plays the
same whichever a limb is switched to.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object, PoseBone
from mathutils import Matrix

from ...model import quaternions
from ...model.arrays import Floats
from ...model.clip import Clip
from ...model.errors import Report
from ...model.names import listed
from ...model.pose import Pose
from ...model.skeleton import invert
from ...model.vectors import length, unit
from ...offline.retarget.roles import Biped
from ..read.evaluator import evaluator_for
from .action import action_of_bases, disconnect_sliding
from .armature import armature_skeleton, bones_for, rest_matrices
from .character import adopt_rate, build_actions
from .puppet import is_driven
from .state import data_of

_MECHANISM = re.compile(r"(MCH|ORG|VIS)[-_.]")
_REPARENTING = {"CHILD_OF", "ARMATURE"}
_HARMLESS = {"IK", "LIMIT_LOCATION", "LIMIT_ROTATION", "LIMIT_SCALE", "LIMIT_DISTANCE", *_REPARENTING}
_SAME_PLACE = 0.01  # of a leg
_SETTLED = 3e-3  # of a leg, and in radians
_MOST_PASSES = 10
_ASTRAY = 0.05  # of a leg: a joint that ends up further from its place is reported


@dataclass(frozen=True)
class _Pole:
    """Of an IK chain. Bones are given by their rows."""

    row: int
    first: int
    last: int
    last_length: float
    angle: float
    is_used: bool

    def places(self, poses: Floats, distance: float) -> Floats:
        """Blender turns a chain until one direction of its first bone points at the pole, so the pole goes there."""
        start, axis = self._span(poses)
        side = poses[:, self.first, :3, :3] @ (np.cos(self.angle), 0, np.sin(self.angle))
        return start + axis / 2 + unit(np.cross(axis, np.cross(side, axis))) * distance

    def swivel(self, pose: Floats, actual: Floats) -> bool:
        """Moves the pole in `pose` round the chain by as much as the knee is off. Returns whether it was."""
        start, axis = self._span(pose)
        wanted, found = (np.cross(unit(axis), it[self.first, :3, 1]) for it in (pose, actual))
        turn = np.arctan2(np.cross(found, wanted) @ unit(axis), found @ wanted)
        if not self.is_used or abs(turn) * min(length(wanted), length(found)) < 3 * _SETTLED:
            return False
        about = quaternions.from_rotation_vector(unit(axis) * turn)
        pose[self.row, :3, 3] = start + quaternions.rotate(about, pose[self.row, :3, 3] - start)
        return True

    def _span(self, poses: Floats) -> tuple[Floats, Floats]:
        start, last = poses[..., self.first, :3, 3], poses[..., self.last, :3, :]
        return start, last[..., 3] + last[..., 1] * self.last_length - start


class ControlRig:
    """`body` has Blender's names, and `to_model` (4, 4) takes the armature's space to its own."""

    def __init__(self, rig: Object, body: Biped, to_model: Floats) -> None:
        self._rig, self._body, self._to_model = rig, body, to_model
        self._names = data_of(rig).bones.keys()
        self._rows = {name: row for row, name in enumerate(self._names)}
        self._parents = [self._rows[it.parent.name] if it.parent else -1 for it in data_of(rig).bones]
        self._rest = rest_matrices(rig)
        joints = self._rest[[self._rows[body.names[f"left_{part}"]] for part in ("thigh", "shin", "foot")], :3, 3]
        self._leg = float(length(np.diff(joints, axis=0)).sum())
        self._owners = self._find_owners()
        self._poles = list(self._find_poles())
        self._astray: set[str] = set()

    def action(self, name: str, rate: float, joints: Floats, report: Report) -> Action:
        """`joints` are the body's model matrices, shape (frames, bones, 4, 4)."""
        moves = invert(self._to_model) @ joints @ self._body.skeleton.inverse_bind @ self._to_model
        skins = np.tile(np.eye(4), (len(joints), len(self._names), 1, 1))
        for row, (owner, parent) in enumerate(zip(self._owners, self._parents, strict=True)):
            if owner >= 0 or parent >= 0:
                skins[:, row] = moves[:, owner] if owner >= 0 else skins[:, parent]
        if not is_driven(self._rig):
            skeleton = armature_skeleton(self._rig)
            model = skins[:, [self._rows[bone.name] for bone in bones_for(self._rig, skeleton)]] @ skeleton.bind
            clip = Clip(name, rate, Pose.from_matrices(skeleton.to_local(model)))
            return build_actions(self._rig, skeleton, [clip], np.eye(4), report)[0]
        poses = skins @ self._rest
        for pole in self._poles:
            poses[:, pole.row] = self._rest[pole.row]
            poses[:, pole.row, :3, 3] = pole.places(poses, self._leg)
        hips = self._body.names["hips"]
        if self._is_free(self._rig.pose.bones[hips]):
            disconnect_sliding(self._rig, [hips], np.full((1, 1, 4, 4), self._leg), report)
        adopt_rate([rate])
        return action_of_bases(self._rig, name, rate, self._names, Pose.from_matrices(self._bases(poses)))

    def warn(self, report: Report) -> None:
        """Call after the last action."""
        if self._astray:
            report.warn(
                f"Constraints or drivers keep {listed(sorted(self._astray))} from following the added motion. "
                "Turn them off to see it as recorded."
            )

    def _find_owners(self) -> list[int]:
        """For each of Blender's bones, the body's bone that it moves with, or -1 to ride on its parent."""
        body, owners = self._body, [-1] * len(self._names)
        posed = sorted({bone for end in body.bones.values() for bone in body.line(end)})
        rests = self._rest[[self._rows[body.skeleton.names[bone]] for bone in posed]]
        is_part = np.isin(posed, list(body.bones.values()))
        riding = {name for bone, name in enumerate(body.skeleton.names) if body.bones["hips"] in body.line(bone)}
        fixed = {self._rows[body.skeleton.names[bone]]: bone for bone in posed}
        below: list[list[int]] = [[] for _ in owners]
        for row in reversed(range(len(owners))):
            near = length(rests[:, :3, 3] - self._rest[row, :3, 3]) < _SAME_PLACE * self._leg
            if row not in fixed and near.any() and self._names[row] not in riding:
                fit = 2 * is_part + rests[:, :3, 1] @ self._rest[row, :3, 1]
                below[row].append(posed[int(np.where(near, fit, -np.inf).argmax())])
            # A control above several parts, like a torso or a heel pivot, moves with the part that carries them all.
            shared = [set(it) for it in zip(*map(body.line, below[row]), strict=False)]
            owners[row] = fixed.get(row, next((min(it) for it in reversed(shared) if len(it) == 1), -1))
            if owners[row] >= 0 and self._parents[row] >= 0:
                below[self._parents[row]].append(owners[row])
        for bone, solver in self._solvers():
            if (row := self._rows.get(solver.subtarget)) is not None and solver.target == self._rig and owners[row] < 0:
                owners[row] = owners[self._rows[bone.name]]
        return owners

    def _solvers(self) -> list[tuple[PoseBone, Any]]:
        return [(bone, it) for bone in self._rig.pose.bones for it in bone.constraints if it.type == "IK"]

    def _find_poles(self) -> Iterator["_Pole"]:
        for bone, solver in self._solvers():
            chain = [bone, *bone.parent_recursive][not solver.use_tail :][: solver.chain_count or None]
            if chain and solver.pole_target == self._rig and solver.pole_subtarget in self._rows:
                rows = (self._rows[name] for name in (solver.pole_subtarget, chain[-1].name, chain[0].name))
                pole, first, last = rows
                yield _Pole(
                    pole, first, last, chain[0].bone.length, solver.pole_angle, solver.enabled and solver.influence == 1
                )

    def _is_free(self, bone: PoseBone) -> bool:
        held = any(it.enabled and it.influence and it.type not in _HARMLESS for it in bone.constraints)
        return not held and (bone.bone.use_deform or not _MECHANISM.match(bone.name))

    def _free_rows(self) -> list[int]:
        drivers = self._rig.animation_data.drivers if self._rig.animation_data else ()
        driven = {
            it.data_path.rpartition(".")[0] for it in drivers if re.search(r"\.(location|rotation_\w+)$", it.data_path)
        }
        poles, bones = {pole.row for pole in self._poles}, (self._rig.pose.bones[name] for name in self._names)
        return [
            row
            for row, bone in enumerate(bones)
            if (self._owners[row] >= 0 or row in poles) and self._is_free(bone) and bone.path_from_id() not in driven
        ]

    def _bases(self, poses: Floats) -> Floats:
        """The channels that give the free bones these poses. Their parents may be constrained, so Blender is asked."""
        rig, parents, free = self._rig, self._parents, self._free_rows()
        bones = [rig.pose.bones[name] for name in self._names]
        carried = [row for row in free if any(it.type in _REPARENTING for it in bones[row].constraints)]
        unknown = sorted({parents[row] for row in free} - {*free, -1})
        # The bone whose straying from where it was expected means that a free one must be set again.
        watched = {
            row: row if row in carried else parents[row] for row in free if row in carried or parents[row] in unknown
        }
        # A pole turns its whole chain into place. A first bone with locked axes only gets stuck if it starts turned.
        locked = {
            it.first
            for it in self._poles
            if it.is_used and any(getattr(bones[it.first], f"lock_ik_{axis}") for axis in "xyz")
        }
        checked = np.array([self._rows[name] for role, name in self._body.names.items() if role != "root"])
        order = [rig.pose.bones.find(name) for name in self._names]
        bases, seen = np.tile(np.eye(4), (*poses.shape[:2], 1, 1)), np.empty((len(bones), 4, 4), np.float32)
        drift = np.tile(np.eye(4), (len(bones), 1, 1))  # from where a bone was expected to where it is, or must be put
        with evaluator_for(rig) as evaluator:
            evaluator.play(None)
            graph = evaluator.at(1)
            for pose, basis in zip(poses, bases, strict=True):
                stale = free
                for _ in range(_MOST_PASSES):
                    own, above = pose.copy(), pose.copy()
                    own[carried], above[unknown] = pose[carried] @ drift[carried], pose[unknown] @ drift[unknown]
                    for row in set(stale) - locked:
                        channels = _basis(bones[row].bone, own[row], above[parents[row]])
                        basis[row] = bones[row].matrix_basis = channels
                    graph.update()
                    rig.evaluated_get(graph).pose.bones.foreach_get("matrix", seen.ravel())
                    actual = seen[order].swapaxes(1, 2).astype(float)
                    off = np.abs((actual - above)[:, :3] / (1, 1, 1, self._leg)).max(axis=(1, 2)) > _SETTLED
                    stale = [row for row, bone in watched.items() if off[bone]]
                    stale = stale or [it.row for it in self._poles if it.row in free and it.swivel(pose, actual)]
                    if not stale:
                        break
                    moved = [row for row in unknown if off[row]]
                    drift[moved] = invert(pose[moved]) @ actual[moved]
                    drift[carried] = drift[carried] @ invert(actual[carried]) @ pose[carried]
                far = length((actual - pose)[checked, :3, 3]) > _ASTRAY * self._leg
                self._astray |= {self._names[row] for row in checked[far]}
        return bases


def _basis(bone: bpy.types.Bone, pose: Floats, parent: Floats) -> Any:
    """Without scale, which a stretched parent would ask for."""
    above = (
        {"parent_matrix": Matrix(parent.tolist()), "parent_matrix_local": bone.parent.matrix_local}
        if bone.parent
        else {}
    )
    location, rotation, _ = bone.convert_local_to_pose(
        Matrix(pose.tolist()), bone.matrix_local, invert=True, **above
    ).decompose()
    return Matrix.LocRotScale(None if bone.use_connect else location, rotation, None)
