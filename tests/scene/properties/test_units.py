"""Unit Scale counts, except where a user may have made up for its being ignored."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from blender_animator.cli.main import main
from blender_animator.formats.load.character import load_character
from blender_animator.model.errors import Report
from blender_animator.pipeline.export.job import export_character
from blender_animator.scene.read.character import read_character
from tests.support.rigs import Puppet, activate


def height(character):
    return np.ptp(np.concatenate([mesh.positions[:, 2] for mesh in character.meshes]))


def measured(rig):
    report = Report()
    return height(read_character(rig, report)), any("Unit Scale" in warning for warning in report.warnings)


@pytest.fixture
def centimetres(blender):
    puppet = Puppet()
    metres, _ = measured(puppet.rig)
    puppet.rig.scale, blender.context.scene.unit_settings.scale_length = (100, 100, 100), 0.01
    return puppet.rig, pytest.approx(metres, rel=1e-5)


def test_a_new_model_is_as_tall_as_blender_says_also_after_exporting_and_saving(blender, centimetres, tmp_path):
    rig, metres = centimetres
    rig.blender_animator.directory = str(tmp_path)
    for _ in range(2):
        blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "new.blend"))
        blender.ops.wm.open_mainfile(filepath=str(tmp_path / "new.blend"))
        rig = blender.data.objects["Rig"]
        assert measured(rig) == (metres, False)
        assert height(export_character(rig, tmp_path, "Hero", Report())) == metres
    rig.blender_animator.unit_scale = 2
    assert measured(rig)[0] / 2 == metres


def test_a_scale_that_made_up_for_it_keeps_the_size_until_the_offer_is_taken(blender, centimetres):
    rig, metres = centimetres
    rig.blender_animator.unit_scale = 0.01
    assert measured(rig) == (metres, True)
    blender.ops.blender_animator.use_unit_scale()
    assert measured(rig) == (metres, False) and rig.blender_animator.unit_scale == 1


def test_a_blend_that_release_1_exported_keeps_its_size(blender, tmp_path):
    blender.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[2] / "released/v1/sample.blend"))
    rig = next(obj for obj in blender.data.objects if obj.pose and obj.blender_animator.clips)
    rig.data.pop("animator_version", None)  # being imported is a reason of its own
    rig.blender_animator.property_unset("unit_scale")
    rig.blender_animator.property_unset("scene_units")
    before, _ = measured(rig)
    blender.context.scene.unit_settings.scale_length, name = 0.5, rig.name
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "old.blend"))
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "old.blend"))
    activate(rig := blender.data.objects[name])
    assert measured(rig) == (before, True)
    blender.ops.blender_animator.use_unit_scale(use=False)
    assert measured(rig) == (before, False)


def test_the_command_keeps_the_size_of_the_export_that_it_replaces(blender, centimetres, tmp_path, capsys):
    _, metres = centimetres
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "Hero.blend"))

    def exported(*flags):
        assert main(["export", str(tmp_path / "Hero.blend"), "--out", str(tmp_path / "out"), *flags]) == 0
        return height(load_character(tmp_path / "out/Models/Hero"))

    assert exported("--no-scene-units") / 100 == metres
    capsys.readouterr()
    assert exported() / 100 == metres
    warning, last = capsys.readouterr().err.splitlines()[-2:]
    assert "--scene-units" in warning and last.startswith("Exported 'Hero'") and last.endswith("with 1 warning.")
    assert exported("--scene-units") == metres and exported() == metres
    shutil.rmtree(tmp_path / "out")
    assert exported("--scale", "0.01") == metres
