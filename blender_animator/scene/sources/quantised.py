"""glTF files with quantised positions, as gltfpack writes them.

Their inverse bind matrices also scale the integers back. That cancels between a joint and its parent, but Blender works
out a root joint's rest from its matrix alone, and puts the skeleton kilometres away. So it imports a copy in which
nothing above a root joint seems to have such a matrix, and roots rest where their nodes are.
"""

import json
import struct
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

_HEADER = struct.Struct("<4sIII4s")  # of a .glb file and of its first chunk


@contextmanager
def importable(path: Path) -> Iterator[Path]:
    """`path`, or a corrected copy that lasts as long as the block."""
    data = path.read_bytes()
    mended = _mended(data, path.resolve().parent) if b"KHR_mesh_quantization" in data else None
    if mended is None:
        yield path
        return
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        Path(folder, path.name).write_bytes(mended)
        yield Path(folder, path.name)


def _mended(data: bytes, folder: Path) -> bytes | None:
    is_binary = data.startswith(b"glTF")
    try:
        start, end = (_HEADER.size, _HEADER.size + _HEADER.unpack_from(data)[3]) if is_binary else (0, len(data))
        gltf = json.loads(data[start:end])
        _free_roots(gltf)
        for item in (*gltf.get("buffers", ()), *gltf.get("images", ())):
            if not item.get("uri", "data:").startswith("data:"):
                item["uri"] = f"{quote(folder.as_posix(), safe='/:')}/{item['uri']}"
    except (ValueError, LookupError, TypeError, AttributeError, struct.error):
        return None  # it has no skin, or Blender's importer says what is wrong with it
    text = json.dumps(gltf).encode()
    text += b" " * (-len(text) % 4)
    header = _HEADER.pack(b"glTF", 2, _HEADER.size + len(text) + len(data) - end, len(text), b"JSON")
    return header + text + data[end:] if is_binary else text


def _free_roots(gltf: Any) -> None:
    joints = {joint for skin in gltf["skins"] for joint in skin["joints"]}
    for skin in gltf["skins"]:
        skin.pop("skeleton", None)
    for scene in gltf.get("scenes", ()):
        if tops := [node for node in scene.get("nodes", ()) if node in joints]:
            scene["nodes"] = [node for node in scene["nodes"] if node not in tops] + [len(gltf["nodes"])]
            gltf["nodes"].append({"name": "Armature", "children": tops})
