"""Between linear colours and sRGB-encoded ones. Values below 0 become 0; those above 1 stay above it."""

import numpy as np

from .arrays import Floats


def to_linear(encoded: Floats) -> Floats:
    encoded = np.maximum(encoded, 0)
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: Floats) -> Floats:
    linear = np.maximum(linear, 0)
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)
