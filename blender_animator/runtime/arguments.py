"""Checks what a program passes to the runtime."""

import warnings
from collections.abc import Collection
from difflib import get_close_matches
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ..model.arrays import Floats, Ints
from ..model.asset import Asset
from ..model.character import Character
from ..model.errors import AnimatorError, ArgumentError
from ..model.names import listed

T = TypeVar("T")

LONGEST_STEP = 3600.0  # seconds; the work of a step grows with the events and transitions in it

# None for all, one index, a list of indices, a slice or a boolean mask. One index gives one result, not an array.
Instances = ArrayLike | slice | None


def asset_of(character: Character) -> Asset:
    if not isinstance(character, Character) or character.asset is None:
        raise ArgumentError(f"Only a character from load_character() can be played, not {character!r:.80}.")
    return character.asset


def all_instances(count: int) -> Ints:
    if not isinstance(count, int | np.integer) or not 1 <= count < 2**31:
        raise AnimatorError(f"Give a whole number of instances, 1 or more, not {count!r}.")
    return np.arange(count)


def chosen_of(everyone: Ints, instances: Instances) -> Ints:
    """Indices, with no axis where `instances` is a single one."""
    if instances is None:
        return everyone
    try:
        index: Any = list(instances) if isinstance(instances, tuple) else instances
        chosen = np.asarray(everyone[index if np.size(index) else []])
    except (IndexError, ValueError, TypeError) as error:
        raise AnimatorError(
            f"Instances are numbered 0 to {len(everyone) - 1}. Give one number, a list, a slice or a mask: {error}"
        ) from None
    return chosen if chosen.ndim < 2 else chosen.reshape(-1)


def of_type(value: T, kind: type, what: str) -> T:
    if not isinstance(value, kind):
        raise ArgumentError(f"The {what} must be a {kind.__name__}, not {value!r:.80}.")
    return value


def number_of(value: Any, what: str) -> float:
    try:
        return float(value + 0)  # not a text, which float() would parse
    except (TypeError, ValueError, OverflowError):
        raise ArgumentError(f"The {what} must be one number, not {value!r:.80}.") from None


def array_of(values: ArrayLike, what: str) -> Floats:
    try:
        return np.array(values, float)
    except (TypeError, ValueError, OverflowError):
        raise ArgumentError(f"The {what} must be an array of numbers, not {values!r:.80}.") from None


def step_of(dt: Any, fastest: float = 1.0) -> float:
    """`dt` in seconds, for instances whose largest time scale is `fastest`."""
    seconds = number_of(dt, "step's length in seconds")
    if not seconds >= 0:
        raise AnimatorError(f"A step lasts 0 seconds or more, not {dt}. Time can't run backward.")
    if seconds > LONGEST_STEP or seconds * fastest > LONGEST_STEP:
        at_speed = f" at a speed of {fastest:g}" if fastest > 1 else ""
        raise AnimatorError(
            f"A step lasts {LONGEST_STEP:,.0f} seconds at most, not {seconds:g}{at_speed}. "
            "Check that it is the time since the last step, in seconds."
        )
    return seconds


def warn_if_unknown(name: str, known: Collection[str], what: str) -> None:
    """No refusal, because a program may share its handlers among characters, or reload one that has the event."""
    if of_type(name, str, f"name of the {what}") not in known:
        near = get_close_matches(name, known, 3) or sorted(known)
        warnings.warn(f"The graph has no {what} called {name!r}. It has {listed(near) or 'none'}.", stacklevel=3)


def numbers_of(values: ArrayLike, shape: tuple[int, ...], what: str) -> Floats:
    numbers = np.empty(shape)
    try:
        numbers[...] = values if numbers.size or np.size(values) else 0
    except (TypeError, ValueError, OverflowError):
        raise ArgumentError(f"For the {what}, give one number or an array of shape {shape}.") from None
    if not np.isfinite(numbers).all():
        raise AnimatorError(f"The {what} can't be NaN or infinite. Check the value's source.")
    return numbers
