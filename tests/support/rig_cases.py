"""Ways in which real scenes differ from a plain one. Each changes a Puppet, and any of them can be combined."""

import math

import bpy  # it makes Blender's other modules importable

# isort: split
import bmesh
from mathutils import Matrix

from blender_animator.scene.versions import HAS_SLOTS, assign_action, fcurves_of

from .rigs import add_action, add_bones, add_object, add_prop, add_skin, animate, boxes, changed, edit_bone, key, turn

CASES = {}


def case(function):
    CASES[function.__name__] = function
    return function


@case
def small_and_turned(p):
    changed(p.rig, scale=(0.01, 0.01, 0.01), rotation_euler=(math.pi / 2, 0, 0))


@case
def under_a_stretched_empty(p):
    p.rig.parent = add_object("Holder", scale=(1.5, 0.7, 1.1), rotation_euler=(0.2, 0.3, 0.4), location=(1, 0, 0))
    p.rig.matrix_parent_inverse = Matrix.Rotation(0.5, 4, "Y")


@case
def under_a_moving_empty(p):
    p.rig.parent = add_object("Cart")
    animate(p.rig.parent, "location", {0: (0, 0, 0), 9: (1, 0.5, 0)})


@case
def mirrored_rig(p):
    p.rig.scale.x *= -1


@case
def delta_transform(p):
    changed(p.rig, delta_location=(0.1, 0, 0), delta_rotation_euler=(0, 0, 1))


@case
def offset_mesh(p):
    changed(p.body, location=(0.2, 0.1, -0.1), rotation_euler=(0.1, 0, 0.3))


@case
def mirrored_mesh(p):
    p.body.scale.x *= -1


@case
def keyed_object(p):
    p.key(None, "location", {1: (0.3, 0, 0), 7: (1, 2, 0.5)})
    p.key(None, "rotation_euler", {1: (0, 0, 0.4), 7: (0.3, 0, 2)})


@case
def object_that_grows_from_nothing(p):
    p.key(None, "scale", {1: (0, 0, 0), 5: tuple(p.rig.scale)})


@case
def mesh_that_is_no_child(p):
    p.body.parent = None


@case
def second_mesh_that_is_no_child(p):
    add_skin(p.rig, "Coat", (0, 0.2, 0)).parent = None


@case
def skinned_mesh_on_a_bone(p):
    changed(add_skin(p.rig, "Cape", (0, 0.3, 0)), parent_type="BONE", parent_bone="spine")


@case
def keyed_skinned_mesh(p):
    animate(p.body, "location", {0: (0, 0, 0), 9: (0.3, 0, 0.2)})


@case
def armature_as_parent_type(p):
    shirt = changed(add_skin(p.rig, "Shirt", (0, -0.2, 0)), parent_type="ARMATURE")
    shirt.modifiers.clear()


@case
def inverse_kinematics(p):
    p.constrain("shin", "IK", p.add_control("foot target", (0.1, 0, 0.1)), chain_count=2)


@case
def target_outside_the_rig(p):
    target = add_object("Look")
    animate(target, "location", {0: (1, 0, 2), 9: (-1, 1, 1)})
    p.constrain("spine", "DAMPED_TRACK", target=target)


@case
def spline_ik(p):
    path = bpy.data.curves.new("Path", "CURVE")
    path.dimensions = "3D"
    spline = path.splines.new("POLY")
    spline.points.add(2)
    spline.points.foreach_set("co", (0.1, 0, 1.4, 1, 0.5, 0.3, 1.6, 1, 1.0, 0, 1.2, 1))
    curve = add_object("Path", path)
    animate(curve, "rotation_euler", {0: (0, 0, 0), 9: (0.2, 0, 1)})
    p.constrain("hand", "SPLINE_IK", target=curve, chain_count=2)


@case
def stretch_to(p):
    p.constrain("arm", "STRETCH_TO", p.add_control("reach", (0.5, 0, 1.4), "spine"))


def _drive(p, expression, **target):
    driver = p.rig.pose.bones["leg"].driver_add("location", 0).driver
    driver.expression = expression
    variable = changed(driver.variables.new(), name="x")
    changed(variable.targets[0], **target)


@case
def driver_on_a_keyed_property(p):
    p.rig.pose.bones["hips"]["spread"] = 0.25
    _drive(p, "x * 0.3", id=p.rig, data_path='pose.bones["hips"]["spread"]')
    p.key("hips", '["spread"]', {1: 0.5, 7: 1})
    add_action(p.rig, "Unspread", ["leg"])


@case
def driver_on_the_scene(p):
    _drive(p, "x * 0.03", id_type="SCENE", id=bpy.context.scene, data_path="frame_current")


@case
def control_between_deform_bones(p):
    edit_bone(p.rig, "arm", use_connect=False, parent=p.add_control("shoulder", (0.05, 0, 1.45), "spine"))


@case
def stretched_parent(p):
    p.key("spine", "scale", {1: (1, 1, 1), 4: (0.6, 1.8, 0.9), 7: (1.2, 0.5, 1)})


def _inherit_scale(mode):
    def change(p):
        stretched_parent(p)
        p.rig.data.bones["arm"].inherit_scale = p.rig.data.bones["hand"].inherit_scale = mode

    CASES[f"inherit_scale_{mode.lower()}"] = change


for _mode in ("FIX_SHEAR", "ALIGNED", "AVERAGE", "NONE", "NONE_LEGACY"):
    _inherit_scale(_mode)


@case
def no_inherited_rotation(p):
    p.rig.data.bones["leg"].use_inherit_rotation = False


@case
def location_not_local(p):
    p.rig.data.bones["hips"].use_local_location = False


@case
def connected_bone_with_location_keys(p):
    edit_bone(p.rig, "hand", use_connect=True)
    p.key("hand", "location", {1: (0, 0, 0), 7: (0.3, 0.2, 0.1)})


@case
def negative_bone_scale(p):
    p.key("leg", "scale", {1: (-1, 1, 1), 7: (-1.5, 1, 0.5)})


@case
def bone_scaled_to_zero(p):
    p.key("arm", "scale", {1: (1, 1, 1), 3: (0, 0, 0), 5: (0, 0, 0), 6: (1e-7, 1e-7, 1e-7), 7: (1e-3, 1e-3, 1e-3)})


@case
def bone_flattened(p):
    p.key("hips", "scale", {1: (1, 1, 1), 3: (1, 0, 1), 5: (0, 1, 0), 7: (1, 1e-4, 1)})


@case
def child_that_outlives_its_parent(p):
    bone_scaled_to_zero(p)
    p.rig.data.bones["hand"].inherit_scale = "NONE"


@case
def euler_orders(p):
    for bone, order in zip(
        ("hips", "spine", "arm", "hand", "leg", "shin"), ("XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"), strict=True
    ):
        p.rig.pose.bones[bone].rotation_mode = order
        p.key(bone, "rotation_euler", {1: (0.1, 0.5, -0.3), 7: (-0.7, 0.2, 0.9)})


@case
def axis_angle(p):
    p.rig.pose.bones["arm"].rotation_mode = p.rig.pose.bones["leg"].rotation_mode = "AXIS_ANGLE"
    p.key("arm", "rotation_axis_angle", {1: (0.5, 0, 0, 0), 4: (1, 2, 1, 0), 7: (-2, 0, 1, 3)})
    p.key("leg", "rotation_axis_angle", {1: 0.2, 7: 1.5})


@case
def quaternions_not_unit(p):
    p.key("spine", "rotation_quaternion", {1: (2, 0.5, 0, 0), 4: (0, 0, 0, 0), 7: (-0.3, 0, 0.1, 0.1)})


@case
def mixed_interpolation(p):
    p.key("arm", "rotation_quaternion", {1: turn(0), 3.5: turn(1), 7: turn(0, 1)}, interpolation="CONSTANT")
    p.key("hand", "rotation_quaternion", {2: turn(0), 6: turn(1, 1)}, interpolation="BOUNCE", easing="EASE_IN")
    p.key("leg", "rotation_quaternion", {2.5: turn(0), 5.25: turn(1)}, interpolation="LINEAR")
    for curve in p.key("shin", "location", {3: (0, 0, 0), 5: (0.1, 0, 0.1)}, interpolation="LINEAR"):
        curve.extrapolation = "LINEAR"


@case
def curve_modifiers(p):
    x, y, _ = p.key("spine", "location", {1: (0, 0, 0), 3: (0.1, 0.1, 0)})
    x.modifiers.new("CYCLES")
    y.modifiers.new("NOISE").strength = 0.2


@case
def muted_curve(p):
    p.key("leg", "scale", {1: (2, 2, 2), 7: (3, 3, 3)})[1].mute = True


@case
def muted_group(p):
    next(curve for curve in fcurves_of(p.action, p.rig) if '"shin"' in curve.data_path).group.mute = True


@case
def two_full_turns(p):
    p.rig.pose.bones["hand"].rotation_mode = "XYZ"
    p.key("hand", "rotation_euler", {1: (0, 0, 0), 7: (0, 4 * math.pi, 0)}, interpolation="LINEAR")


@case
def curves_of_deleted_bones(p):
    p.key(None, 'pose.bones["gone"].location', {1: (0, 0, 0), 7: (1, 1, 1)})


@case
def actions_keying_different_bones(p):
    add_action(p.rig, "Arms", ["arm", "hand"])
    add_action(p.rig, "Legs", ["leg"])
    p.rig.pose.bones["shin"].location = (0.3, 0.3, 0.3)


@case
def action_only_in_the_nla(p):
    action = changed(add_action(p.rig, "Stashed", ["spine"]), use_fake_user=False)
    changed(p.rig.animation_data.nla_tracks.new().strips.new("Strip", 2, action), scale=2, blend_type="ADD")
    changed(p.rig.animation_data, action_influence=0.5, action_blend_type="COMBINE")


@case
def slots_with_other_names(p):
    action = bpy.data.actions.new("Slotted")
    if HAS_SLOTS:
        key(action, add_object("Lamp"), "location", {1: (0, 0, 0), 7: (5, 5, 5)})
    key(action, p.rig, "location", {1: (0, 0, 0), 7: (0.2, 0, 0.1)}, "arm")
    if HAS_SLOTS:
        action.slots[1].name_display = "Old Name"
    action.use_fake_user = True


@case
def single_pose(p):
    add_action(p.rig, "Pose", frames=[3])


@case
def odd_ranges(p):
    add_action(p.rig, "Late", frames=[5, 9])
    add_action(p.rig, "Early", frames=[-4, -1.5, 1.25])
    changed(add_action(p.rig, "Trimmed"), use_frame_range=True, frame_start=3, frame_end=9)


@case
def ntsc_rate(p):
    changed(bpy.context.scene.render, fps=30, fps_base=1.001)


@case
def halved_rate(p):
    bpy.context.scene.render.fps_base = 2


@case
def weights_that_do_not_sum_to_one(p):
    for vertex, factor in zip(p.body.data.vertices, [0.3, 1] * 99, strict=False):
        for group in vertex.groups:
            group.weight *= factor
    p.body.vertex_groups["leg"].add([1, 3], 0.8, "REPLACE")


@case
def unweighted_vertices(p):
    for group in p.body.vertex_groups:
        group.remove([8, 9, 30])
    p.body.vertex_groups["arm"].add([30], 0.00005, "REPLACE")


@case
def groups_that_are_not_deform_bones(p):
    for name in ("Paint", p.add_control("idle control", (1, 1, 1))):
        p.body.vertex_groups.new(name=name).add(range(20), 0.9, "REPLACE")


@case
def masked_armature_modifier(p):
    p.body.vertex_groups.new(name="Mask").add(range(10, 30), 0.7, "REPLACE")
    changed(p.body.modifiers["Armature"], vertex_group="Mask", invert_vertex_group=True)


@case
def disabled_armature_modifier(p):
    add_skin(p.rig, "Frozen", (0.5, 0, 0)).modifiers[0].show_viewport = False


@case
def prop_on_a_bone(p):
    add_prop(p.rig, "hand", "Sword", scale=(1, -2, 0.5))


@case
def prop_on_a_control_bone(p):
    add_prop(p.rig, p.add_control("holder", (0.5, 0.5, 1)), "Lantern")


@case
def prop_with_relative_parenting(p):
    p.rig.data.bones["shin"].use_relative_parent = True
    add_prop(p.rig, "shin", "Boot")


@case
def prop_through_an_empty(p):
    socket = add_object("Socket", None, p.rig, parent_type="BONE", parent_bone="spine", scale=(1, 2, 1))
    add_object("Hat", boxes("Hat", [(0, 0, 0)]), socket, rotation_euler=(0.5, 0.5, 0))


@case
def prop_on_the_armature_object(p):
    add_prop(p.rig, None, "Stand")


@case
def prop_held_by_a_constraint(p):
    shield = add_prop(p.rig, None, "Shield")
    changed(shield.constraints.new("COPY_TRANSFORMS"), target=p.rig, subtarget="arm")


@case
def prop_with_its_own_keys(p):
    animate(add_prop(p.rig, "hand", "Spinner"), "scale", {1: (0, 0, 0), 7: (1, 2, 1)})


@case
def prop_on_a_vertex(p):
    changed(
        add_object("Button", boxes("Button", [(0, 0, 0)]), p.body), parent_type="VERTEX", parent_vertices=(20, 0, 0)
    )


def _before_armature(obj, kind, **attributes):
    changed(obj.modifiers.new(kind.title(), kind), **attributes)
    obj.modifiers.move(len(obj.modifiers) - 1, 0)


@case
def mirror_modifier(p):
    add_bones(
        p.rig, {"ear.L": ((0.2, 0, 1.7), (0.3, 0, 1.9), "spine"), "ear.R": ((-0.2, 0, 1.7), (-0.3, 0, 1.9), "spine")}
    )
    p.key("ear.R", "rotation_quaternion", {1: turn(0), 7: turn(1)})
    ears = add_object("Ears", boxes("Ears", [(0.25, 0, 1.8)]), p.rig)
    ears.vertex_groups.new(name="ear.L").add(range(8), 1, "REPLACE")
    ears.vertex_groups.new(name="ear.R")
    ears.modifiers.new("Armature", "ARMATURE").object = p.rig
    _before_armature(ears, "MIRROR")


@case
def subdivision_first(p):
    _before_armature(p.body, "SUBSURF", levels=1)


@case
def still_shape_key(p):
    p.body.shape_key_add(name="Basis")
    changed(p.body.shape_key_add(name="Fat"), value=0.5).data[0].co.x -= 0.1


@case
def ngons_and_loose_parts(p):
    made = bmesh.new()
    bmesh.ops.create_cone(made, cap_ends=True, segments=7, radius1=0.1, radius2=0.06, depth=0.2)
    made.verts.new((3, 3, 3))
    drum = add_prop(p.rig, "leg", "Drum")
    made.to_mesh(drum.data)
    made.free()
    drum.data.uv_layers.new()
    add_object("Widget", bpy.data.meshes.new("Widget"), p.rig)


@case
def posed_without_an_action(p):
    assign_action(p.rig, None)
    p.rig.pose.bones["arm"].rotation_quaternion = turn(1, 1)


@case
def rest_position_on(p):
    p.rig.data.pose_position = "REST"


@case
def hidden_armature(p):
    p.rig.hide_viewport = True
