"""The whole graph as JSON. Its keys are the fields of the graph's types; a missing key has the field's default."""

from pathlib import Path

from ...model.errors import AnimatorError
from ...model.graph import BlendTree, ClipMotion, DistanceMotion, Graph, MatchingMotion
from ..files import MAX_TEXT_BYTES, read_bytes
from .codec import Codec
from .json import decode_document, encode_document

KIND, VERSION = "graph", 1

_CODEC = Codec({ClipMotion: "clip", BlendTree: "blend_tree", DistanceMotion: "distance", MatchingMotion: "matching"})


def encode_graph(graph: Graph) -> bytes:
    return encode_document(KIND, VERSION, _CODEC.encode(graph))


def read_graph(path: Path) -> Graph:
    return decode_graph(read_bytes(path, MAX_TEXT_BYTES), str(path))


def decode_graph(data: bytes, source: str) -> Graph:
    """`source` names the bytes in messages."""
    try:
        graph = _CODEC.decode(Graph, decode_document(data, source, KIND, VERSION))
        if not graph.layers:
            raise ValueError("layers must be a list of one layer or more")
    except ValueError as error:
        raise AnimatorError(f"{source} is damaged: {error}. Correct it, or export it again.") from error
    return graph
