#include "clips.h"

#include "lanes.h"

namespace blender_animator::detail {
namespace {

constexpr uint32_t kComponents = 12, kBlockFloats = kBlockRows * kBlockBones;
constexpr uint32_t kPartRows[] = {kRotation, kTranslation, kStretch};
constexpr float kUnstretched = 2e-6F;  // Blender's single-precision matrices are no more rigid than this

// A rotation has three channels but four rows.
uint32_t row_of(uint32_t component) { return component + (component >= 3); }

uint32_t part_of(uint32_t component) { return lesser(component / 3, 2U); }

uint32_t rows_in_part(const Skeleton& skeleton, uint32_t block, uint32_t part) {
    return (part == 2 ? skeleton.live_rows[block] : kPartRows[part + 1]) - kPartRows[part];
}

class BitReader {
public:
    explicit BitReader(const uint8_t* row) : row_(row) {}

    int32_t next(uint32_t bits) {
        uint32_t word = 0;
        std::memcpy(&word, row_ + (position_ >> 3), sizeof word);
        word = (word >> (position_ & 7)) & ((1U << bits) - 1);
        position_ += bits;
        return static_cast<int32_t>(word);
    }

private:
    const uint8_t* row_;
    uint64_t position_ = 0;
};

void note_stretch(uint32_t bone, uint32_t row, uint8_t* live_rows) {
    live_rows[bone / kBlockBones] =
        greater(live_rows[bone / kBlockBones], static_cast<uint8_t>(row < kStretch + 3 ? kStretch + 3 : kBlockRows));
}

void note_stretch(uint32_t bone, uint32_t row, float value, uint8_t* live_rows) {
    const float identity = row < kStretch + 3 ? 1.0F : 0.0F;
    if (row >= kStretch && std::fabs(value - identity) > kUnstretched) note_stretch(bone, row, live_rows);
}

void note_stretches(const file::CompressedClip& clip, uint32_t bones, uint8_t* live_rows) {
    for (uint32_t place = 0; place < clip.constant_channels.size(); ++place) {
        const uint32_t channel = clip.constant_channels[place];
        note_stretch(channel % bones, row_of(channel / bones), clip.constant_values[place], live_rows);
    }
    for (const uint32_t channel : clip.channels) {
        if (row_of(channel / bones) >= kStretch) note_stretch(channel % bones, row_of(channel / bones), live_rows);
    }
}

Matrix3x4 affine_part(const Row<float, 16>& stored) {
    Matrix3x4 matrix{};
    std::memcpy(&matrix, stored.values, sizeof matrix);
    return matrix;
}

// Returns the number of roots.
size_t order_by_depth(List<int32_t> parents, uint32_t* depths, Joint* joints) {
    uint32_t* starts = depths + parents.count;  // of each depth
    for (uint32_t bone = 0; bone < parents.size(); ++bone) {
        depths[bone] = parents[bone] == kNone ? 0 : depths[parents[bone]] + 1;
        ++starts[depths[bone] + 1];
    }
    for (uint32_t depth = 1; depth < parents.size(); ++depth) starts[depth] += starts[depth - 1];
    for (uint32_t bone = 0; bone < parents.size(); ++bone) {
        joints[starts[depths[bone]]++] = {bone, depths[bone] ? static_cast<uint32_t>(parents[bone]) : bone};
    }
    return starts[0];
}

// Gives each part of a block that has a track a place in a frame. Returns the floats in a frame.
uint32_t lay_out(const file::CompressedClip& clip, const Skeleton& skeleton, Row<int32_t, 3>* offsets) {
    for (const uint32_t channel : clip.channels) {
        offsets[channel % skeleton.bones / kBlockBones].values[part_of(channel / skeleton.bones)] = 1;
    }
    uint32_t floats = 0;
    for (uint32_t block = 0; block < skeleton.blocks; ++block) {
        for (uint32_t part = 0; part < 3; ++part) {
            int32_t& offset = offsets[block].values[part];
            const bool moves = offset != 0;
            offset = moves ? static_cast<int32_t>(floats) : kNone;
            floats += moves ? rows_in_part(skeleton, block, part) * kBlockBones : 0;
        }
    }
    return floats;
}

template <class T>
T* within_budget(uint64_t count, size_t& budget, Arena& arena) {
    if (count > budget / sizeof(T)) return nullptr;
    budget -= static_cast<size_t>(count) * sizeof(T);
    return arena.make<T>(count);
}

}  // namespace

uint64_t row_bytes(List<uint8_t> bits) {
    uint64_t total = 0;
    for (const uint8_t width : bits) total += width;
    return (total + 7) / 8;
}

ClipReader::ClipReader(const Skeleton& skeleton, Arena& arena)
    : skeleton_(skeleton),
      places_(arena.make<uint32_t>(uint64_t{kComponents} * skeleton.bones)),
      pose_(arena.make<Block>(skeleton.blocks)),
      keys_(arena.make<float>(uint64_t{2} * kBlockFloats * skeleton.blocks)),
      matrices_(arena.make<Matrix3x4>(uint64_t{kBlockBones} * skeleton.blocks)),
      skin_(arena.make<Matrix3x4>(uint64_t{2} * skeleton.bones)) {
    for (uint32_t channel = 0; places_ && channel < kComponents * skeleton.bones; ++channel) {
        const uint32_t bone = channel % skeleton.bones, row = row_of(channel / skeleton.bones);
        places_[channel] = bone / kBlockBones * kBlockFloats + row * kBlockBones + bone % kBlockBones;
    }
}

void ClipReader::unpack(const Clip& clip, uint32_t frame, Block* pose) const {
    const file::CompressedClip& packed = *clip.packed;
    std::memcpy(pose, skeleton_.rest, skeleton_.blocks * sizeof(Block));
    for (uint32_t block = 0; block < skeleton_.blocks; ++block)
        std::memset(pose[block].rows, 0, 3 * sizeof *pose->rows);
    auto* values = reinterpret_cast<float*>(pose);
    for (uint32_t place = 0; place < packed.constant_channels.size(); ++place) {
        values[places_[packed.constant_channels[place]]] = packed.constant_values[place];
    }

    const uint8_t* row =
        packed.data.items + size_t{clip.key_bytes} * ((frame + 1) >> 1) + size_t{clip.residual_bytes} * (frame >> 1);
    const bool is_key = frame % 2 == 0 || frame == clip.frames - 1;
    BitReader own(row), before(is_key ? row : row - clip.key_bytes), after(is_key ? row : row + clip.residual_bytes);
    for (uint32_t track = 0; track < packed.channels.size(); ++track) {
        const uint32_t bits = packed.key_bits[track], residual_bits = packed.residual_bits[track];
        const int32_t code = is_key ? own.next(bits)
                                    : ((before.next(bits) + after.next(bits)) >> 1) + own.next(residual_bits) -
                                          ((1 << residual_bits) >> 1);
        values[places_[packed.channels[track]]] = packed.minimum[track] + packed.step[track] * static_cast<float>(code);
    }

    for (uint32_t block = 0; block < skeleton_.blocks; ++block) {
        for (uint32_t lane = 0; lane < kBlockBones; lane += kLanes) {
            float* rows = pose[block].rows[0] + lane;
            const Rotations p = Rotations::load(rows);
            const Wide one = Wide::all(1), scale = Wide::all(2) / (one + p.x * p.x + p.y * p.y + p.z * p.z);
            const Rotations turn{p.x * scale, p.y * scale, p.z * scale, scale - one};
            normalized(Rotations::load(skeleton_.rest[block].rows[0] + lane) * turn).store(rows);
        }
    }
}

void ClipReader::write_keys(const Clip& clip, uint32_t first, uint32_t count, float* keys) {
    for (uint32_t done = 0; clip.frame_floats && done < count; ++done, keys += clip.frame_floats) {
        unpack(clip, first + done, pose_);
        for (uint32_t block = 0; block < skeleton_.blocks; ++block) {
            const Row<int32_t, 3>& offsets = clip.offsets[block];
            for (uint32_t part = 0; part < 3; ++part) {
                const size_t bytes = rows_in_part(skeleton_, block, part) * sizeof *pose_->rows;
                if (offsets[part] >= 0) std::memcpy(keys + offsets[part], pose_[block].rows + kPartRows[part], bytes);
            }
            // With neighbours on the same side, sampling needn't look for the shorter arc.
            for (uint32_t lane = 0; done && offsets[0] >= 0 && lane < kBlockBones; lane += kLanes) {
                float* rows = keys + offsets[0] + lane;
                const Rotations own = Rotations::load(rows);
                (own * signed_by(Wide::all(1), dot(own, Rotations::load(rows - clip.frame_floats)))).store(rows);
            }
        }
    }
}

void ClipReader::write_skin(const Clip& clip, uint32_t first, uint32_t count, Matrix3x4* skin) {
    for (uint32_t done = 0; done < count; ++done, skin += skeleton_.bones) {
        unpack(clip, first + done, pose_);
        to_matrices(skeleton_, skeleton_.all(), pose_, matrices_);
        to_palette(skeleton_, matrices_, skin);
    }
}

Keys ClipReader::unpacked_keys(const Clip& clip, Moment moment) {
    write_keys(clip, moment.frame, 2, keys_);
    return {keys_, keys_ + clip.frame_floats, clip.first, clip.offsets, moment.share};
}

const Matrix3x4* ClipReader::worked_out_skin(const Clip& clip, uint32_t frame) {
    write_skin(clip, frame, 2, skin_);
    return skin_;
}

bool make_skeleton(const file::AssetSkeleton& stored, List<const file::ClipTable*> tables, Arena& arena,
                   Skeleton& skeleton) {
    const uint32_t bones = stored.names.size(), blocks = (bones + kBlockBones - 1) / kBlockBones;
    auto* live_rows = arena.make<uint8_t>(blocks);
    auto* rest = arena.make<Block>(blocks);
    auto *bind = arena.make<Matrix3x4>(bones), *inverse_bind = arena.make<Matrix3x4>(bones);
    auto* joints = arena.make<Joint>(bones);
    auto* depths = arena.make<uint32_t>(2 * uint64_t{bones} + 1);
    if (arena.failed()) return false;
    const size_t roots = order_by_depth(stored.parents, depths, joints);
    std::memset(live_rows, kStretch, blocks);
    for (uint32_t bone = 0; bone < bones; ++bone) {
        const float *q = stored.rest_rotation[bone].values, *t = stored.rest_translation[bone].values;
        const float* s = stored.rest_stretch[bone].values;
        const Transform transform{{q[0], q[1], q[2], q[3]}, {t[0], t[1], t[2]}, {s[0], s[4], s[8], s[1], s[2], s[5]}};
        set_transform(rest, bone, transform);
        for (uint32_t row = 0; row < 6; ++row) note_stretch(bone, kStretch + row, transform.stretch[row], live_rows);
        bind[bone] = with_axes_swapped(affine_part(stored.bind[bone]));
        for (size_t row = 0; row < 3; ++row) {
            const float* from = stored.inverse_bind[bone].values + 4 * row;
            const float swapped[] = {from[0], from[2], from[1], from[3]};
            std::memcpy(inverse_bind[bone].m[row], swapped, sizeof swapped);
        }
    }
    for (uint32_t spare = bones; spare < blocks * kBlockBones; ++spare)
        set_transform(rest, spare, {{0, 0, 0, 1}, {}, {}});
    for (const file::ClipTable* table : tables) {
        for (const file::CompressedClip& clip : table->clips) note_stretches(clip, bones, live_rows);
    }
    skeleton = {bones, blocks, stored.parents.items, {joints, roots}, {joints + roots, bones - roots}, live_rows,
                rest,  bind,   inverse_bind};
    return true;
}

List<Clip> make_clips(const file::ClipTable& table, const Skeleton& skeleton, Unpacking& unpacking, Arena& arena) {
    Arena passing(arena.allocator());
    ClipReader reader(skeleton, passing);
    auto* clips = arena.make<Clip>(table.clips.count);
    if (!clips || passing.failed()) return {};
    uint32_t rows = 0;
    for (uint32_t place = 0; place < table.clips.size(); ++place) {
        const file::CompressedClip& packed = table.clips[place];
        auto* first = arena.make<Block>(skeleton.blocks);
        auto* offsets = arena.make<Row<int32_t, 3>>(skeleton.blocks);
        if (arena.failed()) return {};
        Clip& clip = clips[place];
        clip.packed = &packed;
        clip.frames = static_cast<uint32_t>(packed.frames);
        clip.first_row = rows;
        rows += clip.frames;
        clip.rate = packed.rate;
        clip.seconds = (clip.frames - 1) / clip.rate;
        clip.key_bytes = static_cast<uint32_t>(row_bytes(packed.key_bits));
        clip.residual_bytes = static_cast<uint32_t>(row_bytes(packed.residual_bits));
        clip.first = first;
        clip.offsets = offsets;
        clip.frame_floats = lay_out(packed, skeleton, offsets);
        reader.unpack(clip, 0, first);
        const uint64_t matrices = uint64_t{clip.frames} * skeleton.bones,
                       floats = uint64_t{clip.frames} * clip.frame_floats;
        if (auto* skin = unpacking.skin ? within_budget<Matrix3x4>(matrices, unpacking.bytes_left, arena) : nullptr) {
            reader.write_skin(clip, 0, clip.frames, skin);
            clip.skin = skin;
        }
        if (auto* keys = unpacking.keys ? within_budget<float>(floats, unpacking.bytes_left, arena) : nullptr) {
            reader.write_keys(clip, 0, clip.frames, keys);
            clip.keys = keys;
        }
    }
    return arena.failed() ? List<Clip>{} : List<Clip>{clips, table.clips.count};
}

}  // namespace blender_animator::detail
