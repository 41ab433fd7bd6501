"""What belongs to a character without being its skinned child, and what doesn't belong."""

import numpy as np
import pytest

from blender_animator.model.errors import Report
from blender_animator.pipeline.export.job import export_character
from blender_animator.scene.properties.rigs import find_model
from blender_animator.scene.read.character import read_character
from tests.support.deformation import assert_sound, distance, enclosed_volume, static_points
from tests.support.rigs import Puppet, activate, add_material, add_object, add_prop, add_skin, animate, boxes, changed
from tests.support.slots import add_bow, bend, clip_error, drawn_points, parents, play, slot

EXACT = 2e-5


def read(model):
    report = Report()
    return read_character(model, report), report.warnings


def box(name, parent=None, centre=(0, 0, 0)):
    return add_object(name, boxes(name, [centre]), parent)


@pytest.mark.parametrize("kind", ["CHILD_OF", "COPY_TRANSFORMS", "ARMATURE"])
@pytest.mark.parametrize("through_empty", [False, True])
def test_a_constraint_makes_a_follower(blender, kind, through_empty):
    puppet, holder = Puppet(), add_object("Holder") if through_empty else None
    sword = box("Sword", holder)
    constraint = (holder or sword).constraints.new(kind)
    changed(constraint.targets.new() if kind == "ARMATURE" else constraint, target=puppet.rig, subtarget="hand")
    activate(sword)
    assert find_model(blender.context) == puppet.rig
    character, warnings = read(puppet.rig)
    assert not warnings and len(character.skeleton) == 6 and clip_error(character, "Move") < EXACT


def bind(blender, obj, kind, target):
    modifier = changed(
        obj.modifiers.new("Follow", kind), **{"target" if kind == "SURFACE_DEFORM" else "object": target}
    )
    with blender.context.temp_override(object=obj):
        getattr(blender.ops.object, kind.lower().replace("_", "") + "_bind")(modifier=modifier.name)
    blender.context.view_layer.update()


@pytest.mark.parametrize("kind", ["SURFACE_DEFORM", "MESH_DEFORM"])
def test_a_bound_mesh_gets_the_weights_of_its_cage(blender, kind):
    puppet = Puppet()
    puppet.rig.data.pose_position = "REST"
    cage = add_object("Cage", boxes("Cage", [(0.6, 0, 1.4)], 0.4), puppet.rig, hide_render=True)
    cage.vertex_groups.new(name="hand").add(range(8), 1, "REPLACE")
    cage.modifiers.new("Armature", "ARMATURE").object = puppet.rig
    bind(blender, box("Glove", centre=(0.6, 0, 1.4)), kind, cage)
    puppet.rig.data.pose_position = "POSE"
    character, warnings = read(puppet.rig)
    assert [mesh.name for mesh in character.meshes] == ["Body", "Glove"]
    assert ["'Glove' follows 'Cage'" in warning for warning in warnings] == [True]
    assert clip_error(character, "Move", without=["Cage"]) < 2e-3


def add_studs(blender, obj):
    tree = blender.data.node_groups.new("Studs", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = ("MeshIcoSphere", "InstanceOnPoints", "JoinGeometry")
    ball, scatter, join = (tree.nodes.new(f"GeometryNode{kind}") for kind in kinds)
    source, result = tree.nodes.new("NodeGroupInput"), tree.nodes.new("NodeGroupOutput")
    ball.inputs["Radius"].default_value, scatter.inputs["Scale"].default_value = 0.01, (1, -2, 1)
    tree.links.new(ball.outputs[0], scatter.inputs["Instance"])
    for start, end in ((source, scatter), (source, join), (scatter, join), (join, result)):
        tree.links.new(start.outputs[0], end.inputs[0])
    obj.modifiers.new("Studs", "NODES").node_group = tree


def add_kit(blender, holder):
    """The holder instances a collection with two meshes and a collection of one more."""
    outer, inner = blender.data.collections.new("Outer"), blender.data.collections.new("Inner")
    for name, collection in (("Haft", outer), ("Head", outer), ("Gem", inner)):
        part = changed(
            blender.data.objects.new(name, boxes(name, [(0, 0, 0)])), location=(0, len(name) / 10, ord(name[1]) / 300)
        )
        add_material(part, name)
        collection.objects.link(part)
    nested = blender.data.objects.new("Nested", None)
    outer.objects.link(changed(nested, instance_type="COLLECTION", instance_collection=inner, scale=(-1, 1, 2)))
    outer.instance_offset = (0.1, 0, 0)
    return changed(holder, instance_type="COLLECTION", instance_collection=outer)


def test_instances_follow_the_bone_that_holds_them(blender):
    puppet = Puppet()
    add_studs(blender, add_prop(puppet.rig, "hand", "Club"))
    add_kit(blender, add_object("Axe", None, puppet.rig, parent_type="BONE", parent_bone="shin"))
    character, warnings = read(puppet.rig)
    assert_sound(character)
    assert not warnings and clip_error(character, "Move") < EXACT
    assert all(enclosed_volume([mesh]) > 0 for mesh in character.meshes)
    assert sorted(mesh.material for mesh in character.meshes if mesh.name == "Axe") == ["Gem", "Haft", "Head"]


def test_a_static_model_has_its_instances(blender):
    root = add_kit(blender, add_object("Kit", location=(1, 2, 3)))
    add_studs(blender, box("Crate", root))
    assert distance(static_points(read(root)[0]), drawn_points()) < EXACT


@pytest.mark.parametrize("how", ["nodes", "vertices"])
def test_instances_on_a_skin_get_the_weights_of_their_vertices(blender, how):
    puppet = Puppet()
    if how == "nodes":
        add_studs(blender, puppet.body)
    else:
        add_object("Stud", boxes("Stud", [(0, 0, 0)], 0.01), changed(puppet.body, instance_type="VERTS"))
    character, warnings = read(puppet.rig)
    body, studs = character.meshes
    assert ["The instances on 'Body'" in warning for warning in warnings] == [True]
    under = np.linalg.norm(studs.positions[:, None] - body.positions, axis=-1).argmin(axis=1)
    np.testing.assert_allclose(studs.weights, body.weights[under], atol=1e-4)
    np.testing.assert_array_equal(studs.joints[:, 0], body.joints[under, 0])
    assert len(np.unique(under)) == 48


@pytest.mark.parametrize("hold", ["parent", "object constraint", "bone constraint"])
def test_a_weapons_bones_join_the_skeleton(blender, hold):
    puppet = Puppet()
    blender.data.actions.remove(puppet.action)
    bow = add_bow(parent=puppet.rig if hold == "parent" else None)
    if hold != "parent":
        held = (bow if hold == "object constraint" else bow.pose.bones["grip"]).constraints.new("CHILD_OF")
        changed(held, target=puppet.rig, subtarget="hand", inverse_matrix=np.eye(4))
    arrow = add_bow("Arrow", bow, "limb")
    add_prop(arrow, "limb", "Tip")
    rigs = (puppet.rig, "arm"), (bow, "limb"), (arrow, "limb")
    clips = {
        name: [slot(name, rig, bend(bone, amount)) for rig, bone in rigs] for name, amount in (("A", 1), ("B", -1))
    }
    for active in (None, arrow):
        blender.context.view_layer.objects.active = active
        assert find_model(blender.context) == puppet.rig
    character, warnings = read(puppet.rig)
    assert not warnings and len(character.skeleton) == 10
    assert parents(character).items() >= {("grip", "hand"), ("limb", "grip"), ("grip.001", "limb")}
    for name, roles in clips.items():
        play(*roles)
        assert clip_error(character, name) < EXACT


@pytest.mark.parametrize("how", ["object", "collection", "camera"])
def test_what_never_renders_is_left_out(blender, how):
    puppet = Puppet()
    cage = add_skin(puppet.rig, "Cage")
    if how == "collection":
        hidden = changed(blender.data.collections.new("Physics"), hide_render=True)
        blender.context.scene.collection.children.link(hidden)
        hidden.objects.link(cage)
        blender.context.scene.collection.objects.unlink(cage)
    changed(cage, hide_render=how == "object", visible_camera=how != "camera")
    character, warnings = read(puppet.rig)
    assert [mesh.name for mesh in character.meshes] == ["Body"] and not warnings


def test_a_hidden_prop_is_named_until_it_is_unticked(blender):
    puppet = Puppet()
    shield = add_prop(puppet.rig, "arm", "Shield")
    shield.hide_set(True)
    assert ["'Shield' is hidden" in warning for warning in read(puppet.rig)[1]] == [True]
    shield.blender_animator.export_mesh = False
    assert not read(puppet.rig)[1]


def test_the_check_names_what_the_clips_move_and_the_files_lack(blender, tmp_path):
    puppet = Puppet()
    puppet.settings.check = True
    box("Floor")
    animate(box("Windmill"), "location", {1: (0, 0, 0), 7: (1, 0, 0)})
    add_studs(blender, add_prop(puppet.rig, "hand", "Club"))
    export_character(puppet.rig, tmp_path, "Hero", report := Report())
    said = " ".join(report.notes)
    assert not report.warnings and "The files match Blender" in said and "'Windmill'" in said and "Floor" not in said

    changed(box("Turret").constraints.new("DAMPED_TRACK"), target=puppet.rig, subtarget="hand")
    driver = changed(box("Gauge").driver_add("location", 2).driver, type="SUM")
    changed(changed(driver.variables.new(), type="TRANSFORMS").targets[0], id=puppet.rig, bone_target="hand")
    export_character(puppet.rig, tmp_path, "Hero", report := Report())
    assert ["differ from Blender: they lack 'Gauge', 'Turret'," in it for it in report.warnings] == [True]
    assert not any("match" in note for note in report.notes)


def test_a_static_model_that_moves_does_not_match(blender, tmp_path):
    root = add_kit(blender, add_object("Kit"))
    animate(blender.data.objects["Gem"], "location", {1: (0, 0, 0), 9: (1, 0, 0)})
    root.blender_animator.check = True
    export_character(root, tmp_path, "Kit", report := Report())
    assert "keeps one pose: 'Gem'" in report.warnings[0] and "The files differ" in report.warnings[1]
