"""With a single material, every point of the surface looks as it did."""

import io

import numpy as np
import PIL.Image
import pytest

from blender_animator.model.errors import Report
from blender_animator.scene.read.character import read_character
from tests.support.deformation import TOLERANCE, worst_error
from tests.support.rigs import Puppet, add_image, add_material

SPOTS = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [0.2, 0.3, 0.5], [0.6, 0.1, 0.3]])  # in each triangle


def looks(character, kind):
    """What a bilinear, wrapping sampler gives at each spot, times the colour."""
    materials, found = {material.name: material for material in character.materials}, []
    for mesh in character.meshes:
        material = materials[mesh.material]
        image = getattr(material, f"{kind}_map")
        flat = [[(0.5, 0.5, 1) if kind == "normal" else (1, 1, 1)]]
        texels = (
            np.array(PIL.Image.open(io.BytesIO(image.data)).convert("RGB"))[::-1] / 255 if image else np.array(flat)
        )
        size = np.array(texels.shape[1::-1])
        low, share = np.divmod((SPOTS @ mesh.uvs[mesh.triangles]).reshape(-1, 2) * size - 0.5, 1)
        total = 0
        for corner in ((0, 0), (0, 1), (1, 0), (1, 1)):
            x, y = ((low.astype(int) + corner) % size).T
            total += texels[y, x] * np.where(corner, share, 1 - share).prod(axis=1, keepdims=True)
        found.append(total * getattr(material, kind, (1, 1, 1))[:3])
    return np.concatenate(found)


def painted_puppet(tiling, pixels):
    puppet = Puppet()
    add_material(puppet.body, "Flat", Base_Color=(0.8, 0.1, 0.3, 1), Roughness=0.2)
    add_image(add_material(puppet.body, "Skin"), "Base Color", pixels)
    cloth = add_material(puppet.body, "Cloth")
    for socket in ("Base Color", "Specular Tint", "Normal"):
        add_image(cloth, socket, pixels[::-1, : pixels.shape[1] // 2], socket)
    puppet.body.data.polygons.foreach_set("material_index", [0, 1, 2] * 12)
    for index, loop in enumerate(puppet.body.data.uv_layers[0].uv):
        loop.vector = np.array(loop.vector) * tiling - index // 24 * (tiling - 1)
    return puppet


@pytest.mark.parametrize("tiling", [1, 9.5])
def test_colours_highlights_and_bumps_stay(blender, tiling):
    puppet, report = (
        painted_puppet(tiling, np.dstack([np.random.default_rng(0).random((12, 16, 3)), np.ones((12, 16))])),
        Report(),
    )
    before = read_character(puppet.rig, report)
    puppet.settings.single_material = True
    after = read_character(puppet.rig, report)
    assert len(after.materials) == 1 and not report.warnings
    assert all(mesh.uvs.min() >= 0 and mesh.uvs.max() <= 1 for mesh in after.meshes)
    assert max(PIL.Image.open(io.BytesIO(after.materials[0].diffuse_map.data)).size) <= 128
    for kind in ("diffuse", "specular", "normal"):
        np.testing.assert_allclose(looks(after, kind), looks(before, kind), atol=1 / 255)
    assert worst_error(puppet.rig, after) < TOLERANCE


def test_images_shrink_to_fit_and_say_so(blender):
    y, x = np.mgrid[:128, :128] * (2 * np.pi / 128)
    puppet, report = painted_puppet(1, np.dstack([np.sin(2 * x), np.cos(y), 0 * x, 1 + 0 * x]) / 2 + 0.5), Report()
    before = read_character(puppet.rig, report)
    puppet.settings.single_material, puppet.settings.atlas_size = True, 100
    after = read_character(puppet.rig, report)
    assert max(PIL.Image.open(io.BytesIO(after.materials[0].diffuse_map.data)).size) <= 100
    assert "shrank" in report.warnings[0]
    np.testing.assert_allclose(looks(after, "diffuse"), looks(before, "diffuse"), atol=0.03)
