import numpy as np
import pytest

from blender_animator.model.errors import AnimatorError, Report
from tests.support.importing import blender_corners, joint_paths, show
from tests.support.mocap import blender_bvh, export_scene, write_bvh


@pytest.fixture
def open_source(blender):
    from blender_animator.pipeline.convert.sources import open_source

    def fresh(source, *more, report=None, **options):
        blender.ops.wm.read_homefile(use_empty=True)
        return open_source(source, more, report or Report(), **options)

    return fresh


def walker(bpy, folder):
    """A skinned biped with the actions Walk and Wave."""
    rig = blender_bvh(bpy, write_bvh(folder / "Hero.bvh", hips=(0, 0.95, 0)))
    walk = rig.animation_data.action
    walk.name = "Walk"
    wave = walk.copy()
    wave.name, wave.use_fake_user = "Wave", True
    assert bpy.ops.blender_animator.add_body() == {"FINISHED"}
    return rig


def key_slide(obj):
    for frame, x in ((9, 3.0), (1, 1.0)):
        obj.location.x, obj.rotation_euler.z = x, x
        obj.keyframe_insert("location", frame=frame)
        obj.keyframe_insert("rotation_euler", frame=frame)


def centres(bpy):
    meshes = (obj for obj in bpy.context.scene.objects if obj.type == "MESH")
    return {obj.name: blender_corners(bpy, obj).mean(axis=0) for obj in meshes}


@pytest.mark.parametrize("suffix", [".fbx", ".glb"])
def test_every_take_arrives_under_blenders_name_with_no_stray_objects(blender, open_source, tmp_path, suffix):
    from blender_animator.scene.read.character import read_character

    walker(blender, tmp_path)
    source = export_scene(blender, tmp_path / f"Hero{suffix}")
    blender.ops.wm.read_homefile(use_empty=True)
    (blender.ops.import_scene.fbx if suffix == ".fbx" else blender.ops.import_scene.gltf)(filepath=str(source))
    names = [name for name in blender.data.actions.keys() if name.endswith(("Walk", "Wave"))]  # noqa: SIM118
    rig = open_source(source)
    assert sorted(blender.data.objects.keys()) == ["Body", "Hero"]
    character = read_character(rig, Report())
    assert [(clip.name, clip.rate) for clip in character.clips] == [(names[0], 30), (names[1], 30)]
    assert [material.name for material in character.materials] == ["Mannequin"]


@pytest.mark.parametrize("suffix", [".fbx", ".glb"])
@pytest.mark.parametrize("moving", ["parent", "prop", "no skeleton"])
def test_the_motion_of_plain_nodes_is_kept(blender, open_source, tmp_path, suffix, moving):
    from blender_animator.scene.properties.rigs import actions_of

    rig = walker(blender, tmp_path) if moving != "no skeleton" else None
    blender.context.scene.render.fps, blender.context.scene.frame_end = 30, 9
    blender.ops.mesh.primitive_cube_add(size=0.2, location=(0, 1, 0))
    cube = blender.context.object
    blender.ops.object.empty_add()
    node = cube.parent = blender.context.object
    key_slide(node)
    if moving == "parent":
        rig.parent, cube.parent = node, rig
    elif moving == "prop":
        node.parent, node.parent_type, node.parent_bone = rig, "BONE", "LeftHand"
    blender.context.scene.frame_set(7)
    wanted = centres(blender)
    blender.context.scene.frame_set(1)
    fbx = {"bake_anim_use_all_actions": False, "bake_anim_use_nla_strips": False, "use_triangles": True}
    gltf = {"export_animation_mode": "ACTIVE_ACTIONS", "export_anim_slide_to_zero": True}
    model = open_source(export_scene(blender, tmp_path / f"Hero{suffix}", **(fbx if suffix == ".fbx" else gltf)))
    (action,) = actions_of(model)
    show(blender, model, action, 6 / 30)
    assert centres(blender) == {name: pytest.approx(centre, abs=1e-4) for name, centre in wanted.items()}


def test_separate_static_meshes_get_one_root(blender, open_source, tmp_path):
    from blender_animator.scene.properties.rigs import meshes_of

    for x in (0, 3):
        blender.ops.mesh.primitive_cube_add(location=(x, 0, 0))
    wanted = centres(blender)
    root = open_source(export_scene(blender, tmp_path / "Crates.fbx"))
    assert (root.type, len(meshes_of(root))) == ("EMPTY", 2)
    assert centres(blender) == {name: pytest.approx(centre, abs=1e-5) for name, centre in wanted.items()}


def test_a_scene_with_nothing_to_export_is_refused(blender, open_source, tmp_path):
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "Bare.blend"))
    with pytest.raises(AnimatorError, match=r"Bare\.blend holds no skeleton"):
        open_source(tmp_path / "Bare.blend")


@pytest.mark.parametrize("name", ["bad.blend", "bad.fbx", "bad.gltf", "bad.obj"])
def test_an_unreadable_source_is_refused_in_one_line(open_source, tmp_path, name):
    (tmp_path / name).write_text("not what it says")
    with pytest.raises(AnimatorError, match=name) as refusal:
        open_source(tmp_path / name)
    assert "\n" not in str(refusal.value)
    assert "Traceback" not in str(refusal.value)


@pytest.mark.parametrize("trust", [False, True])
def test_scripts_run_only_when_trusted(blender, open_source, tmp_path, trust):
    rig, witness = walker(blender, tmp_path), tmp_path / "ran"
    script = blender.data.texts.new("rig_tools.py")
    script.use_module = True
    script.write(f"import bpy\nopen({str(witness)!r}, 'w').close()\nbpy.app.driver_namespace['lift'] = lambda: 2.0\n")
    rig.driver_add("location", 2).driver.expression = "lift()"
    rig.driver_add("location", 1).driver.expression = "1 + 2"
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "Hero.blend"))
    report = Report()
    rig = open_source(tmp_path / "Hero.blend", report=report, trust_scripts=trust)
    blender.context.scene.frame_set(2)
    assert (witness.exists(), rig.location.y, rig.location.z) == (trust, 3, 2 * trust)
    assert ["Hero: location" in warning for warning in report.warnings] == [True] * (not trust)


def test_accad_takes_land_on_one_skeleton(blender, open_source, shared):
    paths = sorted((shared / "data/mocap/accad").glob("*.bvh"))[::13]
    times = np.arange(0, 45, 11) / 30
    rig = open_source(*paths)
    ours = [joint_paths(blender, rig, blender.data.actions[path.stem], times) for path in paths]
    rest = {bone.name: bone.head_local for bone in rig.data.bones}
    assert rest["Head"].z > 1.6 > 0.1 > rest["LeftToeBase"].z
    assert rest["LeftUpLeg"].x > 0 > rest["RightUpLeg"].x
    for path, found in zip(paths, ours, strict=True):
        original = blender_bvh(blender, path, global_scale=0.01)
        for name, wanted in joint_paths(blender, original, original.animation_data.action, times).items():
            assert found[name] == pytest.approx(wanted, abs=2e-5)
