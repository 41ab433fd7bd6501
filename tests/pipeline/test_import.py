from dataclasses import replace

import numpy as np
import pytest

from blender_animator.formats import load_character
from blender_animator.formats.export.writing import ExportOptions, write_export
from blender_animator.formats.load.character import load_files
from blender_animator.formats.png import encode_png
from blender_animator.model.errors import AnimatorError, Cancelled, Report
from blender_animator.model.mesh import Image, Material
from tests.support.importing import (
    column,
    deformation_error,
    engine_corners,
    limb_character,
    scene_contents,
    unit,
)

PLAID = Image("plaid.png", encode_png(np.random.default_rng(0).integers(0, 255, (4, 4, 4), np.uint8)))
CLOTH = Material(
    "Cloth", PLAID, None, None, (0.1, 0.2, 0.3, 1), (0.8, 0.5, 0.2, 1), (0.3, 0.6, 0.9, 35), (0, 0.2, 0, 1)
)


@pytest.fixture
def import_files(blender):
    from blender_animator.pipeline.importing import import_files

    return lambda *paths, report=None, **options: import_files(paths, report or Report(), **options)


def written(character, folder):
    """The character's .mesh and then its clips."""
    write_export(character, folder, ExportOptions(), Report())
    model = folder / "Models" / character.name
    return [model / f"{character.name}.mesh", *sorted(model.glob("*.clip"))]


def round_trip(bpy, model, folder):
    from blender_animator.pipeline.export.job import export_character
    from blender_animator.pipeline.importing import save_scene

    name = model.name
    save_scene(folder / "scene.blend", Report())
    bpy.ops.wm.open_mainfile(filepath=str(folder / "scene.blend"))
    export_character(bpy.data.objects[name], folder / "again", "Again", Report())
    return load_character(folder / "again/Models/Again")


def assert_same(original, again, step=1):
    """Within 0.1 mm on 2 m. An export may reorder triangles, so this pairs them by their centres."""
    from mathutils.kdtree import KDTree

    def centres(character, clip=None, frame=0):
        return np.concatenate(list(engine_corners(character, clip, frame).values())).reshape(-1, 3, 3).mean(axis=1)

    assert again.skeleton.names == original.skeleton.names
    assert again.skeleton.parents.tolist() == original.skeleton.parents.tolist()
    assert [(c.name, c.frames, c.rate) for c in again.clips] == [(c.name, c.frames, c.rate) for c in original.clips]
    size = np.linalg.norm(np.ptp(centres(original), axis=0))
    clips = zip(original.clips, again.clips, strict=True)
    for before, after, frame in [(None, None, 0), *((a, b, f) for a, b in clips for f in range(0, a.frames, step))]:
        ours, theirs = centres(again, after, frame), centres(original, before, frame)
        tree = KDTree(len(theirs))
        for index, point in enumerate(theirs.tolist()):
            tree.insert(point, index)
        tree.balance()
        # A 1 cm model that lies 1.6 m from the origin can be no more exact than single precision is there.
        limit = max(5e-5 * size, 8 * np.spacing(np.float32(np.abs(theirs).max())))
        assert max(tree.find(point)[2] for point in ours[:: len(ours) // 500 + 1].tolist()) < limit
        assert len(ours) > 0.98 * len(theirs)


@pytest.mark.parametrize(
    ("bind", "keys"),
    [("scaled", "plain"), ("uneven", "zero"), ("mirrored", "uneven"), ("sheared", "mirrored"), ("plain", "sheared")],
)
def test_import_save_reopen_export_changes_nothing(blender, import_files, tmp_path, bind, keys):
    names = ("Hips", "Arm_$AssimpFbx$_Rotation", "왼팔" * 60, "왼팔" * 60 + "2", "Leg")
    files = written(limb_character(bind, keys, names, rates=(60.0, 24.0, 1.0, 29.97)), tmp_path)
    original = load_character(files[0].parent)
    import_files(*files)  # so that every name is taken
    (rig,) = import_files(*files)
    assert_same(original, round_trip(blender, rig, tmp_path))


@pytest.mark.parametrize("bind", ["scaled", "mirrored", "sheared"])
def test_a_static_model_stays_static_and_keeps_its_nodes(blender, import_files, tmp_path, bind):
    character = limb_character(bind, rates=())
    mesh = replace(character.meshes[0], weights=0 * character.meshes[0].weights, bone=3)
    (path,) = written(replace(character, meshes=(mesh,)), tmp_path)
    again = round_trip(blender, import_files(path)[0], tmp_path)
    assert_same(load_character(path.parent), again)
    assert not again.meshes[0].skinned


def test_materials_survive_and_a_shared_texture_loads_once(blender, import_files, tmp_path):
    files = written(replace(limb_character(), materials=(CLOTH,)), tmp_path)
    import_files(*files)
    (rig,) = import_files(*files)
    assert blender.data.images.keys() == ["plaid.png"]
    (material,) = round_trip(blender, rig, tmp_path).materials
    assert (material.name, material.diffuse_map.data, material.diffuse_map.name) == ("Cloth", PLAID.data, "plaid.png")
    for color in ("ambient", "diffuse", "specular", "emissive"):
        assert getattr(material, color) == pytest.approx(getattr(CLOTH, color), abs=1e-5)


@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_bytes(b"no picture")])
def test_a_missing_texture_warns_and_can_be_added_later(blender, import_files, tmp_path, damage):
    files, report = written(replace(limb_character(), materials=(CLOTH,)), tmp_path), Report()
    textures = tmp_path / "Textures/Limb"
    damage(textures / "plaid.png")
    (rig,) = import_files(*files, report=report)
    assert ["plaid.png" in warning for warning in report.warnings] == [True]
    assert not blender.data.images
    (textures / "plaid.png").write_bytes(PLAID.data)
    assert blender.ops.blender_animator.import_files(filepath=str(textures / "Limb.xml")) == {"FINISHED"}
    assert rig.children[0].active_material.node_tree.nodes.active.image.size[:] == (4, 4)


@pytest.mark.parametrize("single", [False, True])
def test_a_missing_texture_is_named_again_once_the_export_folder_has_it(blender, import_files, tmp_path, single):
    from blender_animator.formats import load_character
    from blender_animator.pipeline.export.job import export_character

    files, out, report = written(replace(limb_character(), materials=(CLOTH,)), tmp_path), tmp_path / "game", Report()
    (tmp_path / "Textures/Limb/plaid.png").unlink()
    (rig,) = import_files(*files)
    rig.blender_animator.single_material = single
    body = rig.children[0].data
    body.materials.append(blender.data.materials.new("Plain"))
    body.polygons[0].material_index = 1
    export_character(rig, out, "Limb", report)
    assert any("plaid.png" in warning for warning in report.warnings)
    assert "plaid" not in (out / "Textures/Limb/Limb.xml").read_text()

    (out / "Textures/Limb/plaid.png").write_bytes(PLAID.data)
    rig.blender_animator.single_material = False
    export_character(rig, out, "Limb", Report())
    (image,) = (m.diffuse_map for m in load_character(out / "Models/Limb").materials if m.name != "Plain")
    assert (image.name, image.data) == ("plaid.png", PLAID.data)


def test_the_graph_and_the_clip_order_come_along(import_files, tmp_path):
    from blender_animator.nodes.compile import compile_graph
    from blender_animator.scene.properties.rigs import actions_of

    (rig,) = import_files(*written(limb_character(rates=(60.0, 24.0, 30.0)), tmp_path))
    assert [action.name for action in actions_of(rig)] == ["At60", "At24", "At30"]
    states = compile_graph(rig.blender_animator.graph, rig).layers[0].states
    assert sorted(state.motion.clip for state in states) == ["At24", "At30", "At60"]
    rig.blender_animator.graph = None
    import_files(tmp_path / "Models/Limb/Limb.animator.xml", onto=rig)
    states = compile_graph(rig.blender_animator.graph, rig).layers[0].states
    assert [state.motion.clip for state in states] == [state.name for state in states]


@pytest.mark.parametrize("fold", [False, True])
def test_a_clip_goes_onto_the_selected_rig_wherever_it_stands(blender, import_files, tmp_path, fold):
    character = limb_character(
        "scaled", names=("Hips", "A_$AssimpFbx$_Translation", "A_$AssimpFbx$_Rotation", "A", "B")
    )
    mesh = character.meshes[0]
    character = replace(character, meshes=(replace(mesh, joints=np.where(mesh.joints < 3, 0, mesh.joints)),))
    (rig,) = import_files(*written(replace(character, clips=()), tmp_path / "bare"), fold_pivots=fold)
    _, clip = written(character, tmp_path)
    rig.location.x = 3
    blender.ops.object.mode_set(mode="POSE")
    assert blender.ops.blender_animator.import_files(filepath=str(clip)) == {"FINISHED"}
    rig.location.x = 0
    assert deformation_error(blender, rig, character) < 2e-5
    assert (blender.context.mode, "A_$AssimpFbx$_Rotation" in rig.data.bones) == ("POSE", not fold)


def test_an_exported_clip_comes_back_onto_the_rig_made_in_blender(blender, import_files, tmp_path):
    from blender_animator.pipeline.export.job import export_character
    from tests.support.importing import joint_paths
    from tests.support.mocap import blender_bvh, write_bvh

    rig = blender_bvh(blender, write_bvh(tmp_path / "Hero.bvh", 0.01))
    rig.scale, rig.rotation_euler.z, rig.blender_animator.unit_scale = (0.01,) * 3, 1, 2
    blender.ops.blender_animator.add_body()
    export_character(rig, tmp_path, "Hero", Report())
    times = np.arange(9) / 30
    wanted = joint_paths(blender, rig, rig.animation_data.action, times)
    import_files(tmp_path / "Models/Hero/Hero.clip", onto=rig)
    found = joint_paths(blender, rig, blender.data.actions["Hero.001"], times)
    assert found == {name: pytest.approx(path, abs=2e-5) for name, path in wanted.items()}


def test_many_models_at_once(blender, tmp_path):
    paths = [path for name in "AB" for path in written(limb_character(name=name, seed=ord(name)), tmp_path)]
    files = [{"name": str(path.relative_to(tmp_path))} for path in paths]
    blender.ops.blender_animator.import_files(directory=str(tmp_path), files=files)
    for name in "AB":
        assert deformation_error(blender, blender.data.objects[name], limb_character(seed=ord(name))) < 2e-5


def test_a_refused_or_cancelled_import_leaves_the_scene_as_it_was(blender, import_files, tmp_path):
    def stop_late(_share, doing):
        if doing == "At60" and blender.data.actions:
            raise Cancelled("Stopped.")

    files = written(replace(limb_character(rates=(30.0, 60.0)), materials=(CLOTH,)), tmp_path)
    blender.ops.mesh.primitive_cube_add(enter_editmode=True)
    before = scene_contents(blender)
    with pytest.raises(Cancelled):
        import_files(*files, report=Report(on_progress=stop_late))
    assert scene_contents(blender) == before
    with pytest.raises(AnimatorError, match="At30"):
        import_files(files[1], onto=blender.context.object)
    with pytest.raises(AnimatorError, match="holds no model"):
        import_files(tmp_path / "Textures/Limb/Limb.xml")
    files[2].write_bytes(files[2].read_bytes()[:-9])
    with pytest.raises(RuntimeError, match=r"At60\.clip"):
        blender.ops.blender_animator.import_files(files=[{"name": str(path)} for path in files])
    assert scene_contents(blender) == before


REAL = {
    "Jihoon-Jung/Resources/Models/Kachujin/Kachujin.mesh": ["Run.clip"],
    "Jihoon-Jung/Resources/Models/Mutant/Mutant.mesh": ["Run.clip"],
    "Jihoon-Jung/Resources/Models/Tower/Tower.mesh": [],
    "Dream100hak/Resources/Assets/Models/Archer/Archer.mesh": ["Sprint.clip"],
    "HeeTaeKim996/Resources/Models/Robot/Robot.mesh": ["Robot_Running.clip"],
    "simeddk/_Models/Weapon/Katana.mesh": [],
}


@pytest.mark.parametrize("mesh", REAL)
def test_real_models(blender, import_files, shared, tmp_path, mesh):
    path = shared / "data/engine" / mesh
    files = [path, *(path.with_name(clip) for clip in REAL[mesh])]
    (original,) = load_files(files, Report())
    (model,) = import_files(*files)
    size = np.linalg.norm(np.ptp(np.concatenate(list(engine_corners(original).values())), axis=0))
    assert deformation_error(blender, model, original, step=12) < 1e-5 * size
    assert_same(original, round_trip(blender, model, tmp_path), step=100)


def test_kachujin_stands_upright_at_her_size_and_keeps_her_normals(import_files, shared):
    path = shared / "data/engine/Jihoon-Jung/Resources/Models/Kachujin/Kachujin.mesh"
    (rig,) = import_files(path)
    bones = {bone.name.rpartition(":")[2]: bone for bone in rig.data.bones}
    assert "Shear Helpers" not in rig.data.collections
    assert 1.5 < bones["Head"].head_local.z < 2
    assert bones["LeftHand"].head_local.x > 0.4
    assert bones["LeftToeBase"].head_local.y < bones["LeftFoot"].head_local.y
    assert (bones["LeftLeg"].tail_local - bones["LeftFoot"].head_local).length < 0.01
    stored = np.concatenate([mesh.normals[mesh.triangles.ravel()] for mesh in load_files([path], Report())[0].meshes])
    shown = np.concatenate([column(obj.data.corner_normals, "vector", 3) for obj in rig.children])
    assert np.linalg.norm(shown - unit(stored), axis=1).max() < 0.02
