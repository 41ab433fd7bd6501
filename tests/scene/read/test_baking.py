"""What the export shows at points of the surface, against values worked out from the nodes."""

import pytest

from blender_animator.model.srgb import to_linear, to_srgb
from blender_animator.scene.sources.importers import load_file
from tests.support.materials import (
    BAKED,
    GREYS,
    OPAQUE,
    PASSING,
    Sheet,
    rgba,
    vertex_colours,
    vertex_colours_over_mirrored_uvs,
)
from tests.support.rigs import add_object, changed


@pytest.mark.parametrize("build", PASSING + BAKED)
def test_the_export_shows_blenders_colour_and_alpha(blender, build):
    sheet = Sheet(blender)
    wanted = build(sheet)
    found, report = sheet.shown()
    assert found == pytest.approx(wanted, abs=0.02)
    assert not report.warnings
    assert any("baked" in note for note in report.notes) == (build in BAKED)


def test_a_normal_map_follows_new_uvs_and_keeps_its_tangents(blender):
    sheet = Sheet(blender)
    vertex_colours_over_mirrored_uvs(sheet)
    sheet.feed(sheet.shader, {"Normal": sheet.node("NormalMap", {"Color": sheet.image(GREYS)[0]}).outputs[0]})
    found, _ = sheet.shown("normal_map")
    assert found[..., 0] == pytest.approx(GREYS[:, [0, 1, 1, 0]], abs=0.01)
    mesh = sheet.character.meshes[0]
    assert mesh.tangents[mesh.positions[:, 0] < 0.4, 0] == pytest.approx(1)


def test_a_bake_reaches_into_groups_and_leaves_them_alone(blender):
    sheet, group = Sheet(blender), blender.data.node_groups.new("Look", "ShaderNodeTree")
    group.interface.new_socket("Colour", in_out="INPUT", socket_type="NodeSocketColor")
    group.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
    chain = [group.nodes.new(kind) for kind in ("NodeGroupInput", "ShaderNodeInvert", "ShaderNodeBsdfToon")]
    for source, target in zip(chain, [*chain[1:], group.nodes.new("NodeGroupOutput")], strict=True):
        group.links.new(source.outputs[0], target.inputs.get("Color") or target.inputs[0])
    sheet.show(sheet.node("Group", {0: sheet.image(OPAQUE)[0]}, node_tree=group))
    assert sheet.shown()[0] == pytest.approx(rgba(to_srgb(1 - to_linear(OPAQUE[..., :3]))), abs=0.02)
    assert (len(group.nodes), list(blender.data.node_groups)) == (4, [group])


def test_a_bake_that_cant_be_done_is_a_warning(blender):
    sheet = Sheet(blender)
    vertex_colours(sheet)
    for number in range(7):
        sheet.add_uvs(str(number), lambda x, y: (x, y))
    assert "'Skin' of 'Sheet' needs baking" in sheet.shown()[1].warnings[0]


def test_an_instance_is_baked_too(blender):
    sheet, group = Sheet(blender), blender.data.collections.new("Sheets")
    wanted = vertex_colours(sheet)
    sheet.object.users_collection[0].objects.unlink(sheet.object)
    group.objects.link(sheet.object)
    sheet.object = changed(add_object("Holder", None), instance_type="COLLECTION", instance_collection=group)
    assert sheet.shown()[0] == pytest.approx(wanted, abs=0.02)


def test_an_fbx_material_that_blender_imports_invisible_is_opaque(blender, tmp_path):
    sheet = Sheet(blender)
    sheet.feed(sheet.shader, {"Base Color": (0, 1, 0, 1), "Alpha": 0})
    blender.ops.export_scene.fbx(filepath=str(tmp_path / "sheet.fbx"))
    (sheet.object,) = load_file(tmp_path / "sheet.fbx").objects
    assert sheet.shown()[0] == pytest.approx(rgba((0, 1, 0)))
