"""Writes the chooser for the databases that automatic set-up makes."""

from math import inf

from ...model.locomotion import Chooser, ChooserRow, ChooserTest, DatabaseKind, Gait, Movement
from .sorting import CROUCH_LOOPS, LOOPS, Sorting


def automatic_chooser(sorting: Sorting, movement: Movement) -> Chooser:
    """A row lists the loops beside its own takes, so that they stand in where those are missing or can't follow."""
    names, walk = sorting.parts, movement.walk_speed

    def row(name: str, tests: tuple[ChooserTest, ...], *databases: str) -> ChooserRow:
        return ChooserRow(name, tests, tuple(database for database in databases if database in names))

    def first(*databases: str) -> str:
        return next((database for database in databases if database in names), "")

    in_air, slow = ChooserTest("movement_mode"), ChooserTest("speed", 0, round(1.4 * walk, 2))
    standing = ChooserTest("has_input", negate=True), ChooserTest("speed", 0, round(0.3 * walk, 2))
    light, heavy = ChooserTest("just_landed_light"), ChooserTest("just_landed_heavy")
    starting, pivoting = ChooserTest("is_starting"), ChooserTest("is_pivoting")
    walking = ChooserTest("gait", Gait.WALK, Gait.WALK)
    once = sorting.kinds.get("Jump") is DatabaseKind.ONCE
    rows = [
        row("Take Off", (in_air, ChooserTest("vertical_speed", 0, inf)), "Jump" if once else ""),
        row("In Air", (in_air,), first("Fall", "Jump")),
        row("Crouch", (ChooserTest("stance"), *[slow] * sorting.captured), "Crouch", CROUCH_LOOPS),
        row("Heavy Landing", (heavy, *standing), first("Heavy Land", "Land"), first(CROUCH_LOOPS, LOOPS)),
        row("Light Landing", (light, *standing), first("Land", "Heavy Land"), LOOPS),
        row("Heavy Landing on the Move", (heavy,), first(f"Heavy Land {LOOPS}", f"Land {LOOPS}")),
        row("Light Landing on the Move", (light,), first(f"Land {LOOPS}", f"Heavy Land {LOOPS}")),
        row("Turn in Place", (ChooserTest("should_turn_in_place"),), "Turn", LOOPS),
    ]
    if not sorting.captured:
        from_rest, walked = (ChooserTest("past_speed", 0, round(share * walk, 2)) for share in (0.3, 1.4))
        changes = (
            ("Pivot", (pivoting,), walking),
            ("Start", (starting, from_rest), walking),
            ("Stop", (ChooserTest("is_stopping"),), walked),
        )
        for change, tests, at_a_walk in changes:
            if f"Walk {change}" in names or f"Run {change}" in names:
                rows.append(row(f"Walk {change}", (*tests, at_a_walk), f"Walk {change}", LOOPS))
            rows.append(row(change, tests, f"Run {change}", LOOPS))
        rows.append(row("Move", (), LOOPS))
        return Chooser(tuple(each for each in rows if each.databases), (LOOPS,))
    if "Run" not in names:
        rows.append(row("Run", (ChooserTest("future_speed", round(1.15 * walk, 2), inf),), LOOPS))
    elif "Walk" not in names:
        rows.append(row("Walk", (walking, slow), LOOPS))
    gaits = ("Walk", (walking, slow), ("Walk",)), ("Run", (), ("Run", "Walk"))
    for gait, own, databases in (each for each in gaits if each[0] in names):
        rows += [
            row(f"{gait} Pivot", (*own, pivoting), *databases, LOOPS),
            *[row("Walk Start", (*own, starting), *databases, LOOPS)] * (gait == "Walk"),
            row(gait, own, *databases, "Idle", LOOPS),
        ]
    return Chooser(tuple(each for each in rows if each.databases), row("", (), "Idle", "Walk", "Run", LOOPS).databases)
