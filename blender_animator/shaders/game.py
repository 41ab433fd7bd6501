"""The skinning shaders that go into every export."""

from pathlib import Path


def game_shaders() -> dict[str, bytes]:
    """File name to content."""
    return {name: Path(__file__).with_name(name).read_bytes() for name in ("skinning.hlsl", "skinning.glsl")}
