"""Sets locomotion up from the clips alone."""

from dataclasses import replace

from ...model.character import Character
from ...model.errors import AnimatorError, Report
from ...model.graph import Blending, Graph, Layer, MatchingMotion, State, Target
from ...model.locomotion import Chooser, ChooserRow, ChooserTest, ClipRange, Database, Gait, LocomotionSet, Movement
from .analysis import LocomotionAnalysis
from .biped import find_body
from .database import locomotion_motions

_STATE = State("locomotion", "Locomotion", MatchingMotion())


def with_locomotion(character: Character, report: Report) -> Character:
    """The character with a locomotion set made from its clips, and a state that plays it. Keeps what is set up."""
    settings = character.locomotion
    if not settings or not any(database.takes for database in settings.databases):
        settings = guess_locomotion(character, report)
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
    """Bones, speeds, databases and chooser from the motion itself. Keeps chosen bones, the schema and the markers."""
    settings = character.locomotion or LocomotionSet()
    survey = _survey(character, settings, report)
    databases = tuple(Database(name, takes) for name, takes in survey.databases().items() if takes)
    used = {take.clip for database in databases for take in database.takes}
    if left_out := [clip.name for clip in character.clips if clip.name not in used]:
        report.note(f"Locomotion leaves out clips that don't stand, walk, run or jump: {', '.join(left_out)}.")
    names, body, movement = character.skeleton.names, survey.body, survey.fitted(settings.movement)
    if not any(database.name == "Idle" for database in databases):
        report.warn("No clip stands still, so the character can't come to rest naturally. Add an idle clip.")
    report.note(
        f"Locomotion: hips '{names[body.hips]}', feet '{names[body.feet[0]]}' and '{names[body.feet[1]]}'; walk "
        f"{movement.walk_speed:.2f}, run {movement.run_speed:.2f} and sprint {movement.sprint_speed:.2f} m/s."
    )
    defaults = LocomotionSet()
    return replace(
        settings,
        hips=names[body.hips],
        feet=(names[body.feet[0]], names[body.feet[1]]),
        toes=(names[body.toes[0]], names[body.toes[1]]),
        movement=movement,
        thresholds=replace(settings.thresholds, starting_gain=round(0.3 * movement.walk_speed, 3)),
        matching=replace(
            settings.matching,
            max_drift=round(defaults.matching.max_drift * body.size, 3),
            max_foot_stretch=round(defaults.matching.max_foot_stretch * body.size, 3),
        ),
        databases=databases,
        chooser=_chooser({database.name for database in databases}, movement),
    )


def fit_movement(character: Character, report: Report) -> Movement:
    """The character's movement settings, with speeds that its databases' takes, or else all its clips, can show."""
    settings = character.locomotion or LocomotionSet()
    names = {clip.name for clip in character.clips}
    takes = [take for database in settings.databases for take in database.takes if take.clip in names]
    return _survey(character, settings, report, takes).fitted(settings.movement)


def _survey(
    character: Character, settings: LocomotionSet, report: Report, takes: list[ClipRange] | None = None
) -> LocomotionAnalysis:
    if not character.clips:
        raise AnimatorError(f"'{character.name}' has no clips to make locomotion from. Add walking or running takes.")
    body = find_body(character.skeleton, character.clips, settings)
    return LocomotionAnalysis(character, body, takes or [ClipRange(clip.name) for clip in character.clips], report)


def _chooser(names: set[str], movement: Movement) -> Chooser:
    slow = ChooserTest("speed", 0, round(1.4 * movement.walk_speed, 2))
    rows: tuple[ChooserRow, ...] = (
        ChooserRow("In Air", (ChooserTest("movement_mode"),), ("Jump",)),
        ChooserRow("Crouch", (ChooserTest("stance"), slow), ("Crouch",)),
        ChooserRow("Walk", (ChooserTest("gait", Gait.WALK, Gait.WALK), slow), ("Walk", "Idle")),
        ChooserRow("Run", (), ("Run", "Walk", "Idle")),
    )
    rows = tuple(
        replace(r, databases=tuple(n for n in r.databases if n in names)) for r in rows if r.databases[0] in names
    )
    return Chooser(rows, tuple(name for name in ("Idle", "Walk", "Run") if name in names))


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
