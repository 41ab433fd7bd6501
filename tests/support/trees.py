"""A graph that uses every feature, and a small rig to play it."""

from blender_animator.model.graph import (
    ANY_STATE,
    BlendChild,
    Blending,
    BlendTree,
    ClipMotion,
    Comparison,
    Condition,
    DistanceMode,
    DistanceMotion,
    Event,
    Graph,
    Layer,
    MatchingMotion,
    Parameter,
    ParameterKind,
    State,
    Target,
    Transition,
)

CLIPS = ("Idle", "Walk", "Run", "Jump")
BONES = {"Hips": None, "Spine": "Hips", "Arm": "Spine", "Leg": "Hips"}


def full_graph():
    walk = ClipMotion("Walk", (Event(0.25, "Player::Step"), Event(0.75, "Player::Step")))
    gaits = (BlendChild(walk, (1.5, 0.0)), BlendChild(ClipMotion("Run"), (4.0, 0.0)))
    ways = (*gaits, BlendChild(ClipMotion("Idle"), (0.0, -1.0)))
    states = (
        State("idle", "Idle", ClipMotion("Idle")),
        State("move", "Move", BlendTree(("speed",), gaits), speed=1.1, speed_parameter="pace", position=(300, 0)),
        State("strafe", "Strafe", BlendTree(("speed", "pace"), ways), position=(600, 0)),
        State("jump", "Jump", ClipMotion("Jump"), loop=False, position=(0, 200)),
        State("stop", "Stop", DistanceMotion(walk, DistanceMode.ADVANCE), position=(300, 200)),
        State("match", "Match", MatchingMotion("Ground"), position=(600, 200)),
    )
    fast = Condition("speed", Comparison.GREATER, 0.1)
    transitions = (
        Transition("go", "idle", "move", (fast,), has_exit_time=False),
        Transition("leap", ANY_STATE, "jump", (Condition("jump"),), False, duration=0.1, to_self=True),
        Transition("brake", "move", "stop", (Condition("speed", Comparison.LESS, 0.1),), interruptible=True),
        Transition("aim", "move", "strafe", (Condition("armed"), Condition("weapon", Comparison.NOT_EQUAL, 2))),
        Transition("land", "jump", "idle", exit_time=0.9, offset=0.2, duration=0),
        Transition("rest", "stop", "idle"),
        Transition("free", "strafe", "match", exit_time=2.5),
    )
    wave = (State("wave", "Wave", ClipMotion("Jump")),)
    return Graph(
        (
            Layer("ground", "Ground", states, transitions, "idle"),
            Layer("upper", "Upper", wave, (Transition("again", "wave", "wave"),), "wave", 0.7, True, ("Spine", "Arm")),
        ),
        (
            Parameter("speed", "Speed", ParameterKind.FLOAT, 0.0, "speed"),
            Parameter("pace", "Pace", ParameterKind.FLOAT, 1.0),
            Parameter("weapon", "Weapon", ParameterKind.INT, 3),
            Parameter("armed", "Armed", ParameterKind.BOOL, 1),
            Parameter("jump", "Jump", ParameterKind.TRIGGER),
        ),
        Blending.LOCAL,
        root_motion=True,
        target=Target.CLASSIC,
    )


def add_rig(bpy, clips=CLIPS):
    """An active rig with a box on each bone, and actions over frames 1 to 21 that bend it in different ways."""
    from blender_animator.scene.versions import new_fcurve

    rig = bpy.data.objects.new("Hero", bpy.data.armatures.new("Hero"))
    bpy.context.scene.collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    heads = {"Hips": (0, 0, 1), "Spine": (0, 0, 1.5), "Arm": (0.5, 0, 2), "Leg": (0.3, 0, 0.3)}
    bpy.ops.object.mode_set(mode="EDIT")
    for name, parent in BONES.items():
        bone = rig.data.edit_bones.new(name)
        bone.head = heads[name]
        bone.tail = (*heads[name][:2], heads[name][2] + 0.5)
        bone.parent = rig.data.edit_bones.get(parent or "")
    bpy.ops.object.mode_set(mode="OBJECT")
    for name, (x, y, z) in heads.items():
        bpy.ops.mesh.primitive_cube_add(size=0.45, location=(x, y, z + 0.25))
        box = bpy.context.object
        box.parent = rig
        box.vertex_groups.new(name=name).add(range(8), 1, "REPLACE")
        box.modifiers.new("Armature", "ARMATURE").object = rig
    bpy.context.view_layer.objects.active = rig
    actions = {}
    for place, name in enumerate(clips):
        action = actions[name] = bpy.data.actions.new(name)
        action.use_fake_user = True
        for bone, index in (("Hips", 3), ("Spine", 1 + place % 3)):
            curve = new_fcurve(action, rig, f'pose.bones["{bone}"].rotation_quaternion', index, bone)
            for frame, value in ((1, 0.0), (11, 0.1), (21, 0.0)):
                curve.keyframe_points.insert(frame, value + 0.4 * (place % 4))
    return rig, actions
