import json

import numpy as np
import pytest

from blender_animator.model.errors import Report
from blender_animator.pipeline.convert.sources import open_source
from blender_animator.scene.read.character import read_character


def test_a_bone_that_a_gltf_animation_leaves_alone_has_its_nodes_transform(blender, tmp_path):
    """Bound with 'b' a metre above 'a', while its node says two. Only the first animation moves it."""
    bind = np.stack([np.eye(4), np.eye(4)])
    bind[1, 3, 1] = -1
    arrays = [("MAT4", bind), ("SCALAR", [0, 1]), ("VEC3", [(0, 3, 0), (0, 3, 0)]), ("VEC3", [(0, 0, 0), (1, 0, 0)])]
    arrays += [("VEC3", np.eye(3)), ("VEC4", [(0.5, 0.5, 0, 0)] * 3), ("VEC4", [(0, 1, 0, 0)] * 3)]
    blobs = [np.array(values, "<u2" if n == 6 else "<f4").tobytes() for n, (_, values) in enumerate(arrays)]
    starts = np.cumsum([0, *map(len, blobs)]).tolist()

    def moving(name, node, output):
        channel = {"sampler": 0, "target": {"node": node, "path": "translation"}}
        return {"name": name, "samplers": [{"input": 1, "output": output}], "channels": [channel]}

    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 2]}],
        "nodes": [{"name": "a", "children": [1]}, {"name": "b", "translation": [0, 2, 0]}, {"mesh": 0, "skin": 0}],
        "skins": [{"joints": [0, 1], "inverseBindMatrices": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 4, "WEIGHTS_0": 5, "JOINTS_0": 6}}]}],
        "animations": [moving("Lift", 1, 2), moving("Slide", 0, 3)],
        "buffers": [{"uri": "data.bin", "byteLength": starts[-1]}],
        "bufferViews": [{"buffer": 0, "byteOffset": starts[n], "byteLength": len(it)} for n, it in enumerate(blobs)],
        "accessors": [
            {"bufferView": n, "componentType": 5123 if n == 6 else 5126, "type": kind, "count": len(values)}
            for n, (kind, values) in enumerate(arrays)
        ],
    }
    (tmp_path / "data.bin").write_bytes(b"".join(blobs))
    (tmp_path / "two.gltf").write_text(json.dumps(document))
    character = read_character(open_source(tmp_path / "two.gltf", [], Report()), Report())
    skeleton = character.skeleton
    heights = {it.name: skeleton.to_model(it.keys.matrices())[-1, skeleton.index("b"), 2, 3] for it in character.clips}
    assert heights == pytest.approx({"Lift": 3, "Slide": 2}, abs=1e-5)
