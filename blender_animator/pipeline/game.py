"""To and from the game: where an export goes, and Animators from the game's files."""

from pathlib import Path

import bpy
from bpy.types import NodeTree, Object, Scene

from ..formats.export.game import game_folders, game_root_of
from ..formats.folder.layout import Game
from ..formats.load.graphs import chosen_animator, graph_for_clips, is_graph_file
from ..model.errors import AnimatorError, Report
from ..model.graph import clip_motions
from ..model.names import listed
from ..nodes.build import build_tree
from ..nodes.lookup import graph_of
from ..scene.properties.export import set_clip_order, settings_of
from ..scene.properties.game import game_object_of, game_of, require_known_game
from ..scene.properties.rigs import actions_by_clip
from ..scene.properties.saved import saved_path
from ..scene.write.state import all_or_nothing
from .export.namesakes import name_of, require_own_name


def game_target(model: Object, scene: Scene) -> tuple[Path, str, Game]:
    """The game's Resources folder, the model's name, and the game's other places."""
    require_known_game(scene, model)
    settings = game_of(scene)
    folder = saved_path(settings.folder)
    if folder is None:
        raise AnimatorError("The game's folder isn't set yet. Choose it in the Game panel.")
    resources, descriptors = game_folders(folder, saved_path(settings.descriptors))
    tree = graph_of(model)
    source = saved_path(tree.source_folder) if tree else None
    game = Game(descriptors, saved_path(settings.scene_file), game_object_of(model).object_name, source)
    require_own_name(model, in_any_folder=True)
    return resources, name_of(model), game


def import_animator(path: Path, rig: Object | None, report: Report, object_name: str = "") -> NodeTree:
    """Make the graph in a graph, Animator, scene or prefab file the rig's. `object_name` chooses among several."""
    scene = bpy.context.scene
    require_known_game(scene, rig)
    actions = actions_by_clip(rig) if rig else {}
    graph, order = graph_for_clips(path, list(actions), report, object_name, saved_path(game_of(scene).descriptors))
    owner = "" if is_graph_file(path) else chosen_animator(path, report, object_name).owner
    with all_or_nothing():
        tree = build_tree(graph, actions, owner or (rig.name if rig else path.name.partition(".")[0]))
    states = [state for layer in graph.layers for state in layer.states]
    report.note(f"Imported the Animator '{tree.name}', with {len(states)} states.")
    if rig is None:
        tree.use_fake_user = True
        report.warn(
            f"No armature is selected, so the states of '{tree.name}' have no actions. Select one to bind them."
        )
        return tree
    if missing := sorted({motion.clip for state in states for motion in clip_motions(state.motion)} - {"", *actions}):
        report.warn(
            f"'{rig.name}' has no action for {listed(missing)}. Import those clips, or choose actions for them."
        )
    settings = settings_of(rig)
    if settings.graph:
        settings.graph.use_fake_user = True
        report.note(f"'{rig.name}' now plays the imported graph. '{settings.graph.name}' is kept in the file.")
    settings.graph = tree
    if not settings.order_is_set:
        set_clip_order(rig, [actions[name] for name in order if name in actions])
    if owner:
        _remember_origin(path, owner, rig, scene)
    return tree


def _remember_origin(path: Path, owner: str, rig: Object, scene: Scene) -> None:
    """So that Export to Game puts the Animator back where it came from. Another game's settings stay."""
    settings, root = game_of(scene), game_root_of(path)
    if not settings.folder and root:
        settings.folder = str(root)
        settings.scene_file = settings.scene_file or str(path.absolute())
    if settings.scene_file and Path(bpy.path.abspath(settings.scene_file)).resolve() == path.resolve():
        game_object_of(rig).object_name = owner
