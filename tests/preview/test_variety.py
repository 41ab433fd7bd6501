"""A crowd's random triggers, and a rig that is hidden behind its crowd."""

from dataclasses import replace

import numpy as np
import pytest

from blender_animator.model.errors import AnimatorError, Report
from blender_animator.model.graph import Condition, Transition

pytestmark = pytest.mark.blender


@pytest.fixture
def previews(blender):
    from blender_animator.preview import playback

    yield playback
    playback.stop_all()


def test_a_ticked_trigger_fires_at_its_rate_and_is_recorded(blender, previews):
    from blender_animator.pipeline.record import _replay
    from tests.support.previewed import GRAPH, add_post

    links = tuple(Transition(a, a, b, (Condition("hit"),), False, duration=0) for a, b in ("ab", "ba"))
    rig = add_post(graph=replace(GRAPH, layers=(replace(GRAPH.layers[0], transitions=links),)))
    settings = rig.blender_animator_preview
    settings.count, settings.vary_parameters = 500, 1
    playback = previews.start(rig, Report())
    assert not playback.animator.get("Go").any()
    blender.ops.blender_animator.vary_parameter(parameter=playback.parameters[3].id, varies=True)
    settings.varied[0].per_minute = 30
    previews.follow_edits()
    states = [playback.animator.state()]
    for _ in range(120):
        playback.step(1 / 30)
        states.append(playback.animator.state())
    changes = (np.array(states[1:]) != states[:-1]).sum(axis=0)
    assert changes[0] == 0 and changes.mean() == pytest.approx(2, rel=0.1)
    playback.watched = int(changes.argmax())
    again = [animator.state(0) for animator in _replay(playback, np.arange(121) / 30, Report())]
    assert again == [each[playback.watched] for each in states]


@pytest.mark.parametrize("how", ["eye", "disabled", "collection", "excluded"])
def test_a_hidden_rig_keeps_its_body_in_the_preview_but_is_not_exported(blender, previews, tmp_path, how):
    from blender_animator.pipeline.export.job import export_character
    from tests.support.previewed import add_post
    from tests.support.rigs import add_prop

    rig, scene = add_post(), blender.context.scene
    body, spare = rig.children[0], add_prop(rig, "PostHigh", "Spare", hide_render=True)
    body.modifiers.new("Smooth", "SUBSURF")
    body.modifiers.move(1, 0)
    (expected,) = previews.start(rig, Report()).character.meshes
    group = blender.data.collections.new("Group")
    scene.collection.children.link(group)
    for obj in (rig, body, spare):
        group.objects.link(obj)
        scene.collection.objects.unlink(obj)
        blender.context.view_layer.update()
        obj.hide_set(how == "eye")
        obj.hide_viewport = how == "disabled"
    layer = blender.context.view_layer.layer_collection.children[0]
    layer.hide_viewport, layer.exclude = how == "collection", how == "excluded"
    (mesh,) = previews.bake(rig, Report()).character.meshes
    assert np.array_equal(mesh.positions, expected.positions) and not body.visible_get()
    with pytest.raises(AnimatorError, match="no visible mesh"):
        export_character(rig, tmp_path, "Post", Report())
