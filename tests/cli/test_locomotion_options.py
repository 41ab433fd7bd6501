import argparse
import math

import pytest

from blender_animator.cli.locomotion_options import add_locomotion_options, locomotion_choices
from blender_animator.cli.main import main
from blender_animator.formats import load_character
from blender_animator.model.locomotion import Feel, Role, TakeOverride


def chosen(*flags):
    parser = argparse.ArgumentParser()
    add_locomotion_options(parser)
    return locomotion_choices(parser.parse_args(flags))


def test_flags_for_one_clip_add_up_however_they_are_typed():
    choices = chosen("--take", "rig:Go: Role=Crouch-Walk, loop=YES", "--take", "rig:Go:speed=2,direction=right")
    assert choices.overrides == (TakeOverride("rig:Go", Role.CROUCH_WALK, True, 2, -math.pi / 2),)
    assert chosen("--feel", "Realistic").feel is Feel.REALISTIC


@pytest.mark.parametrize(
    ("text", "message"),
    [("Go", "a colon"), ("Go:role=fly", "no role"), ("Go:speed=nan", "no speed"), ("Go:pace=1", "can't be set")],
)
def test_a_bad_override_is_refused(capsys, text, message):
    with pytest.raises(SystemExit):
        chosen("--take", text)
    assert message in capsys.readouterr().err


def test_an_export_sorts_again_with_them_and_says_how(demo_out, tmp_path, capsys):
    clips = [flag for name in ("Idle", "Walk", "Run", "Jump", "Attack") for flag in ("--clip", name)]
    flags = ["--take", "Run:speed=3.5", "--feel", "realistic", "--runtime-only", *clips]
    assert main(["export", str(demo_out / "Sample.blend"), "--out", str(tmp_path), *flags]) == 0
    assert "Run (run, 3.50 m/s, forward)" in "".join(capsys.readouterr())
    movement = load_character(tmp_path / "Models/Sample").locomotion.movement
    assert (movement.run_speed, movement.friction) == (3.5, 1.5)
