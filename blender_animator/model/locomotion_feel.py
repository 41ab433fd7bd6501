"""Presets for how sharply a character answers its input."""

from dataclasses import replace

from .locomotion import Feel, Movement


def with_feel(movement: Movement, feel: Feel) -> Movement:
    """Sets acceleration, braking and turning, in proportion to the walking speed."""
    # Friction alone closes nine tenths of any gap in 2.3 / friction seconds, so Responsive takes 0.22 s at most.
    # Realistic starts, stops and turns about as people do, so that captured takes can keep up with it.
    push, friction, braking, braking_friction, turn = {
        Feel.RESPONSIVE: (1.0, 10.5, 2.0, 7.0, 0.3),
        Feel.REALISTIC: (0.6, 1.5, 0.6, 1.5, 0.75),
    }[feel]
    acceleration, braking = (float(f"{max(share * movement.walk_speed, 0.01):.3g}") for share in (push, braking))
    return replace(
        movement,
        acceleration=acceleration,
        friction=friction,
        braking=braking,
        braking_friction=braking_friction,
        turn_seconds=turn,
    )
