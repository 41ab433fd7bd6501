"""Materials of many kinds, each with the colour and alpha that its nodes give."""

import numpy as np

from blender_animator.model.errors import Report
from blender_animator.model.srgb import to_linear, to_srgb
from blender_animator.scene.read.character import read_character
from blender_animator.scene.read.images import decoded
from tests.support.rigs import add_material, add_object, changed

CELLS = 4
COLOURS = np.random.default_rng(1).integers(40, 256, (CELLS, CELLS, 4)) / 255  # bottom row first
OPAQUE, GREYS = np.dstack([COLOURS[..., :3], np.ones((CELLS, CELLS))]), COLOURS[::-1, :, 0]


class Sheet:
    """A grid in the unit square, with a face for each of an image's cells. Its UVs are its x and y."""

    def __init__(self, bpy):
        self.bpy, self.mesh = bpy, bpy.data.meshes.new("Sheet")
        corners = [(x / CELLS, y / CELLS, 0) for y, x in np.ndindex(CELLS + 1, CELLS + 1)]
        firsts = [y * (CELLS + 1) + x for y, x in np.ndindex(CELLS, CELLS)]
        self.mesh.from_pydata(corners, [], [(n, n + 1, n + CELLS + 2, n + CELLS + 1) for n in firsts])
        self.add_uvs("UVMap", lambda x, y: (x, y))
        self.object = add_object("Sheet", self.mesh)
        self.tree = add_material(self.object, "Skin").node_tree
        self.shader = self.tree.nodes["Principled BSDF"]

    def add_uvs(self, name, place):
        for corner, loop in zip(self.mesh.uv_layers.new(name=name).uv, self.mesh.loops, strict=True):
            corner.vector = place(*self.mesh.vertices[loop.vertex_index].co[:2])

    def paint(self, colours):
        attribute = self.mesh.color_attributes.new("Paint", "FLOAT_COLOR", "CORNER")
        attribute.data.foreach_set("color", np.broadcast_to(colours, (CELLS, CELLS, 4)).repeat(4, axis=1).ravel())
        return self.node("VertexColor", layer_name="Paint").outputs

    def node(self, kind, inputs=(), **settings):
        return self.feed(changed(self.tree.nodes.new(f"ShaderNode{kind}"), **settings), dict(inputs))

    def feed(self, node, inputs):
        for key, source in inputs.items():
            if isinstance(source, self.bpy.types.NodeSocket):
                self.tree.links.new(source, node.inputs[key])
            else:
                node.inputs[key].default_value = source
        return node

    def image(self, cells, vector=None, **settings):
        """Greys are data."""
        is_data, pixels = cells.ndim == 2, np.ones((CELLS, CELLS, 4))
        pixels[..., : 3 if is_data else 4] = cells[..., None] if is_data else cells
        image = self.bpy.data.images.new("Picture", 8 * CELLS, 8 * CELLS, alpha=True, is_data=is_data)
        image.pixels = pixels.repeat(8, 0).repeat(8, 1).ravel()
        image.pack()
        return self.node("TexImage", {0: vector} if vector else {}, image=image, **settings).outputs

    def times(self, first, second):
        return self.node("Mix", {0: 1, 6: first, 7: second}, data_type="RGBA", blend_type="MULTIPLY").outputs[2]

    def show(self, shader):
        self.feed(self.tree.nodes["Material Output"], {0: shader.outputs[0]})

    def shown(self, field="diffuse_map"):
        """Each cell as an engine draws it, shape (cells, cells, 4), and the report."""
        before, report = self.counts(), Report()
        character = read_character(self.object, report)
        assert self.counts() == before
        (mesh,), (material,) = character.meshes, character.materials
        x, y, _ = (CELLS * mesh.positions[mesh.triangles].mean(axis=1)).astype(int).T
        found, image = np.ones((CELLS, CELLS, 4)), getattr(material, field)
        if image:
            pixels = decoded(image)
            u, v = (mesh.uvs[mesh.triangles].mean(axis=1) % 1 * pixels.shape[1::-1]).astype(int).T
            found[y, x] = pixels[v, u]
        self.character = character
        return found * (material.diffuse if field == "diffuse_map" else 1), report

    def counts(self):
        data = self.bpy.data
        return [len(each) for each in (data.scenes, data.objects, data.meshes, data.materials, data.images)]


def rgba(colour, alpha=1):
    return np.dstack([np.broadcast_to(colour, (CELLS, CELLS, 3)), np.broadcast_to(alpha, (CELLS, CELLS))])


def product(first, linear):
    return to_srgb(to_linear(first[..., :3]) * linear)


def toon(s):
    light = s.node("ShaderToRGB", {0: s.node("BsdfDiffuse").outputs[0]})
    bands = s.node("ValToRGB", {0: light.outputs[0]})
    bands.color_ramp.interpolation, bands.color_ramp.elements[1].position = "CONSTANT", 0.3
    s.show(s.node("Emission", {0: s.times(s.image(OPAQUE)[0], bands.outputs[0])}))
    return OPAQUE


def two_images(s):
    s.feed(s.shader, {"Base Color": s.times(s.image(OPAQUE)[0], s.image(GREYS)[0])})
    return rgba(product(OPAQUE, GREYS[..., None]))


def two_tiled_images(s):
    shifted = s.node("Mapping", {0: s.node("TexCoord").outputs["UV"], "Location": (3.25, 0, 0)}).outputs[0]
    s.feed(s.shader, {"Base Color": s.times(s.image(OPAQUE, shifted)[0], s.image(GREYS, shifted)[0])})
    return np.roll(rgba(product(OPAQUE, GREYS[..., None])), -1, axis=1)


def occlusion_on_a_second_uv_map(s):
    s.add_uvs("Light", lambda x, y: (y, x))
    occlusion = s.image(GREYS, s.node("UVMap", uv_map="Light").outputs[0])
    s.feed(s.shader, {"Base Color": s.times(s.image(OPAQUE)[0], occlusion[0])})
    return rgba(product(OPAQUE, GREYS.T[..., None]))


def vertex_colours(s):
    s.feed(s.shader, dict(zip(("Base Color", "Alpha"), s.paint(COLOURS), strict=True)))
    return rgba(to_srgb(COLOURS[..., :3]), COLOURS[..., 3])


def vertex_colours_without_uvs(s):
    s.mesh.uv_layers.remove(s.mesh.uv_layers[0])
    return vertex_colours(s)


def vertex_colours_over_mirrored_uvs(s):
    s.mesh.uv_layers.remove(s.mesh.uv_layers[0])
    s.add_uvs("Mirrored", lambda x, y: (min(x, 1 - x), y))
    s.feed(s.shader, {"Base Color": s.times(s.image(OPAQUE)[0], s.paint(OPAQUE[::-1])[0])})
    return rgba(product(OPAQUE[:, [0, 1, 1, 0]], OPAQUE[::-1, :, :3]))


def turned_mapping(s):
    inputs = {0: s.node("TexCoord").outputs["UV"], "Rotation": (0, 0, np.pi / 2)}
    s.feed(s.shader, {"Base Color": s.image(OPAQUE, s.node("Mapping", inputs, vector_type="TEXTURE").outputs[0])[0]})
    return OPAQUE.swapaxes(0, 1)[:, ::-1]


def second_uv_map(s):
    s.add_uvs("Atlas", lambda x, y: (y, x))
    s.feed(s.shader, {"Base Color": s.image(OPAQUE, s.node("UVMap", uv_map="Atlas").outputs[0])[0]})
    return OPAQUE.swapaxes(0, 1)


def extended_image(s):
    shifted = s.node("Mapping", {0: s.node("TexCoord").outputs["UV"], "Location": (0.5, 0, 0)}).outputs[0]
    s.feed(s.shader, {"Base Color": s.image(OPAQUE, shifted, extension="EXTEND")[0]})
    return OPAQUE[:, [2, 3, 3, 3]]


def checker(s):
    inputs = {0: s.node("TexCoord").outputs["Object"], 1: (1, 0, 0, 1), 2: (0, 0, 1, 1), "Scale": CELLS}
    s.feed(s.shader, {"Base Color": s.node("TexChecker", inputs).outputs[0]})
    return rgba(np.where(np.indices((CELLS, CELLS)).sum(axis=0)[..., None] % 2, (1, 0, 0), (0, 0, 1)))


def inverted_constant(s):
    s.feed(s.shader, {"Base Color": s.node("Invert", {1: (1, 0, 1, 1)}).outputs[0]})
    return rgba((0, 1, 0))


def mixed_shaders(s):
    red, blue = (s.node("BsdfDiffuse", {0: colour}).outputs[0] for colour in ((1, 0, 0, 1), (0, 0, 1, 1)))
    s.show(s.node("MixShader", {0: s.image(GREYS)[0], 1: red, 2: blue}))
    return rgba(to_srgb(np.dstack([1 - GREYS, 0 * GREYS, GREYS])))


def unlit_principled(s):
    s.feed(s.shader, {"Base Color": (0, 0, 0, 1), "Emission Color": s.image(OPAQUE)[0], "Emission Strength": 1})
    return OPAQUE


def own_alpha(s):
    s.feed(s.shader, dict(zip(("Base Color", "Alpha"), s.image(COLOURS), strict=True)))
    return COLOURS


def unused_alpha(s):
    s.feed(s.shader, {"Base Color": s.image(COLOURS)[0]})
    return OPAQUE


def constant_alpha(s):
    s.feed(s.shader, {"Base Color": s.image(OPAQUE)[0], "Alpha": 0.4})
    return rgba(OPAQUE[..., :3], 0.4)


def scaled_alpha(s):
    colour, alpha = s.image(COLOURS)
    s.feed(
        s.shader, {"Base Color": colour, "Alpha": s.node("Math", {0: alpha, 1: 0.5}, operation="MULTIPLY").outputs[0]}
    )
    return COLOURS * (1, 1, 1, 0.5)


def separate_alpha(s):
    s.feed(s.shader, {"Base Color": s.image(OPAQUE)[0], "Alpha": s.image(GREYS * (GREYS > 0.5))[0]})
    return rgba(OPAQUE[..., :3], GREYS * (GREYS > 0.5))


def clipped_alpha(s):
    colour, alpha = s.image(COLOURS)
    cut = s.node("Math", {0: alpha, 1: 0.55}, operation="GREATER_THAN")
    s.feed(s.shader, {"Base Color": colour, "Alpha": cut.outputs[0]})
    return rgba(COLOURS[..., :3], COLOURS[..., 3] > 0.55)


def transparent_mix(s):
    s.feed(s.shader, {"Base Color": (0, 1, 0, 1), "Alpha": 0.5})
    s.show(s.node("MixShader", {0: s.image(GREYS)[0], 1: s.shader.outputs[0], 2: s.node("BsdfTransparent").outputs[0]}))
    return rgba((0, 1, 0), (1 - GREYS) / 2)


def seen_by_the_camera_alone(s):
    glow, clear = s.node("Emission", {0: s.image(OPAQUE)[0]}), s.node("BsdfTransparent")
    s.show(s.node("MixShader", {0: s.node("LightPath").outputs[0], 1: clear.outputs[0], 2: glow.outputs[0]}))
    return OPAQUE


def white_vertex_colours(s):
    s.feed(s.shader, {"Base Color": s.times(s.image(OPAQUE)[0], s.paint(1.0)[0])})
    return OPAQUE


PASSING = [turned_mapping, second_uv_map, unlit_principled, own_alpha, unused_alpha, constant_alpha, scaled_alpha]
PASSING += [seen_by_the_camera_alone, white_vertex_colours, inverted_constant]
BAKED = [toon, two_images, two_tiled_images, occlusion_on_a_second_uv_map, vertex_colours, extended_image, checker]
BAKED += [vertex_colours_without_uvs, vertex_colours_over_mirrored_uvs, mixed_shaders, separate_alpha, clipped_alpha]
BAKED += [transparent_mix]
