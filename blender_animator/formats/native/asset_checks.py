"""What a runtime relies on in an asset, beyond the types, counts and indices that its annotations state."""

import numpy as np

from ...model.asset import Asset
from ...model.clip_table import ClipTable
from ...model.compiled_graph import MOST_SLOTS, NONE, BlendSpace, CompiledGraph, StateKind, most_clips
from ...model.compiled_ik import CompiledIK
from ...model.compressed_clip import COMPONENTS, MAX_BONES, MAX_KEYS, PADDING, CompressedClip, row_sizes
from ...model.errors import AnimatorError, Report
from ...model.graph import Blending
from ...model.locomotion import TRAJECTORY_KINDS, DatabaseKind, MarkerKind
from ...model.locomotion_checks import check_settings
from ...model.pose_database import BipedBones, CompiledLocomotion, Features, PoseDatabase
from ...model.skeleton import Skeleton, lineage
from .container import Damage


def check_asset(asset: Asset) -> None:
    """Raises Damage."""
    bones, animation = len(asset.skeleton), asset.animation
    _require(bones <= MAX_BONES, f"it has more than {MAX_BONES:,} bones")
    _require((asset.skeleton.parents < np.arange(bones)).all(), "a bone comes before its parent")
    _check_clips(animation)
    _require(asset.named_clips < len(animation.clips), "it lacks the rest pose")
    _require(len(asset.root_motion) in (0, animation.rows), "its root motion doesn't fit its clips")
    _require(len(asset.root_height) in (0, len(asset.root_motion)), "its root heights don't fit its root motion")
    for graph in asset.graphs:
        _check_graph(graph)
    if asset.locomotion:
        _check_locomotion(asset.locomotion)
    if asset.ik:
        _check_ik(asset.ik, animation)


def _require(holds: bool | np.bool_, damage: str) -> None:
    if not holds:
        raise Damage(damage)


def _check_clips(table: ClipTable) -> None:
    bones = len(table.skeleton)
    _require(table.rows * bones <= MAX_KEYS, f"its clips have more than {MAX_KEYS:,} keys")
    channels = [np.zeros(1, np.uint16)]
    for clip in table.clips:
        assert isinstance(clip, CompressedClip)
        key, residual = row_sizes(clip.key_bits, clip.residual_bits)
        residuals = (clip.frames - 1) // 2
        size = key * (clip.frames - residuals) + residual * residuals + PADDING
        _require(len(clip.data) == size, f"the data of the clip '{clip.name}' doesn't fit its tracks")
        channels += [clip.channels, clip.constant_channels]  # type: ignore[list-item]
    _require(np.concatenate(channels).max() < COMPONENTS * bones, "a clip has a channel past the last bone's")


def _check_graph(graph: CompiledGraph) -> None:
    _require(graph.blending is Blending.LOCAL or len(graph.layers) == 1, "it has layers under matrix blending")
    for state in (state for layer in graph.layers for state in layer.states):
        driven = state.kind is StateKind.DISTANCE, state.kind is StateKind.MATCHING
        _require(driven == (state.curve != NONE, state.chooser != NONE), f"'{state.name}' doesn't fit its kind")
        _require(
            all(map(_is_sound, state.trees)) and _are_nested(state.trees), f"the blend tree '{state.name}' is malformed"
        )


def _are_nested(trees: tuple[BlendSpace, ...]) -> bool:
    """Each point has a motion or a later tree, and no two have the same."""
    for place, tree in enumerate(trees):
        if not np.where(tree.children == NONE, tree.subtrees > place, tree.subtrees == NONE).all():
            return False
    pairs = [pair for tree in trees for pair in zip(tree.children.tolist(), tree.subtrees.tolist(), strict=True)]
    return len(set(pairs)) == len(pairs) and most_clips(trees) <= MOST_SLOTS


def _is_sound(space: BlendSpace) -> bool:
    sides = np.diff(space.points[space.outline], axis=1)
    has_outline = len(space.points) == 1 or (len(sides) > 0 and (sides**2).sum(axis=-1).all())
    return bool(has_outline and len(space.inputs) in ((2,) if len(space.triangles) else (1, 2)))


def _check_locomotion(locomotion: CompiledLocomotion) -> None:
    try:
        check_settings(locomotion.settings, Report())
    except AnimatorError as refusal:
        raise Damage(str(refusal).partition(". ")[0]) from refusal
    database = locomotion.database
    if database:
        _check_database(database)
    for searched in locomotion.search_sets:
        features = database and database.features
        _require(features is not None, "it has poses to search, but no features")
        assert database and features
        last = (database.poses.first_rows + database.poses.frames)[searched.takes].max()
        fits = last <= len(features.rows) and np.isin(database.take_of_row[searched.rows], searched.takes).all()
        fits = fits and (np.diff(searched.rows) > 0).all()
        _require(fits and len(searched.path_weights) == len(features.mean) + 1, "a search set doesn't fit the features")
        _require(searched.grid >= 0 or searched.kind is not DatabaseKind.BLEND, "a search set blends no loops")


def _check_ik(ik: CompiledIK, animation: ClipTable) -> None:
    _check_legs(animation.skeleton, ik.body)
    _require(len(ik.contacts) == animation.rows, "its contacts don't fit its clips")
    if ik.gaze:
        _require(ik.gaze.chest in (-1, *lineage(animation.skeleton, ik.gaze.head)[:-1]), "its chest lacks its head")


def _check_legs(skeleton: Skeleton, body: BipedBones) -> None:
    _require((body.thighs is None) == (body.knees is None), "its legs lack thighs or knees")
    for thigh, knee, foot in zip(body.thighs or (), body.knees or (), body.feet, strict=False):
        shin = lineage(skeleton, knee)
        _require(thigh in shin[:-1] and foot not in shin, "a knee doesn't hang from its thigh")


def _check_database(database: PoseDatabase) -> None:
    _check_clips(database.poses)
    _require(len(database.roots) == database.poses.rows, "the roots of its takes don't fit their poses")
    _check_legs(database.skeleton, database.body)
    for curve in database.curves:
        times = curve.distance.times
        fits = len(times) == database.poses.frames[curve.take] and times[0] == 0 and (np.diff(times) > 1e-4).all()
        _require(fits and 0 <= curve.distance.marker <= times[-1], "a distance curve doesn't fit its take")
        fits = curve.mirror < 0 or database.poses.frames[curve.mirror] == len(times)
        _require(
            fits and len(curve.toes) == len(times) * (curve.distance.kind == MarkerKind.STOP), "a stop is malformed"
        )
    for grid in database.grids:
        _require(grid.takes.stop <= len(database.takes) and database.features is not None, "a grid lacks its loops")
        assert database.features
        last, frames = grid.takes[-1], database.poses.frames[grid.takes[1:]]
        fits = database.poses.rows_of(last).stop <= len(database.features.values) // max(len(database.features.mean), 1)
        fits = fits and database.loops[grid.takes].all() and (frames == frames[0]).all()
        _require(fits and (np.diff(grid.speeds) > 0).all(), "the loops of a grid don't fit together")
    if database.features:
        _require(_are_sound(database.features), "its features don't fit their schema")


def _are_sound(features: Features) -> bool:
    pairs = zip(features.schema, features.widths.tolist(), strict=True)
    paths_fit = all(width == 2 * len(feature.times) for feature, width in pairs if feature.kind in TRAJECTORY_KINDS)
    return paths_fit and features.widths.sum() == len(features.mean) and not len(features.values) % len(features.mean)
