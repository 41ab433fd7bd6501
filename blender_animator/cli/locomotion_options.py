"""The flags that set locomotion up in an export."""

import argparse
import math
from dataclasses import replace

from ..model.locomotion import Feel, Role, TakeOverride
from ..offline.locomotion.setup import LocomotionChoices

_WAYS = {"forward": 0.0, "left": 90.0, "backward": 180.0, "right": -90.0}
_SWITCHES = {"yes": True, "true": True, "no": False, "false": False}
_EXAMPLE = "Jog:role=run,loop=yes,speed=3.5,direction=0"


def add_locomotion_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("locomotion").add_argument
    add("--locomotion", action="store_true", help="add a locomotion set made from the clips")
    add(
        "--take",
        action="append",
        default=[],
        type=_checked,
        metavar="CLIP:KEY=VALUE,...",
        help=f"set a clip's role, loop, speed or direction, as in {_EXAMPLE}; may be repeated",
    )
    add("--feel", type=str.lower, choices=list(map(str, Feel)), help="how sharply it starts, stops and turns")


def locomotion_choices(arguments: argparse.Namespace) -> LocomotionChoices:
    """Flags for the same clip add up."""
    overrides: dict[str, TakeOverride] = {}
    for clip, values in map(_parsed, arguments.take):
        overrides[clip] = replace(overrides.get(clip, TakeOverride(clip)), **values)  # type: ignore[arg-type]
    return LocomotionChoices(tuple(overrides.values()), Feel(arguments.feel) if arguments.feel else None)


def _checked(text: str) -> str:
    _parsed(text)
    return text


def _parsed(text: str) -> tuple[str, dict[str, object]]:
    clip, _, pairs = text.rpartition(":")
    if not clip or "=" not in pairs:
        raise argparse.ArgumentTypeError(f"'{text}' is not a clip, a colon and settings. Write it like {_EXAMPLE}")
    settings = ([part.strip().lower() for part in pair.partition("=")[::2]] for pair in pairs.split(","))
    return clip, {key: _value(key, value) for key, value in settings}


def _value(key: str, text: str) -> object:
    choices: dict[str, dict[str, object]] = {"role": {str(role): role for role in Role}, "loop": dict(_SWITCHES)}
    if key in choices:
        if (word := text.replace("-", "_").replace(" ", "_")) not in choices[key]:
            raise argparse.ArgumentTypeError(f"'{text}' is no {key}. Use one of: {', '.join(choices[key])}")
        return choices[key][word]
    if key not in ("speed", "direction"):
        raise argparse.ArgumentTypeError(f"'{key}' can't be set. Use role, loop, speed or direction")
    try:
        number = _WAYS[text] if key == "direction" and text in _WAYS else float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number) or (key == "speed" and number < 0):
        wanted = "m/s, 0 or more" if key == "speed" else f"degrees to the left, or one of: {', '.join(_WAYS)}"
        raise argparse.ArgumentTypeError(f"'{text}' is no {key}. Give {wanted}")
    return number if key == "speed" else math.radians(math.remainder(number, 360))
