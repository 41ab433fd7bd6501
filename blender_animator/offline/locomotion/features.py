"""Turns takes into the rows of numbers that motion matching compares."""

from collections.abc import Sequence

import numpy as np

from ...model.arrays import Floats
from ...model.errors import AnimatorError
from ...model.ground import extended, facing_of, turned
from ...model.locomotion import TRAJECTORY_KINDS, Feature, FeatureKind
from ...model.pose_database import BipedBones, Features
from ...model.skeleton import Skeleton
from .takes import PreparedTake

_VELOCITY_KINDS = (FeatureKind.FOOT_VELOCITY, FeatureKind.HIP_VELOCITY, FeatureKind.BONE_VELOCITY)
_LEAST_SPREAD = 0.02  # of an adult's metres or m/s: less is noise, and isn't magnified
_LEAST_FACING_SPREAD = 0.5  # takes mostly go straight, which would make a few degrees outweigh a wrong foot


def extract_features(
    schema: Sequence[Feature],
    skeleton: Skeleton,
    body: BipedBones,
    takes: Sequence[PreparedTake],
    searched: Sequence[int] = (),
) -> Features:
    """Normalises by the `searched` takes together, or else by all, so that costs compare between databases."""
    schema = [feature for feature in schema if feature.times or feature.kind not in TRAJECTORY_KINDS]
    if not schema:
        raise AnimatorError("The locomotion schema has no features to compare. Add one, or reset the schema.")
    blocks = [np.concatenate([_raw(feature, skeleton, body, take) for take in takes]) for feature in schema]
    counted = np.repeat([not searched or at in searched for at in range(len(takes))], [t.frames for t in takes])
    scales = []
    for feature, block in zip(schema, blocks, strict=True):
        least = _LEAST_FACING_SPREAD if feature.kind == FeatureKind.TRAJECTORY_FACING else _LEAST_SPREAD * body.size
        spread = np.sqrt(block[counted].var(axis=0).mean())
        scales.append(np.full(block.shape[1], feature.weight / max(spread, least)))
    raw, scale = np.hstack(blocks).astype(float), np.concatenate(scales)
    mean, widths = raw[counted].mean(axis=0), np.array([block.shape[1] for block in blocks])
    return Features(tuple(schema), widths, mean, scale, ((raw - mean) * scale).astype(np.float32).ravel())


def _raw(feature: Feature, skeleton: Skeleton, body: BipedBones, take: PreparedTake) -> Floats:
    """In the root's space, shape (frames, columns)."""
    if feature.kind in TRAJECTORY_KINDS:
        offsets = np.array(feature.times) * take.rate
        reach = int(np.abs(offsets).max()) + 1
        path = extended(take.root, reach, take.loop)
        frames = np.arange(take.frames)[:, None] + offsets + reach
        later = np.stack([np.interp(frames, np.arange(len(path)), column) for column in path.T], axis=-1)
        later = turned(later - take.root[:, None], -take.root[:, None, 2])
        values = later[..., :2] if feature.kind == FeatureKind.TRAJECTORY_POSITION else facing_of(later[..., 2])
    else:
        bones = _bones(feature, skeleton, body)
        values = take.velocity_of(bones) if feature.kind in _VELOCITY_KINDS else take.places[:, bones]
    return values.reshape(take.frames, -1)


def _bones(feature: Feature, skeleton: Skeleton, body: BipedBones) -> list[int]:
    if feature.kind == FeatureKind.HIP_VELOCITY:
        return [body.hips]
    if feature.kind in (FeatureKind.FOOT_POSITION, FeatureKind.FOOT_VELOCITY):
        return list(body.feet)
    if feature.bone not in skeleton.names:
        raise AnimatorError(
            f"The locomotion schema reads the bone '{feature.bone}', which is not in the skeleton. "
            "Choose another bone, or remove that feature."
        )
    return [skeleton.names.index(feature.bone)]
