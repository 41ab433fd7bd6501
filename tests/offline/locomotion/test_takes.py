from dataclasses import replace

import numpy as np
import pytest

from blender_animator.model.errors import AnimatorError, Report
from blender_animator.model.ground import turned
from blender_animator.model.locomotion import ClipRange, Database, Feature, FeatureKind, LocomotionSet
from blender_animator.model.skeleton import Skeleton
from blender_animator.model.vectors import length
from blender_animator.offline.asset import build_asset
from blender_animator.offline.locomotion.biped import find_body, name_parts
from blender_animator.offline.locomotion.database import prepare_database
from blender_animator.offline.locomotion.mirror import Mirror
from tests.support.locomotion import bare, clip_of, places, stranger


def library_of(character, *takes, report=None, **settings):
    settings = LocomotionSet(**{"databases": (Database("All", takes),), **settings})
    return prepare_database(replace(character, locomotion=settings), report or Report())


@pytest.mark.parametrize(
    ("name", "side"),
    [("mixamorig:LeftFoot", 0), ("DEF-foot.R", 1), ("foot_l", 0), ("Bip01 R Foot", 1), ("FootL", 0), ("Lower", None)],
)
def test_sides_in_names(name, side):
    assert name_parts(name)[0] == side


def test_guesses_bones_by_name():
    character = bare()
    body, names = find_body(character.skeleton, character.clips, LocomotionSet()), character.skeleton.names
    assert [names[b] for b in (body.hips, *body.feet, *body.toes)] == ["Hips", "Foot.L", "Foot.R", "Toe.L", "Toe.R"]


def test_guesses_bones_and_size_from_motion_alone():
    known, body = (find_body(c.skeleton, c.clips, LocomotionSet()) for c in (bare(), stranger()))
    for role in ("feet", "toes", "knees", "thighs"):
        assert getattr(body, role) == tuple(bone - known.hips for bone in getattr(known, role))
    assert body.hips == 0
    assert body.size == pytest.approx(0.6 * known.size, rel=0.01)


def test_chosen_bones_win_and_swapped_sides_still_face_forward():
    library = library_of(bare(), ClipRange("WalkForward"), feet=("Foot.R", "Foot.L"))
    assert library.body.feet[0] == bare().skeleton.index("Foot.R")
    assert library.takes[0].velocity[:, 1] == pytest.approx(-1.4, abs=0.05)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"feet": ("Hoof", "")}, "foot bone, 'Hoof', is not in the skeleton"),
        ({"feet": ("Foot.L", "Foot.L")}, "Both feet"),
        ({"schema": ()}, "no features"),
        ({"schema": (Feature(FeatureKind.BONE_POSITION, bone="Tail"),)}, "'Tail'"),
        ({"schema": (Feature(FeatureKind.HIP_VELOCITY, float("nan")),)}, "weight is nan"),
        ({"databases": (Database("A", (ClipRange("Idle", 9, 10),)),)}, "leaves nothing"),
        ({"databases": (Database("A"), Database("A"))}, "Two locomotion databases"),
    ],
)
def test_refuses_with_the_cause(settings, message):
    with pytest.raises(AnimatorError, match=message):
        settings = LocomotionSet(**{"databases": (Database("All", (ClipRange("Idle"),)),), **settings})
        build_asset(replace(bare(), locomotion=settings))


def test_refuses_a_skeleton_without_legs():
    bind = np.tile(np.eye(4), (3, 1, 1))
    bind[:, 2, 3] = 0, 1, 2
    with pytest.raises(AnimatorError, match="no pair of legs"):
        find_body(Skeleton(("a", "b", "c"), np.arange(-1, 2), bind), (), LocomotionSet())


def test_root_and_keys_together_give_the_take_back():
    character, name = stranger(), "take tfeLnruTklaW"
    (take,) = library_of(character, ClipRange(name, 0.25, 2.25)).takes
    original = places(character.skeleton, clip_of(character, name).sample(0.25 + np.arange(take.frames) / take.rate))
    rebuilt = turned(places(character.skeleton, take.keys), take.root[:, 2:]) + take.root[:, None] * (1, 1, 0)
    assert take.rate == 60
    assert rebuilt[..., :2] == pytest.approx(original[..., :2], abs=1e-4)
    assert rebuilt[..., 2] == pytest.approx(original[..., 2], abs=0.01)
    assert length(np.diff(take.root[:, :2], 2, axis=0)).max() < 0.7 * length(np.diff(original[:, 0], 2, axis=0)).max()


def test_contacts_are_where_the_toe_stands_still():
    character = bare()
    library = library_of(character, ClipRange("WalkForward"))
    toes = places(character.skeleton, clip_of(character, "WalkForward").keys)[:, library.body.toes]
    speeds = length(np.gradient(toes[..., :2], axis=0)) * library.rate
    assert (library.takes[0].contacts[speeds < 0.01] > 0.99).all()
    assert (library.takes[0].contacts[speeds > 1] == 0).all()
    assert 0.4 < library.takes[0].contacts.mean() < 0.7


def test_a_cycle_made_in_place_gets_its_travel_from_its_feet():
    cycle, attack = library_of(bare(), ClipRange("Walk"), ClipRange("Attack")).takes
    assert cycle.loop and cycle.in_place and not attack.in_place
    assert cycle.velocity[:, 1] == pytest.approx(-1.4, abs=0.1)


@pytest.mark.parametrize(("character", "name"), [(bare, "WalkTurnLeft"), (stranger, "take tfeLnruTklaW")])
def test_a_mirrored_take_is_the_mirror_image(character, name):
    library = library_of(character(), ClipRange(name, 0.1, mirror=True))
    take, image = library.takes
    twins = Mirror.of(character().skeleton, library.body, [take]).twins
    assert tuple(twins[list(library.body.feet)]) == library.body.feet[::-1]
    assert places(character().skeleton, image.keys) == pytest.approx(take.places[:, twins] * (-1, 1, 1), abs=0.01)
    assert image.root[-1, 2] - image.root[0, 2] == pytest.approx(take.root[0, 2] - take.root[-1, 2])
    assert take.root[-1, 2] - take.root[0, 2] > 1


def test_default_schema_and_shared_normalisation():
    databases = (Database("Slow", (ClipRange("WalkForward"),)), Database("Fast", (ClipRange("RunForward"),)))
    library = library_of(bare(), databases=databases)
    features = library.features
    assert [feature.weight for feature in features.schema] == [0.75, 1, 1, 1, 1.5]
    assert features.rows.shape == (sum(take.frames for take in library.takes), 27)
    path = features.rows[:, features.columns[3]]
    assert np.sqrt(path.var(axis=0).mean()) == pytest.approx(1, rel=1e-3)
    metres = (features.rows / features.scale + features.mean)[:, features.columns[3]]
    assert metres[0] == pytest.approx(np.array([0, -1, 0, -2, 0, -3]) * 1.4 / 3, abs=0.03)
    assert metres[-1] == pytest.approx(np.array([0, -1, 0, -2, 0, -3]) * 4 / 3, abs=0.06)


def test_a_feature_that_never_varies_costs_nothing():
    still = replace(clip_of(bare(), "Idle"), keys=clip_of(bare(), "Idle").keys[[0, 0, 0]])
    features = library_of(replace(bare(), clips=(still,)), ClipRange("Idle")).features
    assert np.abs(features.rows).max() < 1e-3


def test_warns_of_empty_databases_and_missing_clips():
    report = Report()
    library = library_of(
        bare(), report=report, databases=(Database("A", (ClipRange("Gone"),)), Database("B", (ClipRange("Idle"),)))
    )
    assert list(library.databases) == ["B"]
    assert "'Gone'" in report.warnings[0] and "'A' is empty" in report.warnings[1]
