import numpy as np
import pytest

from blender_animator.model.errors import Report
from tests.support.walker import add_walker


def test_a_plain_preview_stands_on_the_collision_objects_and_looks_at_its_target(blender):
    from blender_animator.preview import playback as previews

    rig = add_walker()
    assert blender.ops.blender_animator.set_up_foot_ik() == {"FINISHED"}
    settings = rig.blender_animator_locomotion
    assert settings.ik.lock_all_states and settings.ik.footstep_event and not settings.databases
    playback = previews.start(rig, Report())
    try:

        def after_a_second():
            blender.context.view_layer.update()
            previews.follow_edits()
            for _ in range(20):
                playback.step(0.05)
            return [playback.animator.bone_transform(name, 0) for name in ("Toe.L", "Toe.R", "Head")]

        before = after_a_second()
        blender.ops.mesh.primitive_cube_add(size=1, location=np.add(playback.animator.positions[0], (0.52, 0, -0.35)))
        settings.preview.obstacles.add().object = settings.preview.look_target = blender.context.object
        after = after_a_second()
        assert [now[2, 3] - then[2, 3] for now, then in zip(after[:2], before, strict=False)] == pytest.approx(
            [0.15, 0], abs=0.015
        )
        gaze = after[2][:3, :3] @ playback.animator.ik.data.gaze.forward
        assert np.all(gaze[[0, 2]] * (1, -1) > 0.3)
    finally:
        previews.stop_all()
