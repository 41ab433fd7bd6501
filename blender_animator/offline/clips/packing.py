"""Packs a clip's codes into the rows of bits that CompressedClip reads."""

import numpy as np

from ...model.arrays import Ints
from ...model.compressed_clip import PADDING, key_frames, predicted, residual_bias


def packed(codes: Ints, key_bits: Ints) -> tuple[Ints, Ints]:
    """From (frames, tracks): the bits that each track's residuals need, and the bytes."""
    is_key, residuals = key_frames(len(codes)), codes[1:-1:2] - predicted(codes)
    span = np.maximum(2 * residuals.max(axis=0, initial=0) + 1, -2 * residuals.min(axis=0, initial=0) - 1)
    residual_bits = (np.frexp(span)[1] * residuals.any(axis=0)).astype(np.uint8)
    keys, residuals = _rows(codes[is_key], key_bits), _rows(residuals + residual_bias(residual_bits), residual_bits)
    pairs = np.hstack([keys[: len(residuals)], residuals])
    return residual_bits, np.concatenate([pairs.ravel(), keys[len(residuals) :].ravel(), np.zeros(PADDING, np.uint8)])


def _rows(values: Ints, bits: Ints) -> Ints:
    """Each row's values end to end, lowest bit first, in whole bytes."""
    every_bit = np.unpackbits(values.astype("<u4", order="C").view(np.uint8), axis=1, bitorder="little")
    return np.packbits(every_bit.compress((np.arange(32) < bits[:, None]).ravel(), axis=1), axis=1, bitorder="little")
