"""The files that an export is about to write and remove."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..classic.descriptor import Descriptor
from ..classic.xml import Element
from ..folder.transaction import Content


@dataclass
class Plan:
    files: dict[Path, Content] = field(default_factory=dict)
    owned: list[Path] = field(default_factory=list)  # would mislead if left over, so they go unless written
    folders: list[Path] = field(default_factory=list)  # where it replaces everything that we wrote before
    descriptor: Descriptor | None = None
    animator: Element | None = None
    has_animator_part: bool = False  # whether it replaces the Animator, even with none
    reordered: bool = False

    def replaces(self, path: Path) -> bool:
        return path.parent in self.folders or path in self.owned or path in self.files

    def add(self, folder: Path, files: Mapping[str, bytes]) -> None:
        self.files |= {folder / name: data for name, data in files.items()}
