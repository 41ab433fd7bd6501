"""Sets locomotion up from the clips alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import degrees

from ...model.character import Character
from ...model.errors import AnimatorError, Report
from ...model.graph import Blending, Graph, Layer, MatchingMotion, State, Target
from ...model.ik_settings import with_footsteps
from ...model.locomotion import Feel, LocomotionSet, Matching, Movement, Role, TakeOverride
from ...model.locomotion_checks import check_settings
from ...model.locomotion_feel import with_feel
from ...model.names import listed
from .automatic_chooser import automatic_chooser
from .biped import find_body
from .casting import Part
from .database import locomotion_motions
from .sorting import LOOPS, Sorting, sort_clips

_STEP_HEIGHT = 0.45  # an adult's: the controller's radius spans two risers, and the second must not hold it up
_STAIR = 0.2  # metres, which even a short-legged character of about a person's height must climb
_PACK_BLEND_SECONDS = 0.2
_STATE = State("locomotion", "Locomotion", MatchingMotion())


@dataclass(frozen=True)
class LocomotionChoices:
    """What one export asks of the set-up, over what the character has."""

    overrides: Sequence[TakeOverride] = ()
    feel: Feel | None = None


def with_locomotion(character: Character, report: Report, choices: LocomotionChoices | None = None) -> Character:
    """The character with a locomotion set made from its clips, and a state that plays it.

    Keeps what is set up, unless `choices` override a take.
    """
    choices, settings = choices or LocomotionChoices(), character.locomotion or LocomotionSet()
    names = [clip.name for clip in character.clips]
    if unknown := [override.clip for override in choices.overrides if override.clip not in names]:
        raise AnimatorError(f"There is no clip called '{unknown[0]}' to override. The clips are {listed(names, 100)}.")
    if choices.overrides or not any(database.takes for database in settings.databases):
        overrides = {override.clip: override for override in (*settings.overrides, *choices.overrides)}
        settings = replace(settings, overrides=tuple(overrides.values()))
        settings = guess_locomotion(replace(character, locomotion=settings), report)
    if choices.feel:
        settings = replace(settings, movement=with_feel(settings.movement, choices.feel))
    graph = character.graph
    if not graph or not graph.layers:
        graph = matching_graph()
    elif not any(isinstance(motion, MatchingMotion) for motion in locomotion_motions(character)):
        if graph.blending is Blending.MATRIX:
            report.note("The graph is exported with local blending, which motion matching needs.")
        graph = with_matching_entry(graph)
        report.note(f"The graph now starts in a new motion-matching state, '{graph.layers[0].states[-1].name}'.")
    return replace(character, locomotion=settings, graph=replace(graph, blending=Blending.LOCAL))


def matching_graph() -> Graph:
    return Graph((Layer("base", "Base", (_STATE,), entry=_STATE.id),), blending=Blending.LOCAL)


def guess_locomotion(character: Character, report: Report) -> LocomotionSet:
    """Bones, speeds, databases and chooser from the clips. Keeps chosen bones, overrides, schema and markers."""
    settings = character.locomotion or LocomotionSet()
    check_settings(LocomotionSet(overrides=settings.overrides), report)
    sorting = sort_clips(character, report)
    _require_stand(character, sorting, report)
    names, body, movement = character.skeleton.names, sorting.stage.body, _fitted(settings.movement, sorting)
    for reason, clips in sorting.left_out.items():
        report.note(f"Left out of locomotion, as {reason}: {', '.join(clips)}.")
    for name, parts in sorting.parts.items():
        report.note(f"Database {name} ({sorting.kinds[name]}): {'; '.join(dict.fromkeys(map(_described, parts)))}.")
    report.note(
        f"Locomotion: hips '{names[body.hips]}', feet '{names[body.feet[0]]}' and '{names[body.feet[1]]}'; walk "
        f"{movement.walk_speed:.2f}, run {movement.run_speed:.2f} and sprint {movement.sprint_speed:.2f} m/s."
    )
    return replace(
        settings,
        hips=names[body.hips],
        feet=(names[body.feet[0]], names[body.feet[1]]),
        toes=(names[body.toes[0]], names[body.toes[1]]),
        movement=movement,
        thresholds=replace(
            settings.thresholds,
            starting_gain=round(0.3 * movement.walk_speed, 3),
            heavy_landing_speed=round(1.75 * movement.jump_speed, 2),
        ),
        matching=replace(
            settings.matching,
            blend_seconds=Matching.blend_seconds if sorting.captured else _PACK_BLEND_SECONDS,
            max_drift=round(Matching.max_drift * body.size, 3),
            max_foot_stretch=round(Matching.max_foot_stretch * body.size * (1 if sorting.captured else 2.8), 3),
        ),
        databases=sorting.databases,
        chooser=automatic_chooser(sorting, movement),
        ik=settings.ik if settings.databases else with_footsteps(settings.ik),
    )


def with_foot_ik(character: Character, report: Report) -> Character:
    """The character with foot lock and footsteps turned on. Without a locomotion set it gets one that has no takes."""
    settings = character.locomotion
    if not settings:
        body, names = find_body(character.skeleton, character.clips, LocomotionSet()), character.skeleton.names
        settings = LocomotionSet(
            movement=Movement(step_height=round(_step_height(body.size), 3)),
            matching=Matching(max_foot_stretch=round(Matching.max_foot_stretch * body.size, 3)),
        )
        report.note(f"Foot IK: hips '{names[body.hips]}', feet '{names[body.feet[0]]}' and '{names[body.feet[1]]}'.")
    return replace(
        character, locomotion=replace(settings, ik=replace(with_footsteps(settings.ik), lock_all_states=True))
    )


def _step_height(size: float) -> float:
    return max(_STEP_HEIGHT * size, min(_STAIR, 0.6 * size))


def fit_movement(character: Character, report: Report) -> Movement:
    """The character's movement settings, with speeds that its databases' takes, or else all its clips, can show."""
    settings = character.locomotion or LocomotionSet()
    names = {clip.name for clip in character.clips}
    takes = [take for database in settings.databases for take in database.takes if take.clip in names]
    return _fitted(settings.movement, sort_clips(character, report, takes))


def _fitted(movement: Movement, sorting: Sorting) -> Movement:
    size = sorting.stage.body.size
    values = sorting.speeds | {
        "jump_speed": Movement.jump_speed * size**0.5,
        "radius": Movement.radius * size,
        "height": Movement.height * size,
        "step_height": _step_height(size),
    }
    movement = replace(movement, **{name: float(f"{value:.3g}") for name, value in values.items()})
    return with_feel(movement, Feel.REALISTIC if sorting.captured else Feel.RESPONSIVE)


def _require_stand(character: Character, sorting: Sorting, report: Report) -> None:
    """A pack that is nothing but gaits can borrow a stand from its walk."""
    roles = {part.role for parts in sorting.parts.values() for part in parts}
    if Role.IDLE in roles:
        return
    if sorting.captured or sorting.left_out or not {Role.WALK, Role.RUN} <= roles:
        raise AnimatorError(
            f"'{character.name}' can walk but not stand: it lacks an idle clip, in which it keeps still on its feet. "
            "Add one, or give a clip the role idle."
        )
    report.warn(
        f"No clip stands still, so a stand is made from '{sorting.parts[LOOPS][0].take.clip}'. Add an idle clip."
    )


def _described(part: Part) -> str:
    role, angle = part.role.replace("_", " "), round(degrees(part.direction))
    side = f"{abs(angle)} degrees {'left' if angle > 0 else 'right'}"
    way = "forward" if abs(angle) < 10 else "backward" if abs(angle) > 170 else side
    details = [f"{part.speed:.2f} m/s", way] if part.speed else [side] if angle else []
    return f"{part.take.clip} ({', '.join([f'stands in for {role}' if part.stand_in else role, *details])})"


def with_matching_entry(graph: Graph) -> Graph:
    """It starts in a new motion-matching state, which needs local blending and is beyond the classic engine."""
    base, state = graph.layers[0], _STATE
    states = [known for layer in graph.layers for known in layer.states]
    while any(known.id == state.id or known.name == state.name for known in states):
        state = replace(state, id=f"{state.id}_", name=f"{state.name}_")
    top = min((known.position for known in base.states), key=lambda position: position[1], default=(0.0, 0.0))
    state = replace(state, position=(top[0], top[1] - 150))
    layers = replace(base, states=(*base.states, state), entry=state.id), *graph.layers[1:]
    return replace(graph, layers=layers, blending=Blending.LOCAL, target=Target.FULL)
