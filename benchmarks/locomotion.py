"""The quality of motion matching and distance matching, against the takes that they are made from."""

from dataclasses import replace

import numpy as np

from blender_animator.model.character import Character
from blender_animator.model.errors import Report
from blender_animator.model.locomotion import Marker, MarkerKind
from blender_animator.offline.locomotion.database import prepare_database

from .support.locomotion_measures import (
    fixed_course,
    measure_course,
    measure_stop,
    measure_takes,
    stop_slides,
    with_foot_lock,
)
from .support.locomotion_takes import takes_from_command_line


def courses(character: Character) -> None:
    for gait in ("Walk", "Run"):
        if not any(database.name == gait for database in character.locomotion.databases):
            continue
        course, takes = fixed_course(gait == "Walk"), measure_takes(character, gait)
        lap, unlocked = (measure_course(with_foot_lock(character, on), course) for on in (True, False))
        slide, hips, bones = ("; target 1.5x", "; target 15 cm", "; target 1%") if gait == "Walk" else ("", "", "")
        print(f"{gait}: {lap.metres:.0f} m, {lap.switches} switches")
        print(f"  slide {lap.slide:.3f} m/s, {lap.slide / takes.slide:.2f}x the takes' {takes.slide:.3f}{slide}")
        print(f"  slide without foot lock {unlocked.slide:.3f} m/s, {unlocked.slide / takes.slide:.2f}x")
        print(f"  hips {100 * lap.hips_gap:.1f} cm from the controller{hips}")
        print(f"  bone lengths within {lap.length_error:.4%}{bones}")
        print(
            f"  acceleration near a switch {lap.acceleration:.1f} m/s^2, "
            f"{lap.acceleration / takes.acceleration:.2f}x the takes' {takes.acceleration:.1f}; target 1.25x"
        )


def stops(character: Character) -> None:
    settings = character.locomotion
    for gait, speed in (("Walk", settings.movement.walk_speed), ("Run", settings.movement.run_speed)):
        if not (clip := _stop_clip(character, gait)):
            continue
        metres, _ = stop_slides(character, clip, gait == "Walk")
        print(f"Stops with {clip} out of motion matching, at 8 phases: slide {100 * metres.max():.1f} cm; target 5 cm")
        print(f"Stops with {clip}, without foot lock; targets 2 cm and 0.5x")
        for share in (0.6, 0.8, 1.0, 1.2, 1.4) if gait == "Walk" else (0.4, 0.6, 0.8, 1.0, 1.2):
            stop, locked = (measure_stop(with_foot_lock(character, on), clip, share * speed) for on in (False, True))
            print(
                f"  from {share * speed:.2f} m/s: rests {100 * stop.miss:.1f} cm from the target; slide "
                f"{stop.slide:.3f} m/s, {stop.slide / stop.slide_by_time:.2f}x that by time "
                f"({locked.slide / stop.slide_by_time:.2f}x with foot lock)"
            )


def _stop_clip(character: Character, database: str) -> str | None:
    """The take that comes to rest after the longest way straight ahead."""
    settings = character.locomotion
    names = {take.clip for known in settings.databases if known.name == database for take in known.takes}
    markers = tuple(map(Marker, sorted(names)))
    library = prepare_database(
        replace(character, locomotion=replace(settings, databases=(), markers=markers)), Report()
    )
    ahead = {
        name: -np.sum(library.takes[take].velocity[:, 1])
        for name, (take, curve) in (library.curves.items() if library else ())
        if curve.kind == MarkerKind.STOP and curve.marker < curve.times[-1]
    }
    return max(ahead, key=ahead.get, default=None)


if __name__ == "__main__":
    takes = takes_from_command_line(__doc__)
    courses(takes)
    stops(takes)
