"""From a scene to files, and what a second export does to the first."""

import re

import numpy as np
import pytest

from blender_animator.formats import load_character
from blender_animator.model.errors import AnimatorError, Cancelled, Report
from blender_animator.pipeline.export.job import BonesWouldVanish, Extras, export_character, export_steps
from blender_animator.scene.properties.export import set_clip_order
from blender_animator.scene.properties.rigs import actions_of
from blender_animator.scene.versions import fcurves_of
from tests.support.deformation import TOLERANCE, worst_error
from tests.support.rig_cases import CASES
from tests.support.rigs import Puppet, add_action, add_material, add_object, add_prop, boxes, changed, turn


def export(rig, out, **extras):
    report = Report()
    export_character(rig, out, "Hero", report, Extras(**extras))
    return report


def loaded(out):
    return load_character(out / "Models" / "Hero")


def files(out):
    return {path.relative_to(out).as_posix(): path.read_bytes() for path in out.rglob("*") if path.is_file()}


def changes(before, out):
    return {name.rpartition("/")[2] for name, data in files(out).items() if before.get(name) != data}


def clip_names(out):
    return [clip.name for clip in loaded(out).clips]


@pytest.mark.parametrize(
    "cases",
    [
        ("under_a_stretched_empty", "mirrored_mesh", "prop_on_a_bone"),
        ("small_and_turned", "stretch_to", "inherit_scale_none", "negative_bone_scale", "odd_ranges"),
        ("keyed_object", "bone_flattened", "unweighted_vertices", "two_full_turns"),
        ("child_that_outlives_its_parent", "prop_with_its_own_keys", "ntsc_rate"),
    ],
    ids=lambda cases: cases[0],
)
def test_the_files_land_on_blenders_mesh_and_are_the_same_each_time(blender, tmp_path, cases):
    puppet = Puppet()
    for name in cases:
        CASES[name](puppet)
    for folder in ("first", "second"):
        export(puppet.rig, tmp_path / folder)
    assert files(tmp_path / "first") == files(tmp_path / "second")
    assert worst_error(puppet.rig, loaded(tmp_path / "first")) < TOLERANCE


def test_names_survive_inside_files_with_safe_names(blender, tmp_path):
    puppet = Puppet()
    actions = ["Armature|Run", "a/b", "..", "CON", "Run", "run", '<&">', "달리기", "走る"]
    for name in actions:
        add_action(puppet.rig, name, ["hips"], frames=[1, 2])
    bones = {"hips": "RootNode", "spine": '척추 "1"\\', "arm": "腕.L"}
    for old, new in bones.items():
        for action in blender.data.actions:  # before 4.4, renaming a bone only updates the active action
            for curve in fcurves_of(action, puppet.rig):
                curve.data_path = curve.data_path.replace(f'"{old}"', f'"{blender.utils.escape_identifier(new)}"')
        puppet.rig.data.bones[old].name = new
    add_material(puppet.body, '피부 <&">')
    export(puppet.rig, tmp_path)
    character = loaded(tmp_path)
    assert {clip.name for clip in character.clips} == {"Move", *actions}
    assert set(bones.values()) < set(character.skeleton.names) and character.materials[0].name == '피부 <&">'
    written = files(tmp_path)
    assert all(re.fullmatch(r"(Models|Textures)/Hero/[ -~]+", name) and name.count("/") == 2 for name in written)
    assert len({name.lower() for name in written}) == len(written)
    assert worst_error(puppet.rig, character) < TOLERANCE


def test_clips_keep_their_index_until_the_user_moves_them(blender, tmp_path):
    puppet = Puppet()
    set_clip_order(puppet.rig, [add_action(puppet.rig, "Zebra"), puppet.action])
    export(puppet.rig, tmp_path)
    puppet.settings.clips.clear()  # as in a scene that is converted anew each time
    apple = add_action(puppet.rig, "Apple")
    assert not export(puppet.rig, tmp_path).warnings
    assert clip_names(tmp_path) == [action.name for action in actions_of(puppet.rig)] == ["Zebra", "Move", "Apple"]
    set_clip_order(puppet.rig, [apple])
    puppet.settings.order_is_set = True
    assert "'Apple' from 2 to 0" in export(puppet.rig, tmp_path).warnings[0]
    assert clip_names(tmp_path) == ["Apple", "Zebra", "Move"]


def test_partial_exports_leave_the_rest_alone(blender, tmp_path):
    puppet = Puppet()
    other = add_action(puppet.rig, "Other")
    export(puppet.rig, tmp_path)
    materials = tmp_path / "Textures" / "Hero" / "Hero.xml"
    materials.write_bytes(materials.read_bytes() + b"<!-- by hand -->")
    before = files(tmp_path)
    puppet.key("arm", "rotation_quaternion", {1: turn(1), 7: turn(0)})
    changed(other, use_frame_range=True, frame_start=1, frame_end=3)
    puppet.settings.parts, puppet.settings.clips[1].chosen, puppet.settings.check = "CLIPS", False, True
    assert "match Blender" in export(puppet.rig, tmp_path).notes[-1]
    assert {name for name in changes(before, tmp_path) if not name.endswith(".json")} == {
        "Move.clip",
        "Hero.dds",
        "Hero.character",
    }

    before = files(tmp_path)
    (tmp_path / "Models" / "Hero" / "Hero.animator.xml").write_text("")
    puppet.body.data.vertices[0].co.x += 1
    puppet.settings.parts = "ANIMATOR"
    shipped = tmp_path / "Models" / "Hero" / "Hero.character"
    positions = load_character(shipped).meshes[0].positions
    export(puppet.rig, tmp_path)
    assert changes(before, tmp_path) <= {"Hero.character", "Hero.export.json"}  # which is built again from the others
    assert load_character(shipped).meshes[0].positions == pytest.approx(positions, abs=1e-6)

    puppet.settings.parts, puppet.settings.keep_materials = "EVERYTHING", True
    export(puppet.rig, tmp_path)
    assert "Hero.mesh" in changes(before, tmp_path) and materials.read_bytes().endswith(b"by hand -->")


def test_bones_that_would_vanish_are_listed(blender, tmp_path):
    puppet = Puppet()
    puppet.settings.kept_bones.add().bone = puppet.add_control("socket", (1, 0, 1), "hand")
    export(puppet.rig, tmp_path)
    before = files(tmp_path)
    puppet.settings.kept_bones.clear()
    with pytest.raises(BonesWouldVanish) as refusal:
        export(puppet.rig, tmp_path, protect_bones=True)
    assert refusal.value.bones == ["socket"] and files(tmp_path) == before
    assert "socket" in export(puppet.rig, tmp_path).warnings[0]


@pytest.mark.parametrize(("limit", "words"), [("max_bones", "needs 6 bones"), ("max_frames", "'Move' has 7 frames")])
def test_the_engines_limits(blender, tmp_path, limit, words):
    puppet = Puppet()
    setattr(puppet.settings, limit, 5)
    with pytest.raises(AnimatorError, match=words):
        export(puppet.rig, tmp_path)
    assert not files(tmp_path)


def test_a_rig_without_a_visible_mesh_is_refused(blender, tmp_path):
    puppet = Puppet()
    puppet.body.hide_set(True)
    with pytest.raises(AnimatorError, match="'Rig' has no visible mesh"):
        export(puppet.rig, tmp_path)


def test_cancelling_at_any_point_keeps_the_previous_export(blender, tmp_path):
    puppet = Puppet()
    export(puppet.rig, tmp_path)
    before, shares = files(tmp_path), []
    CASES["inverse_kinematics"](puppet)
    list(export_steps(puppet.rig, tmp_path / "new", "Hero", Report(on_progress=lambda share, _: shares.append(share))))
    assert shares == sorted(shares) and len(shares) > 10 and shares[-1] <= 1
    before |= {f"new/{name}": data for name, data in files(tmp_path / "new").items()}
    for last in shares[::3]:

        def cancel(share, _doing, last=last):
            if share >= last:
                raise Cancelled

        with pytest.raises(Cancelled):
            list(export_steps(puppet.rig, tmp_path, "Hero", Report(on_progress=cancel)))
        assert files(tmp_path) == before


@pytest.mark.parametrize("dialect", ["standard", "parts"])
def test_the_check_passes_an_exact_export_whatever_the_settings(blender, tmp_path, dialect):
    puppet = Puppet()
    for name in ("keyed_object", "mirrored_mesh", "stretch_to", "subdivision_first"):
        CASES[name](puppet)
    add_material(add_prop(puppet.rig, "hand"), "Steel")
    set_clip_order(puppet.rig, [puppet.action])
    puppet.settings.clips[0].in_place = True
    changed(puppet.settings, check=True, unit_scale=3, single_material=True, mesh_dialect=dialect, sample_rate=50)
    report = export(puppet.rig, tmp_path)
    assert not report.warnings and report.notes[-1].startswith("The files match Blender")


def test_the_check_finds_the_worst_place(blender, tmp_path):
    puppet = Puppet()
    puppet.body.shape_key_add(name="Basis")
    bulge = puppet.body.shape_key_add(name="Bulge")
    bulge.data[29].co.z += 0.01
    for block in bulge.id_data.key_blocks:
        block.interpolation = "KEY_LINEAR"
    for frame, time in ((1, 0), (5, bulge.frame), (7, 0)):  # absolute shape keys aren't exported
        changed(bulge.id_data, use_relative=False, eval_time=time).keyframe_insert("eval_time", frame=frame)
    puppet.settings.check = True
    verdict = export(puppet.rig, tmp_path).warnings[-1]
    assert "10.000 mm" in verdict and "vertex 29 of 'Body', near bone 'hand', in 'Move' at frame 5" in verdict


def test_static_and_unanimated_models_pass_the_check(blender, tmp_path):
    puppet = Puppet()
    blender.data.actions.remove(puppet.action)
    house = add_object("House", boxes("House", [(1, 2, 3)]), scale=(1, -2, 1))
    for model in (puppet.rig, house):
        changed(model.blender_animator, check=True, unit_scale=2)
        assert export(model, tmp_path / model.name).notes[-1].startswith("The files match Blender")
    assert loaded(tmp_path / "Rig").meshes[0].skinned and not loaded(tmp_path / "House").meshes[0].skinned
    assert not [name for name in files(tmp_path) if name.endswith((".clip", ".dds", ".hlsl"))]


def test_detail_levels_are_written_when_asked(blender, tmp_path):
    puppet = Puppet()
    CASES["subdivision_first"](puppet)
    puppet.body.modifiers[0].levels, puppet.settings.detail_levels = 2, True
    export(puppet.rig, tmp_path)
    character = loaded(tmp_path)
    counts = [sum(len(mesh.triangles) for mesh in level.meshes) for level in (character, *character.detail_levels)]
    assert len(counts) > 1 and (np.diff(counts) < 0).all()


def test_an_unevenly_scaled_rig_whose_helpers_would_not_fit_keeps_its_stretch(blender, tmp_path):
    puppet = Puppet()
    for name in ("under_a_stretched_empty", "mirrored_rig"):
        CASES[name](puppet)
    puppet.settings.max_bones = 7
    assert "'Rig' is scaled unevenly" in export(puppet.rig, tmp_path).warnings[0]
    assert worst_error(puppet.rig, loaded(tmp_path)) < TOLERANCE
