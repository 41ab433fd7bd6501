import numpy as np
import pytest

from blender_animator.sample.character import sample_character


@pytest.fixture(scope="module")
def sample():
    return sample_character()


def joints(sample, clip):
    clip = next(c for c in sample.clips if c.name == clip)
    places = sample.skeleton.to_model(clip.keys.matrices())[..., :3, 3]
    return dict(zip(sample.skeleton.names, places.transpose(1, 0, 2), strict=True))


def test_the_body_is_closed_faces_outward_and_is_life_size(sample):
    (mesh,) = sample.meshes
    a, b, c = mesh.positions[mesh.triangles.T]
    areas = np.cross(b - a, c - a)
    assert np.abs(areas.sum(axis=0)).max() < 1e-9
    assert 0.05 < (a * areas).sum() / 6 < 0.15
    assert mesh.positions[:, 2].min() == pytest.approx(0, abs=1e-9)
    assert mesh.positions[:, 2].max() == pytest.approx(1.8)
    assert mesh.weights.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("clip", ["Idle", "Walk", "Run", "Jump", "Attack"])
def test_the_graphs_clips_end_as_they_start(sample, clip):
    for path in joints(sample, clip).values():
        assert path[-1] == pytest.approx(path[0], abs=1e-6)
        assert np.isfinite(path).all()


def test_knees_bend_forward_and_feet_stay_above_ground(sample):
    for clip in ("Idle", "Walk", "Run", "Jump", "WalkStop", "RunStart"):
        at = joints(sample, clip)
        for side in "LR":
            thigh, shin = at[f"Shin.{side}"] - at[f"Thigh.{side}"], at[f"Foot.{side}"] - at[f"Shin.{side}"]
            assert np.cross(thigh, shin)[:, 0].min() > 0, clip
            assert at[f"Toe.{side}"][:, 2].min() > 0.01, clip


def test_a_walking_foot_stays_where_it_is_put(sample):
    at = joints(sample, "WalkForward")
    speeds = [np.linalg.norm(np.diff(at[toe][:, :2], axis=0), axis=1) * 30 for toe in ("Toe.L", "Toe.R")]
    assert np.minimum(*speeds).mean() < 0.03
    assert at["Root"][-1] == pytest.approx((0, -1.4 * 4, 0))


def test_the_button_adds_a_character_each_time(blender):
    from blender_animator.scene.properties.rigs import actions_of, clip_name

    rigs = []
    for _ in range(2):
        assert blender.ops.blender_animator.add_sample() == {"FINISHED"}
        rigs.append(blender.context.object)
    for rig in rigs:
        assert [clip_name(a) for a in actions_of(rig)][:5] == ["Idle", "Walk", "Run", "Jump", "Attack"]
    assert set(actions_of(rigs[0])).isdisjoint(actions_of(rigs[1]))
    assert rigs[0].blender_animator.graph != rigs[1].blender_animator.graph
