"""Finds the hips and legs of a skeleton from how it moves. Raw capture's rest pose may face any way, or be no pose."""

import re
from collections.abc import Sequence

import numpy as np

from ...model.arrays import Floats
from ...model.clip import Clip
from ...model.errors import AnimatorError
from ...model.ground import heading_of, turned, wrapped
from ...model.locomotion import LocomotionSet
from ...model.pose_database import BipedBones
from ...model.skeleton import Skeleton, invert, lineage
from ...model.vectors import length, unit

_SAMPLES = 400  # poses, over all clips
_HUMAN_LEG = 0.9  # metres from the hip joint to the ankle
_LOW = 0.22  # of the hips' height: ankles are lower, and knees higher
_HELPERS = {"ik", "pole", "target", "end", "roll", "twist", "ctrl", "control", "mch", "heel", "nub"}
_SIDES = {"l": 0, "left": 0, "r": 1, "right": 1}


def name_parts(name: str) -> tuple[int | None, tuple[str, ...]]:
    """A bone name's side (0 left, 1 right), and its other words in lower case."""
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name.rpartition(":")[2])]
    sides = [_SIDES[word] for word in words if word in _SIDES]
    return (sides[0] if sides else None), tuple(word for word in words if word not in _SIDES)


def is_helper(name: str) -> bool:
    """Whether the name is that of a control or an end marker."""
    return bool(_HELPERS & set(name_parts(name)[1]))


def sampled_poses(skeleton: Skeleton, clips: Sequence[Clip], later: float = 0.0) -> Floats:
    """Model matrices of poses spread over the clips, or `later` seconds after those, shape (poses, bones, 4, 4)."""
    if not clips:
        return skeleton.bind[None]
    stride = max(sum(clip.frames for clip in clips) // _SAMPLES, 1)
    poses = [clip.sample(np.arange(0, clip.frames, stride) / clip.rate + later).matrices() for clip in clips]
    return skeleton.to_model(np.concatenate(poses).astype(float))


def find_body(skeleton: Skeleton, clips: Sequence[Clip], settings: LocomotionSet) -> BipedBones:
    """Uses the bones that `settings` names and guesses the rest. Refuses a missing bone, or a lack of legs."""
    poses = sampled_poses(skeleton, clips)
    places = poses[..., :3, 3]
    heights = np.median(places[..., 2], axis=0)
    named = [named_bone(skeleton, name, "foot") for name in settings.feet]
    feet = named
    if None in named:
        guessed = _feet_by_name(skeleton, heights) or _feet_by_shape(skeleton, places, heights)
        feet = [guess if bone is None else bone for bone, guess in zip(named, guessed, strict=True)]
    left, right = (int(foot or 0) for foot in feet)
    if left == right:
        raise AnimatorError(f"Both feet are the bone '{skeleton.names[left]}'. Choose one bone for each foot.")
    hips = named_bone(skeleton, settings.hips, "hips")
    hips = _hips(skeleton, (left, right), heights) if hips is None else hips
    toes = [named_bone(skeleton, name, "toe") for name in settings.toes]
    left_toe, right_toe = (
        _toe(skeleton, foot, places) if toe is None else toe for toe, foot in zip(toes, (left, right), strict=True)
    )
    left_leg, right_leg = (_leg(skeleton, hips, foot, poses) for foot in (left, right))
    thighs = knees = None
    reach = 0.9 * float(np.percentile(length(places[:, hips] - places[:, left]), 90))
    if left_leg and right_leg and not set(left_leg) & set(right_leg):
        thighs, knees = (left_leg[0], right_leg[0]), (left_leg[1], right_leg[1])
        reach = float(np.median(length(np.diff(places[:, [*left_leg, left]], axis=1)).sum(axis=1)))
    if reach < 1e-6:
        raise AnimatorError(f"The hips, '{skeleton.names[hips]}', lie on the left foot. Choose the pelvis bone.")
    across = _across(poses, hips, thighs or (left, right), (left, right), (left_toe, right_toe))
    before, after = (sampled_poses(skeleton, clips, later)[:, hips, :3, 3] for later in (-0.3, 0.3))
    across = _squared_to_travel(across, poses[:, hips, :3, :3], (after - before) / reach)
    sole = np.percentile(places[:, [left_toe, right_toe], 2].min(axis=1), 40)
    sole = np.clip(sole, 0.02 * reach, 0.2 * reach) if sole < 0.3 * reach else 0.03 * reach
    legs = tuple(sorted({bone for end in (left, right, *(knees or ())) for bone in lineage(skeleton, end)}))
    size = reach / _HUMAN_LEG
    x, y, z = across.tolist()
    return BipedBones(hips, (left, right), (left_toe, right_toe), thighs, knees, legs, (x, y, z), size, float(sole))


def named_bone(skeleton: Skeleton, name: str, role: str) -> int | None:
    if name and name not in skeleton.names:
        raise AnimatorError(
            f"Locomotion's {role} bone, '{name}', is not in the skeleton. "
            "Choose another bone, or clear the field to have it guessed."
        )
    return skeleton.names.index(name) if name else None


def _feet_by_name(skeleton: Skeleton, heights: Floats) -> tuple[int, int] | None:
    """Of several on a side, the one that hangs from the highest bone and is nearest the root."""
    found: list[list[tuple[bool, float, int]]] = [[], []]
    for bone, name in enumerate(skeleton.names):
        side, words = name_parts(name)
        if side is not None and {"foot", "ankle"} & set(words):
            found[side].append((is_helper(name), -heights[lineage(skeleton, bone)].max(), bone))
    return (min(found[0])[2], min(found[1])[2]) if all(found) else None


def _feet_by_shape(skeleton: Skeleton, places: Floats, heights: Floats) -> tuple[int, int]:
    """The two lowest bones that hang from one high bone; the toes or the knees tell which is the left."""
    lines = [lineage(skeleton, bone) for bone in range(len(skeleton))]
    hanging = [bone for bone in np.argsort(heights).tolist() if heights[lines[bone]].max() > heights[bone] + 1e-6]
    for other in hanging[1:]:
        shared = [bone for bone in lines[hanging[0]] if bone in lines[other]]
        floor = heights[hanging[0]]
        low = floor + _LOW * (heights[shared[-1]] - floor) if shared else floor
        legs = [lines[bone][len(shared) :] for bone in (hanging[0], other)]
        tall = shared and heights[shared[-1]] - floor > 0.3 * (heights.max() - floor)
        if tall and heights[other] < low and min(map(len, legs)) >= 2:
            first, second = (next(bone for bone in leg if heights[bone] < low) for leg in legs)
            knees = places[:, skeleton.parents[[first, second]]].mean(axis=1)
            forward = 2 * knees - places[:, shared[-1]] - places[:, [first, second]].mean(axis=1)
            forward += sum(places[:, _toe(skeleton, foot, places)] - places[:, foot] for foot in (first, second))
            on_left = np.cross(forward, places[:, first] - places[:, second])[:, 2].mean() > 0
            return (first, second) if on_left else (second, first)
    raise AnimatorError("Locomotion found no pair of legs in the skeleton. Choose the hips and both feet yourself.")


def _hips(skeleton: Skeleton, feet: tuple[int, int], heights: Floats) -> int:
    """Where the legs meet. Where the feet hang from a root on the ground, the first high bone that carries the body."""
    shared = [bone for bone in lineage(skeleton, feet[0]) if bone in lineage(skeleton, feet[1])]
    floor = heights[list(feet)].min()
    high = heights > floor + 0.1 * (heights.max() - floor)
    if shared and high[shared[-1]]:
        return shared[-1]
    return int(np.argmax(branch_sizes(skeleton) * high))


def branch_sizes(skeleton: Skeleton) -> Floats:
    """How many bones each bone carries, itself included."""
    sizes = np.ones(len(skeleton))
    for bone in np.flatnonzero(skeleton.parents >= 0)[::-1]:
        sizes[skeleton.parents[bone]] += sizes[bone]
    return sizes


def _toe(skeleton: Skeleton, foot: int, places: Floats) -> int:
    children = np.flatnonzero(skeleton.parents == foot)
    if not len(children):
        return foot
    reach = np.median(length(places[:, children] - places[:, foot, None]), axis=0)
    return int(children[reach.argmax()]) if reach.max() > 1e-6 else _toe(skeleton, int(children[0]), places)


def _leg(skeleton: Skeleton, hips: int, foot: int, poses: Floats) -> tuple[int, int] | None:
    """The thigh and the knee, whether the foot hangs from them or from an IK control."""
    trunk, places = lineage(skeleton, hips), poses[..., :3, 3]
    lines = [[bone for bone in lineage(skeleton, end) if bone not in trunk] for end in range(len(skeleton))]
    # A foot stays put as seen from its shin, and the shin's chain starts near the hips.
    seen = np.einsum("nbij,nj->nbi", invert(poses)[..., :3, :], poses[:, foot, :, 3])
    strays = np.einsum("nbij,nbj->nbi", poses[..., :3, :3], seen - np.median(seen, axis=0))
    gaps = np.median(length(places - places[:, foot, None]), axis=0)
    costs = np.median(length(strays), axis=0) + 0.2 * gaps
    for end in [int(skeleton.parents[foot]), *np.argsort(costs, kind="stable").tolist()]:
        line = lines[end] if end >= 0 and (end == skeleton.parents[foot] or costs[end] < 0.3 * gaps[hips]) else []
        reaches = len(line) >= 2 and foot not in line and gaps[line].max() > 0.5 * gaps[hips]
        if reaches and (leg := _joints(line, foot, places)):
            return leg
    return None


def _joints(leg: list[int], foot: int, places: Floats) -> tuple[int, int] | None:
    """The thigh and the knee of a chain, skipping twist, pivot and pelvis bones."""
    drops = np.median(length(places[:, leg] - places[:, foot, None]), axis=0)
    knee = 1 + int(np.abs(drops[1:] - 0.47 * drops.max()).argmin())
    # The thigh is the lowest bone that is still about as far from the foot as any.
    thigh = int(np.flatnonzero(drops[:knee] >= 0.85 * drops[:knee].max())[-1])
    upper = length(places[:, leg[thigh]] - places[:, leg[knee]])
    rigid = np.median(np.abs(upper - np.median(upper))) < 0.1 * np.median(upper)  # a control's distance isn't
    return (leg[thigh], leg[knee]) if rigid and drops[knee] > 0.1 * drops.max() else None


def _across(poses: Floats, hips: int, pair: tuple[int, int], feet: tuple[int, int], toes: tuple[int, int]) -> Floats:
    places = poses[..., :3, 3]
    across = places[:, pair[0]] - places[:, pair[1]]
    if np.median(length(across)) < 1e-6:
        across = places[:, feet[0]] - places[:, feet[1]]
    forward = (places[:, toes] - places[:, feet]).sum(axis=1)
    # Feet point forward even where the sides are named the wrong way round.
    sign = -1 if np.cross(unit(forward), unit(across))[:, 2].mean() < -0.2 else 1
    return sign * unit(np.einsum("nij,ni->j", poses[:, hips, :3, :3], across))


def _squared_to_travel(across: Floats, hips: Floats, travel: Floats) -> Floats:
    """A captured pelvis is often a few degrees askew. Forward is where the actor goes when going about forward."""
    world = hips @ across
    skew = wrapped(heading_of(travel) - np.arctan2(world[:, 1], world[:, 0]))
    forward = (length(travel[:, :2]) > 0.4) & (np.abs(skew) < np.radians(20))
    if forward.sum() < 10:
        return across
    return unit(np.einsum("nij,ni->j", hips, turned(world, np.median(skew[forward]))))
