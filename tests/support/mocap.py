"""A small biped as BVH text, and as Blender's own importer and exporters see it."""

import numpy as np

# name, parent, offset in metres with Y up, and where a last bone ends
JOINTS = [
    ("Hips", None, (0, 0, 0), None),
    ("Spine", "Hips", (0, 0.2, 0.02), None),
    ("Chest", "Spine", (0, 0.2, -0.02), None),
    ("Head", "Chest", (0, 0.2, 0), (0, 0.2, 0)),
    *(
        joint
        for side, x in (("Left", 1), ("Right", -1))
        for joint in (
            (f"{side}Arm", "Chest", (0.18 * x, 0.1, 0), None),
            (f"{side}ForeArm", f"{side}Arm", (0.28 * x, 0, -0.02), None),
            (f"{side}Hand", f"{side}ForeArm", (0.25 * x, 0, 0.02), (0.15 * x, 0, 0)),
            (f"{side}UpLeg", "Hips", (0.1 * x, -0.05, 0), None),
            (f"{side}Leg", f"{side}UpLeg", (0, -0.42, 0.02), None),
            (f"{side}Foot", f"{side}Leg", (0, -0.42, -0.02), (0, -0.06, 0.15)),
        )
    ),
]


def write_bvh(
    path, unit=1.0, frames=9, frame_time="0.0333333", prefix="", seed=0, hips=(0, 0, 0), axes=(0, 1, 2), legs=1
):
    """A stagger forward. `unit` is in metres, `axes` reorders x y z, and `legs` scales the legs."""
    lines, count = ["HIERARCHY"], 0

    def numbers(vector, scale=1):
        return " ".join(f"{vector[axis] * scale / unit:.6f}" for axis in axes)

    def write(name, parent, offset, tip):
        nonlocal count
        count += 1
        scale = legs if name.endswith(("tLeg", "Foot")) else 1
        turns = ["Zrotation Xrotation Yrotation", "Xrotation Yrotation Zrotation"][count % 2]
        lines.extend([f"{'JOINT' if parent else 'ROOT'} {prefix}{name}", "{"])
        lines.append(f"OFFSET {numbers(offset if parent else hips, scale)}")
        lines.append(f"CHANNELS 3 {turns}" if parent else f"CHANNELS 6 Xposition Yposition Zposition {turns}")
        for child in (joint for joint in JOINTS if joint[1] == name):
            write(*child)
        lines.extend(["End Site", "{", f"OFFSET {numbers(tip)}", "}", "}"] if tip else ["}"])

    write(*JOINTS[0])
    lines += ["MOTION", f"Frames: {frames}", f"Frame Time: {frame_time}"]
    phases = np.random.default_rng(seed).uniform(0, 7, 3 * count)
    for frame in range(frames):
        angles = " ".join(f"{angle:.4f}" for angle in 14 * np.sin(phases + frame / 3))
        lines.append(f"{numbers((0.3, 0.11 + 0.84 * legs, 0.04 * frame))} {angles}")
    path.write_text("\n".join(lines) + "\n")
    return path


def blender_bvh(bpy, path, **options):
    """The rig that Blender's own operator makes of the file, in a fresh scene."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_anim.bvh(filepath=str(path), update_scene_fps=True, **options)
    bpy.context.scene.render.fps_base = 1
    return bpy.context.object


def export_scene(bpy, path, **options):
    if path.suffix == ".fbx":
        bpy.ops.export_scene.fbx(filepath=str(path), add_leaf_bones=False, bake_anim_simplify_factor=0, **options)
    else:
        bpy.ops.export_scene.gltf(filepath=str(path), **options)
    return path
