"""Checks what a program passes to the runtime."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..model.arrays import Floats, Ints
from ..model.asset import Asset
from ..model.character import Character
from ..model.errors import AnimatorError

# None for all, one index, a list of indices, a slice or a boolean mask. One index gives one result, not an array.
Instances = ArrayLike | slice | None


def asset_of(character: Character) -> Asset:
    if not isinstance(character, Character) or character.asset is None:
        raise AnimatorError(f"Only a character from load_character() can be played, not {character!r:.80}.")
    return character.asset


def all_instances(count: int) -> Ints:
    if not isinstance(count, int | np.integer) or count < 1:
        raise AnimatorError(f"Give a whole number of instances, 1 or more, not {count!r}.")
    return np.arange(count)


def chosen_of(everyone: Ints, instances: Instances) -> Ints:
    """Indices, with no axis where `instances` is a single one."""
    if instances is None:
        return everyone
    try:
        index: Any = list(instances) if isinstance(instances, tuple) else instances
        chosen = np.asarray(everyone[index if np.size(index) else []])
    except (IndexError, ValueError) as error:
        raise AnimatorError(
            f"Instances are numbered 0 to {len(everyone) - 1}. Give one number, a list, a slice or a mask: {error}"
        ) from None
    return chosen if chosen.ndim < 2 else chosen.reshape(-1)


def numbers_of(values: ArrayLike, shape: tuple[int, ...], what: str) -> Floats:
    numbers = np.empty(shape)
    try:
        numbers[...] = values if numbers.size or np.size(values) else 0
    except (TypeError, ValueError):
        raise AnimatorError(f"For the {what}, give one number or an array of shape {shape}.") from None
    if not np.isfinite(numbers).all():
        raise AnimatorError(f"The {what} can't be NaN or infinite. Check the value's source.")
    return numbers
