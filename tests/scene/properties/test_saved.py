"""What a .blend holds of the export and game settings."""

import pytest

from blender_animator.formats.export.writing import ClipDialect, MeshDialect
from blender_animator.model.errors import AnimatorError, Report
from blender_animator.scene import marks
from blender_animator.scene.properties import export
from blender_animator.scene.properties.game import require_known_game
from blender_animator.scene.read.character import read_character
from tests.support.rigs import Puppet


def reopened(blender, tmp_path):
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    return blender.data.objects["Rig"], blender.context.scene


def test_every_dialect_is_offered():
    assert [item[0] for item in export.MESH_DIALECTS] == list(MeshDialect)
    assert [item[0] for item in export.CLIP_DIALECTS] == list(ClipDialect)


def test_settings_are_saved_with_their_version_and_unused_ones_without(blender, tmp_path):
    puppet, body = Puppet(), "Prop"
    puppet.body.name = body
    puppet.settings.kept_bones.add()
    puppet.rig.blender_animator_game.object_name = "Player"
    blender.context.scene.blender_animator_game.folder = str(tmp_path)
    assert puppet.body.blender_animator.export_mesh
    rig, scene = reopened(blender, tmp_path)
    for group in (rig.blender_animator, rig.blender_animator_game, scene.blender_animator_game):
        assert group.is_property_set("version") and group.version == 1
    assert not blender.data.objects[body].blender_animator.is_property_set("version")


def test_saving_keeps_a_newer_version(blender, tmp_path):
    rig = Puppet().rig
    rig.blender_animator.version = rig.blender_animator_game.version = 7
    rig, scene = reopened(blender, tmp_path)
    assert rig.blender_animator.version == 7
    with pytest.raises(AnimatorError, match="game object of 'Rig' was set up by a newer"):
        require_known_game(scene, rig)


@pytest.mark.parametrize("static", [False, True])
def test_a_model_that_a_newer_release_imported_is_refused(blender, static):
    puppet = Puppet()
    (puppet.body if static else puppet.rig.data)[marks.VERSION_KEY] = marks.VERSION + 1
    with pytest.raises(AnimatorError, match="imported by a newer"):
        read_character(puppet.body if static else puppet.rig, Report())


def test_an_override_keeps_what_it_changes_in_and_adds_to_the_librarys_lists(blender, tmp_path):
    puppet = Puppet()
    export.set_clip_order(puppet.rig, [puppet.action])
    puppet.settings.kept_bones.add().bone = "arm"
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"))
    blender.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with blender.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, linked):
        linked.objects = ["Rig"]
    own = linked.objects[0].override_create(remap_local_usages=True)
    blender.context.collection.objects.link(own)
    own.blender_animator.clips[0].in_place = True
    own.blender_animator.kept_bones.add().bone = "more"
    for _ in range(2):
        settings = reopened(blender, tmp_path)[1].objects["Rig"].blender_animator
    assert [clip.in_place for clip in settings.clips] == [True]
    assert [kept.bone for kept in settings.kept_bones] == ["arm", "more"]
