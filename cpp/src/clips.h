// Clips in the form that playback reads. docs/runtime-file.md specifies their bits.
#pragma once

#include "pose.h"

namespace blender_animator::detail {

struct Clip {
    const file::CompressedClip* packed;
    uint32_t frames, first_row;  // rows count through all clips of its table
    double rate, seconds;
    uint32_t key_bytes, residual_bytes;
    const Block* first;  // its first frame
    const Row<int32_t, 3>* offsets;
    uint32_t frame_floats;
    const float* keys;      // each frame's moving parts, or null where the clip stays packed
    const Matrix3x4* skin;  // each frame's palette, or null
};

// The frame before a time, never the last, and the share of the way to the next.
struct Moment {
    uint32_t frame;
    float share;
};

inline Moment moment_of(const Clip& clip, double seconds) {
    const double position = clamped(seconds * clip.rate, 0.0, clip.frames - 1.0);
    const uint32_t frame = lesser(static_cast<uint32_t>(position), clip.frames - 2);
    return {frame, static_cast<float>(position - frame)};
}

// Likewise for a table with a row for each frame, at a frame that needn't be whole.
struct Between {
    uint32_t row;
    double share;
};

inline Between between(const Clip& clip, double frame) {
    const double position = clamped(frame, 0.0, clip.frames - 1.0);
    const uint32_t whole = lesser(static_cast<uint32_t>(position), clip.frames - 2);
    return {clip.first_row + whole, position - whole};
}

inline double contact_at(List<Row<float, 2>> contacts, Between at, uint32_t side) {
    return contacts[at.row][side] + (contacts[at.row + 1][side] - contacts[at.row][side]) * at.share;
}

uint64_t row_bytes(List<uint8_t> bits);

// Reads frames of any clip of one skeleton. What it returns holds until its next call.
class ClipReader {
public:
    ClipReader(const Skeleton& skeleton, Arena& arena);

    Keys keys(const Clip& clip, Moment moment) {
        if (!clip.keys) return unpacked_keys(clip, moment);
        const float* before = clip.keys + size_t{moment.frame} * clip.frame_floats;
        return {before, before + clip.frame_floats, clip.first, clip.offsets, moment.share};
    }

    // The palettes of a frame and the next, end to end.
    const Matrix3x4* skin(const Clip& clip, uint32_t frame) {
        return clip.skin ? clip.skin + size_t{frame} * skeleton_.bones : worked_out_skin(clip, frame);
    }

    // A whole frame.
    void unpack(const Clip& clip, uint32_t frame, Block* pose) const;
    void write_keys(const Clip& clip, uint32_t first, uint32_t count, float* keys);
    void write_skin(const Clip& clip, uint32_t first, uint32_t count, Matrix3x4* skin);

private:
    Keys unpacked_keys(const Clip& clip, Moment moment);
    const Matrix3x4* worked_out_skin(const Clip& clip, uint32_t frame);

    const Skeleton& skeleton_;
    uint32_t* places_;  // of each channel, in floats from a pose's start
    Block* pose_;
    float* keys_;
    Matrix3x4 *matrices_, *skin_;
};

// False if memory runs out. `tables` are all whose clips will be played.
bool make_skeleton(const file::AssetSkeleton& stored, List<const file::ClipTable*> tables, Arena& arena,
                   Skeleton& skeleton);

// The forms to unpack clips into.
struct Unpacking {
    bool keys, skin;
    size_t bytes_left;
};

// None if memory runs out.
List<Clip> make_clips(const file::ClipTable& table, const Skeleton& skeleton, Unpacking& unpacking, Arena& arena);

}  // namespace blender_animator::detail
