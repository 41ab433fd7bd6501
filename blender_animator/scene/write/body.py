"""A mannequin for a skeleton that has no mesh, so that it can be seen."""

import re

import bpy
import numpy as np

from ...model.arrays import Bools, Floats
from ...model.errors import AnimatorError, Report
from ...model.mesh import Material, Mesh
from ...model.skeleton import Skeleton
from ...offline.retarget.source import limb_span
from .. import marks
from .armature import armature_skeleton
from .layout import pivots_of
from .material import build_material
from .mesh import build_mesh
from .state import data_of

SKIN = Material("Mannequin", ambient=(0.45, 0.62, 0.8, 1.0), diffuse=(0.45, 0.62, 0.8, 1.0))

_SIDES = 8
# Radii at a bone's start and end, as shares of the span from hand to foot, by the first pattern in its name.
_GIRTHS = (
    (r"thumb|index|middle|ring|pinky|little|finger|eye|jaw", 0.0045, 0.004),
    (r"toe|ball", 0.015, 0.012),
    (r"foot|ankle", 0.019, 0.015),
    (r"hand|wrist", 0.013, 0.011),
    (r"forearm|lower_?arm|elbow|radius", 0.018, 0.013),
    (r"shoulder|clavicle|collar", 0.024, 0.024),
    (r"arm|humerus", 0.023, 0.018),
    (r"up_?leg|upper_?leg|thigh|femur", 0.037, 0.026),
    (r"leg|shin|calf|knee|tibia", 0.026, 0.017),
    (r"neck", 0.019, 0.018),
    (r"head", 0.038, 0.044),
    (r"hip|pelvis", 0.046, 0.042),
    (r"spine|chest|torso|back|abdomen|thorax", 0.05, 0.052),
)
_NO_FLESH = re.compile(r"^root|reference|trajectory|pole|target|(^|[^a-z])ik([^a-z]|$)|ik$", re.IGNORECASE)


def add_body(rig: bpy.types.Object, report: Report) -> bpy.types.Object:
    """A mesh that follows the rig's deform bones."""
    bones = [bone for bone in data_of(rig).bones if not marks.has(bone, marks.HELPER)]
    skeleton = armature_skeleton(rig)
    tails = np.array([bone.tail_local for bone in bones]).reshape(-1, 3)
    fleshed = np.array([bone.use_deform for bone in bones], bool) & ~pivots_of(skeleton)
    if not fleshed.any():
        raise AnimatorError(f"'{rig.name}' has no deform bones to put a body on. Turn on Deform for its bones.")
    groups = {index: bone.name for index, bone in enumerate(bones)}
    return build_mesh([body_of(skeleton, tails, fleshed)], {SKIN.name: build_material(SKIN, report)}, rig, True, groups)


def body_of(skeleton: Skeleton, tails: Floats, fleshed: Bools | None = None) -> Mesh:
    """A rounded limb from each joint to the next, and to `tails` (bones, 3, in model space) where none follows."""
    fleshed = np.ones(len(skeleton), bool) if fleshed is None else fleshed
    heads = skeleton.bind[:, :3, 3]
    span = max(limb_span(skeleton), float(np.linalg.norm(tails - heads, axis=1).max())) or 1.0
    limbs = _limbs(skeleton, tails, fleshed, span)
    shapes = []
    for bone, end, child in limbs:
        length = float(np.linalg.norm(end - heads[bone]))
        near, far = _radii(skeleton.names[bone], length, span)
        if child >= 0:  # a chest narrows toward the neck and the shoulders, and a hand toward its fingers
            far = min(far, 1.25 * _radii(skeleton.names[child], length, span)[0])
        shapes.append(_capsule(heads[bone], end, near, far, inset=child < 0))

    positions, normals = (np.concatenate(part) for part in zip(*shapes, strict=True))
    size = len(positions) // len(limbs)
    triangles = (_capsule_triangles(size) + size * np.arange(len(limbs))[:, None, None]).reshape(-1, 3)
    joints = np.repeat([[bone, 0, 0, 0] for bone, _, _ in limbs], size, axis=0)
    weights = np.tile([1.0, 0, 0, 0], (len(positions), 1))
    uvs = positions[:, [0, 2]] / span + (0.5, 0)
    return Mesh("Body", SKIN.name, 0, positions, normals, np.zeros_like(normals), uvs, joints, weights, triangles)


def _limbs(skeleton: Skeleton, tails: Floats, fleshed: Bools, span: float) -> list[tuple[int, Floats, int]]:
    """The bone that moves each limb, the limb's far end, and the joint there or -1."""
    heads = skeleton.bind[:, :3, 3]
    named = fleshed & [not _NO_FLESH.search(name.rpartition(":")[2]) for name in skeleton.names]
    fleshed = named if named.any() else fleshed
    limbs, forks = [], set()
    for bone in np.flatnonzero(fleshed).tolist():
        above = int(skeleton.parents[bone])
        while above >= 0 and not fleshed[above]:
            above = int(skeleton.parents[above])
        forks.add(above)
        if above >= 0 and np.linalg.norm(heads[bone] - heads[above]) > 0.002 * span:
            limbs.append((above, heads[bone], bone))
    leaves = [bone for bone in np.flatnonzero(fleshed).tolist() if bone not in forks]
    markers = [bone for bone in leaves if re.search(r"(end|nub|site)$", skeleton.names[bone], re.IGNORECASE)]
    limbs = [(bone, end, -1 if child in markers else child) for bone, end, child in limbs]
    return limbs + [(bone, tails[bone], -1) for bone in leaves if bone not in markers or not limbs]


def _radii(name: str, length: float, span: float) -> tuple[float, float]:
    for pattern, near, far in _GIRTHS:
        if re.search(pattern, name.rpartition(":")[2], re.IGNORECASE):
            return near * span, far * span
    radius = float(np.clip(0.2 * length, 0.005 * span, 0.04 * span))
    return radius, 0.8 * radius


def _capsule(start: Floats, end: Floats, near: float, far: float, inset: bool) -> tuple[Floats, Floats]:
    """Positions and normals: a pole, four rings, a pole. With `inset` the surface stops at `end`, as a head's does."""
    length = float(np.linalg.norm(end - start))
    along = (end - start) / length if length > 0 else np.array([0.0, 0, 1])
    if inset:
        start, end = start + along * max(near - 0.2 * length, 0) * 0.5, start + along * max(length - far, near / 2)
    across = np.cross(along, np.eye(3)[np.abs(along).argmin()])
    across /= np.linalg.norm(across)
    angles = np.linspace(0, 2 * np.pi, _SIDES, endpoint=False)[:, None]
    ring = np.cos(angles) * across + np.sin(angles) * np.cross(along, across)
    rings = [np.cos(tilt) * ring + np.sin(tilt) * along for tilt in np.radians([-48, -6, 6, 48])]
    normals = np.concatenate([[-along], *rings, [along]])
    first = np.arange(len(normals))[:, None] < len(normals) // 2
    return np.where(first, start + near * normals, end + far * normals), normals


def _capsule_triangles(vertices: int) -> np.ndarray:
    here = 1 + np.arange(vertices - 2).reshape(-1, _SIDES)
    beside = np.roll(here, -1, axis=1)
    corners = [
        (np.zeros(_SIDES, int), beside[0], here[0]),
        (here[:-1], beside[:-1], beside[1:]),
        (here[:-1], beside[1:], here[1:]),
        (here[-1], beside[-1], np.full(_SIDES, vertices - 1)),
    ]
    return np.concatenate([np.stack(triple, axis=-1).reshape(-1, 3) for triple in corners])
