"""The whole graph as JSON. Its keys are the fields of the graph's types; a missing key has the field's default."""

from dataclasses import fields, is_dataclass
from pathlib import Path

from ...model.errors import AnimatorError
from ...model.graph import (
    EXIT,
    BlendChild,
    BlendTree,
    ClipMotion,
    DistanceMotion,
    Event,
    Graph,
    Layer,
    MatchingMotion,
    State,
    Transition,
)
from ...model.nesting import check_size, flattened
from ..files import MAX_TEXT_BYTES, read_bytes
from .codec import Codec
from .json import decode_document, encode_document

KIND, VERSION = "graph", 2

_SINCE_VERSION_2: dict[type, tuple[str, ...]] = {
    Event: ("number", "text"),
    BlendChild: ("speed", "offset", "mirror"),
    State: ("mirror", "machine"),
    Transition: ("interrupts",),
    Layer: ("weight_parameter", "machines"),
}
_CODEC = Codec(
    {ClipMotion: "clip", BlendTree: "blend_tree", DistanceMotion: "distance", MatchingMotion: "matching"},
    untagged={ClipMotion | BlendTree: "clip"},
    optional=_SINCE_VERSION_2,
)


def encode_graph(graph: Graph) -> bytes:
    """As version 1 if that can hold it, so that it still opens wherever it did."""
    return encode_document(KIND, 2 if _needs_version_2(graph) else 1, _CODEC.encode(graph))


def _needs_version_2(value: object) -> bool:
    if isinstance(value, tuple):
        return any(map(_needs_version_2, value))
    if not is_dataclass(value):
        return False
    if isinstance(value, BlendChild) and isinstance(value.motion, BlendTree):
        return True
    newer = _SINCE_VERSION_2.get(type(value), ())
    members = [(member, getattr(value, member.name)) for member in fields(value)]
    exits = isinstance(value, Transition) and value.target == EXIT
    return exits or any(
        it != member.default if member.name in newer else _needs_version_2(it) for member, it in members
    )


def read_graph(path: Path) -> Graph:
    return decode_graph(read_bytes(path, MAX_TEXT_BYTES), str(path))


def decode_graph(data: bytes, source: str) -> Graph:
    """`source` names the bytes in messages."""
    try:
        graph = _CODEC.decode(Graph, decode_document(data, source, KIND, VERSION))
        if not graph.layers:
            raise ValueError("layers must be a list of one layer or more")
    except (ValueError, RecursionError) as error:
        raise AnimatorError(f"{source} is damaged: {error}. Correct it, or export it again.") from error
    try:
        for state in (state for layer in graph.layers for state in flattened(layer).states):
            check_size(state)
    except AnimatorError as refusal:
        raise AnimatorError(f"{source}: {refusal}") from None
    return graph
