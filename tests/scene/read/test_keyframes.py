"""Keyframes copied from Blender's memory are those that its API gives."""

import numpy as np
import pytest

from blender_animator.scene.read import keyframes
from blender_animator.scene.versions import new_fcurve


@pytest.mark.skipif(not keyframes.LAYOUT_IS_KNOWN, reason="this Blender is only asked through its API")
def test_both_ways_give_the_same_keyframes(blender):
    rig, action = blender.data.objects.new("Rig", None), blender.data.actions.new("Curves")
    kinds = blender.types.Keyframe.bl_rna.properties["interpolation"].enum_items
    counts, random = np.array([1, 2, 40, 2, 3]), np.random.default_rng(0)
    points = [new_fcurve(action, rig, "color", index).keyframe_points for index in range(len(counts))]
    for each, count in zip(points, counts.tolist(), strict=True):
        each.add(count)
        for index, point in enumerate(each):
            point.co, point.interpolation = random.normal(size=2), kinds[index % len(kinds)].identifier
    expected = [(*point.co, kinds[point.interpolation].value) for each in points for point in each]
    for read in (keyframes.copied, keyframes.asked_for):
        np.testing.assert_array_equal(np.column_stack(read(points, counts)), expected)
        assert not len(read([], counts[:0]).times)
