"""Keyframes copied from Blender's memory are those that its API gives."""

import numpy as np
import pytest

from blender_animator.scene.read import keyframes
from blender_animator.scene.versions import new_fcurve


@pytest.mark.skipif(not keyframes.LAYOUT_IS_KNOWN, reason="this Blender is only asked through its API")
def test_both_ways_give_the_same_keyframes(blender):
    rig, action = blender.data.objects.new("Rig", None), blender.data.actions.new("Curves")
    kinds = blender.types.Keyframe.bl_rna.properties["interpolation"].enum_items
    counts, random = [1, 2, 40, 0, 3, 4, 5], np.random.default_rng(0)
    curves = [new_fcurve(action, rig, "color", index) for index in range(len(counts))]
    points = [curve.keyframe_points for curve in curves]
    for each, count in zip(points, counts, strict=True):
        each.add(count)
        for index, point in enumerate(each):
            point.co, point.interpolation = random.normal(size=2), kinds[index % len(kinds)].identifier
    curves[5].modifiers.new("NOISE")
    curves[6].convert_to_samples(0, 10)
    expected = [(*point.co, kinds[point.interpolation].value) for each in points[:5] for point in each]
    for read in (keyframes.copied, keyframes.asked_for):
        found, *keys = read(curves)
        assert found.tolist() == [*counts[:5], 0, 0]
        np.testing.assert_array_equal(np.column_stack(keys), expected)
        assert not len(read([]).times)
