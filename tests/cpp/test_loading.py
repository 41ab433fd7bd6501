"""What the loader refuses, and the meshes that it gives."""

import struct
from dataclasses import replace

import numpy as np
import pytest

from blender_animator.formats.native.container import decode_container, encode_container
from blender_animator.formats.native.runtime_file import VERSION, read_runtime_file
from blender_animator.model.errors import AnimatorError
from blender_animator.model.mesh import DetailLevel
from devtools import cpp_schema
from tests.cpp import characters
from tests.support.cpp import Script, same, written
from tests.support.faces import breather

NOT_A_CHARACTER, NEWER_VERSION, DAMAGED = "1", "2", "3"


@pytest.fixture(scope="module")
def figure(tmp_path_factory):
    plain = breather()
    made = replace(plain, detail_levels=(DetailLevel(breather(rings=4, sides=3).meshes, 80.0),))
    return written(made, tmp_path_factory.mktemp("figure") / "figure.character")


def test_the_generated_sources_are_those_of_the_annotations():
    for name, text in cpp_schema.sources().items():
        assert (cpp_schema.FOLDER / name).read_text("utf-8") == text, "run `python -m devtools.cpp_schema`"


def test_meshes_levels_materials_and_shape_keys_are_in_direct3ds_space(figure):
    file, script, swap = read_runtime_file(figure), Script(), [0, 2, 1]
    script.add("load", figure)
    for level, stored in enumerate(file.levels):
        for place, mesh in enumerate(stored.meshes):
            material, uvs = file.materials[mesh.material], mesh.uvs * (1, -1) + (0, 1)
            vectors = [part[:, swap] for part in (mesh.positions, mesh.normals, mesh.tangents)]
            vertices = np.hstack([*vectors, uvs, mesh.joints, mesh.weights])
            head = [mesh.name, mesh.name, material.name, material.diffuse_map, len(mesh.shapes), stored.below_pixels]
            corners = mesh.triangles[:, swap]
            a, b, c = vectors[0][corners.T]  # in a left-handed space, a clockwise triangle's cross product faces front
            assert (np.cross(b - a, c - a) * vectors[1][corners[:, 0]]).sum() > 0
            script.add(
                "mesh", level, place, check=same([*head, *material.diffuse, *vertices.ravel(), *corners.ravel()])
            )
            for number, shape in enumerate(mesh.shapes):
                curve = file.named_curves[shape.curve]
                moved = np.column_stack([shape.vertices, shape.offsets[:, swap], shape.normals[:, swap]])
                wanted = [curve.name, curve.default, shape.least, shape.most, *moved.ravel()]
                script.add("shape", level, place, number, check=same(wanted))
    script.add("mesh", 2, 0, outcome="refused")
    script.add("shape", 0, 1, 0, outcome="refused")
    assert len(script.lines) == 11
    script.run("sanitized")


def test_a_bad_file_gives_a_code_and_names_the_cause(figure, tmp_path):
    sound, script = figure.read_bytes(), Script()
    cases = [
        (b"", DAMAGED, "cut off after 0 bytes"),
        (sound[:-100], DAMAGED, "it is cut off"),
        (sound + b"\0", DAMAGED, "something follows its end"),
        (sound.replace(b"\r\n", b"\n"), NOT_A_CHARACTER, "as text"),
        (b"<?xml version='1.0'?>" * 9, NOT_A_CHARACTER, "not a runtime file"),
        (sound[:8] + struct.pack("<I", VERSION + 1) + sound[12:], NEWER_VERSION, f"version {VERSION + 1}"),
        (sound[:-1] + bytes([sound[-1] ^ 1]), DAMAGED, "checksum"),
    ]
    for number, (data, code, cause) in enumerate(cases):
        (tmp_path / str(number)).write_bytes(data)

        def check(words, code=code, cause=cause):
            assert words[0] == code and cause in words[1], words

        script.add("load", tmp_path / str(number), check=check, outcome="refused")
    script.run("sanitized")


def variants_of(array):
    """With one value out of every kind of range, with a row more or less, of another type, and missing."""
    for value in (-1, np.nan, 3.4e38) if array.dtype.kind == "f" else (-2, 127):
        changed = array.copy()
        changed[-1, -1] = np.array(value).astype(array.dtype)
        yield changed
    yield from (array[:-1], np.concatenate([array, array[-1:]]), np.zeros(array.shape, "<u2"), array[:0])


def test_it_refuses_what_python_refuses_and_skips_what_it_doesnt_know(figure, tmp_path):
    script, refused = Script(), 0
    graphs = written(characters.with_graph(characters.random_graph(5)), tmp_path / "graphs.character")
    for source, wanted in ((figure, ("levels", "materials", "skeleton")), (graphs, ("graphs", "animation", "root"))):
        contents = decode_container(source.read_bytes())
        names = [name for name in contents.arrays if name.startswith(wanted)]
        changes = [{name: variant} for name in names for variant in variants_of(contents.arrays[name])]
        for change in [{"from.a.later.release": np.ones((3, 2), "<f4")}, *changes]:
            path, script.where = tmp_path / f"{len(script.lines)}.character", repr(change)[:300]
            path.write_bytes(encode_container(VERSION, contents.arrays | change, contents.strings))
            try:
                read_runtime_file(path)
                script.add("load", path)
            except AnimatorError:
                script.add("load", path, outcome="refused")
                refused += 1
    assert 400 < refused < len(script.lines) - 30
    script.run("sanitized")
