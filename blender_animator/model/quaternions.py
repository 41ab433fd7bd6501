"""Quaternions as (..., 4) arrays in x y z w order. Every function broadcasts."""

import numpy as np

from .arrays import Floats

IDENTITY = np.array([0.0, 0.0, 0.0, 1.0])


def dot(a: Floats, b: Floats) -> Floats:
    """Shape (..., 1), ready to scale a quaternion."""
    return np.einsum("...i,...i->...", a, b)[..., None]


def normalized(q: Floats) -> Floats:
    """Unit length. A zero quaternion becomes the identity, as in Blender."""
    length = np.sqrt(dot(q, q))
    if (length > 0).all():
        return q / length
    return np.where(length > 0, q / np.where(length > 0, length, 1), IDENTITY.astype(q.dtype))


def conjugate(q: Floats) -> Floats:
    return q * np.array([-1, -1, -1, 1], q.dtype)


def multiply(a: Floats, b: Floats) -> Floats:
    """The rotation `b`, then `a`."""
    return np.stack(product_elements(np.moveaxis(a, -1, 0), np.moveaxis(b, -1, 0)), axis=-1)


def product_elements(a: Floats, b: Floats) -> list[Floats]:
    """`multiply` for quaternions along the first axis."""
    (ax, ay, az, aw), (bx, by, bz, bw) = a, b
    return [
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    ]


def rotate(q: Floats, vectors: Floats) -> Floats:
    twice = 2 * np.cross(q[..., :3], vectors)
    return vectors + q[..., 3:] * twice + np.cross(q[..., :3], twice)


def aligned(q: Floats, reference: Floats) -> Floats:
    """`q` or its negative, whichever is nearer to `reference`."""
    return np.where(dot(q, reference) < 0, -q, q)


def canonical(q: Floats) -> Floats:
    """`q` or its negative, whichever `from_matrix` gives: the one whose largest component is positive."""
    return np.where(q.max(axis=-1, keepdims=True) < -q.min(axis=-1, keepdims=True), -q, q)


def nlerp(a: Floats, b: Floats, share: Floats) -> Floats:
    """Normalised linear blend along the shorter arc. `share` has shape (..., 1)."""
    return normalized(a + (aligned(b, a) - a) * share)


def continuous(q: Floats) -> Floats:
    """The same rotations, with neighbours along the first axis keeping one sign."""
    turned = dot(q[1:], q[:-1]) < 0
    if not turned.any():
        return q.copy()
    flips = np.cumprod(np.where(turned, -1, 1), axis=0).astype(q.dtype)
    return np.concatenate([q[:1], q[1:] * flips])


def from_rotation_vector(vectors: Floats) -> Floats:
    """From axis times angle in radians, shape (..., 3)."""
    angle = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.concatenate([vectors * 0.5 * np.sinc(angle / (2 * np.pi)), np.cos(angle / 2)], axis=-1)


def to_rotation_vector(q: Floats) -> Floats:
    """Axis times angle in radians, along the shorter arc."""
    q = np.where(q[..., 3:] < 0, -q, q)
    sine = np.linalg.norm(q[..., :3], axis=-1, keepdims=True)
    return q[..., :3] * 2 * np.arctan2(sine, q[..., 3:]) / np.maximum(sine, 1e-30)


def to_matrix(q: Floats) -> Floats:
    """Shape (..., 3, 3), for column vectors. Doesn't normalise, just as the engines don't."""
    return np.ascontiguousarray(np.moveaxis(matrix_elements(q), (0, 1), (-2, -1)))


def matrix_elements(q: Floats) -> Floats:
    """`to_matrix` with shape (3, 3, ...), in which numpy runs along the many and not along rows of three."""
    x, y, z, w = np.moveaxis(q, -1, 0)
    x2, y2, z2 = x + x, y + y, z + z
    xx, yy, zz, xy, xz, yz, xw, yw, zw = x * x2, y * y2, z * z2, x * y2, x * z2, y * z2, w * x2, w * y2, w * z2
    return np.array(
        [[1 - (yy + zz), xy - zw, xz + yw], [xy + zw, 1 - (xx + zz), yz - xw], [xz - yw, yz + xw, 1 - (xx + yy)]]
    )


def from_matrix(rotations: Floats) -> Floats:
    """From proper rotation matrices, shape (..., 3, 3)."""
    (a, b, c), (d, e, f), (g, h, i) = np.moveaxis(rotations, (-2, -1), (0, 1))
    # Each row is the quaternion times one of its components; the largest component loses the least precision.
    xy, xz, yz, xw, yw, zw = b + d, c + g, f + h, h - f, c - g, d - b
    squares = [1 + a - e - i, 1 - a + e - i, 1 - a - e + i, 1 + a + e + i]
    xx, yy, zz, ww = squares
    rows = [[xx, xy, xz, xw], [xy, yy, yz, yw], [xz, yz, zz, zw], [xw, yw, zw, ww]]
    best, most = np.array(rows[0]), xx
    for row, square in zip(rows[1:], squares[1:], strict=True):
        if (larger := square > most).any():
            best, most = np.where(larger, row, best), np.maximum(square, most)
    return normalized(np.moveaxis(best, 0, -1))
