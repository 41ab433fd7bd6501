from dataclasses import replace

import numpy as np
import pytest

from blender_animator.model import quaternions
from blender_animator.model.character import Character
from blender_animator.model.clip import Clip
from blender_animator.model.clip_table import compressed_size, skin_matrices
from blender_animator.model.errors import AnimatorError, Report
from blender_animator.model.mesh import Mesh
from blender_animator.model.pose import Pose
from blender_animator.model.skeleton import Skeleton
from blender_animator.offline.asset import AUTOMATIC, AssetBuilder, build_asset
from blender_animator.offline.mesh.weld import as_skinned, joined
from tests.support.locomotion import bare


def worst_error(character):
    """By skinning every vertex in every frame. A bone that moves none gets points 3 cm away."""
    skeleton, table = character.skeleton, character.asset.animation
    mesh = joined([as_skinned(part, skeleton) for part in character.meshes])
    lone = np.setdiff1d(np.arange(len(skeleton)), mesh.joints[mesh.weights > 0]).repeat(20)
    offsets = np.random.default_rng(0).normal(size=(len(lone), 3))
    around = skeleton.bind[lone, :3, 3] + 0.03 * offsets / np.linalg.norm(offsets, axis=1, keepdims=True)
    points = np.pad(np.concatenate([mesh.positions, around]), ((0, 0), (0, 1)), constant_values=1)
    weights = np.zeros((len(points), len(skeleton)))
    np.add.at(weights, (np.arange(len(mesh.joints))[:, None], mesh.joints), mesh.weights)
    weights[len(mesh.joints) + np.arange(len(lone)), lone] = 1
    weighted = (weights[:, :, None] * points[:, None]).reshape(len(points), -1).T
    worst = 0.0
    for place, clip in enumerate(character.clips):
        played = skeleton.to_model(table.keys()[table.rows_of(place)].matrices().astype(float))
        off = played @ table.skeleton.inverse_bind - skin_matrices(skeleton, clip.keys)
        moves = off[:, :, :3].swapaxes(1, 2).reshape(clip.frames, 3, -1) @ weighted
        worst = max(worst, np.linalg.norm(moves, axis=1).max())
    return worst


def as_clip_files(character):
    return 44 * len(character.skeleton) * sum(clip.frames for clip in character.clips)


def tangle(seed, size=1.0, bones=12, frames=(2, 3, 4, 41)):
    """A random skeleton whose bones shear, mirror, spin right round, shrink to nothing and travel."""
    rng = np.random.default_rng(seed)
    parents = np.array([rng.integers(max(bone - 3, -1), bone) if bone else -1 for bone in range(bones)])
    turns = quaternions.normalized(rng.normal(size=(bones, 4)))
    scales = rng.choice([1, 1, 1, 0.5, 2, -1], (bones, 1)) * np.ones(3)
    rest = Pose.scaled(rng.normal(0, 0.2 * size, (bones, 3)), turns, scales)
    skeleton = Skeleton(tuple(map(str, range(bones))), parents, np.zeros((bones, 4, 4)))
    skeleton = replace(skeleton, bind=skeleton.to_model(rest.matrices()))

    def clip(count):
        wave = np.sin(np.linspace(0, 5, count)[:, None, None] + rng.uniform(0, 6, (bones, 3)))

        def some(share):
            return rng.random((bones, 1)) < share

        angles = wave * rng.choice([0, 1e-5, 0.3, 1, 7], (bones, 3)) * some(0.7)
        shear = rng.normal(0, 0.1, (bones, 3, 3)) * (wave * some(0.2))[..., None]
        scale = np.where(some(0.15), np.maximum(wave[..., :1], 0), 1 + 0.8 * wave * some(0.2))
        stretch = rest.stretch * scale[..., None] + shear + shear.swapaxes(-1, -2)
        translation = rest.translation + wave * size * rng.choice([0, 0, 0.1, 5], (bones, 1))
        rotation = quaternions.multiply(turns, quaternions.from_rotation_vector(angles))
        return Clip(
            f"clip {count}", 30.0, Pose(translation, rotation * rng.choice([-1, 1], (count, bones, 1)), stretch)
        )

    joints, weights = rng.integers(bones - 2, size=(60, 4)), rng.dirichlet(np.full(4, 0.2), 60)
    positions = skeleton.bind[joints[:, 0], :3, 3] + rng.normal(0, 0.1 * size, (60, 3))
    blank = np.zeros((60, 3))
    mesh = Mesh("", "", 0, positions, blank, blank, blank[:, :2], joints, weights, np.arange(60).reshape(-1, 3))
    return Character("Tangle", skeleton, (mesh,), clips=tuple(map(clip, frames)))


@pytest.mark.parametrize("precision", [AUTOMATIC, 1e-5, 2e-3])
def test_no_vertex_moves_further_than_the_precision_and_the_reported_error_is_close(precision):
    character = build_asset(bare(), precision)
    asset = character.asset
    assert asset.precision == pytest.approx(precision or 0.0001 * 1.8 / 2, rel=0.01)
    assert 0.8 * asset.error < worst_error(character) < asset.precision
    assert asset.error <= asset.precision


def test_the_sample_takes_under_a_twelfth_and_less_still_at_a_coarser_precision():
    fine, coarse = (compressed_size(build_asset(bare(), precision).asset.animation) for precision in (AUTOMATIC, 1e-3))
    assert 12 * fine < as_clip_files(bare())
    assert coarse < 0.8 * fine


@pytest.mark.parametrize("size", [0.01, 1, 100])
@pytest.mark.parametrize("seed", range(10))
def test_any_skeleton_and_motion_is_held_to_the_precision(seed, size):
    character = build_asset(tangle(seed, size), 2e-4 * size)
    assert worst_error(character) < character.asset.error <= 2e-4 * size


def test_a_bone_that_shrinks_away_is_gone_and_a_loop_ends_as_it_began():
    walk = bare("Walk")
    keys = walk.clips[0].keys[np.arange(walk.clips[0].frames)]
    keys.stretch[5:9, -1] = 0
    keys[-1] = keys[0]
    table = build_asset(replace(walk, clips=(replace(walk.clips[0], keys=keys),)), AUTOMATIC).asset.animation
    assert not table.keys().stretch[5:9, -1].any()
    assert np.array_equal(table.skin()[0], table.skin()[len(keys.rotation) - 1])


def test_a_clip_compresses_the_same_alone_and_an_edit_leaves_the_others_alone():
    builder, whole = AssetBuilder(), bare("Idle", "Walk", "Run")
    before = builder.build(whole, AUTOMATIC, Report()).asset.animation.clips
    edited = replace(whole, clips=(whole.clips[0], replace(whole.clips[1]), whole.clips[2]))
    after = builder.build(edited, AUTOMATIC, Report()).asset.animation.clips
    assert [old is new for old, new in zip(before, after, strict=True)] == [True, False, True, True]
    assert after[1].data.tobytes() == before[1].data.tobytes()


def test_a_precision_finer_than_32_bit_numbers_is_reported_as_missed():
    character = build_asset(bare("Walk"), 1e-9)
    assert 1e-9 < character.asset.error < 1e-5
    assert worst_error(character) < 1e-5


def test_too_many_frames_are_refused_before_any_work():
    walk = bare("Walk")
    keys, frames = walk.clips[0].keys[:1], 2_000_000
    parts = (
        np.broadcast_to(part, (frames, *part.shape[1:])) for part in (keys.translation, keys.rotation, keys.stretch)
    )
    with pytest.raises(AnimatorError, match=r"2,000,002 frames in all.*lower the sample rate"):
        build_asset(replace(walk, clips=(Clip("Long", 30.0, Pose(*parts)),)), AUTOMATIC)


@pytest.mark.parametrize("source", ["kaykit/Knight.glb", "quaternius/KnightCharacter.blend", "../mocap/accad/*.bvh"])
def test_other_peoples_characters_take_under_a_twelfth(source, shared, blender):
    from blender_animator.pipeline.convert.sources import open_source
    from blender_animator.scene.read.character import read_character

    first, *more = sorted((shared / "data/characters").glob(source))
    character = build_asset(read_character(open_source(first, more, Report()), Report()), AUTOMATIC)
    assert worst_error(character) < character.asset.precision
    assert 12 * compressed_size(character.asset.animation) < as_clip_files(character)
