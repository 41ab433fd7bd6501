"""The exported bones, and how each follows Blender's bones and objects.

Blender moves a vertex by `rig @ pose @ inverse(rest) @ inverse(rig) @ mesh`. While the mesh travels with the rig, the
last two cancel. Where it doesn't, the same bone moves its vertices differently, and becomes a joint of its own.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ...model.arrays import Floats
from ...model.errors import Report
from ...model.names import distinct_as_blender
from ...model.skeleton import Skeleton, compose, invert
from .. import marks
from ..properties.export import settings_of
from ..properties.relations import reached
from ..properties.units import model_scale
from .action_ranges import Track
from .carriers import RIG, WORLD, Carrier
from .hierarchy import parents_of
from .keyed_motion import AnyMotion

_SAME = 4e-6  # of the matrices' size; Blender's rounding is less


class Joint(NamedTuple):
    bone: str | None  # None for what only follows the carrier
    carrier: Carrier = RIG
    armature: str = ""  # of a bone that isn't the rig's own

    @classmethod
    def following(cls, carrier: Carrier) -> "Joint":
        if carrier.kind != "BONE":
            return cls(None, carrier)
        return cls(carrier.name, _own_carrier(carrier.armature), carrier.armature)


def _own_carrier(armature: str) -> Carrier:
    return Carrier("OBJECT", armature) if armature else RIG


@dataclass(frozen=True, eq=False)
class Rest:
    """Where things are in the pose that the meshes are stored in. It holds nothing of Blender's, so it can be kept."""

    rig: Floats  # (4, 4) in the world
    bones: Mapping[str, Floats]  # (4, 4) in the armature's space, in the order of a Motion's bones
    objects: Mapping[Track, Floats]  # (4, 4) in the world

    @cached_property
    def _inverses(self) -> dict[str, Floats]:
        """Of each bone in the world."""
        bones = np.array([*self.bones.values()]).reshape(-1, 4, 4)
        return dict(zip(self.bones, invert(self.rig @ bones), strict=True))

    def moves(self, joint: Joint, motion: AnyMotion, then: Floats) -> Floats:
        """The joint's skin matrices times `then` (4, 4), shape (frames, 4, 4)."""
        bone, (kind, name, _), armature = joint
        if bone is not None and armature:
            posed, at_rest = motion.objects[armature, bone], self.objects[armature, bone]
            if joint.carrier == _own_carrier(armature):
                return posed @ (invert(at_rest) @ then)
            unposed = motion.objects[armature] @ (invert(self.objects[armature]) @ at_rest)
            return posed @ invert(unposed) @ self.moves(Joint.following(joint.carrier), motion, then)
        if bone is not None:
            posed = compose(motion.rig, motion.bone(list(self.bones).index(bone)))
            if kind == "RIG":
                return compose(posed, self._inverses[bone] @ then)
            carried = self.moves(Joint.following(joint.carrier), motion, then)
            return posed @ invert(motion.rig @ self.bones[bone]) @ carried
        if kind == "WORLD":
            return np.broadcast_to(then, motion.rig.shape)
        now, rest = (motion.rig, self.rig) if kind == "RIG" else (motion.objects[name], self.objects[name])
        return now @ (invert(rest) @ then)

    def knows(self, carrier: Carrier) -> bool:
        if carrier.kind == "BONE":
            return (carrier.armature, carrier.name) in self.objects if carrier.armature else carrier.name in self.bones
        return carrier.kind != "OBJECT" or carrier.name in self.objects

    def simplest(self, carrier: Carrier, others: Iterable[Carrier], motion: AnyMotion | None) -> Carrier:
        """The first of `others` that moves just as `carrier` does, or else `carrier`."""
        if motion is None:
            return next(iter(others), carrier) if carrier.kind != "BONE" else carrier
        if carrier.kind in ("RIG", "BONE"):
            return carrier
        place = self.objects.get(carrier.name, self.rig)
        own = self.moves(Joint.following(carrier), motion, place)
        tolerance = _SAME * np.abs(own[:, :3]).max(axis=(0, 1)) + (0, 0, 0, _SAME * np.abs(self.rig[:3, :3]).max())
        for other in others:
            if (np.abs(self.moves(Joint.following(other), motion, place) - own) <= tolerance).all():
                return other
        return carrier


@dataclass(frozen=True, eq=False)
class Binding:
    """All that it takes to turn a Motion into poses of one skeleton."""

    rest: Rest
    joints: tuple[Joint, ...]
    bind: Floats  # (joints, 4, 4) in Blender's world
    scale: float  # model units for one of Blender's

    def model(self, motion: AnyMotion) -> Floats:
        """Model-space matrices, shape (frames, joints, 4, 4)."""
        model = np.empty((len(motion.rig), len(self.joints), 4, 4), order="F")
        for index in range(len(self.joints)):
            model[:, index] = self.track(motion, index)
        return model

    def track(self, motion: AnyMotion, index: int) -> Floats:
        """One joint's model-space matrices, shape (frames, 4, 4)."""
        track = self.rest.moves(self.joints[index], motion, self.bind[index]).copy(order="F")
        track[:, :3, 3] *= self.scale
        return track


def bind_joints(
    rig: Object,
    rest: Rest,
    bones: Mapping[Object, Sequence[str]],
    used: Iterable[Joint],
    homes: Mapping[str, Sequence[Carrier]],
    report: Report,
) -> tuple[Skeleton, Binding]:
    """The `bones` of each armature, and the joints in `used`. `homes` has what each watched object hangs from."""
    used = list(dict.fromkeys(used))
    armatures = {"" if obj == rig else obj.name_full: obj for obj in bones}
    near: dict[Joint, Sequence[Carrier]] = {}  # where each joint's parent is looked for
    anchors: dict[Carrier, Joint] = {}
    for key, armature in armatures.items():
        own = [joint for joint in used if joint.bone is not None and joint.armature == key]
        carriers = [joint.carrier for joint in own]
        main = max((_own_carrier(key), *dict.fromkeys(carriers)), key=carriers.count)
        named = {*bones[armature], *(joint.bone for joint in own)}
        in_order = [name for name in armature.data.bones.keys() if name in named]  # type: ignore[union-attr]  # noqa: SIM118
        for name, parent in parents_of(armature, in_order).items():
            anchors[Carrier("BONE", name, key)] = joint = Joint(name, main, key)
            near[joint] = [Carrier("BONE", parent, key)] if parent else homes.get(key, ())
    plain = set(near)
    for joint in (joint for joint in used if joint not in plain):
        if joint.bone is None:
            near[joint] = homes.get(joint.carrier.name, ())
            anchors[joint.carrier] = joint
        else:
            near[joint] = [Carrier("BONE", joint.bone, joint.armature)]
    above = _parents_first(near or {Joint(None): ()}, anchors)
    joints = tuple(above)
    places = {joint: index for index, joint in enumerate(joints)}
    parents = [places[parent] if parent else -1 for parent in above.values()]

    scale, stretch = model_scale(rig), bool(rig.pose) and _kept_stretch(rig, rest, len(joints), report)
    bind = np.array([_bind(rig, rest, joint, stretch) for joint in joints])
    scaled = bind.copy()
    scaled[:, :3, 3] *= scale
    names = distinct_as_blender(_name(rig, armatures, joint, joint in plain) for joint in joints)
    return Skeleton(names, np.array(parents), scaled), Binding(rest, joints, bind, scale)


def _parents_first(
    near: Mapping[Joint, Sequence[Carrier]], anchors: Mapping[Carrier, Joint]
) -> dict[Joint, Joint | None]:
    """Each joint's parent is the first of its carriers that has a joint and doesn't hang from it in turn."""
    parents: dict[Joint, Joint | None] = {}

    def lineage(joint: Joint) -> list[Joint]:
        return reached([joint], lambda each: [parents.get(each)])

    for joint, carriers in near.items():
        choices = (anchors[carrier] for carrier in carriers if carrier in anchors)
        parents[joint] = next((choice for choice in choices if joint not in lineage(choice)), None)
    return {each: parents[each] for joint in near for each in reversed(lineage(joint))}


def _kept_stretch(rig: Object, rest: Rest, joints: int, report: Report) -> bool:
    """In an unevenly scaled rig, each bone of unit scale needs a shear helper. If those don't fit, bones stretch."""
    sizes = np.linalg.svd(rest.rig[:3, :3], compute_uv=False)
    crowded = bool(sizes[0] > 1.0001 * sizes[2]) and joints <= settings_of(rig).max_bones < 2 * joints
    crowded &= not settings_of(rig).runtime_only
    if crowded:
        report.warn(
            f"'{rig.name}' is scaled unevenly. To fit the bone limit its bones keep that stretch, and so will what the "
            "game attaches to them. Apply the scale to avoid it."
        )
    return crowded


def _bind(rig: Object, rest: Rest, joint: Joint, stretch: bool) -> Floats:
    """Of unit scale, because games attach things to it. Imported bones keep the scale that their file had."""
    if joint.bone is None and joint.carrier.kind == "OBJECT":
        return unscaled(rest.objects[joint.carrier.name])
    if joint.bone is None:
        return unscaled(rest.rig) if joint.carrier == RIG and not rig.pose else np.eye(4)
    if joint.armature:
        return unscaled(rest.objects[joint.armature, joint.bone])
    offset = rig.data.bones[joint.bone].get(marks.BIND_OFFSET)  # type: ignore[union-attr]
    bone = rest.bones[joint.bone]
    bind = rest.rig @ bone
    if stretch:
        bind[:3, :3] /= np.cbrt(np.linalg.det(bind))
    else:
        bind = unscaled(bind)
    if not offset:
        return bind
    # The offset starts from the bone's matrix as Blender has it, which is not quite square.
    return bind @ invert(unscaled(bone)) @ bone @ np.array(offset, float).reshape(4, 4)


def unscaled(matrix: Floats) -> Floats:
    """The nearest matrix that only turns and moves, shape (4, 4)."""
    if np.linalg.det(matrix) < 0:
        matrix = matrix * (-1, 1, 1, 1)  # of a mirrored bone's axes, the one along it should stay
    left, _, right = np.linalg.svd(matrix[:3, :3])
    left[:, 2] *= np.sign(np.linalg.det(left @ right))  # a collapsed axis may come out either way
    rigid = matrix.copy()
    rigid[:3, :3] = left @ right
    return rigid


def _name(rig: Object, armatures: Mapping[str, Object], joint: Joint, is_plain: bool) -> str:
    carrier = {RIG: rig.name, WORLD: "World"}.get(joint.carrier, joint.carrier.name)
    if joint.bone is None:
        return carrier
    name = marks.engine_name(armatures[joint.armature].pose.bones[joint.bone].bone)
    return name if is_plain else f"{name}@{carrier}"
