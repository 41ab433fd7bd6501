from dataclasses import replace

import numpy as np
import pytest

from blender_animator.model.ground import turned
from blender_animator.offline.retarget.biped_transfer import BipedTransfer
from blender_animator.offline.retarget.guess import guess_biped
from blender_animator.offline.retarget.role_names import read_name
from blender_animator.offline.retarget.roles import Biped, NotBiped
from tests.support.bipeds import biped, limb_error, nameless, sample_take

MAKES = [
    {},
    {"spine": 1, "droop": 0.8, "size": 100.0},
    {"spine": 6, "droop": 1.4, "facing": np.pi},
    {"thigh": 0.25, "shin": 0.17, "width": 0.17, "facing": np.pi / 2},
    {"thigh": 0.5, "shin": 0.7, "loose_feet": True, "size": 0.01},
]


def roles_of(skeleton):
    return {name: bone for bone, name in enumerate(skeleton.names) if not name.startswith("spine")}


@pytest.mark.parametrize("make", MAKES)
def test_parts_are_found_without_names(make):
    skeleton = biped(**make)
    assert guess_biped(nameless(skeleton)).bones == guess_biped(skeleton).bones == roles_of(skeleton)


@pytest.mark.parametrize(
    ("part", "names"),
    [
        ("thigh", ["mixamorig:LeftUpLeg", "DEF-thigh.L", "thigh_l", "Bip01 L Thigh", "LeftHip", "J_Bip_L_UpperLeg"]),
        ("shin", ["mixamorig:LeftLeg", "DEF-shin.L", "calf_l", "LeftKnee", "lShin"]),
        ("upper_arm", ["LeftArm", "upper_arm.L", "upperarm_l", "lShldr"]),
        ("forearm", ["LeftForeArm", "lowerarm_l", "LeftElbow"]),
    ],
)
def test_names_of_the_usual_conventions(part, names):
    assert {(it.side, it.parts - {"hips"}) for it in map(read_name, names)} == {("left", frozenset([part]))}


def test_what_is_not_two_legged_is_refused():
    skeleton = biped()
    bind = skeleton.bind.copy()
    for name, (x, z) in {
        "shoulder": (0.05, 0.95),
        "upper_arm": (0.1, 0.9),
        "forearm": (0.1, 0.5),
        "hand": (0.1, 0.05),
    }.items():
        bind[[skeleton.index(f"left_{name}"), skeleton.index(f"right_{name}")], :3, 3] = (x, -1, z), (-x, -1, z)
    with pytest.raises(NotBiped, match="more than two legs"):
        guess_biped(replace(skeleton, bind=bind))
    with pytest.raises(NotBiped, match="no pair of legs"):
        guess_biped(nameless(replace(skeleton, parents=np.arange(len(skeleton)) - 1)))


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"left_foot": ""}, "no bone for"), ({"head": "neck"}, "two parts"), ({"head": "gone"}, "lacks")],
)
def test_a_wrong_map_says_why(change, cause):
    skeleton = biped()
    with pytest.raises(NotBiped, match=cause):
        Biped.named(skeleton, {name: name for name in roles_of(skeleton)} | change)


@pytest.mark.parametrize("make", MAKES)
def test_limbs_follow_and_planted_feet_stay(make):
    take, skeleton = sample_take("WalkTurnLeft"), biped(**make)
    source = guess_biped(take.skeleton)
    joints = BipedTransfer([take], source, guess_biped(nameless(skeleton))).joints(take)
    ours = {role: turned(joints[:, bone, :3, 3], -make.get("facing", 0.0)) for role, bone in roles_of(skeleton).items()}
    theirs = {role: take.joints[:, bone, :3, 3] for role, bone in source.bones.items()}
    assert limb_error(ours, theirs) < 15

    def leg(body):
        return sum(np.linalg.norm(body[f"left_{a}"][0] - body["left_shin"][0]) for a in ("thigh", "foot"))

    travel = [(body["hips"][-1, :2] - body["hips"][0, :2]) / leg(body) for body in (ours, theirs)]
    assert travel[0] == pytest.approx(travel[1], abs=0.04 * np.linalg.norm(travel[1]))
    for foot in ("left_foot", "right_foot"):
        still = np.linalg.norm(np.diff(theirs[foot], axis=0), axis=1) < 1e-3
        assert still.sum() > 5
        assert np.linalg.norm(np.diff(ours[foot], axis=0), axis=1)[still].max() < 0.004 * leg(ours)
        assert ours[foot][1:][still, 2] == pytest.approx(0.08 * make.get("size", 1), abs=0.01 * leg(ours))
