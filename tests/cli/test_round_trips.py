"""Exports keep the bones that the user has, and say no more than they need to."""

import numpy as np

from blender_animator.cli.main import main
from blender_animator.formats import load_character
from blender_animator.formats.classic.mesh_file import decode_mesh
from tests.support.rigs import Puppet, add_bones, add_prop, turn


def bones_in(mesh):
    return {bone.name.decode(): bone for bone in decode_mesh(mesh.read_bytes(), mesh.name).bones}


def test_rigid_bones_that_point_forward_need_no_shear_helper(blender, tmp_path):
    """Blender's rest matrices are least square about 6 degrees from -Y, where toes and snouts point."""
    puppet, random = Puppet(), np.random.default_rng(0)
    leans = {f"toe{index}": random.uniform(0.07, 0.09, 2) for index in range(60)}
    add_bones(puppet.rig, {name: ((0, 0, 0), (x, -1, z), None) for name, (x, z) in leans.items()})
    for name in leans:
        puppet.key(name, "rotation_quaternion", {frame: turn(*random.uniform(-3, 3, 3)) for frame in (1, 4, 7)})
    names = {*puppet.rig.pose.bones.keys()}
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "Toes.blend"))
    assert main(["export", str(tmp_path / "Toes.blend"), "--out", str(tmp_path)]) == 0
    assert {*bones_in(tmp_path / "Models/Toes/Toes.mesh")} == names


def test_a_real_mesh_comes_back_with_the_same_bones(blender, shared, tmp_path):
    source = shared / "data/engine/Jihoon-Jung/Resources/Models/Kachujin/Kachujin.mesh"
    assert main(["export", str(source), str(source.with_name("Run.clip")), "--out", str(tmp_path)]) == 0
    before, after = bones_in(source), bones_in(tmp_path / "Models/Kachujin/Kachujin.mesh")
    assert list(after) == list(before)
    for name, bone in before.items():
        np.testing.assert_allclose(after[name].bind[:3], bone.bind[:3], atol=2e-6)


def test_a_gltf_source_logs_nothing_of_its_nodes(blender, tmp_path, capfd):
    Puppet()
    blender.ops.export_scene.gltf(filepath=str(tmp_path / "Hero.glb"))
    capfd.readouterr()
    assert main(["export", str(tmp_path / "Hero.glb"), "--out", str(tmp_path)]) == 0
    out, err = capfd.readouterr()
    assert not out and "Exported 'Hero'" in err and "INFO" not in err


def facings(mesh):
    """How each triangle's winding agrees with its normals."""
    a, b, c = mesh.positions[mesh.triangles.T]
    return np.einsum("ni,ni->n", np.cross(b - a, c - a), mesh.normals[mesh.triangles].sum(axis=1))


def test_a_mirrored_skin_faces_outward_through_gltf(blender, tmp_path):
    Puppet().body.scale.x = -1
    blender.ops.export_scene.gltf(filepath=str(tmp_path / "Hero.glb"))
    assert main(["export", str(tmp_path / "Hero.glb"), "--out", str(tmp_path)]) == 0
    (mesh,) = load_character(tmp_path / "Models/Hero").meshes
    volume = np.linalg.det(mesh.positions[mesh.triangles]).sum()
    assert volume > 0 and (facings(mesh) > 0).all()


def test_a_prop_scaled_flat_keeps_both_its_sides(blender, tmp_path):
    add_prop(Puppet().rig, "hand", "Card").scale.z = 0
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "Hero.blend"))
    assert main(["export", str(tmp_path / "Hero.blend"), "--out", str(tmp_path)]) == 0
    (card,) = (mesh for mesh in load_character(tmp_path / "Models/Hero").meshes if mesh.name == "Card")
    assert facings(card).min() > 1e-4


def test_ik_below_a_bone_scaled_to_nothing_matches_blender(blender, tmp_path, capfd):
    puppet = Puppet()
    puppet.rig.location = (1, 2, 0)
    puppet.constrain("hand", "IK", puppet.add_control("target", (1, 0, 1)), chain_count=2)
    puppet.key(puppet.rig.pose.bones["hand"].parent.name, "scale", {1: (1, 1, 1), 7: (0, 0, 0)})
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "Hero.blend"))
    assert main(["export", str(tmp_path / "Hero.blend"), "--out", str(tmp_path), "--check"]) == 0
    assert "The files match Blender" in capfd.readouterr().err
