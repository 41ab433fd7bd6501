// The little maths that the sample needs. A game would use DirectXMath, which MinGW lacks.
#pragma once

#include <blender_animator/animator.h>

#include <cmath>

namespace sample {

using namespace blender_animator;

constexpr float kPi = 3.14159265F;

inline Vector3 operator+(Vector3 a, Vector3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vector3 operator-(Vector3 a, Vector3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vector3 operator*(float scale, Vector3 a) { return {scale * a.x, scale * a.y, scale * a.z}; }
inline float dot(Vector3 a, Vector3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline Vector3 cross(Vector3 a, Vector3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline float length(Vector3 a) { return std::sqrt(dot(a, a)); }
inline Vector3 unit(Vector3 a) { return length(a) > 0 ? 1 / length(a) * a : a; }

// At yaw 0 a character faces -Z.
inline Vector3 facing(float yaw) { return {-std::sin(yaw), 0, -std::cos(yaw)}; }
inline float yaw_of(Vector3 direction) { return std::atan2(-direction.x, -direction.z); }

inline Vector3 column(const Matrix3x4& matrix, int index) {
    return {matrix.m[0][index], matrix.m[1][index], matrix.m[2][index]};
}

inline Matrix3x4 placed(Vector3 at, float scale = 1) {
    return {{{scale, 0, 0, at.x}, {0, scale, 0, at.y}, {0, 0, scale, at.z}}};
}

// Measures a point from `origin` along three directions.
inline Matrix3x4 measured(Vector3 origin, Vector3 x, Vector3 y, Vector3 z) {
    return {{{x.x, x.y, x.z, -dot(x, origin)}, {y.x, y.y, y.z, -dot(y, origin)}, {z.x, z.y, z.z, -dot(z, origin)}}};
}

inline Matrix3x4 inverse(const Matrix3x4& matrix) {
    const Vector3 x = column(matrix, 0), y = column(matrix, 1), z = column(matrix, 2);
    const float scale = 1 / dot(x, cross(y, z));
    return measured(column(matrix, 3), scale * cross(y, z), scale * cross(z, x), scale * cross(x, y));
}

// World to clip space: HLSL's row_major float4x4.
struct Projection {
    Matrix3x4 xyz;
    float w[4];
};

struct Camera {
    static constexpr float kZoom = 2.6F;  // the distance at which the picture is 2 m tall

    Vector3 eye, target;
    float width = 1, height = 1;  // in pixels

    Vector3 forward() const { return unit(target - eye); }
    Vector3 right() const { return unit(cross({0, 1, 0}, forward())); }
    Vector3 up() const { return cross(forward(), right()); }

    // It has no far plane.
    Projection projection() const {
        const Vector3 z = forward(), near_plane = 0.05F * (target - eye);
        Matrix3x4 xyz = measured(eye, kZoom * height / width * right(), kZoom * up(), z);
        xyz.m[2][3] -= length(near_plane);
        return {xyz, {z.x, z.y, z.z, -dot(z, eye)}};
    }

    // How many pixels tall something is, or 0 if it is well out of sight.
    float pixels(Vector3 at, float tall) const {
        const float depth = dot(at - eye, forward()), margin = 3 * tall;
        if (std::abs(dot(at - eye, right())) > depth / kZoom * width / height + margin) return 0;
        return tall * kZoom * height / 2 / std::fmax(depth, 0.01F * tall);
    }
};

}  // namespace sample
