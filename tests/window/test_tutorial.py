import pytest
from PIL import Image

from blender_animator.formats import load_character
from blender_animator.runtime import Animator
from tests.support import command
from tests.support.shared import ROOT


@pytest.fixture
def downloads(blender, tmp_path):
    """The sample as Mixamo would deliver it: a character file, and a file for each animation."""
    from blender_animator.scene.versions import assign_action

    blender.ops.blender_animator.add_sample()
    rig, scene = blender.context.object, blender.context.scene
    rig.name = "Armature"
    for image in blender.data.images:
        image.save(filepath=str(tmp_path / image.name))
        image.filepath_raw = str(tmp_path / image.name)
    export = blender.ops.export_scene.fbx
    for name in ("Idle", "Walk", "Attack"):
        assign_action(rig, blender.data.actions[name])
        scene.frame_start, scene.frame_end = map(round, blender.data.actions[name].frame_range)
        only_this_take = {"bake_anim_use_all_actions": False, "bake_anim_use_nla_strips": False}
        export(
            filepath=str(tmp_path / f"{name}.fbx"), object_types={"ARMATURE"}, add_leaf_bones=False, **only_this_take
        )
    rig.data.pose_position = "REST"
    embedded = {"path_mode": "COPY", "embed_textures": True}
    export(filepath=str(tmp_path / "Hero.fbx"), bake_anim=False, add_leaf_bones=False, **embedded)
    return tmp_path


def test_the_tutorial_leads_from_fbx_files_to_a_character_that_plays(window, downloads):
    run = window("tutorial_scenario:from_fbx_to_a_game", size=(1500, 860), downloads=str(downloads))
    character = load_character(run.folder / "Resources" / "Models" / "Hero")
    assert {clip.name: round(clip.seconds, 3) for clip in character.clips} == {"Idle": 4, "Walk": 1, "Attack": 1}
    assert character.meshes[0].positions[:, 2].max() == pytest.approx(1.8, abs=1e-4)
    animator, states = Animator(character), []
    for name, value in (("Speed", 0), ("Speed", 1), ("Speed", 0), ("Attack", True), ("Attack", False)):
        animator.set(name, value)
        animator.step(0.6)
        states.append(animator.state(0))
    assert states == ["Idle", "Walk", "Idle", "Attack", "Idle"]
    picture = run.folder / "game.png"
    command.python(ROOT / "examples" / "game.py", run.folder / "Resources" / "Models" / "Hero", "--picture", picture)
    assert len(Image.open(picture).getcolors(1 << 24)) > 100


def test_the_sample_opens_previews_and_drives(window):
    assert window("tutorial_scenario:the_sample", size=(1500, 860)).result == ["Attack", "Idle", "Jump", "Walk"]
