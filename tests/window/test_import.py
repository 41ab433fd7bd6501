from dataclasses import replace

from blender_animator.formats.export.writing import ExportOptions, write_export
from blender_animator.model.errors import Report
from blender_animator.model.mesh import Material
from tests.support.importing import limb_character
from tests.support.mocap import write_bvh


def test_dropped_engine_files_are_one_undo_step(window, tmp_path):
    character = replace(limb_character(keys="sheared"), materials=(Material("Cloth"),))
    write_export(character, tmp_path, ExportOptions(), Report())
    folder, names = str(tmp_path / "Models/Limb"), ["Limb.mesh", "At30.clip"]
    assert window("import_scenario:drop_undo_redo", folder=folder, names=names, operator="import_files").result == [
        "At30"
    ]


def test_dropped_takes_are_one_undo_step(window, tmp_path):
    """The FBX and glTF files go through Blender's own operators, which must add no steps of their own."""
    write_bvh(tmp_path / "Walk.bvh", 0.01)
    run = window("import_scenario:drop_takes", folder=str(tmp_path))
    assert run.result == ["Jog", "Run", "Walk"]
