"""Annotations that say how a field is stored in the runtime file, and which values a reader accepts.

The file's arrays are named after the fields that carry them, so renaming such a field changes the format.
"""

import math
from dataclasses import dataclass
from typing import Annotated

LARGEST = 3.5e38  # a little over any f32, so that products of a few never overflow an f64


@dataclass(frozen=True)
class Column:
    """`per` and `index` name a list, as seen from the nearest record round the field that has it."""

    type: str = ""  # of an array's elements, such as "f32"
    shape: tuple[int, ...] = ()  # of one row of an array
    per: str = ""  # this list has an item for each of that one's
    index: str = ""  # the values are places in that list
    least: float = -LARGEST  # for an index, 0 unless this is -1, which stands for none
    most: float = LARGEST
    fewest: int = 0  # items in this list


@dataclass(frozen=True)
class Shared:
    """Not stored here: it is the file's top-level field of this name."""

    name: str


Positive = Annotated[float, Column(least=1 / LARGEST)]
NonNegative = Annotated[float, Column(least=0)]
Share = Annotated[float, Column(least=0, most=1)]
Unbounded = Annotated[float, Column(least=-math.inf, most=math.inf)]
Bone = Annotated[int, Column(index="skeleton.names")]
