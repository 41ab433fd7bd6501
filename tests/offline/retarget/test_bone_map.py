import pytest

BONES = ["Hips", "Spine", "LeftArm", "LeftHand", "RightArm"]


@pytest.fixture
def match(addon):
    from blender_animator.offline.retarget.bone_map import match_bones

    return lambda wanted, offered: match_bones(wanted, offered).tolist()


@pytest.mark.parametrize("prefix", ["", "mixamorig:", "a:b:", "rig|", "mixamorig_", "mixamorig", "Bip01 "])
def test_a_prefix_on_either_side_is_no_obstacle(match, prefix):
    prefixed = [prefix + name for name in BONES]
    assert match(BONES, prefixed[::-1]) == match(prefixed, BONES[::-1]) == [4, 3, 2, 1, 0]
    assert match([f"other_{name}" for name in BONES], prefixed) == [0, 1, 2, 3, 4]


def test_case_and_punctuation_are_no_obstacle(match):
    assert match(["Hand.L", "upper_arm.L"], ["UpperArmL", "HandL"]) == [1, 0]


def test_exact_names_win_and_doubtful_ones_stay_unmatched(match):
    assert match(["a:Hips", "b:Hips", "Tail"], ["b:Hips", "x:Tail", "y:Tail"]) == [-1, 0, -1]
