"""Reads the shader files beside this one."""

from pathlib import Path


def source_of(*names: str) -> str:
    """The files' text, joined in order."""
    return "\n".join((Path(__file__).parent / name).read_text(encoding="utf-8") for name in names)
