"""Finds a character's soles, head and chest, and when its feet are planted in every clip."""

import numpy as np

from ...model.arrays import Floats
from ...model.character import Character
from ...model.clip_table import ClipTable
from ...model.compiled_ik import CompiledIK, Gaze, vector_of
from ...model.errors import AnimatorError, Report
from ...model.ground import facing_of, turned
from ...model.ik_settings import IKSettings
from ...model.locomotion import LocomotionSet
from ...model.pose_database import BipedBones, PoseDatabase
from ...model.skeleton import Skeleton, invert, lineage
from ...model.vectors import length, unit
from .biped import branch_sizes, find_body, is_helper, name_parts, named_bone, sampled_poses
from .contacts import contacts_of, swings_of, treadmill_of
from .sole import sole_of

_SAME_PLACE = 0.05  # an adult's metres
_LEVEL_GAZE = np.cos(np.radians(25))


class IKBuilder:
    """Keeps its result through edits that don't touch it, such as the graph's."""

    def __init__(self) -> None:
        self._inputs: object = None
        self._ik: CompiledIK | None = None

    def build(
        self, character: Character, database: PoseDatabase | None, animation: ClipTable, paths: Floats, report: Report
    ) -> CompiledIK | None:
        """None for a character with no use for it, or with no legs. `paths` is the root motion of `animation`."""
        if not (character.locomotion or database):
            return None
        settings = character.locomotion or LocomotionSet()
        if (inputs := (animation, character.meshes, settings)) != self._inputs:
            try:
                body = database.body if database else find_body(character.skeleton, character.clips, settings)
            except AnimatorError as refusal:  # the controller needs no legs
                if IKSettings() != settings.ik:
                    report.warn(f"There are no footsteps, foot lock or look-at. {refusal}")
                return None
            self._ik, self._inputs = _compiled(character, body, animation, paths), inputs
        return self._ik


def _compiled(character: Character, body: BipedBones, animation: ClipTable, root_motion: Floats) -> CompiledIK:
    """Refuses a head or a chest that can't be used."""
    settings, skeleton = character.locomotion or LocomotionSet(), character.skeleton
    poses = sampled_poses(skeleton, character.clips)
    across = poses[:, body.hips, :3, :3] @ body.left
    facings = np.pad(facing_of(np.arctan2(across[:, 1], across[:, 0])), ((0, 0), (0, 1)))
    left, right = (sole_of(skeleton, character.meshes, body, side, poses, facings) for side in (0, 1))
    toes, found = _toes(animation, body), []
    for place, clip in enumerate(animation.clips):
        rows = animation.rows_of(place)
        found.append(_contacts(toes[rows], root_motion[rows], clip.rate, body))
    contacts, swings, paces = zip(*found, strict=True)
    return CompiledIK(
        settings.ik,
        body,
        left,
        right,
        settings.matching.max_foot_stretch * settings.matching.foot_lock,
        settings.movement.step_height,
        np.concatenate(contacts, dtype=np.float32),
        np.concatenate(swings, dtype=np.float32),
        np.array(paces, np.float32),
        _gaze(skeleton, body, settings.ik, poses, facings),
    )


def _toes(animation: ClipTable, body: BipedBones) -> Floats:
    """Both toes and the hips in every row, shape (rows, 3, 3)."""
    keys, places = animation.keys(), []
    for end in (*body.toes, body.hips):
        place = np.tile((0.0, 0.0, 0.0, 1.0), (animation.rows, 1))[..., None]
        for bone in reversed(lineage(animation.skeleton, end)):
            place = keys[:, bone].matrices() @ place
        places.append(place[:, :3, 0])
    return np.stack(places, axis=1)


def _contacts(places: Floats, path: Floats, rate: float, body: BipedBones) -> tuple[Floats, Floats, float]:
    """A clip's contacts and swings, and the speed that it implies if it is a cycle made in place."""
    steady = np.linspace(0, 1, len(places))[:, None] * (places[-1, 2] - places[0, 2]) * (1, 1, 0)
    root = path.astype(float) if len(path) else np.zeros_like(steady)
    toes, root = places[:, :2] - steady[:, None], root + turned(steady, root[:, 2])
    loop = bool(length(toes[-1] - toes[0]).max() < _SAME_PLACE * body.size)
    treadmill = treadmill_of(root, toes, rate, body) if loop else np.zeros(3)
    root += np.arange(len(root))[:, None] / rate * treadmill
    contacts = contacts_of(toes, root, rate, loop, body)
    return contacts, swings_of(toes, root, contacts, loop), float(length(treadmill))


def _gaze(skeleton: Skeleton, body: BipedBones, settings: IKSettings, poses: Floats, facings: Floats) -> Gaze | None:
    head, chest = named_bone(skeleton, settings.head, "head"), named_bone(skeleton, settings.chest, "chest")
    head = _head(skeleton, body, poses) if head is None else head
    if head is None:
        return None
    spine = [bone for bone in lineage(skeleton, head)[:-1] if bone not in body.legs]
    if head in body.legs or chest not in (None, *spine):
        raise AnimatorError(
            f"Look-at can't turn the head '{skeleton.names[head]}'"
            + ("" if chest is None else f" with the chest '{skeleton.names[chest]}'")
            + ". Choose a chest that carries the head, and bones that don't carry the legs."
        )
    if chest is None:  # where the most hangs beside the spine: the arms
        sizes = branch_sizes(skeleton)[[*spine, head]]
        chest = spine[int(np.argmax(sizes[:-1] - sizes[1:]))] if spine else -1
    usual = unit(np.median(np.einsum("nij,nj->ni", invert(poses[:, head])[:, :3, :3], facings), axis=0))
    resting = unit(-skeleton.inverse_bind[head, :3, 1])  # exact, where the rest pose is a pose that faces forward
    return Gaze(head, chest, vector_of(resting if resting @ usual > _LEVEL_GAZE else usual))


def _head(skeleton: Skeleton, body: BipedBones, poses: Floats) -> int | None:
    """By name, or else the highest bone near the middle that doesn't merely mark an end."""
    places, sizes = np.median(poses[..., :3, 3] - poses[:, body.hips, None, :3, 3], axis=0), branch_sizes(skeleton)
    bones = [bone for bone in range(len(skeleton)) if bone not in body.legs and places[bone, 2] > 0]
    named = [b for b in bones if "head" in name_parts(skeleton.names[b])[1] and not is_helper(skeleton.names[b])]
    if named:
        return max(named, key=lambda bone: (len(lineage(skeleton, bone)) > 2, sizes[bone]))
    carried = [bone for bone in bones if body.hips in lineage(skeleton, bone) and not is_helper(skeleton.names[bone])]
    return max(carried, key=lambda bone: places[bone, 2] - length(places[bone, :2]), default=None)
