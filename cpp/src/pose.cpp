#include "pose.h"

#include "lanes.h"

namespace blender_animator {
namespace detail {
namespace {

using simd::Quad;

constexpr size_t kRow = kBlockBones, kShear = kStretch + 3;

constexpr float identity_of(size_t row) { return row >= kStretch && row < kShear ? 1.0F : 0.0F; }

// Calls `work` with each block and each of its first lanes.
template <class Work>
BA_INLINE void for_lanes(Blocks blocks, Work work) {
    for (uint32_t block = blocks.first; block < blocks.end; ++block) {
        for (uint32_t lane = 0; lane < kBlockBones; lane += kLanes) work(block, lane);
    }
}

struct KeyPair {
    const float *before, *after;
};

BA_INLINE KeyPair part_of(const Keys& keys, uint32_t block, uint32_t part, uint32_t row) {
    const int32_t offset = keys.offsets[block][part];
    const float* still = keys.still[block].rows[row];
    return offset < 0 ? KeyPair{still, still} : KeyPair{keys.before + offset, keys.after + offset};
}

template <bool Starts>
BA_INLINE void sum_three_rows(KeyPair keys, Wide before, Wide after, float* sum) {
    for (size_t place = 0; place < 3 * kRow; place += kLanes) {
        const Wide later = Wide::load(keys.after + place);
        const Wide rest = Starts ? later * after : multiply_add(later, after, Wide::load(sum + place));
        multiply_add(Wide::load(keys.before + place), before, rest).store(sum + place);
    }
}

template <bool Starts>
BA_INLINE void sum_rotations(const Rotations& term, Wide weight, float* rows) {
    if constexpr (Starts) {
        (term * weight).store(rows);
    } else {
        const Rotations sum = Rotations::load(rows);
        multiply_add(term, signed_by(weight, dot(term, sum)), sum).store(rows);
    }
}

template <bool Starts>
void sum_keys(const Skeleton& skeleton, Blocks blocks, const Keys keys, float weight, Block* sum) {
    const Wide after = Wide::all(keys.share), before = Wide::all(1 - keys.share), whole = Wide::all(weight);
    const Wide weighted_before = before * whole, weighted_after = after * whole;
    const uint8_t* live_rows = skeleton.live_rows;
    for (uint32_t block = blocks.first; block < blocks.end; ++block) {
        auto& rows = sum[block].rows;
        if (const int32_t offset = keys.offsets[block][0]; offset < 0) {
            for (uint32_t lane = 0; lane < kBlockBones; lane += kLanes) {
                sum_rotations<Starts>(Rotations::load(keys.still[block].rows[0] + lane), whole, rows[0] + lane);
            }
        } else {
            for (uint32_t lane = 0; lane < kBlockBones; lane += kLanes) {  // neighbouring keys have one sign
                const Rotations term = multiply_add(Rotations::load(keys.before + offset + lane), before,
                                                    Rotations::load(keys.after + offset + lane) * after);
                sum_rotations<Starts>(term, whole / root(dot(term, term)), rows[0] + lane);
            }
        }
        sum_three_rows<Starts>(part_of(keys, block, 1, kTranslation), weighted_before, weighted_after,
                               rows[kTranslation]);
        if (live_rows[block] == kStretch) continue;
        const KeyPair stretch = part_of(keys, block, 2, kStretch);
        sum_three_rows<Starts>(stretch, weighted_before, weighted_after, rows[kStretch]);
        if (live_rows[block] == kShear) continue;
        sum_three_rows<Starts>({stretch.before + 3 * kRow, stretch.after + 3 * kRow}, weighted_before, weighted_after,
                               rows[kShear]);
    }
}

template <bool Starts>
void sum_pose(const Skeleton& skeleton, Blocks blocks, const Block* pose, float weight, Block* sum) {
    const Wide whole = Wide::all(weight);
    for_lanes(blocks, [&](uint32_t block, uint32_t lane) {
        sum_rotations<Starts>(Rotations::load(pose[block].rows[0] + lane), whole, sum[block].rows[0] + lane);
        for (uint32_t row = kTranslation; row < skeleton.live_rows[block]; ++row) {
            float* total = sum[block].rows[row] + lane;
            const Wide term = Wide::load(pose[block].rows[row] + lane);
            (Starts ? term * whole : multiply_add(term, whole, Wide::load(total))).store(total);
        }
    });
}

BA_INLINE Wide share_of(float weight, const float* mask, uint32_t block, uint32_t lane) {
    return mask ? Wide::all(weight) * Wide::load(mask + block * kRow + lane) : Wide::all(weight);
}

// Rows of an affine matrix, one or two at a time, times another.
template <class Rows>
BA_INLINE Rows times(Rows rows, Rows first, Rows second, Rows third) {
    const Rows sum = multiply_add(simd::spread<0>(rows), first, last_only(rows));
    return multiply_add(simd::spread<2>(rows), third, multiply_add(simd::spread<1>(rows), second, sum));
}

// `result` may be `inner`.
BA_INLINE void multiply(const Matrix3x4& outer, const Matrix3x4& inner, Matrix3x4& result) {
    const Wide first = Wide::repeat(inner.m[0]), second = Wide::repeat(inner.m[1]), third = Wide::repeat(inner.m[2]);
    const auto* rows = reinterpret_cast<const float*>(&outer);
    auto* out = reinterpret_cast<float*>(&result);
    times(Wide::load(rows), first, second, third).store(out);
    if constexpr (kLanes == 4) times(Wide::load(rows + 4), first, second, third).store(out + 4);
    times(Quad::load(rows + 8), low_quad(first), low_quad(second), low_quad(third)).store(out + 8);
}

// A crowd's palettes don't fit the cache, so the place of those to come is fetched while this one is written.
BA_INLINE void prefetch_ahead(const void* written) {
    constexpr uintptr_t kAhead = 4096;
    simd::prefetch(
        reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(written) + kAhead));  // NOLINT(*-int-to-ptr)
}

template <bool Adds>
void mix_floats(size_t count, const float* a, float a_weight, const float* b, float b_weight, const float* sum,
                float* result) {
    const auto mix = [&](auto a_share, auto b_share, size_t place) {
        using Lanes = decltype(a_share);
        const Lanes later = Lanes::load(b + place);
        const Lanes rest = Adds ? multiply_add(later, b_share, Lanes::load(sum + place)) : later * b_share;
        multiply_add(Lanes::load(a + place), a_share, rest).store(result + place);
    };
    const Wide a_share = Wide::all(a_weight), b_share = Wide::all(b_weight);
    size_t place = 0;
    for (; place + 16 <= count; place += 16) {
        prefetch_ahead(result + place);
        for (size_t lane = 0; lane < 16; lane += kLanes) mix(a_share, b_share, place + lane);
    }
    for (; place < count; place += 4) mix(low_quad(a_share), low_quad(b_share), place);
}

}  // namespace

Transform transform_of(const Skeleton& skeleton, const Block* pose, uint32_t bone) {
    const uint32_t block = bone / kBlockBones;
    float values[kBlockRows];
    for (uint32_t row = 0; row < kBlockRows; ++row) {
        values[row] = row < skeleton.live_rows[block] ? pose[block].rows[row][bone % kBlockBones] : identity_of(row);
    }
    Transform transform{};
    std::memcpy(&transform, values, sizeof values);
    return transform;
}

void set_transform(Block* pose, uint32_t bone, const Transform& transform) {
    float values[kBlockRows];
    std::memcpy(values, &transform, sizeof values);
    for (uint32_t row = 0; row < kBlockRows; ++row)
        pose[bone / kBlockBones].rows[row][bone % kBlockBones] = values[row];
}

void start_sum(const Skeleton& skeleton, Blocks blocks, const Keys& keys, float weight, Block* sum) {
    sum_keys<true>(skeleton, blocks, keys, weight, sum);
}

void add_to_sum(const Skeleton& skeleton, Blocks blocks, const Keys& keys, float weight, Block* sum) {
    sum_keys<false>(skeleton, blocks, keys, weight, sum);
}

void start_sum(const Skeleton& skeleton, Blocks blocks, const Block* pose, float weight, Block* sum) {
    sum_pose<true>(skeleton, blocks, pose, weight, sum);
}

void add_to_sum(const Skeleton& skeleton, Blocks blocks, const Block* pose, float weight, Block* sum) {
    sum_pose<false>(skeleton, blocks, pose, weight, sum);
}

void normalize(Blocks blocks, Block* pose) {
    for_lanes(blocks, [&](uint32_t block, uint32_t lane) {
        float* rows = pose[block].rows[0] + lane;
        normalized(Rotations::load(rows)).store(rows);
    });
}

void subtract(const Skeleton& skeleton, Blocks blocks, const Block* first, Block* pose) {
    for_lanes(blocks, [&](uint32_t block, uint32_t lane) {
        Rotations back = Rotations::load(first[block].rows[0] + lane);
        back.w = Wide::all(0) - back.w;
        (back * Rotations::load(pose[block].rows[0] + lane)).store(pose[block].rows[0] + lane);
        for (uint32_t row = kTranslation; row < skeleton.live_rows[block]; ++row) {
            float* values = pose[block].rows[row] + lane;
            (Wide::load(values) - Wide::load(first[block].rows[row] + lane) + Wide::all(identity_of(row)))
                .store(values);
        }
    });
}

void blend_toward(const Skeleton& skeleton, Blocks blocks, const Block* other, float weight, const float* mask,
                  Block* pose) {
    for_lanes(blocks, [&](uint32_t block, uint32_t lane) {
        const Wide share = share_of(weight, mask, block, lane);
        float* rows = pose[block].rows[0] + lane;
        nlerp(Rotations::load(rows), Rotations::load(other[block].rows[0] + lane), share).store(rows);
        for (uint32_t row = kTranslation; row < skeleton.live_rows[block]; ++row) {
            const Wide below = Wide::load(pose[block].rows[row] + lane);
            const Wide way = Wide::load(other[block].rows[row] + lane) - below;
            multiply_add(way, share, below).store(pose[block].rows[row] + lane);
        }
    });
}

void add_change(const Skeleton& skeleton, Blocks blocks, const Block* change, float weight, const float* mask,
                Block* pose) {
    const Rotations identity{Wide::all(0), Wide::all(0), Wide::all(0), Wide::all(1)};
    for_lanes(blocks, [&](uint32_t block, uint32_t lane) {
        const Wide share = share_of(weight, mask, block, lane);
        float* rows = pose[block].rows[0] + lane;
        (Rotations::load(rows) * nlerp(identity, Rotations::load(change[block].rows[0] + lane), share)).store(rows);
        for (uint32_t row = kTranslation; row < skeleton.live_rows[block]; ++row) {
            float* values = pose[block].rows[row] + lane;
            const Wide way = Wide::load(change[block].rows[row] + lane) - Wide::all(identity_of(row));
            multiply_add(way, share, Wide::load(values)).store(values);
        }
    });
}

void to_matrices(const Skeleton& skeleton, Blocks blocks, const Block* pose, Matrix3x4* matrices) {
    const uint8_t* live_rows = skeleton.live_rows;
    for_lanes(blocks, [&](uint32_t block, uint32_t lane) {
        const auto load = [&](size_t row) { return Wide::load(pose[block].rows[row] + lane); };
        const Rotations q = Rotations::load(pose[block].rows[0] + lane);
        const Wide xx = q.x * q.x, yy = q.y * q.y, zz = q.z * q.z, xy = q.x * q.y, xz = q.x * q.z, yz = q.y * q.z;
        const Wide xw = q.x * q.w, yw = q.y * q.w, zw = q.z * q.w;
        const Wide one = Wide::all(1), by = Wide::all(2) / (xx + yy + multiply_add(q.w, q.w, zz));  // needed last
        const uint32_t live = live_rows[block];
        const auto store_row = [&](size_t row, Wide a, Wide b, Wide c) {
            if (live > kStretch) {
                Wide stretched[3] = {a * load(kStretch), b * load(kStretch + 1), c * load(kStretch + 2)};
                if (live > kShear) {
                    stretched[0] = stretched[0] + b * load(kShear) + c * load(kShear + 1);
                    stretched[1] = stretched[1] + a * load(kShear) + c * load(kShear + 2);
                    stretched[2] = stretched[2] + a * load(kShear + 1) + b * load(kShear + 2);
                }
                a = stretched[0];
                b = stretched[1];
                c = stretched[2];
            }
            store_transposed(a, b, c, load(kTranslation + row), matrices[block * kRow + lane].m[row], 12);
        };
        store_row(0, one - (yy + zz) * by, (xy - zw) * by, (xz + yw) * by);
        store_row(1, (xy + zw) * by, one - (xx + zz) * by, (yz - xw) * by);
        store_row(2, (xz - yw) * by, (yz + xw) * by, one - (xx + yy) * by);
    });
}

void to_palette(const Skeleton& skeleton, Matrix3x4* matrices, Matrix3x4* palette) {
    for (const Joint& root : skeleton.roots) {  // swapping y and z here swaps them for all bones below
        auto& rows = matrices[root.bone].m;
        const Quad y = Quad::load(rows[1]);
        Quad::load(rows[2]).store(rows[1]);
        y.store(rows[2]);
    }
    for (const Joint joint : skeleton.children)
        multiply(matrices[joint.parent], matrices[joint.bone], matrices[joint.bone]);
    const Matrix3x4* inverse_bind = skeleton.inverse_bind;
    for (size_t bone = 0, bones = skeleton.bones; bone < bones; ++bone) {
        prefetch_ahead(palette + bone);
        multiply(matrices[bone], inverse_bind[bone], palette[bone]);
    }
}

Matrix3x4 model_matrix(const Skeleton& skeleton, const Matrix3x4* matrices, uint32_t bone) {
    Matrix3x4 model = matrices[bone];
    for (int32_t above = skeleton.parents[bone]; above >= 0; above = skeleton.parents[above]) {
        model = matrices[above] * model;
    }
    return model;
}

void mix_matrices(size_t count, const Matrix3x4* a, float a_weight, const Matrix3x4* b, float b_weight,
                  const Matrix3x4* sum, Matrix3x4* result) {
    const auto floats = [](const Matrix3x4* matrices) { return reinterpret_cast<const float*>(matrices); };
    auto* out = reinterpret_cast<float*>(result);
    if (sum) return mix_floats<true>(12 * count, floats(a), a_weight, floats(b), b_weight, floats(sum), out);
    mix_floats<false>(12 * count, floats(a), a_weight, floats(b), b_weight, nullptr, out);
}

Matrix3x4 with_axes_swapped(const Matrix3x4& matrix) {
    const auto& m = matrix.m;
    return {{{m[0][0], m[0][2], m[0][1], m[0][3]},
             {m[2][0], m[2][2], m[2][1], m[2][3]},
             {m[1][0], m[1][2], m[1][1], m[1][3]}}};
}

}  // namespace detail

Matrix3x4 operator*(const Matrix3x4& outer, const Matrix3x4& inner) {
    Matrix3x4 product{};
    detail::multiply(outer, inner, product);
    return product;
}

}  // namespace blender_animator
