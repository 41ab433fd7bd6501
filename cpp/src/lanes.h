// The same component of several bones at once.
#pragma once

#include "pose.h"
#include "simd.h"

namespace blender_animator::detail {

using simd::kLanes;
using simd::Wide;

struct Rotations {
    Wide x, y, z, w;

    // `rows` points into the first of four rows of a block.
    static BA_INLINE Rotations load(const float* rows) {
        return {Wide::load(rows), Wide::load(rows + kBlockBones), Wide::load(rows + size_t{2} * kBlockBones),
                Wide::load(rows + size_t{3} * kBlockBones)};
    }
    BA_INLINE void store(float* rows) const {
        x.store(rows);
        y.store(rows + kBlockBones);
        z.store(rows + size_t{2} * kBlockBones);
        w.store(rows + size_t{3} * kBlockBones);
    }
};

BA_INLINE Wide dot(const Rotations& a, const Rotations& b) {
    return multiply_add(a.x, b.x, a.y * b.y) + multiply_add(a.z, b.z, a.w * b.w);
}

BA_INLINE Rotations operator*(const Rotations& a, Wide by) { return {a.x * by, a.y * by, a.z * by, a.w * by}; }

// a * by + b
BA_INLINE Rotations multiply_add(const Rotations& a, Wide by, const Rotations& b) {
    return {multiply_add(a.x, by, b.x), multiply_add(a.y, by, b.y), multiply_add(a.z, by, b.z),
            multiply_add(a.w, by, b.w)};
}

// The rotation `b`, then `a`.
BA_INLINE Rotations operator*(const Rotations& a, const Rotations& b) {
    return {a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
            a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

BA_INLINE Rotations normalized(const Rotations& a) { return a * (Wide::all(1) / root(dot(a, a))); }

BA_INLINE Rotations nlerp(const Rotations& a, const Rotations& b, Wide share) {
    return normalized(multiply_add(b, signed_by(share, dot(a, b)), a * (Wide::all(1) - share)));
}

}  // namespace blender_animator::detail
