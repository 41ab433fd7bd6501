"""Locomotion's plain numbers as saved properties. Their names are those of the model's fields."""

from math import pi
from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, PointerProperty

from ....model.locomotion import Matching, Movement, Thresholds, TrajectorySettings
from ..saved import SAVED

_SPEED: dict[str, Any] = {"unit": "VELOCITY", "soft_max": 20.0}
_PUSH: dict[str, Any] = {"unit": "ACCELERATION", "min": 0.01, "soft_max": 50.0}
_LENGTH: dict[str, Any] = {"unit": "LENGTH", "soft_max": 5.0}
_TIME: dict[str, Any] = {"unit": "TIME_ABSOLUTE", "soft_max": 2.0, "step": 1}
_ANGLE: dict[str, Any] = {"subtype": "ANGLE", "max": pi, "step": 100, "precision": 0}
_SHARE: dict[str, Any] = {"subtype": "FACTOR", "soft_max": 1.0}


def _number(name: str, description: str, default: float, **details: Any) -> Any:
    return FloatProperty(name=name, description=description, default=default, **{"min": 0.0, **SAVED, **details})


class LocomotionMovement(bpy.types.PropertyGroup):
    walk_speed: _number("Walk", "Top speed while walking", Movement.walk_speed, **_SPEED)
    run_speed: _number("Run", "Top speed when neither walking nor sprinting", Movement.run_speed, **_SPEED)
    sprint_speed: _number("Sprint", "Top speed while sprinting", Movement.sprint_speed, **_SPEED)
    crouch_speed: _number("Crouch", "Top speed while crouching", Movement.crouch_speed, **_SPEED)
    sideways_share: _number(
        "Sideways", "Share of the speed left at right angles to the facing", Movement.sideways_share, **_SHARE
    )
    backward_share: _number("Backward", "Share of the speed left when backing away", Movement.backward_share, **_SHARE)
    acceleration: _number("Acceleration", "The steady push toward the wanted velocity", Movement.acceleration, **_PUSH)
    friction: _number(
        "Friction", "Extra push for each m/s still to gain. More gives sharper starts and turns", Movement.friction
    )
    braking: _number("Braking", "The steady slowing down when there is no input", Movement.braking, **_PUSH)
    braking_friction: _number(
        "Braking Friction", "Extra braking for each m/s of speed. More gives shorter stops", Movement.braking_friction
    )
    turn_seconds: _number("Turn Time", "Time to finish nine tenths of a turn", Movement.turn_seconds, min=0.01, **_TIME)
    jump_speed: _number("Jump Speed", "Upward speed at the start of a jump", Movement.jump_speed, **_SPEED)
    gravity: _number("Gravity", "Downward acceleration in the air", Movement.gravity, **_PUSH)
    air_control: _number("Air Control", "Share of the acceleration left in the air", Movement.air_control, **_SHARE)
    radius: _number("Radius", "How far the character keeps from walls", Movement.radius, min=0.001, **_LENGTH)
    height: _number("Height", "The character passes under what is higher", Movement.height, min=0.001, **_LENGTH)
    step_height: _number("Step Height", "Lower obstacles are stepped onto", Movement.step_height, **_LENGTH)
    max_slope: _number("Max Slope", "Steeper faces are walls", Movement.max_slope, **_ANGLE)


class LocomotionPrediction(bpy.types.PropertyGroup):
    speed_scale: _number("Speed", "Predict more or less speed than the character will really have", 1.0, soft_max=2.0)
    acceleration_scale: _number(
        "Acceleration", "Predict quicker or slower starts and stops than the real ones", 1.0, min=0.01, soft_max=4.0
    )
    turn_scale: _number("Turning", "Predict quicker or slower turns than the real ones", 1.0, min=0.01, soft_max=4.0)


class LocomotionTrajectory(bpy.types.PropertyGroup):
    history_seconds: _number(
        "History",
        "How far back the trajectory reaches, unless the schema needs more",
        TrajectorySettings.history_seconds,
        max=10.0,
        **_TIME,
    )
    prediction_seconds: _number(
        "Prediction",
        "How far ahead the trajectory reaches, unless the schema needs more",
        TrajectorySettings.prediction_seconds,
        max=10.0,
        **_TIME,
    )
    idle: PointerProperty(type=LocomotionPrediction, description="The prediction while standing still", **SAVED)
    moving: PointerProperty(type=LocomotionPrediction, description="The prediction while moving", **SAVED)


class LocomotionThresholds(bpy.types.PropertyGroup):
    moving_speed: _number("Moving Speed", "Faster than this counts as moving", Thresholds.moving_speed, **_SPEED)
    starting_gain: _number(
        "Starting Gain", "It is starting when about to be this much faster", Thresholds.starting_gain, **_SPEED
    )
    pivot_angle: _number(
        "Pivot", "It is pivoting when its travel is about to turn by more than this", Thresholds.pivot_angle, **_ANGLE
    )
    turn_in_place_angle: _number(
        "Turn in Place",
        "It should turn in place when idle and facing this far from the wanted facing",
        Thresholds.turn_in_place_angle,
        **_ANGLE,
    )
    spin_angle: _number(
        "Spin", "It should spin when facing this far from the direction of travel", Thresholds.spin_angle, **_ANGLE
    )
    heavy_landing_speed: _number(
        "Heavy Landing", "A landing at this downward speed or more is heavy", Thresholds.heavy_landing_speed, **_SPEED
    )
    landed_seconds: _number("Just Landed", "How long a landing counts as recent", Thresholds.landed_seconds, **_TIME)
    traversed_seconds: _number(
        "Just Traversed", "How long a vault or climb counts as recent", Thresholds.traversed_seconds, **_TIME
    )


class LocomotionMatching(bpy.types.PropertyGroup):
    search_seconds: _number(
        "Search Every", "Time between searches. A sharp change of input starts one", Matching.search_seconds, **_TIME
    )
    keep_bias: _number(
        "Keep Playing",
        "Share by which a match must be cheaper than playing on. More gives fewer switches",
        Matching.keep_bias,
        **_SHARE,
    )
    end_margin: _number("End Margin", "No search jumps this close to a take's end", Matching.end_margin, **_TIME)
    blend_seconds: _number("Blend Time", "Time to smooth away nine tenths of a switch", Matching.blend_seconds, **_TIME)
    drift_seconds: _number(
        "Drift Time",
        "Time to halve the body's distance from the controller. Less is tighter, but slides more",
        Matching.drift_seconds,
        min=0.01,
        **_TIME,
    )
    max_drift: _number("Most Drift", "The body is never further from the controller", Matching.max_drift, **_LENGTH)
    foot_lock: BoolProperty(
        name="Lock Feet", description="Bend the legs so that a planted foot stays put", default=True, **SAVED
    )
    max_foot_stretch: _number(
        "Most Stretch",
        "A locked foot lets go when the animation is this far from it",
        Matching.max_foot_stretch,
        **_LENGTH,
    )


CLASSES = (LocomotionMovement, LocomotionPrediction, LocomotionTrajectory, LocomotionThresholds, LocomotionMatching)
