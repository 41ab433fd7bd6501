"""Files as other programs write them export as the scene that they came from."""

import json

import numpy as np
import pytest

from blender_animator.model.clip_table import skin_matrices
from blender_animator.model.errors import Report
from blender_animator.pipeline.convert.sources import open_source
from blender_animator.scene.read.character import read_character
from tests.support.deformation import distance, skinned_points
from tests.support.rigs import Puppet, add_prop
from tests.support.slots import add_bow, bend, slot


def converted(blender, path, capfd):
    blender.ops.wm.read_homefile(use_empty=True)
    capfd.readouterr()
    report = Report()
    character = read_character(open_source(path, [], report), report)
    assert capfd.readouterr() == ("", "") and not report.warnings
    return character


def assert_alike(ours, theirs, tolerance):
    assert len(ours.clips) == len(theirs.clips) == 1
    places = [dict(zip(it.skeleton.names, it.skeleton.bind[:, :3, 3], strict=True)) for it in (ours, theirs)]
    for name, place in places[1].items():
        np.testing.assert_allclose(places[0][name], place, atol=tolerance)
    for skins in zip(*(skin_matrices(it.skeleton, it.clips[0].keys) for it in (ours, theirs)), strict=True):
        assert distance(*map(skinned_points, (ours, theirs), skins)) < tolerance


def write_fbx(blender, path):
    options = {"bake_anim_use_all_actions": False, "bake_anim_use_nla_strips": False, "bake_anim_simplify_factor": 0}
    blender.ops.export_scene.fbx(filepath=str(path), add_leaf_bones=False, **options)
    return path


def as_text(element):
    """An FBX element in the text form."""
    values = []
    for value in element.props:
        if isinstance(value, bytes):
            values.append('"{}"'.format("::".join(value.decode("latin-1").split("\0\1")[::-1])))
        elif hasattr(value, "typecode"):
            values.append(f"*{len(value)} {{ a: {','.join(map(str, value))} }}")
        else:
            values.append(str(int(value) if isinstance(value, bool) else value))
    children = "".join(as_text(child) for child in element.elems if child.id != b"FileId")
    return f"{element.id.decode()}: {', '.join(values)}" + (f" {{\n{children}}}\n" if children or not values else "\n")


def test_ascii_fbx(blender, tmp_path, capfd):
    blender.context.scene.render.fps, blender.context.scene.frame_end = 30, 7
    expected = read_character(Puppet().rig, Report())
    path = write_fbx(blender, tmp_path / "Hero.fbx")
    from io_scene_fbx.parse_fbx import parse

    elements = (each for each in parse(str(path))[0].elems if each.id != b"FileId")
    path.write_text("; FBX 7.4.0 project file\n" + "".join(map(as_text, elements)), encoding="latin-1")
    character = converted(blender, path, capfd)
    assert character.clips[0].rate == 30
    assert_alike(character, expected, 1e-4)


@pytest.mark.parametrize("suffix", [".fbx", ".glb"])
def test_a_weapon_with_its_own_rig(blender, tmp_path, capfd, suffix):
    puppet, path = Puppet(), tmp_path / f"Hero{suffix}"
    blender.context.scene.frame_end = 7
    blender.data.actions.remove(puppet.action)  # Blender's exporters misplace a child rig unless frame 1 is at rest
    slot("Move", puppet.rig, bend("arm", 1, last=7))
    slot("Move", add_bow(parent=puppet.rig), bend("limb", 1, last=7))
    add_prop(puppet.rig, "leg")
    expected = read_character(puppet.rig, Report())
    if suffix == ".fbx":
        write_fbx(blender, path)
    else:
        blender.ops.export_scene.gltf(filepath=str(path))
    assert_alike(converted(blender, path, capfd), expected, 1e-4)


@pytest.mark.parametrize("joints_at_top", [False, True])
def test_quantised_gltf(blender, tmp_path, capfd, joints_at_top):
    expected, path = read_character(Puppet().rig, Report()), tmp_path / "a 100% hero" / "Hero.gltf"
    path.parent.mkdir()
    blender.ops.export_scene.gltf(filepath=str(path), export_format="GLTF_SEPARATE")
    gltf, data = json.loads(path.read_bytes()), bytearray(path.with_suffix(".bin").read_bytes())

    def view(accessor, size):
        start = gltf["bufferViews"][accessor["bufferView"]]["byteOffset"]
        return np.frombuffer(data, "<f4", accessor["count"] * size, start).reshape(-1, size)

    accessor, skin = gltf["accessors"][gltf["meshes"][0]["primitives"][0]["attributes"]["POSITION"]], gltf["skins"][0]
    points, step = view(accessor, 3).copy(), 2 / 65535
    back = np.block([[step * np.eye(3), np.zeros((3, 1))], [points.min(axis=0), 1]])
    binds = view(gltf["accessors"][skin["inverseBindMatrices"]], 16)
    binds[:] = (back @ binds.reshape(-1, 4, 4)).reshape(-1, 16)
    whole = np.pad(np.round((points - points.min(axis=0)) / step), ((0, 0), (0, 1))).astype("<u2").tobytes()
    gltf["bufferViews"].append({"buffer": 0, "byteOffset": len(data), "byteLength": len(whole), "byteStride": 8})
    accessor.update(bufferView=len(gltf["bufferViews"]) - 1, componentType=5123)
    gltf["buffers"][0]["byteLength"] = path.with_suffix(".bin").write_bytes(data + whole)
    gltf["extensionsUsed"] = gltf["extensionsRequired"] = ["KHR_mesh_quantization"]
    skin["skeleton"] = skin["joints"][0]
    if joints_at_top:
        gltf["scenes"][0]["nodes"] = gltf["nodes"].pop()["children"]
    path.write_text(json.dumps(gltf))
    assert_alike(converted(blender, path, capfd), expected, 1e-4)
