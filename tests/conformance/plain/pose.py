"""docs/pose-maths.md, a bone at a time."""

from typing import NamedTuple

import numpy as np


class Transform(NamedTuple):
    translation: np.ndarray
    rotation: np.ndarray
    stretch: np.ndarray


IDENTITY = Transform(np.zeros(3), np.array([0, 0, 0, 1.0]), np.eye(3))


def times(a, b):
    u, v = np.array(a[:3]), np.array(b[:3])
    return np.array([*(a[3] * v + b[3] * u + np.cross(u, v)), a[3] * b[3] - u @ v])


def summed(terms):
    """Of (transform, weight) pairs whose weights sum to 1."""
    translation, rotation, stretch = np.zeros(3), np.zeros(4), np.zeros((3, 3))
    for transform, weight in terms:
        translation += weight * transform.translation
        rotation += weight * transform.rotation * (-1 if rotation @ transform.rotation < 0 else 1)
        stretch += weight * transform.stretch
    return Transform(translation, rotation / np.linalg.norm(rotation), stretch)


def blended(a, b, share):
    return summed([(a, 1 - share), (b, share)])


def change(first, now):
    turn = times(first.rotation * (-1, -1, -1, 1), now.rotation)
    return Transform(now.translation - first.translation, turn, now.stretch - first.stretch + np.eye(3))


def added(below, above):
    stretch = below.stretch + above.stretch - np.eye(3)
    return Transform(below.translation + above.translation, times(below.rotation, above.rotation), stretch)


def skin_of(file, pose):
    """Shape (bones, 4, 4)."""
    model = []
    for parent, (translation, (*axis, w), stretch) in zip(file["skeleton.parents"], pose, strict=True):
        cross, local = np.cross(np.eye(3), axis), np.eye(4)
        local[:3, :3], local[:3, 3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) @ stretch, translation
        model.append(model[parent] @ local if parent >= 0 else local)
    return np.array(model) @ np.reshape(file["skeleton.inverse_bind"], (-1, 4, 4))
