"""Colours and images from shader nodes."""

import io

import numpy as np
import PIL.Image
import PIL.PngImagePlugin
import pytest

from blender_animator.formats.classic.materials import with_image_files
from blender_animator.model.errors import Report
from blender_animator.model.mesh import Image, Material
from blender_animator.scene.read.character import read_character
from tests.support.rigs import add_image, add_material, add_object, boxes, changed

PICTURE = np.random.default_rng(0).integers((0, 0, 0, 255), 256, (4, 6, 4), np.uint8)  # opaque, top row first


@pytest.fixture
def box(blender):
    return add_object("Box", boxes("Box", [(0, 0, 0)]))


def read(box):
    report = Report()
    (material,) = read_character(box, report).materials
    return material, report.warnings


def pixels(image):
    return np.array(PIL.Image.open(io.BytesIO(image.data)).convert("RGBA"))


def with_file(blender, box, path):
    add_image(add_material(box, "Skin"), "Base Color", np.ones((1, 1, 4))).image = blender.data.images.load(str(path))
    return blender.data.images[path.name]


def test_colours_are_encoded_as_engines_use_them(box):
    add_material(
        box, "Lamp", Base_Color=(0.214041, 1, 0, 1), Alpha=0.25, Emission_Color=(1, 0, 0, 1), Emission_Strength=0.214041
    )
    material, warnings = read(box)
    assert material.diffuse == pytest.approx((0.5, 1, 0, 0.25), abs=1e-5)
    assert material.ambient == pytest.approx((0.5, 1, 0, 1), abs=1e-5)
    assert material.emissive == pytest.approx((0.5, 0, 0, 1), abs=1e-5)
    assert material.specular == pytest.approx((0.5, 0.5, 0.5, 30))
    assert not warnings and not material.diffuse_map


@pytest.mark.parametrize(
    ("socket", "field"),
    [
        ("Base Color", "diffuse"),
        ("Specular IOR Level", "specular"),
        ("Specular Tint", "specular"),
        ("Normal", "normal"),
    ],
)
def test_a_generated_image_becomes_png(box, socket, field):
    add_image(add_material(box, "Skin"), socket, PICTURE[::-1] / 255)
    material, warnings = read(box)
    maps = {name: getattr(material, f"{name}_map") for name in ("diffuse", "specular", "normal")}
    np.testing.assert_array_equal(pixels(maps.pop(field)), PICTURE)
    assert not any(maps.values()) and not warnings


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("suffix", ["png", "jpg", "tga", "bmp", "tif"])
def test_files_pass_through_or_are_converted(blender, box, tmp_path, suffix, packed):
    path = tmp_path / f"피부.{suffix}"
    PIL.Image.fromarray(PICTURE[..., :3]).save(path)
    stored, image = path.read_bytes(), with_file(blender, box, path)
    if packed:
        image.pack()
        path.unlink()
    found = read(box)[0].diffuse_map
    if suffix in ("png", "jpg"):
        assert (found.name, found.data) == (path.name, stored)
    else:
        assert found.name == "피부.png"
        np.testing.assert_array_equal(pixels(found)[..., :3], PICTURE[..., :3])


def test_unsaved_painting_is_exported(blender, box, tmp_path):
    PIL.Image.fromarray(PICTURE).save(tmp_path / "skin.png")
    with_file(blender, box, tmp_path / "skin.png").pixels[:4] = (1, 0, 0, 1)
    assert pixels(read(box)[0].diffuse_map)[-1, 0].tolist() == [255, 0, 0, 255]


def test_a_float_image_is_encoded_as_srgb(blender, box):
    image = blender.data.images.new("Bake", 1, 1, float_buffer=True)
    image.pixels = (0.2159, 0, 9, 1)
    add_image(add_material(box, "Skin"), "Base Color", np.ones((1, 1, 4))).image = image
    assert pixels(read(box)[0].diffuse_map)[0, 0].tolist() == [128, 0, 255, 255]


def test_a_missing_image_is_named(blender, box, tmp_path):
    PIL.Image.fromarray(PICTURE).save(tmp_path / "gone.png")
    with_file(blender, box, tmp_path / "gone.png").filepath = str(tmp_path / "elsewhere" / "gone.png")
    material, (warning,) = read(box)
    assert material.diffuse_map is None and "'gone.png' is missing" in warning


def test_an_image_is_found_through_a_group_a_tint_and_a_reroute(blender, box):
    material = add_material(box, "Skin")
    tree, image = material.node_tree, add_image(material, "Base Color", PICTURE / 255)
    group = blender.data.node_groups.new("Tint", "ShaderNodeTree")
    for side in ("INPUT", "OUTPUT"):
        group.interface.new_socket("Colour", in_out=side, socket_type="NodeSocketColor")
    mix = changed(group.nodes.new("ShaderNodeMix"), data_type="RGBA", blend_type="MULTIPLY")
    mix.inputs[0].default_value, mix.inputs[7].default_value = 1, (0.214041, 1, 0, 1)
    group.links.new(group.nodes.new("NodeGroupInput").outputs[0], mix.inputs[6])
    group.links.new(mix.outputs[2], group.nodes.new("NodeGroupOutput").inputs[0])
    tint, reroute = changed(tree.nodes.new("ShaderNodeGroup"), node_tree=group), tree.nodes.new("NodeReroute")
    muted = changed(tree.nodes.new("ShaderNodeInvert"), mute=True)
    tree.links.new(image.outputs[0], tint.inputs[0])
    tree.links.new(tint.outputs[0], reroute.inputs[0])
    tree.links.new(reroute.outputs[0], muted.inputs["Color"])
    tree.links.new(muted.outputs[0], tree.nodes["Principled BSDF"].inputs["Base Color"])
    found, warnings = read(box)
    assert found.diffuse_map.name == "Skin.png" and not warnings
    assert found.diffuse == pytest.approx((0.5, 1, 0, 1), abs=1e-5)


def test_a_diffuse_shader_gives_its_colour(box):
    tree = add_material(box, "Old").node_tree
    shader = tree.nodes.new("ShaderNodeBsdfDiffuse")
    shader.inputs[0].default_value = (1, 0, 0, 1)
    tree.links.new(shader.outputs[0], tree.nodes["Material Output"].inputs[0])
    assert read(box)[0].diffuse == (1, 0, 0, 1)


@pytest.mark.parametrize("socket", ["Roughness", "Normal"])
def test_a_procedural_texture_that_isnt_baked_is_named(box, socket):
    tree = add_material(box, "Marble").node_tree
    tree.links.new(tree.nodes.new("ShaderNodeTexNoise").outputs[1], tree.nodes["Principled BSDF"].inputs[socket])
    (warning,) = read(box)[1]
    assert all(words in warning for words in ("'Marble'", "'Box'", "'Noise Texture'"))


@pytest.mark.parametrize("suffix", ["png", "jpg"])
def test_an_image_of_one_pixel_is_enlarged_for_the_classic_engine(blender, box, tmp_path, suffix):
    PIL.Image.new("RGB", (1, 1), (255, 255, 255)).save(tmp_path / f"dot.{suffix}")
    with_file(blender, box, tmp_path / f"dot.{suffix}")
    assert np.array_equal(pixels(read(box)[0].diffuse_map), np.full((4, 4, 4), 255))


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_an_srgb_tag_is_not_written(tmp_path, kind):
    chunks, exif, stored = PIL.PngImagePlugin.PngInfo(), PIL.Image.Exif(), io.BytesIO()
    chunks.add(b"sRGB", b"\0")
    chunks.add(b"gAMA", (45455).to_bytes(4))
    exif.get_ifd(0x8769)[0xA001] = exif[0x0112] = 1
    PIL.Image.fromarray(PICTURE[..., :3]).save(
        stored, kind, **({"pnginfo": chunks} if kind == "PNG" else {"exif": exif})
    )
    tagged = Image("skin", stored.getvalue())
    written = with_image_files([Material("Skin", tagged)], tmp_path, True, Report())[0].diffuse_map
    tags = [{"srgb", "gamma", "exif"} & set(PIL.Image.open(io.BytesIO(it.data)).info) for it in (tagged, written)]
    assert tags[0] and not tags[1]
    assert np.array_equal(pixels(written), pixels(tagged))
