"""What there is to draw."""

from dataclasses import dataclass

from ..model.arrays import Floats
from ..model.clip_table import ClipTable
from ..runtime.samples import Samples


@dataclass(frozen=True, eq=False)
class Crowd:
    """One moment of any number of instances."""

    clips: ClipTable
    samples: Samples
    positions: Floats  # (instances, 3) metres
    headings: Floats  # (instances,) radians about Z
