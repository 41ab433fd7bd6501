"""The C++ runtime against a plain scalar baseline and against the Python runtime, built with SSE2 and with AVX2.

python -m benchmarks.cpp_runtime [MODEL]

MODEL's first two clips are blended. It is ozz-animation's `pab` from the sample data where that is present, and else
the sample character. Set CXX to choose the compiler.
"""

import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np

from blender_animator.formats import load_character
from blender_animator.formats.native.runtime_file import encode_runtime_file
from blender_animator.model.character import Character
from blender_animator.model.graph import Blending, Graph
from blender_animator.model.pose import Pose
from blender_animator.model.skeleton import Skeleton
from blender_animator.offline.asset import AUTOMATIC, build_asset
from blender_animator.runtime import Animator
from devtools import cpp
from tests.support import graphs
from tests.support.cpp import SWAP, in_direct3d
from tests.support.locomotion import bare

from .load import DATA, ROOT, python
from .runtime import DT, busy_graph

OUT = cpp.OUT / "speed"
COUNT, STEPS = 100_000, [0.3] * 30 + [DT] * 60  # long steps spread the instances over the graph
CHANGE = np.dtype([("instance", "<u4"), ("parameter", "<i4"), ("value", "<f8")])


def built(name: str) -> Path:
    options = "-DCMAKE_BUILD_TYPE=Release", f"-DBLENDER_ANIMATOR_AVX2={name == 'AVX2'}"
    cpp.quietly("cmake", "-S", ROOT / "benchmarks" / "cpp", "-B", OUT / name, "-GNinja", *options)
    cpp.quietly("ninja", "-C", OUT / name, "-j1")
    return OUT / name / "speed"


def measured(program: Path, work: str) -> dict[str, float]:
    lines = subprocess.check_output([program, work, OUT / work], text=True).splitlines()
    return {name: float(number) for name, number in map(str.split, lines)}


def write_arrays(path: Path, *arrays: bytes | np.ndarray) -> None:
    parts = [array if isinstance(array, bytes) else array.tobytes() for array in arrays]
    path.write_bytes(b"".join(len(part).to_bytes(8, "little") + part for part in parts))


def walker() -> Character:
    takes, pab = [DATA / "characters" / "ozz_pab" / f"{name}.fbx" for name in ("walk", "jog")], OUT / "Models" / "walk"
    if sys.argv[1:]:
        return load_character(sys.argv[1])
    if not takes[0].exists():
        return bare("Walk", "Run")
    if not pab.exists():
        python(ROOT, "-m", "blender_animator", "export", *takes, "--out", OUT)
    return with_root_bone(load_character(pab))


def with_root_bone(character: Character) -> Character:
    """Blender makes an object of pab's first joint. As a bone again, it brings the joints to 67."""
    old, clips = character.skeleton, []
    skeleton = Skeleton(("Root", *old.names), np.append(-1, old.parents + 1), np.concatenate([[np.eye(4)], old.bind]))
    for clip in character.clips:
        keys = Pose.identity(clip.frames, len(skeleton))
        keys[:, 1:] = clip.keys
        clips.append(replace(clip, keys=keys))
    meshes = tuple(replace(mesh, joints=mesh.joints + 1) for mesh in character.meshes)
    return replace(character, skeleton=skeleton, meshes=meshes, clips=tuple(clips), detail_levels=())


def write_poses(character: Character) -> None:
    steps = (0.25, "Feet::Step"), (0.75, "Feet::Step")
    tree = graphs.tree("x", *((clip.name, x, 0, *steps) for x, clip in enumerate(character.clips[:2])))
    local, matrix = (
        build_asset(replace(character, graph=graphs.graph([graphs.state("Move", tree)], blending=blending)), AUTOMATIC)
        for blending in (Blending.LOCAL, Blending.MATRIX)
    )
    skeleton, table = local.asset.skeleton, local.asset.animation
    keys = table.keys()
    scale = np.diagonal(keys.stretch, axis1=-2, axis2=-1)
    parts = keys.translation[..., SWAP[:3]], keys.rotation[..., SWAP] * (-1, -1, -1, 1), scale[..., SWAP[:3]]
    plain = [np.concatenate(parts, axis=-1, dtype="<f4")[table.rows_of(clip)] for clip in (0, 1)]
    bones = skeleton.parents.astype("<i4"), in_direct3d(skeleton.inverse_bind).astype("<f4")
    write_arrays(OUT / "poses", *map(encode_runtime_file, (local, matrix)), *bones, *plain)


def poses(programs: dict[str, Path]) -> bool:
    character, met = walker(), True
    write_poses(character)
    print(f"1,000 characters of {len(character.skeleton)} bones: a parameter, a step, two clips and a palette each")
    for name, program in programs.items():
        took = measured(program, "poses")
        growth, gain = took["many"] / took["few"], took["gain"]
        print(
            f"  {name}: {took['few'] * 1e3:.2f} ms, {took['scalar'] / took['few']:.1f} times as fast as scalar code "
            f"({took['scalar'] * 1e3:.2f} ms); {took['matrix'] * 1e3:.2f} ms with matrix blending\n"
            f"    ten times as many: x {growth:.1f} (target 12 at most); two threads: x {gain:.2f} (target 1.8)"
        )
        met &= growth <= 12 and gain >= 1.8
    return met


def stepping(programs: dict[str, Path], label: str, graph: Graph) -> bool:
    """Both get the same input, and setting it is timed: each instance changes a parameter about once a second."""
    clips = [graphs.waving_clip(name, seconds, 1, (0, -1), 0.5) for name, seconds in graphs.LENGTHS.items()]
    character, rng = build_asset(graphs.character(graph, clips), 1e-4), np.random.default_rng(1)
    animator, inputs, times, events = Animator(character, COUNT), [], [], 0
    animator.speeds = rng.uniform(0.7, 1.3, COUNT)
    for step, dt in enumerate(STEPS):
        name, chosen = ("mode", "x", "hit", "go")[step % 4], np.sort(rng.choice(COUNT, COUNT // 60, replace=False))
        values = rng.random(len(chosen)) if name == "x" else rng.integers(8 if name == "mode" else 2, size=len(chosen))
        inputs.append(
            np.rec.fromarrays([chosen, np.full(len(chosen), animator.parameters.index(name)), values], CHANGE)
        )
        start = time.process_time()
        animator.set(name, values, chosen)
        events += len(animator.step(dt))
        times += [time.process_time() - start] * (dt == DT)
    write_arrays(OUT / "graphs", encode_runtime_file(character), animator.speeds, np.array(STEPS), *inputs)
    print(f"A step of {COUNT:,} instances, {label}: {median(times) * 1e3:.2f} ms in Python")
    ratios = []
    for name, program in programs.items():
        took = measured(program, "graphs")
        if took["events"] != events:
            raise SystemExit("The two runtimes disagree.")
        ratios.append(median(times) / took["step"])
        print(f"  {name}: {took['step'] * 1e3:.2f} ms, {ratios[-1]:.1f} times faster (target 5)")
    return min(ratios) >= 5


def main() -> bool:
    programs = {name: built(name) for name in ("SSE2", "AVX2")}
    moving = replace(busy_graph(), root_motion=True)
    met = poses(programs), stepping(programs, "20 states and 60 transitions", busy_graph())
    return stepping(programs, "the same with root motion", moving) and all(met)


if __name__ == "__main__":
    sys.exit(not main())
