from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from blender_animator.cli.main import main
from blender_animator.model.errors import AnimatorError
from tests.support.figures import figure


def picture(character, path, *arguments):
    from blender_animator.offline.asset import build_asset
    from blender_animator.pipeline.picture import render_picture

    render_picture(build_asset(character), path, *arguments, size=(160, 120))
    return np.array(Image.open(path).convert("RGB")).astype(int)


def test_a_character_stands_upright_and_unmirrored(gpu_ready, tmp_path):
    pixels = picture(replace(figure(), clips=()), tmp_path / "new" / "one.png")
    body, arm = (np.argwhere(pixels[..., a] > pixels[..., b] + 50) for a, b in ((2, 0), (0, 2)))
    assert np.ptp(body[:, 0]) > 0.6 * 120
    above, right = (arm.mean(axis=0) - body.mean(axis=0)) * (-1, 1)
    assert above > 10 and right > 10, "its left arm is on our right"


def test_time_and_instances_change_the_picture(gpu_ready, tmp_path):
    character = figure(turn=0.3, shear=0)
    start, again, later, many = (
        picture(character, tmp_path / "a.png", *arguments) for arguments in ((1, 0), (1, 0), (1, 0.15), (30, 0))
    )
    assert np.array_equal(start, again) and (start != later).mean() > 0.01 and (start != many).mean() > 0.1
    assert (many[[0, -1]] == many[0, 0]).all(), "the whole crowd is in the picture"


def test_a_picture_that_cannot_be_written_is_refused(gpu_ready, tmp_path):
    (tmp_path / "taken.png").mkdir()
    with pytest.raises(AnimatorError, match=r"Can't write .*taken\.png"):
        picture(figure(), tmp_path / "taken.png")


def test_the_command_draws_an_export(demo_model, tmp_path):
    from tests.support.command import blender_animator

    blender_animator("preview", demo_model, "--image", "crowd.png", "--instances", "3", "--time", "0.5", cwd=tmp_path)
    pixels = np.array(Image.open(tmp_path / "crowd.png"))
    assert pixels.shape[:2] == (720, 1280) and (pixels != pixels[0, 0]).any(axis=-1).mean() > 0.03


@pytest.mark.parametrize(
    ("flags", "message"),
    [(["--instances", "0"], "--instances is 0"), (["--time", "nan"], "--time is nan"), (["--image", "a.jpg"], "PNG")],
)
def test_the_command_refuses_bad_arguments(tmp_path, capsys, flags, message):
    assert main(["preview", str(tmp_path), "--image", str(tmp_path / "a.png"), *flags]) == 1
    assert message in capsys.readouterr().err
