"""Helper bones that let scale, rotation and translation keys express a sheared pose.

A stretch is U x D x U^-1 for a rotation U and a scale D. The helper takes the translation, rotation x U and D, and the
bone below it undoes U.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...model import quaternions
from ...model.arrays import Bools, Floats, Ints
from ...model.character import Character
from ...model.clip import Clip
from ...model.errors import AnimatorError
from ...model.mesh import Mesh
from ...model.pose import Pose
from ...model.skeleton import Skeleton

SUFFIX = "_$Shear"

# Of the scale: moves a point a metre from its bone by 0.05 mm. The rest matrix of a bone that points nearly along -Y is
# so far out of square in Blender that merely turning the bone shears it by up to 3.5e-5.
_NOISE = 5e-5


def shears(stretch: Floats) -> Bools:
    """Which of the (..., 3, 3) stretches are more than a scale."""
    scale = [np.abs(stretch[..., axis, axis]) for axis in range(3)]
    pairs = ((0, 1), (0, 2), (1, 2))
    return np.any([np.abs(stretch[..., a, b]) > _NOISE * np.maximum(scale[a], scale[b]) + 1e-12 for a, b in pairs], 0)


def sheared_bones(skeleton: Skeleton, clips: Sequence[Clip]) -> Bools:
    """Shape (bones,)."""
    needed = np.zeros(len(skeleton), bool)
    for clip in clips:
        stretch = clip.keys.stretch
        some = stretch.any(axis=0)[:, [0, 0, 1], [1, 2, 2]].any(axis=1) & ~needed  # most bones only ever scale
        if some.any():
            needed[some] = shears(stretch[:, some]).any(axis=0)
    return needed


@dataclass(frozen=True, eq=False)
class Unfolded:
    """A skeleton as engine files hold it: each helper stands just before its bone."""

    skeleton: Skeleton
    helped: Bools  # (model bones,)
    places: Ints  # (model bones,) in `skeleton`

    @classmethod
    def of(cls, model: Skeleton, helped: Bools) -> "Unfolded":
        places = np.arange(len(model)) + np.cumsum(helped)
        sources = np.repeat(np.arange(len(model)), 1 + helped)
        parents = np.where(model.parents < 0, -1, places[model.parents])[sources]
        parents[places[helped]] = places[helped] - 1
        names = [model.names[source] for source in sources]
        for place in places[helped]:
            names[place - 1] += SUFFIX
            if names[place - 1] in model.names:
                raise AnimatorError(f"Bone '{names[place - 1]}' has the name that a shear helper needs. Rename it.")
        return cls(Skeleton(tuple(names), parents, model.bind[sources]), helped, places)

    def keys(self, pose: Pose) -> tuple[Floats, Floats, Floats]:
        """Translation, rotation and scale of shape (frames, file bones, 3 or 4), from a (frames, model bones) pose."""
        scale = np.diagonal(pose.stretch, axis1=-2, axis2=-1)
        if not self.helped.any():
            return pose.translation, pose.rotation, scale
        translation, rotation, scale = (
            np.repeat(part.astype(float), 1 + self.helped, axis=1) for part in (pose.translation, pose.rotation, scale)
        )
        bones = self.places[self.helped]
        axes, scale[:, bones - 1] = _principal_axes(pose.stretch[:, self.helped].astype(float))
        rotation[:, bones - 1] = quaternions.multiply(rotation[:, bones - 1], axes)
        translation[:, bones], rotation[:, bones], scale[:, bones] = 0, quaternions.conjugate(axes), 1
        return translation, rotation, scale


def _principal_axes(stretch: Floats) -> tuple[Floats, Floats]:
    scale, axes = np.linalg.eigh(stretch)
    axes[..., 0] *= np.sign(np.linalg.det(axes))[..., None]
    plain = ~shears(stretch)
    scale[plain], axes[plain] = np.diagonal(stretch[plain], axis1=-2, axis2=-1), np.eye(3)
    return quaternions.from_matrix(axes), scale


def helpers_in(skeleton: Skeleton, used: Collection[int] = ()) -> Bools:
    """Which bones are helpers: named after their only child, and not among the bones that meshes have `used`."""
    children = np.bincount(skeleton.parents[skeleton.parents >= 0], minlength=len(skeleton))
    helpers = np.zeros(len(skeleton), bool)
    for name, parent in zip(skeleton.names, skeleton.parents.tolist(), strict=True):
        if parent >= 0 and skeleton.names[parent] == name + SUFFIX and not name.endswith(SUFFIX):
            helpers[parent] = children[parent] == 1 and parent not in used
    return helpers


def without_helpers(skeleton: Skeleton, helpers: Bools) -> Skeleton:
    kept, places = ~helpers, _places(helpers)
    parents = skeleton.parents[kept]
    parents = np.where((parents >= 0) & helpers[parents], skeleton.parents[parents], parents)
    names = tuple(name for name, keep in zip(skeleton.names, kept, strict=True) if keep)
    return Skeleton(names, np.where(parents < 0, -1, places[parents]), skeleton.bind[kept])


def fold_clip(clip: Clip, skeleton: Skeleton, helpers: Bools) -> Clip:
    """A clip on `skeleton`, for that skeleton without its helpers."""
    if not helpers.any():
        return clip
    bones = np.flatnonzero((skeleton.parents >= 0) & helpers[skeleton.parents])
    whole = Pose.from_matrices(clip.keys[:, skeleton.parents[bones]].matrices() @ clip.keys[:, bones].matrices())
    keys, places = clip.keys[:, ~helpers], _places(helpers)[bones]
    keys.translation[:, places], keys.stretch[:, places] = whole.translation, whole.stretch
    keys.rotation[:, places] = quaternions.continuous(whole.rotation)
    return replace(clip, keys=keys)


def fold_helpers(character: Character) -> Character:
    """The same meshes and motion, with the shear back in the keys."""
    if not any(name.endswith(SUFFIX) for name in character.skeleton.names):
        return character
    used = {bone for mesh in character.meshes for bone in (mesh.bone, *np.unique(mesh.joints[mesh.weights > 0]))}
    helpers = helpers_in(character.skeleton, used)
    return replace(
        with_each_mesh(character, lambda mesh: renumbered(mesh, _places(helpers))),
        skeleton=without_helpers(character.skeleton, helpers),
        clips=tuple(fold_clip(clip, character.skeleton, helpers) for clip in character.clips),
    )


def with_each_mesh(character: Character, change: Callable[[Mesh], Mesh]) -> Character:
    """Detail levels included."""
    levels = tuple(replace(level, meshes=tuple(map(change, level.meshes))) for level in character.detail_levels)
    return replace(character, meshes=tuple(map(change, character.meshes)), detail_levels=levels)


def renumbered(mesh: Mesh, places: Ints) -> Mesh:
    """The mesh for a skeleton in which bone b stands at `places[b]`."""
    joints = np.where(mesh.weights > 0, places[np.where(mesh.weights > 0, mesh.joints, 0)], 0)
    return replace(mesh, bone=int(places[mesh.bone]), joints=joints)


def _places(helpers: Bools) -> Ints:
    return np.cumsum(~helpers) - 1
