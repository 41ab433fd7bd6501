"""Shape keys, custom properties and visibility, against what Blender itself shows in each frame."""

import numpy as np
import pytest

from blender_animator.model.clip_table import skin_matrices
from blender_animator.model.errors import AnimatorError, Report
from tests.support.faces import VALUE, VISIBILITY, shaped

pytestmark = pytest.mark.blender


@pytest.fixture
def puppet(blender):
    from tests.support.rigs import Puppet

    return Puppet()


def read(rig, report=None):
    from blender_animator.scene.read.character import read_character

    return read_character(rig, report or Report())


def add_shape(obj, name, seed=0, **attributes):
    """It moves the first six vertices."""
    if not obj.data.shape_keys:
        obj.shape_key_add(name="Basis")
    block = obj.shape_key_add(name=name, from_mix=False)
    for point, offset in zip(block.data, np.random.default_rng(seed).uniform(-0.03, 0.03, (6, 3)), strict=False):
        point.co = np.array(point.co) + offset
    for attribute, value in {"value": 0, **attributes}.items():
        setattr(block, attribute, value)
    return block


def key_slot(action, owner, curves):
    """`curves` maps paths to {frame: value}. They go in a new slot, which the owner plays."""
    slot = action.slots.new(owner.id_type, owner.name)
    strip = (action.layers or [action.layers.new("Layer")])[0].strips
    bag = (strip or [strip.new(type="KEYFRAME")])[0].channelbag(slot, ensure=True)
    for path, keys in curves.items():
        points = bag.fcurves.new(path).keyframe_points
        for frame, value in keys.items():
            points.insert(frame, value).interpolation = "CONSTANT" if "hide" in path else "BEZIER"
    data = owner.animation_data_create()
    data.action, data.action_slot = action, slot


def drive(owner, path, source, expression, data_path=None, **target):
    driver = owner.driver_add(path).driver
    variable = driver.variables.new()
    variable.name, variable.type, driver.expression = "x", "SINGLE_PROP" if data_path else "TRANSFORMS", expression
    for name, value in {**target, "id": source, "data_path": data_path or ""}.items():
        setattr(variable.targets[0], name, value)


def meshes_at(character, clip, row):
    """Those that show, in their shapes."""
    values = {curve.key: curve.default for curve in character.curves}
    weights = {name: own[row] - values[kind, name] for (kind, name), own in clip.curves.items() if kind is VALUE}
    values |= {key: own[row] for key, own in clip.curves.items()}
    return tuple(shaped(mesh, weights) for mesh in character.meshes if values.get((VISIBILITY, mesh.name), 1))


def assert_as_blender(blender, character, name="Move"):
    """The clip must be the one that the scene plays."""
    from dataclasses import replace

    from tests.support.deformation import distance, skinned_points, world_points

    clip, scene = next(clip for clip in character.clips if clip.name == name), blender.context.scene
    for row, skin in enumerate(skin_matrices(character.skeleton, clip.keys)):
        scene.frame_set(1 + row)
        seen = [obj for obj in scene.objects if obj.type == "MESH" and not (obj.hide_viewport or obj.hide_render)]
        ours = skinned_points(replace(character, meshes=meshes_at(character, clip, row)), skin)
        assert distance(ours, world_points(seen)) < 2e-6


def test_shape_keys_with_masks_chains_sliders_and_modifiers(blender, puppet):
    body = puppet.body
    smile = add_shape(body, 'Smile "wide"', slider_min=-1, slider_max=1.5)
    add_shape(body, "Grin", 1, relative_key=smile, vertex_group="spine")
    add_shape(body, "Fat", 2, value=0.7)
    add_shape(body, "Off", 3, value=1, mute=True)
    body.vertex_groups["spine"].add([0, 1], 0.5, "REPLACE")
    body.scale, body.show_only_shape_key = (-1, 1.2, 0.8), True
    for kind in ("SUBSURF", "MIRROR"):
        body.modifiers.new(kind, kind).name = kind
        body.modifiers.move(len(body.modifiers) - 1, 0)
    body.modifiers["MIRROR"].use_mirror_merge = False
    curves = {smile.path_from_id("value"): {1: -2, 7: 2}, 'key_blocks["Grin"].value': {1: 1, 5: 0.2}}
    key_slot(puppet.action, body.data.shape_keys, curves)
    blender.context.scene.frame_set(4)
    before = [block.value for block in body.data.shape_keys.key_blocks]
    character = read(puppet.rig)
    assert before == [block.value for block in body.data.shape_keys.key_blocks] and body.show_only_shape_key
    assert {c.name: c.default for c in character.curves} == pytest.approx({'Smile "wide"': 0, "Grin": 0, "Fat": 0.7})
    assert all(len(shape.vertices) < len(character.meshes[0].positions) / 4 for shape in character.meshes[0].shapes)
    body.show_only_shape_key = False
    assert_as_blender(blender, character)


def test_a_full_shape_key_has_blenders_normals(blender, puppet):
    block = add_shape(puppet.body, "Dent")
    (mesh,) = read(puppet.rig).meshes
    block.value = 1
    (dented,) = read(puppet.rig).meshes
    ours = shaped(mesh, {"Dent": 1})
    for point, normal in zip(ours.positions, ours.normals, strict=True):
        there = np.linalg.norm(dented.positions - point, axis=1) < 1e-6
        assert np.linalg.norm(dented.normals[there] - normal, axis=1).min() < 1e-4


def test_drivers_are_baked_and_a_follower_gets_the_shapes(blender, puppet):
    from tests.support.rigs import activate, add_action, add_object

    body, rig = puppet.body, puppet.rig
    bulge, echo = add_shape(body, "Bulge"), add_shape(body, "Echo", 1)
    drive(bulge, "value", rig, "0.5 + x", bone_target="arm", transform_type="ROT_X", transform_space="LOCAL_SPACE")
    drive(echo, "value", bulge.id_data, "x * x", 'key_blocks["Bulge"].value', id_type="KEY")
    add_action(rig, "Kick", ["leg"])
    character = read(rig)
    assert_as_blender(blender, character)
    assert {curve.bone for curve in character.curves} == {character.skeleton.index("arm")}
    assert [curve.default for curve in character.curves] == pytest.approx([0.5, 0.25])
    assert {clip.name: len(clip.curves) for clip in character.clips} == {"Kick": 0, "Move": 2}

    brows = add_object("Brows", body.data.copy(), rig)
    brows.shape_key_clear()
    brows.modifiers.new("Follow", "SURFACE_DEFORM").target = body
    rig.data.pose_position = "REST"
    activate(brows)
    blender.ops.object.surfacedeform_bind(modifier="Follow")
    assert {shape.name for mesh in read(rig).meshes if mesh.name == "Brows" for shape in mesh.shapes} == {
        "Bulge",
        "Echo",
    }


def test_namesakes_share_a_curve_only_if_they_play_alike(blender, puppet):
    from tests.support.rigs import add_prop

    puppet.rig["Smile"] = 0.0
    puppet.key(None, '["Smile"]', {1: 0, 7: 1})
    props = [add_prop(puppet.rig, "spine", name) for name in ("Teeth", "Tongue")]
    for obj, expression in zip((puppet.body, *props), ("x", "x", "x / 2"), strict=True):
        drive(add_shape(obj, "Smile"), "value", puppet.rig, expression, '["Smile"]')
    character = read(puppet.rig)
    assert [mesh.shapes[0].name for mesh in character.meshes] == ["Smile", "Smile", "Tongue/Smile"]
    assert len(character.curves) == 2
    assert_as_blender(blender, character)


def test_keyed_custom_properties_of_every_kind(blender, puppet):
    from tests.support.rigs import add_action

    rig, hand = puppet.rig, puppet.rig.pose.bones["hand"]
    rig["Noise"], rig["Stance"], rig["Loud"], rig["Unkeyed"], rig["Text"] = 0.0, 0, False, 1.0, "a"
    hand["Grip"], hand["Tint"] = 0.0, (0.0, 0.0)
    hand.id_properties_ui("Grip").update(min=0, max=1, default=0.25)
    for bone, name, end in ((None, "Noise", -3), (None, "Stance", 4), (None, "Loud", 1), ("hand", "Grip", 2)):
        puppet.key(bone, f'["{name}"]', {1: 0, 7: end})
    puppet.key("hand", '["Tint"]', {1: (0, 1), 7: (1, 5)})
    puppet.key(None, '["Gone"]', {1: 0})
    add_action(rig, "Other")
    blender.context.scene.frame_set(5)
    character = read(rig)
    move, other = character.clips
    assert not other.curves and character.curves[3].name == "Grip" and character.curves[3].default == 0.25
    for row in range(7):
        blender.context.scene.frame_set(1 + row)
        expected = {name: float(rig[name]) for name in ("Noise", "Stance", "Loud")}
        expected |= {"Grip": hand["Grip"], "Tint[0]": hand["Tint"][0], "Tint[1]": hand["Tint"][1]}
        assert {name: own[row] for (_, name), own in move.curves.items()} == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("paths", [("hide_viewport", "hide_render"), ("hide_viewport",), ("hide_render",)])
def test_a_weapon_swap(blender, puppet, paths):
    from tests.support.rigs import add_prop

    for name, hidden in (("Sword", {1: 0, 4: 1}), ("Axe", {1: 1, 4: 0}), ("Never", {1: 1})):
        prop = add_prop(puppet.rig, "hand", name, scale=(len(name) / 3,) * 3)
        key_slot(puppet.action, prop, dict.fromkeys(paths, hidden) | {"location": {1: 0, 7: 0.3}})
    for frame in (1, 6):
        blender.context.scene.frame_set(frame)
        for obj in blender.context.visible_objects:
            obj.select_set(True)
        state, report = [(it.hide_viewport, it.hide_render, it.select_get()) for it in blender.data.objects], Report()
        character = read(puppet.rig, report)
        assert state == [(it.hide_viewport, it.hide_render, it.select_get()) for it in blender.data.objects]
        assert [mesh.name for mesh in character.meshes] == ["Axe", "Body", "Sword"]
        assert {curve.name: curve.default for curve in character.curves} == {"Axe": 0, "Sword": 1}
        assert report.warnings == ["No clip shows 'Never', so that is left out. Key it to show in one."]
        assert_as_blender(blender, character)


def test_driven_visibility_and_the_check(blender, puppet, tmp_path):
    from blender_animator.formats import load_character
    from blender_animator.pipeline.export.job import export_character
    from blender_animator.runtime import Animator
    from tests.support.rigs import add_action, add_prop, key

    rig = puppet.rig
    rig["armed"] = 0.0
    drive(add_prop(rig, "hand", "Sword"), "hide_viewport", rig, "x < 0.5", '["armed"]')
    puppet.key(None, '["armed"]', {1: 0})
    key(add_action(rig, "Fight"), rig, '["armed"]', {1: 1})
    block = add_shape(puppet.body, "Breathe")
    key_slot(puppet.action, block.id_data, {block.path_from_id("value"): {1: 0, 7: 1}})
    puppet.settings.check, report = True, Report()
    export_character(rig, tmp_path, "Hero", report)
    assert "The files match Blender" in report.notes[-1]
    assert len(report.warnings) == 2 and "'Body'" in report.warnings[0] and "'Sword'" in report.warnings[1]
    animator = Animator(load_character(tmp_path / "Models/Hero"), 2)
    animator.play("Move", 0.5, 0)
    animator.play("Fight", 0.5, 1)
    assert animator.mesh_visible("Sword").tolist() == [False, True]
    assert animator.curve("Breathe") == pytest.approx([0.5, 0])


def test_the_check_finds_wrong_shapes_and_visibility(blender, puppet):
    from dataclasses import replace

    from blender_animator.model.steps import finish
    from blender_animator.scene.read.character import capture_steps
    from blender_animator.scene.read.check import checking_steps
    from tests.support.rigs import add_prop

    block = add_shape(puppet.body, "Breathe")
    key_slot(puppet.action, block.id_data, {block.path_from_id("value"): {1: 0, 7: 1}})
    key_slot(puppet.action, add_prop(puppet.rig, "hand"), {"hide_render": {1: 0, 3: 1}})
    capture = finish(capture_steps(puppet.rig, Report()))
    still = replace(capture.character, clips=(replace(capture.character.clips[0], curves={}),))
    worst = finish(checking_steps(puppet.rig, capture, still, Report()))
    assert worst.distance > 0.01 and worst.misshown == "'Prop' in 'Move' at frame 3"


def test_an_action_of_shape_keys_is_a_clip_unless_its_track_names_another(blender, puppet):
    block, keys = add_shape(puppet.body, "Blink"), puppet.body.data.shape_keys
    for name in ("Talk", "Wink"):
        key_slot(
            blender.data.actions.new(name), keys, {block.path_from_id("value"): {1: len(name) / 8, 7: name == "Talk"}}
        )
    track = keys.animation_data.nla_tracks.new()
    track.name, track.mute = "Move", True
    track.strips.new("Talk", 1, blender.data.actions["Talk"])
    clips = {clip.name: clip.curves[VALUE, "Blink"][-1] for clip in read(puppet.rig).clips}
    assert clips == {"Move": 1, "Wink": 0}


def test_shape_keys_that_were_simply_keyed_play_as_in_blender(blender, puppet):
    block, report = add_shape(puppet.body, "Blink"), Report()
    for frame, block.value in ((1, 0), (5, 1)):
        block.keyframe_insert("value", frame=frame)
    character = read(puppet.rig, report)
    assert [clip.name for clip in character.clips] == ["Move"] and "plays in every clip" in report.notes[0]
    assert_as_blender(blender, character)
    block.id_data.animation_data.action.use_fake_user = True
    assert sorted(len(clip.curves) for clip in read(puppet.rig).clips) == [0, 1]


def test_a_model_without_clips_has_shape_keys_for_the_game(blender):
    from tests.support.rigs import add_object, boxes

    crate = add_object("Crate", boxes("Crate", [(0, 0, 0)]), scale=(2, 2, 2))
    block = add_shape(crate, "Crushed")
    (mesh,) = read(crate).meshes
    moves = np.array([point.co - vertex.co for point, vertex in zip(block.data, crate.data.vertices, strict=True)])
    assert np.abs(mesh.shapes[0].offsets).max() == pytest.approx(2 * np.abs(moves).max())


def test_what_cannot_be_held_is_named(blender, puppet):
    block = add_shape(puppet.body, "Part")
    block.data[0].co.x = 0
    puppet.body.modifiers.new("Mirror", "MIRROR").merge_threshold = 1e-5
    report = Report()
    assert not read(puppet.rig, report).meshes[0].shapes
    assert any("'Part' is left out of 'Body'" in warning for warning in report.warnings)
    puppet.rig["Wild"] = 0.0
    puppet.key(None, '["Wild"]', {1: 0})[0].modifiers.new("GENERATOR").coefficients = (np.nan, 0)
    with pytest.raises(AnimatorError, match="In 'Move', 'Wild' is infinite"):
        read(puppet.rig)


@pytest.mark.parametrize("suffix", ["glb", "fbx"])
@pytest.mark.parametrize("moving_prop", [False, True])
def test_files_of_other_programs_keep_their_shape_keys_motion(blender, puppet, tmp_path, suffix, moving_prop):
    from blender_animator.pipeline.convert.sources import open_source
    from tests.support.rigs import add_prop

    block, path = add_shape(puppet.body, "Breathe"), tmp_path / f"hero.{suffix}"
    key_slot(puppet.action, block.id_data, {block.path_from_id("value"): {1: 0, 7: 1}})
    if moving_prop:
        key_slot(puppet.action, add_prop(puppet.rig, "hand"), {"location": {1: 0, 7: 0.3}})
    blender.context.scene.frame_end = 7
    expected = read(puppet.rig).clips[0].curves[VALUE, "Breathe"]
    if suffix == "glb":
        blender.ops.export_scene.gltf(filepath=str(path))
    else:
        blender.ops.export_scene.fbx(
            filepath=str(path), bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False
        )
    blender.data.batch_remove([*blender.data.objects, *blender.data.actions, *blender.data.meshes])
    (clip,) = read(open_source(path, [], Report())).clips
    assert clip.curves[VALUE, "Breathe"] == pytest.approx(expected, abs=1e-3)
