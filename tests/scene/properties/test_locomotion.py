from dataclasses import astuple, fields, is_dataclass, replace
from math import inf

import numpy as np
import pytest

from blender_animator.model import locomotion as model
from blender_animator.model.errors import AnimatorError, Report
from tests.support.walker import add_walker


@pytest.fixture
def rig(blender):
    return add_walker()


@pytest.fixture
def stored(rig):
    write(rig, unusual_settings())
    return rig.blender_animator_locomotion


def read(rig):
    from blender_animator.scene.properties.locomotion.conversion import read_locomotion

    return read_locomotion(rig, Report())


def write(rig, settings):
    from blender_animator.scene.properties.locomotion.conversion import write_locomotion

    write_locomotion(rig, settings)


def problems(rig):
    from blender_animator.scene.properties.locomotion.problems import locomotion_problems

    return locomotion_problems(rig)


def test_overrides_kinds_and_feel_are_saved_and_steer_the_set_up(blender, rig):
    from blender_animator.model.locomotion import DatabaseKind, Role, TakeOverride

    overrides = TakeOverride("Jump", Role.NONE), TakeOverride("WalkForward", Role.WALK, True, 1.5, 0.25)
    write(rig, model.LocomotionSet(overrides=overrides))
    blender.ops.blender_animator.set_up_locomotion()
    blender.ops.blender_animator.set_feel(feel="RESPONSIVE")
    settings = read(rig)
    assert settings.overrides == overrides and settings.movement.friction == 10.5
    assert all(take.clip != "Jump" for database in settings.databases for take in database.takes)
    assert {database.name: database.kind for database in settings.databases}["Loops"] is DatabaseKind.BLEND


def unusual(numbers):
    """Every field away from its default, so that one which isn't saved shows."""

    def changed(value):
        if is_dataclass(value):
            return unusual(value)
        return not value if isinstance(value, bool) else round(0.7 * value + 0.01, 3)

    return type(numbers)(*(changed(getattr(numbers, field.name)) for field in fields(numbers)))


def unusual_settings():
    tests = model.ChooserTest("gait", 0, 0, True), model.ChooserTest("speed", 0.3, inf), model.ChooserTest("is_moving")
    return model.LocomotionSet(
        "Hips",
        ("Foot.L", "Foot.R"),
        ("", "Toe.R"),
        unusual(model.Movement()),
        unusual(model.TrajectorySettings()),
        unusual(model.Thresholds()),
        tuple(model.Feature(kind, 0.3, (-0.2, 0.5), "Hand.R") for kind in model.FeatureKind),
        (
            model.Database("걷기", (model.ClipRange("WalkForward", 0.5, 2.0, True), model.ClipRange("WalkStop", 0.25))),
            model.Database("Idle", (model.ClipRange("Idle"),)),
        ),
        model.Chooser((model.ChooserRow("Fast", tests, ("걷기", "Idle")),), ("Idle",)),
        unusual(model.Matching()),
        (model.Marker("WalkStop", model.MarkerKind.STOP, 1.5), model.Marker("WalkStart")),
    )


def test_a_rig_has_no_locomotion_until_it_is_set_up(rig):
    assert read(rig) is None


def test_every_setting_survives_saving(blender, rig, stored, tmp_path):
    assert read(rig) == unusual_settings()
    assert problems(rig) == []
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "walker.blend"))
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "walker.blend"))
    assert read(blender.data.objects["Walker"]) == unusual_settings()


def test_reset_to_default_gives_the_models_defaults(rig):
    rig.blender_animator_locomotion.version = 1
    for group in ("movement", "thresholds", "matching"):
        assert astuple(getattr(read(rig), group)) == pytest.approx(astuple(getattr(model.LocomotionSet(), group)))
    assert read(rig).trajectory == model.TrajectorySettings()


def test_takes_follow_renamed_actions_and_outlive_deleted_ones(blender, rig, stored):
    blender.data.actions["WalkForward"].name = "Stroll"
    blender.data.actions.remove(blender.data.actions["WalkStop"])
    assert read(rig).databases[0].takes == (model.ClipRange("Stroll", 0.5, 2.0, True),)
    assert read(rig).markers == (model.Marker("WalkStart"),)


def test_a_renamed_database_stays_unique_and_stays_chosen(blender, rig, stored):
    blender.ops.blender_animator.add_matching_state()
    state = next(node for node in rig.blender_animator.graph.nodes if hasattr(node, "database"))
    state.database = "걷기"
    stored.databases[0].name = "Idle"
    assert [database.name for database in stored.databases] == ["Idle.001", "Idle"]
    assert (read(rig).chooser.rows[0].databases, read(rig).chooser.fallback) == (("Idle.001", "Idle"), ("Idle",))
    assert state.database == "Idle.001"


def test_a_chooser_test_shows_as_a_choice_or_a_range(rig, stored):
    from blender_animator.scene.properties.locomotion.chooser import is_range

    test = stored.rows[0].tests[2]
    assert [is_range(each) for each in stored.rows[0].tests] == [False, True, False]
    test.shown_value, test.choice = "gait", "2"
    assert read(rig).chooser.rows[0].tests[2] == model.ChooserTest("gait", 2, 2)
    test.shown_value, test.use_low = "turn_angle", False
    assert read(rig).chooser.rows[0].tests[2] == model.ChooserTest("turn_angle", -inf, 1)


def test_settings_from_a_newer_release_are_neither_read_nor_replaced(rig, stored):
    stored.version = 99
    for attempt in (read, lambda rig: write(rig, model.LocomotionSet())):
        with pytest.raises(AnimatorError, match="'Walker' was set up by a newer"):
            attempt(rig)
    assert len(stored.databases) == 2


@pytest.mark.parametrize("in_library", [False, True])
def test_a_library_override_keeps_its_own_edits(blender, rig, tmp_path, in_library):
    if in_library:
        write(rig, unusual_settings())
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"))
    blender.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    blender.context.scene.render.fps = 30
    with blender.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, linked):
        linked.objects = ["Walker"]
    own = linked.objects[0].override_create(remap_local_usages=True)
    blender.context.collection.objects.link(own)
    if in_library:
        with pytest.raises(AnimatorError, match="from a linked file"):
            write(own, model.LocomotionSet())
        operators, row = blender.ops.blender_animator, own.blender_animator_locomotion.rows[0]
        with pytest.raises(RuntimeError, match=r"^Error: 'Walker' takes its locomotion"):
            operators.reset_schema()
        with pytest.raises(RuntimeError, match=r"^Error: 'Walker' takes this"):
            operators.locomotion_select(owner=row.path_from_id(), collection="databases", database="Idle")
    else:
        write(own, unusual_settings())
    own.blender_animator_locomotion.movement.run_speed = 9
    own.blender_animator_preview.count, own.blender_animator.max_bones = 7, 99
    own.override_library.operations_update()  # as every undo step does
    for _ in range(2):
        blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
        blender.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    own = blender.context.scene.objects["Walker"]
    assert (own.blender_animator_preview.count, own.blender_animator.max_bones) == (7, 99)
    movement = replace(unusual_settings().movement, run_speed=9)
    assert read(own) == replace(unusual_settings(), movement=movement)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda it: setattr(it, "left_foot", "Paw"), "no bone 'Paw'"),
        (lambda it: setattr(it, "left_foot", "Foot.R"), "Both feet"),
        (lambda it: it.databases[1].takes.clear(), "'Idle' is empty"),
        (lambda it: setattr(it.databases[0].takes[0], "start", 500), "nothing of 'WalkForward'"),
        (lambda it: it.rows[0].databases.clear(), "'Fast' selects no database"),
        (lambda it: setattr(it.rows[0].tests[2], "low", 3), "'Fast' never passes"),
    ],
)
def test_each_fault_is_named(rig, stored, spoil, message):
    spoil(stored)
    (problem,) = problems(rig)
    assert message in problem


def test_set_up_guesses_again_a_bone_that_was_renamed(blender, rig):
    assert blender.ops.blender_animator.set_up_locomotion() == {"FINISHED"}
    assert [database.name for database in read(rig).databases][:5] == ["Idle", "Walk", "Run", "Jump", "Loops"]
    write(rig, replace(read(rig), feet=("Gone", "Foot.R"), movement=model.Movement()))
    blender.ops.blender_animator.set_up_locomotion()
    assert (read(rig).hips, read(rig).feet) == ("Hips", ("Foot.L", "Foot.R"))
    rig.blender_animator_locomotion.movement.walk_speed = 3
    blender.ops.blender_animator.fit_speeds()
    assert (read(rig).movement.walk_speed, read(rig).movement.run_speed) == pytest.approx((1.4, 4), abs=0.1)


def test_a_set_is_made_with_the_list_buttons(blender, rig):
    buttons, top = blender.ops.blender_animator, "blender_animator_locomotion"
    buttons.set_up_locomotion(empty=True)
    for items in ("databases", "databases", "rows", "rows"):
        buttons.locomotion_add(owner=top, collection=items)
    buttons.add_takes(pattern="walks*", mirror=True)
    buttons.locomotion_add(owner=f"{top}.rows[1]", collection="tests")
    for name in ("Database", "Database.001"):
        buttons.locomotion_select(owner=f"{top}.rows[1]", collection="databases", database=name)
    buttons.locomotion_move(owner=top, collection="rows", place=1, step=-1)
    buttons.locomotion_remove(owner=top, collection="databases", place=0)
    takes = model.ClipRange("WalkStart", mirror=True), model.ClipRange("WalkStop", mirror=True)
    assert read(rig).databases == (model.Database("Database.001", takes),)
    first = model.ChooserRow("Row", (model.ChooserTest("is_moving"),), ("Database.001",))
    assert read(rig).chooser.rows == (first, model.ChooserRow("Row"))


def test_an_export_imports_with_its_locomotion(blender, rig, stored, tmp_path):
    from blender_animator.pipeline.export.job import export_character
    from blender_animator.pipeline.importing import import_files

    export_character(rig, tmp_path, "Walker", Report())
    blender.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    (imported,) = import_files([tmp_path / "Models" / "Walker"], Report())
    assert read(imported) == unusual_settings()


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("kind", ["bezier_circle", "nurbs_path", "nurbs_circle"])
def test_a_path_lies_where_blender_draws_the_curve(blender, kind, closed):
    from blender_animator.scene.read.world import path_of

    getattr(blender.ops.curve, f"primitive_{kind}_add")(location=(3, 1, 0), rotation=(0, 0, 1))
    curve = blender.context.object
    spline = curve.data.splines[0]
    spline.use_cyclic_u, spline.resolution_u = closed, 64
    for point in spline.points[1:2]:
        point.co = (-1, 2, 0, 2)
    blender.context.view_layer.update()
    drawn = np.array([curve.matrix_world @ vertex.co for vertex in curve.to_mesh().vertices])
    drawn = np.linspace(drawn[:-1], drawn[1:], 20).reshape(-1, 3)
    curve.data.bevel_depth = 0.5
    points, is_closed = path_of(curve)
    apart = np.linalg.norm(points[:, None] - drawn, axis=2)
    assert is_closed == closed
    assert apart.min(axis=1).max() < 0.02 and apart.min(axis=0).max() < 0.25
