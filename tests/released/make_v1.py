"""Made everything in v1/. That stands for what users have stored, so never make it again with later code.

It runs in the release's own checkout, on the oldest supported Blender, so that every later one opens the .blend:

    git worktree add ../v1 e158a5f
    cp -r tests/released ../v1/tests/
    blender --background --factory-startup --python-exit-code 1 --python ../v1/tests/released/make_v1.py
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import bpy
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))
import blender_animator  # noqa: E402
from tests.released.playing import TRACES, contents, load  # noqa: E402
from tests.released.stored import stored_values  # noqa: E402
from tests.support import command  # noqa: E402

RELEASE = "e158a5f"
V1 = ROOT / "tests" / "released" / "v1"
# The sample's actions that stay: the first and last frame kept, and the frames between keys.
ACTIONS = {
    "Idle": (0, 120, 12),
    "Walk": (0, 999, 2),
    "Run": (0, 999, 2),
    "Attack": (0, 999, 3),
    "WalkStart": (6, 54, 2),
    "WalkStop": (26, 74, 2),
    "WalkTurnLeft": (18, 66, 2),
}


def fill(owner, **values):
    """A dict fills a group, and a list of dicts a collection."""
    for name, value in values.items():
        if isinstance(value, dict):
            fill(getattr(owner, name), **value)
        elif isinstance(value, list):
            for item in value:
                fill(getattr(owner, name).add(), **item)
        else:
            setattr(owner, name, value)
    return owner


def action(name):
    return bpy.data.actions[name]


def link(obj):
    bpy.context.scene.collection.objects.link(obj)
    return obj


def small_sample():
    """The sample character with fewer actions and keys."""
    bpy.context.scene.render.fps = 30
    bpy.ops.blender_animator.add_sample()
    rig = bpy.context.object
    (body,) = rig.children
    for group in ("blender_animator", "blender_animator_locomotion"):
        rig.property_unset(group)
    bpy.data.batch_remove([*bpy.data.node_groups, *(it for it in bpy.data.actions if it.name not in ACTIONS)])
    for name, keys in ACTIONS.items():
        thin(action(name), *keys, pace=4 if name == "Idle" else 1)
    marker = action("Attack").pose_markers.new("Player::Shout")
    marker.frame = 8
    return rig, body


def thin(it, first, last, every, pace):
    start, end = it.frame_range
    last = min(last, round(end - start))
    frames = [*range(first, last, every), last]
    for curve in it.fcurves:
        keys = [((frame - first) / pace, curve.evaluate(start + frame)) for frame in frames]
        curve.keyframe_points.clear()
        for frame, value in keys if np.ptp(keys, axis=0)[1] > 1e-6 else keys[:1]:
            curve.keyframe_points.insert(frame, value).interpolation = "LINEAR"
    it.use_frame_range = False
    for key in list(it.keys()):  # such as the rate that it was made at
        del it[key]


def add_rig(sample, name, exported, **settings):
    rig, body = (link(it.copy()) for it in sample)
    rig.name, body.name, body.parent, body.modifiers[0].object = f"{name} Rig", f"{name} Body", rig, rig
    if not settings.get("detail_levels"):  # those are made only for a mesh that has faces to spare
        body.data = body.data.copy()
        body.modifiers.new("Fewer", "DECIMATE").ratio = 0.12
        body.modifiers.move(1, 0)
        bpy.context.view_layer.objects.active = body
        bpy.ops.object.modifier_apply(modifier="Fewer")
    rest = [it for it in ACTIONS if it not in exported]
    clips = [{"action": action(it), "export": it in exported} for it in (*exported, *rest)]
    fill(rig.blender_animator, clips=clips, directory="//export", model_name=name, **settings)
    return rig


def add_graph(name, parameters=(), **settings):
    tree = fill(bpy.data.node_groups.new(name, "BlenderAnimatorTree"), is_layer=name.startswith("."))
    tree.nodes.new("BlenderAnimatorEntry").location = -250, 0
    tree.nodes.new("BlenderAnimatorAnyState").location = -250, -150
    tree.update()
    rows = [dict(zip(("name", "kind", "default", "source"), row, strict=False)) for row in parameters]
    return fill(tree, parameters=[{"uid": row["name"].lower()} | row for row in rows], **settings)


def use(graph, name):
    return {key: getattr(graph.parameters[name], key) for key in ("uid", "name", "kind", "default", "source")}


def clip(name, *events, **settings):
    return {"action": action(name), "events": [{"time": time, "function": it} for time, it in events], **settings}


def add_state(tree, name, **settings):
    place = len(tree.nodes) - 2
    node = tree.nodes.new("BlenderAnimatorState")
    fill(node, name=name[:20], title=name, uid=name[:20].lower(), location=(220 * place, -90 * (place % 2)), **settings)
    if not place:
        tree.nodes["Entry"].target = node.uid


def connect(tree, source, target, *conditions, graph=None, **settings):
    rank = sum(len(getattr(node, "transitions", ())) for node in tree.nodes)
    rows = [{"parameter": use(graph or tree, name), "comparison": how, "value": it} for name, how, it in conditions]
    settings = {"has_exit_time": "exit_time" in settings, "rank": rank, "conditions": rows} | settings
    return fill(
        tree.nodes[source].transitions.add(), uid=f"{source}-{target}".lower(), target=target.lower(), **settings
    )


def add_classic(sample):
    """Matrix blending, within what the classic engine plays."""
    graph = add_graph("Classic", [("Speed", "FLOAT", 0.05), ("Weapon", "INT", 1)], target="CLASSIC", blending="MATRIX")
    add_state(graph, "Idle", clip=clip("Idle"))
    add_state(graph, "Walk", clip=clip("Walk", (0.3, "Player::Step"), (0.79, "Player::Step")), speed=0.9)
    add_state(graph, "Attack", clip=clip("Attack", (0.49, "Player::Hit")), loop=False)
    connect(graph, "Idle", "Walk", ("Speed", "GREATER", 0.1), duration=0.25, offset=0.125)
    connect(graph, "Walk", "Idle", ("Speed", "LESS", 0.1), duration=0.4)
    connect(graph, "Walk", "Attack", ("Weapon", "EQUALS", 2), duration=0.15)
    connect(graph, "Attack", "Walk", exit_time=0.85, duration=0.2)
    connect(graph, "Idle", "Attack", ("Weapon", "NOT_EQUAL", 0), mute=True)
    graph.source_folder = "//game/Source"
    rig = add_rig(
        sample,
        "Classic",
        ("Walk", "Attack", "Idle"),
        graph=graph,
        order_is_set=True,
        sample_rate=10,
        unit_scale=0.9,
        bones="WEIGHTED",
        kept_bones=[{"bone": "Root"}],
        mesh_dialect="name-first",
        clip_dialect="no-duration",
        keep_materials=True,
        ascii_names=False,
        check=True,
        max_bones=64,
        active_clip=2,
    )
    rig.blender_animator_game.object_name = "Player One"
    fill(rig.blender_animator_preview, classic=True, classic_fps=50, count=3, layout="SCATTER", coloring="WEIGHTS")
    prop = link(bpy.data.objects.new("Left Out", sample[1].data))
    prop.parent, prop.blender_animator.export_mesh = rig, False
    return rig


def add_layered(sample):
    """Local blending, with root motion, both kinds of tree and both kinds of layer."""
    parameters = [("Speed", "FLOAT", 0.6), ("Side", "FLOAT", 0.35), ("Pace", "FLOAT", 1.2), ("Stance", "INT")]
    parameters += [("Armed", "BOOL", 1), ("Swing", "TRIGGER")]
    graph = add_graph("Layered", parameters, blending="LOCAL", root_motion=True, active_parameter=3)
    speed, side, pace = (use(graph, name) for name in ("Speed", "Side", "Pace"))
    line = [
        clip("Idle", position=(0, 0)),
        clip("Walk", (0.26, "Player::Step"), position=(1.4, 0)),
        clip("Run", (0.39, "Player::Stride"), position=(3.8, 0)),
    ]
    plane = [
        clip("Idle", position=(0, -0.5)),
        clip("WalkTurnLeft", (0.41, "Player::Lean"), position=(1, 3.5)),
        clip("Walk", position=(-1, 1.5)),
        clip("Run", position=(-0.5, 4)),
    ]
    add_state(graph, "Move", motion="BLEND_1D", blend_x=speed, children=line, speed=1.1, speed_parameter=pace)
    add_state(graph, "Strafe", motion="BLEND_2D", blend_x=side, blend_y=speed, children=plane)
    long_name = "Turn to the left while walking, under a name that is too long for a node's label"
    add_state(graph, long_name, clip=clip("WalkTurnLeft"), speed=1.3)
    turn = long_name[:20]
    connect(graph, "Move", "Strafe", ("Stance", "EQUALS", 1), duration=0.45, offset=0.2)
    connect(graph, "Strafe", "Move", ("Stance", "GREATER", 1), rank=9)  # the next one is tried first
    connect(graph, "Strafe", turn, ("Stance", "NOT_EQUAL", 1), ("Side", "LESS", -0.25), duration=0.35)
    last = connect(graph, turn, "Move", ("Stance", "LESS", 1), exit_time=1.65, duration=0.25, select=True)

    arms = add_graph(".Arms")
    add_state(arms, "Rest")
    add_state(arms, "Swing", clip=clip("Attack", (0.43, "Player::Hit"), use_markers=False), loop=False)
    swing = ("Swing", "EQUALS", 1), ("Armed", "EQUALS", 1)
    connect(arms, "Any State", "Swing", *swing, graph=graph, duration=0.6, interruptible=True, to_self=True)
    connect(arms, "Swing", "Rest", exit_time=0.9, duration=0.2)
    breath = add_graph(".Breath")
    add_state(breath, "Flinch", clip=clip("Attack"), speed=0.45)
    mask = [{"name": "Chest"}, {"name": "UpperArm.R", "children": True}]
    graph.layers[0].name = "Legs"
    layers = [
        {"uid": "arms", "tree": arms, "name": "Arms", "weight": 0.8, "use_mask": True, "mask": mask, "active_bone": 1},
        {"uid": "breath", "tree": breath, "name": "Breath", "weight": 0.3, "mode": "ADDITIVE"},
    ]
    fill(graph, layers=layers)
    for node in graph.nodes:
        node.select = False
    graph.active_transition, last.select = last.uid, True

    rig = add_rig(
        sample,
        "Layered",
        ("Idle", "Walk", "Run", "Attack", "WalkTurnLeft"),
        graph=graph,
        sample_rate=10,
        detail_levels=True,
        single_material=True,
        atlas_size=256,
        bones="ALL",
        mesh_dialect="parts-named",
        clip_dialect="multi",
    )
    fill(rig.blender_animator.clips[2], in_place=True, chosen=False, slot="OBLayered Rig")
    spots = link(bpy.data.objects.new("Spots", bpy.data.meshes.new("Spots")))
    spots.data.from_pydata([(2, 0, 0), (4, 0, 0), (2, 2, 0), (4, 2, 0)], [], [])
    fill(rig.blender_animator_preview, count=4, layout="POINTS", points=spots, spacing=1.5, seed=7, coloring="DETAIL")
    fill(rig.blender_animator_preview, vary_phase=0.5, vary_speed=0.2, vary_heading=0.3, vary_parameters=0.4, watched=2)
    fill(rig.blender_animator_preview, watched_only=True, time_scale=0.75, use_detail=False, show_skeleton=True)
    fill(rig.blender_animator_preview, show_texture=True, show_statistics=False)
    return rig


def add_mover(sample):
    """Motion matching and distance matching. Its frame limit is low, so its locomotion file holds long takes."""
    parameters = [("Attack", "TRIGGER"), ("Stopping", "BOOL", 0, "is_stopping"), ("Input", "BOOL", 0, "has_input")]
    parameters += [("Gait", "INT", 1, "gait"), ("Speed", "FLOAT", 0, "speed"), ("Stance", "INT", 0, "stance")]
    graph = add_graph("Mover", parameters, blending="LOCAL")
    add_state(graph, "Match", motion="MATCHING")
    add_state(graph, "Stop", motion="DISTANCE", distance_mode="TO_TARGET", clip=clip("WalkStop"), loop=False)
    add_state(graph, "Stand", motion="MATCHING", database="Still")
    add_state(graph, "Start", motion="DISTANCE", distance_mode="ADVANCE", clip=clip("WalkStart"), loop=False)
    add_state(graph, "Creep", motion="DISTANCE", distance_mode="SCALE_RATE", clip=clip("Walk"))
    add_state(graph, "Attack", clip=clip("Attack", (0.43, "Player::Hit")), loop=False)
    connect(graph, "Any State", "Attack", ("Attack", "EQUALS", 1), duration=0.1)
    connect(graph, "Match", "Stop", ("Stopping", "EQUALS", 1), ("Gait", "EQUALS", 0), duration=0.15)
    connect(graph, "Stop", "Stand", ("Speed", "LESS", 0.01), duration=0.2)
    connect(graph, "Stand", "Start", ("Input", "EQUALS", 1), duration=0.1)
    connect(graph, "Start", "Match", ("Speed", "GREATER", 1.7), duration=0.2)
    connect(graph, "Match", "Creep", ("Stance", "EQUALS", 1), duration=0.2)
    connect(graph, "Creep", "Match", ("Stance", "EQUALS", 0), duration=0.2)
    connect(graph, "Attack", "Match", exit_time=0.9, duration=0.1)
    rig = add_rig(sample, "Mover", tuple(ACTIONS), graph=graph, sample_rate=15, max_frames=8, mesh_dialect="aabb")

    path = link(bpy.data.objects.new("Path", bpy.data.curves.new("Path", "CURVE")))
    points = path.data.splines.new("POLY").points
    points.add(2)
    points.foreach_set("co", (0, 0, 0, 1, 0, -3, 0, 1, 3, -3, 0, 1))
    ledge = link(bpy.data.objects.new("Ledge", bpy.data.meshes.new("Ledge")))
    ledge.data.from_pydata([(-1, -1, 0.1), (-1, -2, 0.1), (1, -2, 0.1), (1, -1, 0.1)], [], [(0, 1, 2, 3)])
    preview = {"curve": path, "gait": "WALK", "wander_radius": 4, "obstacles": [{"object": None}, {"object": ledge}]}
    preview |= {"active_obstacle": 1, "floor": -0.05, "follow_view": False, "show_trajectories": False}
    fill(rig.blender_animator_locomotion, version=1, preview=preview, **numbers(), **tables())
    return rig


def numbers():
    movement = {"walk_speed": 1.35, "run_speed": 3.4, "sprint_speed": 3.9, "crouch_speed": 0.9, "sideways_share": 0.8}
    movement |= {"backward_share": 0.6, "acceleration": 2.5, "friction": 1.5, "braking": 1.75, "braking_friction": 0.5}
    movement |= {"turn_seconds": 0.5, "jump_speed": 3.5, "gravity": 11, "air_control": 0.4, "radius": 0.25}
    movement |= {"height": 1.7, "step_height": 0.28, "max_slope": 0.7}
    thresholds = {"moving_speed": 0.08, "starting_gain": 0.4, "pivot_angle": 1.6, "turn_in_place_angle": 0.75}
    thresholds |= {"spin_angle": 2.1, "heavy_landing_speed": 3, "landed_seconds": 0.45, "traversed_seconds": 0.2}
    matching = {"search_seconds": 0.15, "keep_bias": 0.2, "end_margin": 0.25, "blend_seconds": 0.35}
    matching |= {"drift_seconds": 0.3, "max_drift": 0.2, "foot_lock": False, "max_foot_stretch": 0.15}
    trajectory = {
        "history_seconds": 0.6,
        "prediction_seconds": 0.9,
        "idle": {"speed_scale": 0.9, "acceleration_scale": 1.2, "turn_scale": 0.8},
        "moving": {"speed_scale": 1.05, "acceleration_scale": 0.85, "turn_scale": 1.3},
    }
    bones = {"hips": "Hips", "left_foot": "Foot.L", "right_foot": "Foot.R", "left_toe": "Toe.L", "right_toe": "Toe.R"}
    return {"movement": movement, "thresholds": thresholds, "matching": matching, "trajectory": trajectory, **bones}


def tables():
    def times(*seconds):
        return [{"seconds": it} for it in seconds]

    def names(*databases):
        return [{"name": it} for it in databases]

    turn = {"action": action("WalkTurnLeft"), "mirror": True, "trim": True, "start": 8, "end": 44}
    resting = {"value": "has_input", "low": 1, "high": 1, "negate": True}
    slow = {"value": "speed", "low": 0.25, "high": 0.3, "use_low": False}
    fast = {"value": "future_speed", "low": 2.2, "high": 2.5, "use_high": False}
    return {
        "schema": [
            {"kind": "FOOT_POSITION", "weight": 0.6},
            {"kind": "FOOT_VELOCITY", "weight": 0.9},
            {"kind": "HIP_VELOCITY", "weight": 1.1},
            {"kind": "TRAJECTORY_POSITION", "weight": 1.4, "times": times(-0.2, 0.3, 0.6)},
            {"kind": "TRAJECTORY_FACING", "weight": 1.2, "times": times(0.3, 0.6)},
            {"kind": "BONE_POSITION", "weight": 0.2, "bone": "Hand.L"},
            {"kind": "BONE_VELOCITY", "weight": 0.1, "bone": "Head"},
        ],
        "databases": [
            {"name": "Still", "takes": [{"action": action("Idle")}]},
            {"name": "Slow", "takes": [{"action": action("Walk")}, turn], "active_take": 1},
            {"name": "Fast", "takes": [{"action": action("Run")}]},
        ],
        "rows": [
            {"name": "At rest", "tests": [resting, slow], "databases": names("Still")},
            {"name": "Hurrying", "tests": [fast], "databases": names("Fast", "Slow")},
        ],
        "fallback": names("Slow"),
        "markers": [
            {"action": action("WalkStart"), "kind": "START"},
            {"action": action("WalkStop"), "kind": "STOP", "automatic": False, "frame": 33},
            {"action": action("Walk"), "kind": "TRAVEL"},
        ],
        "active_feature": 4,
        "active_database": 1,
        "active_row": 1,
        "active_marker": 2,
    }


def add_spares():
    """The choices that no playable rig has room for."""
    first, second, third = (link(bpy.data.objects.new(f"Spare {number}", None)) for number in (1, 2, 3))
    fill(first.blender_animator, parts="CLIPS", mesh_dialect="parts")
    fill(second.blender_animator, parts="ANIMATOR")
    fill(first.blender_animator_locomotion, preview={"gait": "RUN", "use_floor": False, "show_match": False})
    fill(second.blender_animator_locomotion, preview={"gait": "SPRINT"}, markers=[{"kind": "AUTO"}, {"kind": "PIVOT"}])
    # Blender stores an enum's number, and only once it has been set.
    fill(third.blender_animator, parts="EVERYTHING", bones="DEFORM", mesh_dialect="standard", clip_dialect="standard")
    fill(third.blender_animator_preview, layout="GRID", coloring="MATERIAL")
    fill(third.blender_animator_locomotion, preview={"gait": "MIXED"})
    draft = add_graph("Draft", target="FULL")
    add_state(draft, "Lost", motion="CLIP", clip={"missing": "Somersault"})
    draft.layers[0].mode = "OVERRIDE"
    return draft


def forget_folders():
    """Blender's factory scene names folders of the machine that it runs on."""
    bpy.context.scene.render.filepath = "//"
    for space in (space for screen in bpy.data.screens for area in screen.areas for space in area.spaces):
        if space.type == "FILE_BROWSER" and space.params:
            space.params.directory = b"//"


def skin_vertices(rig):
    """For each bone, the vertex furthest from its head among those that follow it most."""
    body = next(it for it in rig.children if it.blender_animator.export_mesh)
    owned = {}
    for vertex in body.data.vertices:
        strongest = max(vertex.groups, key=lambda it: it.weight)
        owned.setdefault(body.vertex_groups[strongest.group].name, []).append(vertex.co)
    return {
        bone.name: [round(it * rig.blender_animator.unit_scale, 4) for it in furthest(owned[bone.name], bone)]
        for bone in rig.data.bones
        if bone.name in owned
    }


def furthest(points, bone):
    return max(points, key=lambda point: (point - bone.head_local).length)


def write_json(name, data):
    (V1 / "expected" / f"{name}.json").write_text(as_text(data) + "\n", encoding="utf-8")


def as_text(data, indent=""):
    """JSON with a line for each table of numbers, and for whatever else is short."""
    line, inner = json.dumps(data), indent + " "
    if not isinstance(data, dict | list) or len(line) <= 200 or '"' not in line:
        return line
    if isinstance(data, list):
        return "[\n" + ",\n".join(inner + as_text(it, inner) for it in data) + f"\n{indent}]"
    rows = (f"{inner}{json.dumps(key)}: {as_text(it, inner)}" for key, it in data.items())
    return "{\n" + ",\n".join(rows) + f"\n{indent}}}"


def rounded(data, digits=7):
    if isinstance(data, dict):
        return {key: rounded(it, 5 if key in ("skin", "attachments") else digits) for key, it in data.items()}
    if isinstance(data, list):
        return [rounded(it, digits) for it in data]
    return round(data, digits) + 0.0 if isinstance(data, float) else data


def record(vertices):
    write_json("stored", stored_values(bpy, V1 / "promises.txt"))
    models = {}
    for name, points in vertices.items():
        folder = V1 / "export" / "Models" / name
        facts = json.loads(command.blender_animator("inspect", folder, "--json").stdout)
        del facts["file"]
        models[name] = {"contents": contents(load(folder)), "inspect": facts, "vertices": points}
    write_json("models", rounded(models))
    for name, (model, play) in TRACES.items():
        write_json(name, rounded(play(load(V1 / "export" / "Models" / model), vertices[model])))


def main():
    env = {name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"}  # that is Blender's
    if subprocess.run(["git", "diff", "--quiet", RELEASE, "--", "blender_animator"], cwd=ROOT, env=env).returncode:
        sys.exit(f"Run this in a checkout of {RELEASE}.")
    shutil.rmtree(V1, ignore_errors=True)
    (V1 / "expected").mkdir(parents=True)
    shutil.copy(ROOT / "tests" / "promises.txt", V1)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.preferences.filepaths.save_version = 0
    blender_animator.register()

    sample = small_sample()
    rigs = [add(sample) for add in (add_classic, add_layered, add_mover)]
    bpy.data.batch_remove(sample)
    draft, scene = add_spares(), bpy.context.scene
    fill(scene.blender_animator_game, folder="//game", descriptors="//game/Descriptors", scene_file="//game/level.xml")
    forget_folders()
    bpy.ops.wm.save_as_mainfile(filepath=str(V1 / "sample.blend"), compress=True)  # so that // means something
    for rig in rigs:
        bpy.context.view_layer.objects.active = rig
        assert bpy.ops.blender_animator.export_again() == {"FINISHED"}
    for node in draft.nodes:  # last, because the next edit of the graph clears it
        node.copied = True
    bpy.ops.wm.save_mainfile(compress=True)
    record({rig.blender_animator.model_name: skin_vertices(rig) for rig in rigs})


if __name__ == "__main__":
    main()
