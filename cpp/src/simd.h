// Quad is four floats, and Wide as many as the build's instruction set takes. Loads and stores are unaligned.
#pragma once

#include "support.h"

#if defined(BLENDER_ANIMATOR_NO_SIMD)
#elif defined(__AVX2__) && (defined(__FMA__) || defined(_MSC_VER))
#define BA_AVX2
#define BA_SSE2
#include <immintrin.h>
#elif defined(__SSE2__) || defined(_M_X64) || (defined(_M_IX86_FP) && _M_IX86_FP >= 2)
#define BA_SSE2
#include <emmintrin.h>
#elif defined(__aarch64__) || defined(_M_ARM64)
#define BA_NEON
#include <arm_neon.h>
#endif

namespace blender_animator::simd {

#if defined(BA_SSE2)

struct Quad {
    __m128 v;

    static BA_INLINE Quad load(const float* from) { return {_mm_loadu_ps(from)}; }
    static BA_INLINE Quad repeat(const float* four) { return load(four); }
    static BA_INLINE Quad all(float value) { return {_mm_set1_ps(value)}; }
    BA_INLINE void store(float* to) const { _mm_storeu_ps(to, v); }
};

BA_INLINE Quad operator+(Quad a, Quad b) { return {_mm_add_ps(a.v, b.v)}; }
BA_INLINE Quad operator-(Quad a, Quad b) { return {_mm_sub_ps(a.v, b.v)}; }
BA_INLINE Quad operator*(Quad a, Quad b) { return {_mm_mul_ps(a.v, b.v)}; }
BA_INLINE Quad operator/(Quad a, Quad b) { return {_mm_div_ps(a.v, b.v)}; }
BA_INLINE Quad root(Quad a) { return {_mm_sqrt_ps(a.v)}; }
BA_INLINE Quad lowest(Quad a, Quad b) { return {_mm_min_ps(a.v, b.v)}; }
BA_INLINE Quad highest(Quad a, Quad b) { return {_mm_max_ps(a.v, b.v)}; }
// `a`, negated where `test` is below 0.
BA_INLINE Quad signed_by(Quad a, Quad test) {
    return {_mm_xor_ps(a.v, _mm_and_ps(_mm_cmplt_ps(test.v, _mm_setzero_ps()), _mm_set1_ps(-0.0F)))};
}
// One lane in all four.
template <int Lane>
BA_INLINE Quad spread(Quad a) {
    return {_mm_castsi128_ps(_mm_shuffle_epi32(_mm_castps_si128(a.v), Lane * 0x55))};
}
// The last lane, with 0 in the others.
BA_INLINE Quad last_only(Quad a) { return {_mm_and_ps(a.v, _mm_castsi128_ps(_mm_set_epi32(-1, 0, 0, 0)))}; }
// Writes lane i of a, b, c and d at `to + i * stride`.
BA_INLINE void store_transposed(Quad a, Quad b, Quad c, Quad d, float* to, size_t stride) {
    const __m128 ab0 = _mm_unpacklo_ps(a.v, b.v), ab1 = _mm_unpackhi_ps(a.v, b.v);
    const __m128 cd0 = _mm_unpacklo_ps(c.v, d.v), cd1 = _mm_unpackhi_ps(c.v, d.v);
    _mm_storeu_ps(to, _mm_movelh_ps(ab0, cd0));
    _mm_storeu_ps(to + stride, _mm_movehl_ps(cd0, ab0));
    _mm_storeu_ps(to + 2 * stride, _mm_movelh_ps(ab1, cd1));
    _mm_storeu_ps(to + 3 * stride, _mm_movehl_ps(cd1, ab1));
}
BA_INLINE void prefetch(const void* address) { _mm_prefetch(static_cast<const char*>(address), _MM_HINT_T0); }

#elif defined(BA_NEON)

struct Quad {
    float32x4_t v;

    static BA_INLINE Quad load(const float* from) { return {vld1q_f32(from)}; }
    static BA_INLINE Quad repeat(const float* four) { return load(four); }
    static BA_INLINE Quad all(float value) { return {vdupq_n_f32(value)}; }
    BA_INLINE void store(float* to) const { vst1q_f32(to, v); }
};

BA_INLINE Quad operator+(Quad a, Quad b) { return {vaddq_f32(a.v, b.v)}; }
BA_INLINE Quad operator-(Quad a, Quad b) { return {vsubq_f32(a.v, b.v)}; }
BA_INLINE Quad operator*(Quad a, Quad b) { return {vmulq_f32(a.v, b.v)}; }
BA_INLINE Quad operator/(Quad a, Quad b) { return {vdivq_f32(a.v, b.v)}; }
BA_INLINE Quad root(Quad a) { return {vsqrtq_f32(a.v)}; }
BA_INLINE Quad lowest(Quad a, Quad b) { return {vminq_f32(a.v, b.v)}; }
BA_INLINE Quad highest(Quad a, Quad b) { return {vmaxq_f32(a.v, b.v)}; }
BA_INLINE Quad signed_by(Quad a, Quad test) { return {vbslq_f32(vcltzq_f32(test.v), vnegq_f32(a.v), a.v)}; }
template <int Lane>
BA_INLINE Quad spread(Quad a) {
    return {vdupq_laneq_f32(a.v, Lane)};
}
BA_INLINE Quad last_only(Quad a) { return {vcopyq_laneq_f32(vdupq_n_f32(0), 3, a.v, 3)}; }
BA_INLINE void store_transposed(Quad a, Quad b, Quad c, Quad d, float* to, size_t stride) {
    const float32x4_t ac0 = vzip1q_f32(a.v, c.v), ac1 = vzip2q_f32(a.v, c.v);
    const float32x4_t bd0 = vzip1q_f32(b.v, d.v), bd1 = vzip2q_f32(b.v, d.v);
    vst1q_f32(to, vzip1q_f32(ac0, bd0));
    vst1q_f32(to + stride, vzip2q_f32(ac0, bd0));
    vst1q_f32(to + 2 * stride, vzip1q_f32(ac1, bd1));
    vst1q_f32(to + 3 * stride, vzip2q_f32(ac1, bd1));
}

#else

struct Quad {
    float v[4];

    static Quad load(const float* from) { return {{from[0], from[1], from[2], from[3]}}; }
    static Quad repeat(const float* four) { return load(four); }
    static Quad all(float value) { return {{value, value, value, value}}; }
    void store(float* to) const { std::memcpy(to, v, sizeof v); }
};

template <class Operation>
Quad each(Quad a, Quad b, Operation of) {
    return {{of(a.v[0], b.v[0]), of(a.v[1], b.v[1]), of(a.v[2], b.v[2]), of(a.v[3], b.v[3])}};
}

inline Quad operator+(Quad a, Quad b) {
    return each(a, b, [](float x, float y) { return x + y; });
}
inline Quad operator-(Quad a, Quad b) {
    return each(a, b, [](float x, float y) { return x - y; });
}
inline Quad operator*(Quad a, Quad b) {
    return each(a, b, [](float x, float y) { return x * y; });
}
inline Quad operator/(Quad a, Quad b) {
    return each(a, b, [](float x, float y) { return x / y; });
}
inline Quad root(Quad a) {
    return each(a, a, [](float x, float) { return std::sqrt(x); });
}
inline Quad lowest(Quad a, Quad b) { return each(a, b, lesser<float>); }
inline Quad highest(Quad a, Quad b) { return each(a, b, greater<float>); }
inline Quad signed_by(Quad a, Quad test) {
    return each(a, test, [](float x, float y) { return y < 0 ? -x : x; });
}
template <int Lane>
Quad spread(Quad a) {
    return Quad::all(a.v[Lane]);
}
inline Quad last_only(Quad a) { return {{0, 0, 0, a.v[3]}}; }
inline void store_transposed(Quad a, Quad b, Quad c, Quad d, float* to, size_t stride) {
    for (size_t lane = 0; lane < 4; ++lane)
        Quad{{a.v[lane], b.v[lane], c.v[lane], d.v[lane]}}.store(to + lane * stride);
}

#endif

#if !defined(BA_SSE2) && defined(__GNUC__)
BA_INLINE void prefetch(const void* address) { __builtin_prefetch(address); }
#elif !defined(BA_SSE2)
inline void prefetch(const void*) {}
#endif

// a * b + c
BA_INLINE Quad multiply_add(Quad a, Quad b, Quad c) {
#if defined(BA_AVX2)
    return {_mm_fmadd_ps(a.v, b.v, c.v)};
#elif defined(BA_NEON)
    return {vfmaq_f32(c.v, a.v, b.v)};
#else
    return a * b + c;
#endif
}

#if defined(BA_AVX2)

struct Wide {
    __m256 v;

    static BA_INLINE Wide load(const float* from) { return {_mm256_loadu_ps(from)}; }
    static BA_INLINE Wide repeat(const float* four) {
        return {_mm256_broadcast_ps(reinterpret_cast<const __m128*>(four))};
    }
    static BA_INLINE Wide all(float value) { return {_mm256_set1_ps(value)}; }
    BA_INLINE void store(float* to) const { _mm256_storeu_ps(to, v); }
};

BA_INLINE Wide operator+(Wide a, Wide b) { return {_mm256_add_ps(a.v, b.v)}; }
BA_INLINE Wide operator-(Wide a, Wide b) { return {_mm256_sub_ps(a.v, b.v)}; }
BA_INLINE Wide operator*(Wide a, Wide b) { return {_mm256_mul_ps(a.v, b.v)}; }
BA_INLINE Wide operator/(Wide a, Wide b) { return {_mm256_div_ps(a.v, b.v)}; }
BA_INLINE Wide multiply_add(Wide a, Wide b, Wide c) { return {_mm256_fmadd_ps(a.v, b.v, c.v)}; }
BA_INLINE Wide root(Wide a) { return {_mm256_sqrt_ps(a.v)}; }
BA_INLINE Wide lowest(Wide a, Wide b) { return {_mm256_min_ps(a.v, b.v)}; }
BA_INLINE Wide highest(Wide a, Wide b) { return {_mm256_max_ps(a.v, b.v)}; }
BA_INLINE Wide signed_by(Wide a, Wide test) {
    const __m256 below = _mm256_cmp_ps(test.v, _mm256_setzero_ps(), _CMP_LT_OQ);
    return {_mm256_xor_ps(a.v, _mm256_and_ps(below, _mm256_set1_ps(-0.0F)))};
}
// These two work on each half alone.
template <int Lane>
BA_INLINE Wide spread(Wide a) {
    return {_mm256_permute_ps(a.v, Lane * 0x55)};
}
BA_INLINE Wide last_only(Wide a) { return {_mm256_blend_ps(_mm256_setzero_ps(), a.v, 0x88)}; }
BA_INLINE Quad low_quad(Wide a) { return {_mm256_castps256_ps128(a.v)}; }
BA_INLINE void store_transposed(Wide a, Wide b, Wide c, Wide d, float* to, size_t stride) {
    const auto store_halves = [to, stride](size_t lane, __m256 both) {
        _mm_storeu_ps(to + lane * stride, _mm256_castps256_ps128(both));
        _mm_storeu_ps(to + (lane + 4) * stride, _mm256_extractf128_ps(both, 1));
    };
    const __m256 ab0 = _mm256_unpacklo_ps(a.v, b.v), ab1 = _mm256_unpackhi_ps(a.v, b.v);
    const __m256 cd0 = _mm256_unpacklo_ps(c.v, d.v), cd1 = _mm256_unpackhi_ps(c.v, d.v);
    store_halves(0, _mm256_shuffle_ps(ab0, cd0, 0x44));
    store_halves(1, _mm256_shuffle_ps(ab0, cd0, 0xEE));
    store_halves(2, _mm256_shuffle_ps(ab1, cd1, 0x44));
    store_halves(3, _mm256_shuffle_ps(ab1, cd1, 0xEE));
}

#else

using Wide = Quad;

BA_INLINE Quad low_quad(Wide a) { return a; }

#endif

constexpr uint32_t kLanes = sizeof(Wide) / sizeof(float);

}  // namespace blender_animator::simd
