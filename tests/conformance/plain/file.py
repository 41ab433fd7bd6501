"""Reads a runtime file's bytes and decodes its clips, a field at a time."""

import struct
import zlib

import numpy as np

from .pose import Transform, times


class File:
    def __init__(self, data):
        magic, version, size, checksum, arrays, strings, _ = struct.unpack_from("<8s6I", data)
        assert (magic, version, size, checksum) == (b"\x89CHR\r\n\x1a\n", 1, len(data), zlib.crc32(data[20:]))
        starts = struct.unpack_from(f"<{strings + 1}I", data, 32 + 20 * arrays)
        text = data[32 + 20 * arrays + 4 * len(starts) :]
        self.strings = [text[starts[n] : starts[n + 1] - 1].decode() for n in range(strings)]
        self.arrays = {}
        for place in range(arrays):
            name, kind, offset, rows, columns = struct.unpack_from("<5I", data, 32 + 20 * place)
            assert offset % 16 == 0
            values = struct.unpack_from(f"<{rows * columns}{'BHiIfd'[kind]}", data, offset)
            table = [values[row * columns : (row + 1) * columns] for row in range(rows)]
            self.arrays[self.strings[name]] = table if columns > 1 else list(values)

    def __getitem__(self, name):
        return self.arrays.get(name, [])

    def texts(self, name):
        return [self.strings[number] for number in self[name]]

    def items(self, name, record, per=None):
        """One record's items of a list, or of a list that has one for each of `per`."""
        starts = self[f"{per or name}.starts"]
        return self[name][starts[record] : starts[record + 1]] if starts else []


class PlainClip:
    def __init__(self, file, place):
        def own(name, per=None):
            return file.items(f"animation.clips.{name}", place, per and f"animation.clips.{per}")

        self.name, self.rate = file.texts("animation.clips.name")[place], file["animation.clips.rate"][place]
        self.frames = file["animation.clips.frames"][place]
        self.seconds, first_row = (self.frames - 1) / self.rate, sum(file["animation.clips.frames"][:place])
        rows = slice(first_row, first_row + self.frames)
        heights = file["root_height"][rows] or [0] * self.frames
        self.root = [(*row, height) for row, height in zip(file["root_motion"][rows], heights, strict=False)]
        constants = dict(zip(own("constant_channels"), own("constant_values", "constant_channels"), strict=True))
        key_bits, residual_bits, minimum, step = (
            own(name, "channels") for name in ("key_bits", "residual_bits", "minimum", "step")
        )
        starts, self.keys, self.curves = file["animation.clips.curve_tracks.starts"], [], {}
        for track in range(*starts[place : place + 2]) if starts else ():
            values = file.items("animation.clips.curve_tracks.values", track)
            self.curves[file["animation.clips.curve_tracks.curve"][track]] = values * (self.frames // len(values))
        for codes in _codes(bytes(own("data")), self.frames, key_bits, residual_bits):
            values = np.float32(minimum) + np.float32(step) * np.float32(codes)
            self.keys.append(_pose(file, constants | dict(zip(own("channels"), values.tolist(), strict=True))))


def _codes(data, frames, key_bits, residual_bits):
    key_bytes, residual_bytes = ((sum(bits) + 7) // 8 for bits in (key_bits, residual_bits))

    def fields(frame, widths):
        start = key_bytes * ((frame + 1) >> 1) + residual_bytes * (frame >> 1)
        row = int.from_bytes(data[start : start + (sum(widths) + 7) // 8], "little")
        return [(row >> sum(widths[:place])) % (1 << width) for place, width in enumerate(widths)]

    for frame in range(frames):
        if frame % 2 == 0 or frame == frames - 1:
            yield fields(frame, key_bits)
        else:
            before, after = fields(frame - 1, key_bits), fields(frame + 1, key_bits)
            parts = zip(before, after, fields(frame, residual_bits), residual_bits, strict=True)
            yield [((a + b) >> 1) + field - ((1 << bits) >> 1) for a, b, field, bits in parts]


def _pose(file, channels):
    bones, pose = len(file["skeleton.names"]), []
    for bone in range(bones):
        stretch = file["skeleton.rest_stretch"][bone]
        rest = [0, 0, 0, *file["skeleton.rest_translation"][bone], *(stretch[at] for at in (0, 4, 8, 1, 2, 5))]
        values = np.array([channels.get(component * bones + bone, rest[component]) for component in range(12)])
        scale = 2 / (1 + values[:3] @ values[:3])
        rotation = times(file["skeleton.rest_rotation"][bone], (*(scale * values[:3]), scale - 1))
        pose.append(Transform(values[3:6], rotation, values[[[6, 9, 10], [9, 7, 11], [10, 11, 8]],]))
    return pose
