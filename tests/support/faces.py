"""Characters with shape keys, named curves and props, as plain data."""

from dataclasses import replace

import numpy as np

from blender_animator.model.curves import Curve, CurveKind
from blender_animator.model.mesh import Shape
from tests.support.figures import figure

VALUE, VISIBILITY = CurveKind.VALUE, CurveKind.VISIBILITY


def keyed(clip, shown=None, **curves):
    """Each curve is a number, or values spread evenly over the clip. `shown` is the same for visibility, by mesh."""
    tracks = {(VALUE, name): own for name, own in curves.items()}
    tracks |= {(VISIBILITY, name): own for name, own in (shown or {}).items()}
    times = np.linspace(0, 1, clip.frames)
    spread = {key: np.interp(times, np.linspace(0, 1, np.size(own)), np.atleast_1d(own)) for key, own in tracks.items()}
    return replace(clip, curves={key: own.round() if key[0] is VISIBILITY else own for key, own in spread.items()})


def swelling(mesh, name, low, high, size):
    """Pushes what lies between two heights out along its normals."""
    share = np.sin(np.pi * np.clip((mesh.positions[:, 2] - low) / (high - low), 0, 1))
    moved = np.flatnonzero(share > 1e-6)
    offsets = size * share[moved, None] * mesh.normals[moved]
    return Shape(name, -0.25, 0.75, moved, offsets, np.outer(share[moved], [0, 0, 0.3]))


def breather(**options):
    """The figure. Its chest swells in the first clip, which also hides its arm half way."""
    plain = figure(**options)
    body, arm = plain.meshes
    shapes = swelling(body, "Breathe", 1.0, 1.6, 0.2), swelling(body, "Calves", 0.1, 0.5, 0.1)
    first, second, *others = plain.clips
    clips = keyed(first, {"arm": (1, 1, 0, 0)}, Breathe=(0, 1)), keyed(second, Calves=1, Grip=(2, -2)), *others
    curves = [Curve("Breathe", VALUE, 0.25), Curve("Calves", VALUE, 0.25), Curve("Grip", VALUE, 0.0)]
    curves.append(Curve("arm", VISIBILITY, 1.0))
    return replace(plain, meshes=(replace(body, shapes=shapes), arm), clips=clips, curves=tuple(curves))


def shaped(mesh, weights):
    """The mesh with these distances from its shape keys' defaults, by name."""
    positions, normals = mesh.positions.astype(float), mesh.normals.astype(float)
    for shape in mesh.shapes:
        positions[shape.vertices] += weights.get(shape.name, 0) * shape.offsets
        normals[shape.vertices] += weights.get(shape.name, 0) * shape.normals
    return replace(mesh, positions=positions, normals=normals / np.linalg.norm(normals, axis=1)[:, None], shapes=())
