"""The sample with a knight's moves and two weapons, and the plan of its graph: 30 states and 61 transitions."""

import bpy
import numpy as np

from blender_animator.model.errors import Report
from blender_animator.sample import body
from blender_animator.sample.clips import basic_clips
from blender_animator.sample.loft import Ring, mesh_of, palette_material, tube
from blender_animator.sample.puppet import RATE, Controls, eased, solve
from blender_animator.sample.skeleton import SIDES, SKELETON

GUARD = {"shift": (0, 0, -0.08), "hips": (6, 0, -15), "left": (-35, 10, 20, 70, 0), "right": (-30, 10, 0, 45, -30)}
CROUCH = {"shift": (0, 0.1, -0.3), "hips": (30, 0, 0), "head": (-25, 0, 0)}
LYING = {"shift": (0, 0.55, -0.76), "hips": (-85, 0, 0), "left": (0, 50, 0, 0, 0), "right": (0, 50, 0, 0, 0)}
RAISED = {"chest": (-12, 0, -25), "right": (-150, 20, -15, 45, -40)}
STRUCK = {"shift": (0, -0.15, -0.14), "chest": (18, 0, 25), "right": (-70, 0, -8, -8, 18)}
SHIELDED = GUARD | {"left": (-75, 0, 45, 85, 0)}
RECOIL = {"shift": (0, 0.12, -0.1), "chest": (-28, 0, 8), "head": (-18, 0, 0)}
# Seconds, and the poses that it passes through.
MOVES = {
    "Crouch Idle": (1.0, CROUCH, CROUCH | {"chest": (4, 0, 0)}, CROUCH),
    "Crouch Walk": (0.8, CROUCH, CROUCH | {"chest": (0, 0, 14)}, CROUCH),
    "Fall": (0.6, *({"left": (0, wide, 0, 20, 0), "right": (0, wide, 0, 20, 0)} for wide in (70, 90, 70))),
    "Land": (0.4, {}, CROUCH, {}),
    "Roll": (0.7, {}, CROUCH | {"hips": (80, 0, 0)}, {}),
    "Guard": (1.0, GUARD, GUARD | {"chest": (5, 0, 0)}, GUARD),
    "Slash": (0.6, GUARD, RAISED, STRUCK, GUARD),
    "Backhand": (0.6, GUARD, {"right": (-80, 0, 70, 60, 0)}, {"right": (-70, 50, -40, 0, 0)}, GUARD),
    "Charge": (0.5, GUARD, RAISED),
    "Smash": (0.6, RAISED, STRUCK, GUARD),
    "Block": (1.0, SHIELDED, SHIELDED | {"chest": (4, 0, 0)}, SHIELDED),
    "Block Hit": (0.3, SHIELDED, SHIELDED | RECOIL, SHIELDED),
    "Dodge": (0.5, GUARD, GUARD | {"shift": (0.3, 0, -0.2), "chest": (0, 20, 0)}, GUARD),
    "Flinch": (0.4, {}, {"chest": (-14, 0, 0)}, {}),
    "Stagger": (0.7, {}, RECOIL, {}),
    "Collapse": (0.8, {}, RECOIL, LYING),
    "Get Up": (0.9, LYING, CROUCH, {}),
    "Swap": (0.6, {}, {"right": (-160, 10, 0, 100, 0)}, {}),
    "Wave": (0.9, {}, {"left": (0, 150, 0, 20, 0)}, {"left": (0, 120, 0, 20, 0)}, {}),
    "Drink": (0.9, {}, {"left": (-60, 0, 40, 110, 0), "head": (-20, 0, 0)}, {}),
    "Hold Sword": (0.2, {}, {}),
    "Hold Axe": (0.2, {}, {}),
}
SQUIRES_MOVES = {
    "Squire Guard": (1.0, CROUCH, CROUCH | {"chest": (5, 0, 0)}, CROUCH),
    "Squire Slash": (0.8, CROUCH, STRUCK, CROUCH),
}

PARAMETERS = {"Speed": "FLOAT", "Crouch": "BOOL", "Airborne": "BOOL", "Armed": "BOOL", "Block": "BOOL", "Dead": "BOOL"}
PARAMETERS |= {"Weapon": "INT", "Damage": "INT", "Emote": "INT"}
PARAMETERS |= dict.fromkeys(("Jump", "Attack", "Dodge", "Hit", "Swap"), "TRIGGER")
# By layer or machine, rows of "state" or "state=action". A star marks one that doesn't loop, and a dash a gap.
STATES = {
    "Moving": ("Crouch Idle|Crouch Walk|-", "Idle|Move=|Sprint=Run", "*Land|*Jump|*Roll", "Fall"),
    "Combat": (
        "*Slash 1=Slash|*Slash 2=Backhand|*Slash 3=Attack",
        "-|Guard|*Charge",
        "*Dodge Left=Dodge|Block|*Smash",
        "*Dodge Right=Dodge|*Block Hit",
    ),
    "Hit": ("*Flinch", "*Stagger", "*Knocked Down=Collapse|*Get Up", "*Death=Collapse"),
    "Upper Body": ("Free=|*Swap", "*Wave|*Drink"),
    "Weapon": ("Sword=Hold Sword|Axe=Hold Axe",),
}
# "source > target: conditions", in order of priority. One with no conditions, or with "end", waits for its exit time.
TRANSITIONS = {
    "Moving": """
        Entry > Move: Speed > 0.1; Idle > Jump: Jump; Move > Jump: Jump; Sprint > Jump: Jump
        Idle > Exit: Armed; Move > Exit: Armed; Move > Roll: Dodge; Sprint > Roll: Dodge; Roll > Move
        Idle > Crouch Idle: Crouch; Crouch Idle > Idle: not Crouch; Move > Crouch Walk: Crouch
        Crouch Walk > Move: not Crouch; Crouch Idle > Crouch Walk: Speed > 0.1; Crouch Walk > Crouch Idle: Speed < 0.1
        Idle > Move: Speed > 0.1; Move > Idle: Speed < 0.1; Move > Sprint: Speed > 5; Sprint > Move: Speed < 5
        Jump > Fall: Airborne, end; Jump > Land; Fall > Land: not Airborne; Land > Idle""",
    "Combat": """
        Guard > Exit: not Armed; Guard > Charge: Attack, Weapon = 1; Charge > Smash; Smash > Guard
        Guard > Slash 1: Attack; Slash 1 > Slash 2: Attack, end; Slash 2 > Slash 3: Attack, end
        Slash 1 > Block: Block; Slash 1 > Guard; Slash 2 > Guard; Slash 3 > Guard
        Guard > Block: Block; Block > Guard: not Block; Block > Block Hit: Hit; Block Hit > Block
        Guard > Dodge Left: Dodge, Speed < 0.1; Guard > Dodge Right: Dodge; Dodge Left > Guard; Dodge Right > Guard""",
    "Hit": """
        Entry > Death: Dead; Entry > Knocked Down: Damage > 1; Entry > Stagger: Damage = 1
        Flinch > Exit; Stagger > Exit; Knocked Down > Get Up; Get Up > Exit""",
    "Base": """
        Any State > Hit: Hit, not Block; Moving > Combat: Armed; Hit > Combat: Armed; Combat > Moving: not Armed""",
    "Upper Body": """
        Free > Swap: Swap; Swap > Free; Free > Wave: Emote = 1; Wave > Free; Free > Drink: Emote = 2; Drink > Free""",
    "Weapon": "Sword > Axe: Weapon = 1; Axe > Sword: Weapon = 0",
}


def _move(name, seconds, *poses):
    times = np.arange(round(seconds * RATE) + 1) / RATE
    controls = Controls.standing(len(times))
    parts = {part: getattr(controls, part) for part in ("shift", "hips", "chest", "head")}
    for part, values in (parts | {"left": controls.arms[:, 0], "right": controls.arms[:, 1]}).items():
        keys = (pose.get(part, np.zeros(values.shape[1])) for pose in poses)
        values += eased(times, *zip(np.linspace(0, seconds, len(poses)), keys, strict=True))
    return solve(name, controls)


def _meshes():
    def part(colour, sides, *rings):
        return tube([Ring((-0.31, y, z), radii, "Hand.R", colour) for y, z, radii in rings], sides, forward=True)

    limbs = [face for side in SIDES for face in (*body._arm(*side), *body._leg(*side))]
    haft = part("sole", 6, (0.12, 0.805, (0.015, 0.015)), (-0.55, 0.805, (0.015, 0.015)))
    blade = part("steel", 4, (-0.33, 0.74, (0.012, 0.1)), (-0.53, 0.74, (0.012, 0.14)))
    faces = {"Body": [*body._trunk(), *body._head(), *limbs], "Sword": list(body._sword()), "Axe": [*haft, *blade]}
    return tuple(mesh_of(name, each) for name, each in faces.items())


def _key_hidden(obj, hidden, clip):
    """On an NLA track named as the clip, which works before Blender 4.4 too."""
    before, obj.hide_viewport = obj.hide_viewport, hidden
    obj.keyframe_insert("hide_viewport", frame=1)
    data = obj.animation_data
    track = data.nla_tracks.new()
    track.name, track.mute = clip, True
    track.strips.new(clip, 1, data.action)
    data.action, obj.hide_viewport = None, before


def add_knight():
    """With no graph. It shows the sword, except in Hold Axe."""
    from blender_animator.model.character import Character
    from blender_animator.scene.write.character import build_character
    from blender_animator.scene.write.state import select_only

    clips = (*basic_clips(), *(_move(name, *move) for name, move in MOVES.items()))
    rig = build_character(Character("Knight", SKELETON, _meshes(), (palette_material(),), clips), Report())
    rig.show_in_front, rig.data.display_type = False, "STICK"
    bpy.data.objects["Axe"].hide_viewport = True
    for name in ("Sword", "Axe"):
        _key_hidden(bpy.data.objects[name], name == "Sword", "Hold Axe")
    select_only([rig], rig)
    return rig


def add_squire(knight):
    """A smaller copy with two moves of its own, which shares the knight's graph."""
    from blender_animator.scene.write.character import append_clips, build_actions
    from blender_animator.scene.write.state import select_only

    squire = knight.copy()
    squire.name = "Squire"
    bpy.context.scene.collection.objects.link(squire)
    for part in knight.children:
        copy = part.copy()
        bpy.context.scene.collection.objects.link(copy)
        copy.name, copy.parent = f"Squire {part.name}", squire
        for modifier in copy.modifiers:
            modifier.object = squire
    clips = [_move(name, *move) for name, move in SQUIRES_MOVES.items()]
    append_clips(squire, build_actions(squire, SKELETON, clips, None, Report()))
    squire.location.x, squire.scale = 2.6, (0.85, 0.85, 0.85)
    select_only([squire], squire)
    return squire
