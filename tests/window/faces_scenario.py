"""Shape keys and a prop in the viewport, from actions on NLA tracks, as Blender 4.3 needs them."""

import bpy

from blender_animator.preview import playback as previews
from tests.window.preview_scenario import color_at, is_red, post, run, stage


def key_on_track(owner, item, path, value, clip):
    before = getattr(item, path)
    setattr(item, path, value)
    item.keyframe_insert(path, frame=1)
    data = owner.animation_data
    track = data.nla_tracks.new()
    track.name, track.mute = clip, True
    track.strips.new(clip, 1, data.action)
    data.action = None
    setattr(item, path, before)


def swell_and_draw(ui):
    area = stage(ui)
    region, rig, seen = ui.region(area), post(ui), {}
    body = rig.children[0]
    prop = bpy.data.objects.new("Shield", body.data.copy())
    bpy.context.scene.collection.objects.link(prop)
    prop.parent, prop.location, prop.scale, prop.hide_viewport = rig, (-0.7, 0, 0), (0.5, 0.5, 0.3), True
    body.shape_key_add(name="Basis")
    block = body.shape_key_add(name="Swell")
    block.value = 0
    for point in block.data[:4]:
        point.co.x *= 2.5
    key_on_track(body.data.shape_keys, block, "value", 1, "Bow")
    key_on_track(prop, prop, "hide_viewport", False, "Bow")
    run(ui, "preview")
    playback = previews.playback_of(rig)
    seen["clips"] = [clip.name for clip in playback.character.clips]
    beside = playback.animator.positions[0, 0]
    for state in ("Sway", "Bow"):
        playback.set_parameter("Go", state == "Bow")
        yield from ui.wait_until(lambda: playback.animator.progress(0) > 0.3 and playback.animator.state(0) == state)  # noqa: B023
        pixels = yield from ui.screenshot(state)
        seen[state] = [is_red(color_at(pixels, region, (beside + x, -0.2, 0.1))) for x in (0.38, -0.7)]
    return seen
