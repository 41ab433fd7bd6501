"""What the user sets up for distance matching and motion matching. Data built from it lives in other modules.

Units are metres, seconds and radians. Everything here compares by value, so a change is found with `!=`.
"""

from dataclasses import dataclass, replace
from enum import IntEnum, StrEnum
from math import inf, radians

from .graph import ParameterKind
from .ik_settings import IKSettings


class Gait(IntEnum):
    WALK = 0
    RUN = 1
    SPRINT = 2


@dataclass(frozen=True)
class LocomotionValue:
    """Something about the character that a graph parameter or a chooser row can read."""

    name: str
    kind: ParameterKind
    description: str
    choices: tuple[str, ...] = ()  # an enum's labels, numbered from 0


_BOOL, _INT, _FLOAT = ParameterKind.BOOL, ParameterKind.INT, ParameterKind.FLOAT
# The runtime file refers to these by their places, so a new one goes at the end.
LOCOMOTION_VALUES = (
    LocomotionValue("movement_mode", _INT, "0 on the ground, 1 in the air", ("On Ground", "In Air")),
    LocomotionValue("movement_state", _INT, "0 idle, 1 moving", ("Idle", "Moving")),
    LocomotionValue("gait", _INT, "0 walk, 1 run, 2 sprint", ("Walk", "Run", "Sprint")),
    LocomotionValue("stance", _INT, "0 stand, 1 crouch", ("Stand", "Crouch")),
    LocomotionValue("last_movement_mode", _INT, "The movement mode one tick ago", ("On Ground", "In Air")),
    LocomotionValue("last_movement_state", _INT, "The movement state one tick ago", ("Idle", "Moving")),
    LocomotionValue("last_gait", _INT, "The gait one tick ago", ("Walk", "Run", "Sprint")),
    LocomotionValue("last_stance", _INT, "The stance one tick ago", ("Stand", "Crouch")),
    LocomotionValue("speed", _FLOAT, "Ground speed in m/s"),
    LocomotionValue("vertical_speed", _FLOAT, "Upward speed in m/s"),
    LocomotionValue("past_speed", _FLOAT, "Ground speed from 0.3 to 0.2 s ago, in m/s"),
    LocomotionValue("current_speed", _FLOAT, "Predicted ground speed over the next 0.2 s, in m/s"),
    LocomotionValue("future_speed", _FLOAT, "Predicted ground speed from 0.4 to 0.5 s ahead, in m/s"),
    LocomotionValue("direction", _FLOAT, "Degrees from the facing to the direction of travel, positive to the left"),
    LocomotionValue("has_input", _BOOL, "The player asks to move"),
    LocomotionValue("acceleration_share", _FLOAT, "Input acceleration as a share of the maximum, 0 to 1"),
    LocomotionValue("acceleration", _FLOAT, "Measured acceleration over the ground, in m/s²"),
    LocomotionValue("is_moving", _BOOL, "Has ground speed now, and is predicted to keep some"),
    LocomotionValue("is_starting", _BOOL, "Is about to be much faster than now"),
    LocomotionValue("is_stopping", _BOOL, "Is on the ground and braking to a stop"),
    LocomotionValue("is_pivoting", _BOOL, "Is moving, and about to go a very different way"),
    LocomotionValue("should_turn_in_place", _BOOL, "Is idle, and faces far from the wanted facing"),
    LocomotionValue("should_spin", _BOOL, "Is moving, and faces far from the direction of travel"),
    LocomotionValue("just_traversed", _BOOL, "The game has just signalled the end of a vault or climb"),
    LocomotionValue("just_landed_light", _BOOL, "Has just landed, slower than the heavy landing speed"),
    LocomotionValue("just_landed_heavy", _BOOL, "Has just landed at the heavy landing speed or faster"),
    LocomotionValue("turn_angle", _FLOAT, "Degrees from the velocity to the future velocity, positive to the left"),
    LocomotionValue("facing_error", _FLOAT, "Degrees from the facing to the wanted facing, positive to the left"),
    LocomotionValue("stop_distance", _FLOAT, "Metres to the predicted stop or pivot; 0 when there is none"),
    LocomotionValue("forward_speed", _FLOAT, "Ground speed along the facing in m/s, negative when backing"),
    LocomotionValue("sideways_speed", _FLOAT, "Ground speed across the facing in m/s, positive to the left"),
)


@dataclass(frozen=True)
class Movement:
    """The controller. Velocity closes its gap to the wanted velocity at `acceleration + friction * gap` m/s²."""

    walk_speed: float = 2.0
    run_speed: float = 5.0
    sprint_speed: float = 8.0
    crouch_speed: float = 1.0
    sideways_share: float = 1.0  # of the gait's speed, when moving at right angles to the facing
    backward_share: float = 1.0
    acceleration: float = 3.0
    friction: float = 2.0  # 1/s
    braking: float = 3.0  # takes the place of acceleration when there is no input
    braking_friction: float = 2.0
    turn_seconds: float = 0.6  # to finish nine tenths of a turn
    jump_speed: float = 4.0
    gravity: float = 9.81
    air_control: float = 0.25  # share of the acceleration left in the air
    radius: float = 0.3
    height: float = 1.8
    step_height: float = 0.35  # lower obstacles are stepped onto
    max_slope: float = radians(50)  # steeper faces are walls


@dataclass(frozen=True)
class Prediction:
    """How the predicted trajectory departs from what the controller will really do; 1 is no departure."""

    speed_scale: float = 1.0
    acceleration_scale: float = 1.0
    turn_scale: float = 1.0


@dataclass(frozen=True)
class TrajectorySettings:
    history_seconds: float = 0.5  # lengthened where the schema or a query needs more
    prediction_seconds: float = 1.0  # likewise
    idle: Prediction = Prediction()
    moving: Prediction = Prediction()


@dataclass(frozen=True)
class Thresholds:
    moving_speed: float = 0.05
    starting_gain: float = 0.5  # m/s by which the future speed exceeds the present one
    pivot_angle: float = radians(100)
    turn_in_place_angle: float = radians(50)
    spin_angle: float = radians(130)
    heavy_landing_speed: float = 7.0
    landed_seconds: float = 0.3  # how long "just landed" lasts
    traversed_seconds: float = 0.3


class FeatureKind(StrEnum):
    FOOT_POSITION = "foot_position"
    FOOT_VELOCITY = "foot_velocity"
    HIP_VELOCITY = "hip_velocity"
    TRAJECTORY_POSITION = "trajectory_position"
    TRAJECTORY_FACING = "trajectory_facing"
    BONE_POSITION = "bone_position"
    BONE_VELOCITY = "bone_velocity"


TRAJECTORY_KINDS = (FeatureKind.TRAJECTORY_POSITION, FeatureKind.TRAJECTORY_FACING)


@dataclass(frozen=True)
class Feature:
    kind: FeatureKind
    weight: float = 1.0
    times: tuple[float, ...] = (1 / 3, 2 / 3, 1.0)  # trajectory kinds only; negative is history
    bone: str = ""  # bone kinds only


DEFAULT_SCHEMA = (
    Feature(FeatureKind.FOOT_POSITION, 0.75),
    Feature(FeatureKind.FOOT_VELOCITY, 1.0),
    Feature(FeatureKind.HIP_VELOCITY, 1.0),
    Feature(FeatureKind.TRAJECTORY_POSITION, 1.0),
    Feature(FeatureKind.TRAJECTORY_FACING, 1.5),
)


@dataclass(frozen=True)
class ClipRange:
    """A clip, or a trimmed stretch of one, in a database."""

    clip: str  # name
    start: float = 0.0  # seconds
    end: float = inf
    mirror: bool = False  # also search its mirror image


class DatabaseKind(StrEnum):
    SEARCH = "search"  # motion matching, from any frame
    BLEND = "blend"  # an idle and some loops, warped and blended to every speed and direction
    ONCE = "once"  # the take whose first frame fits best plays through


@dataclass(frozen=True)
class Database:
    name: str
    takes: tuple[ClipRange, ...] = ()
    kind: DatabaseKind = DatabaseKind.SEARCH


class Role(StrEnum):
    """What a clip is for."""

    AUTO = "auto"  # whichever its name and motion show
    NONE = "none"
    IDLE = "idle"
    WALK = "walk"
    RUN = "run"
    SPRINT = "sprint"
    CROUCH_IDLE = "crouch_idle"
    CROUCH_WALK = "crouch_walk"
    START = "start"
    STOP = "stop"
    PIVOT = "pivot"
    TURN = "turn"  # on the spot
    JUMP = "jump"  # from the ground to the ground
    TAKE_OFF = "take_off"
    FALL = "fall"
    LAND = "land"
    HEAVY_LAND = "heavy_land"


@dataclass(frozen=True)
class TakeOverride:
    """What the user knows better about a clip. None is found from its motion."""

    clip: str  # name
    role: Role = Role.AUTO  # for automatic set-up
    loop: bool | None = None
    speed: float | None = None  # m/s at which a loop plays at its own rate
    direction: float | None = None  # of a loop's travel from the facing, positive to the left


class Feel(StrEnum):
    RESPONSIVE = "responsive"
    REALISTIC = "realistic"


@dataclass(frozen=True)
class ChooserTest:
    """Passes when low <= value <= high. For an enum or a boolean, both are the wanted number."""

    value: str  # a name in LOCOMOTION_VALUES
    low: float = 1.0
    high: float = 1.0
    negate: bool = False


@dataclass(frozen=True)
class ChooserRow:
    name: str
    tests: tuple[ChooserTest, ...] = ()
    databases: tuple[str, ...] = ()  # names


@dataclass(frozen=True)
class Chooser:
    """The first row that passes all its tests selects the databases to search."""

    rows: tuple[ChooserRow, ...] = ()
    fallback: tuple[str, ...] = ()  # when no row passes; empty means every database


@dataclass(frozen=True)
class Matching:
    search_seconds: float = 0.1
    keep_bias: float = 0.3  # share by which a match must be cheaper than playing on
    end_margin: float = 0.3  # seconds at a take's end that no search jumps into
    blend_seconds: float = 0.45  # for inertialization to remove nine tenths of a switch
    drift_seconds: float = 0.4  # to halve the distance to the controller
    max_drift: float = 0.3  # the body is never further from the controller
    foot_lock: bool = True
    max_foot_stretch: float = 0.25  # a locked foot lets go when the animation is this far from it


class MarkerKind(StrEnum):
    AUTO = "auto"  # whichever of the others the clip's travel shows
    START = "start"
    STOP = "stop"
    PIVOT = "pivot"
    TRAVEL = "travel"  # a cycle: the marker is the first frame


@dataclass(frozen=True)
class Marker:
    """Where a clip's distance curve is zero. A distance-matched clip without one gets `Marker(clip)`."""

    clip: str  # name
    kind: MarkerKind = MarkerKind.AUTO
    seconds: float | None = None  # None finds it automatically
    mirror: bool = True  # a stop may play as its mirror image, to suit the foot that is down


@dataclass(frozen=True)
class LocomotionSet:
    """An empty bone name is guessed from the motion."""

    hips: str = ""
    feet: tuple[str, str] = ("", "")  # the ankles: left, right
    toes: tuple[str, str] = ("", "")
    movement: Movement = Movement()
    trajectory: TrajectorySettings = TrajectorySettings()
    thresholds: Thresholds = Thresholds()
    schema: tuple[Feature, ...] = DEFAULT_SCHEMA
    databases: tuple[Database, ...] = ()
    chooser: Chooser = Chooser()
    matching: Matching = Matching()
    markers: tuple[Marker, ...] = ()
    overrides: tuple[TakeOverride, ...] = ()
    ik: IKSettings = IKSettings()  # noqa: RUF009 (it is frozen)


def covering_trajectory(settings: LocomotionSet) -> TrajectorySettings:
    """The trajectory, lengthened to cover what the schema and the locomotion values read."""
    read = [time for feature in settings.schema if feature.kind in TRAJECTORY_KINDS for time in feature.times]
    return replace(
        settings.trajectory,
        history_seconds=max(settings.trajectory.history_seconds, 0.3, *(-time for time in read)),
        prediction_seconds=max(settings.trajectory.prediction_seconds, 0.5, *read),
    )
