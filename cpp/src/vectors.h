// Vectors, rotations and springs in double precision, for locomotion and IK.
#pragma once

#include "ground.h"

namespace blender_animator::detail {

// Moves a threshold off the round numbers that rounding would put on either side of it.
constexpr double kHair = 1e-9;

constexpr double radians(double degrees) { return degrees * (kPi / 180); }

// A bool in a record that is saved as it stands: any bits are valid, and two of them leave no padding.
using Flag = uint32_t;

struct Vec2 {
    double x, y;
};

struct Vec3 {
    double x, y, z;

    Vec2 xy() const { return {x, y}; }
};

inline Vec3 with_z(Vec2 a, double z) { return {a.x, a.y, z}; }

template <class T>
Vec3 vector_of(const Row<T, 3>& row) {
    return {row[0], row[1], row[2]};
}

inline Vec3 from_game(Vector3 a) { return {a.x, a.z, a.y}; }
inline Vector3 to_game(Vec3 a) { return {static_cast<float>(a.x), static_cast<float>(a.z), static_cast<float>(a.y)}; }
inline bool is_finite(Vector3 a) { return std::isfinite(a.x) && std::isfinite(a.y) && std::isfinite(a.z); }

inline Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
inline Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
inline Vec2 operator*(Vec2 a, double by) { return {a.x * by, a.y * by}; }
inline Vec2 operator/(Vec2 a, double by) { return {a.x / by, a.y / by}; }
inline double dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }
inline double length(Vec2 a) { return std::sqrt(dot(a, a)); }
inline bool any(Vec2 a) { return a.x != 0 || a.y != 0; }

inline Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec3 operator*(Vec3 a, double by) { return {a.x * by, a.y * by, a.z * by}; }
inline Vec3 operator/(Vec3 a, double by) { return {a.x / by, a.y / by, a.z / by}; }
inline double dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline double length(Vec3 a) { return std::sqrt(dot(a, a)); }
inline Vec3 cross(Vec3 a, Vec3 b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }

inline double squared(double value) { return value * value; }

// Length 1, or zero.
template <class Vector>
Vector unit(Vector a) {
    const double size = length(a);
    return size > 1e-18 ? a / size : Vector{};
}

// Shortened to `most` where longer.
inline Vec2 limited(Vec2 a, double most) { return a * lesser(most / greater(length(a), 1e-12), 1.0); }

// `turn_of`, to the last bit. The controller needs that, since its errors add up without end.
inline Turn exact_turn(double angle) { return {std::cos(angle), std::sin(angle)}; }
inline Turn reversed(Turn turn) { return {turn.cos, -turn.sin}; }
inline Vec2 turned(Vec2 a, Turn by) { return {by.cos * a.x - by.sin * a.y, by.sin * a.x + by.cos * a.y}; }
inline Vec3 turned(Vec3 a, Turn by) { return with_z(turned(a.xy(), by), a.z); }
inline Vec2 facing_of(Turn heading) { return {heading.sin, -heading.cos}; }
inline double heading_of(Vec2 direction) { return std::atan2(direction.x, -direction.y); }

// The same angle, within half a turn of 0. Half a turn itself is negative.
inline double wrapped(double angle) {
    constexpr double kHalf = kPi + kHair;
    double within = angle + kHalf;
    if (!(within >= 0 && within < 2 * kPi)) within = std::fmod(within, 2 * kPi);
    return (within < 0 ? within + 2 * kPi : within) - kHalf;
}

// 0 below `low`, 1 above `high`, and smooth between.
inline double ramp(double value, double low, double high) {
    const double share = clamped((value - low) / (high - low), 0.0, 1.0);
    return share * share * (3 - 2 * share);
}

// The share of its gap that a value with this time constant closes.
inline double eased(double seconds, double constant) { return -std::expm1(-seconds / constant); }

// Some seconds of a critically damped spring, which has gone nine tenths of its way after `settling`.
struct Spring {
    static constexpr double kNineTenths = 3.8897;

    Spring(double settling, double elapsed)
        : stiffness(kNineTenths / greater(settling, 1e-6)), seconds(elapsed), fade(std::exp(-stiffness * elapsed)) {}

    template <class T>
    void settle(T& offset, T& velocity) const {
        const T drive = velocity + offset * stiffness;
        offset = (offset + drive * seconds) * fade;
        velocity = (velocity - drive * stiffness * seconds) * fade;
    }

    // The seconds by which it trails a target that moves steadily.
    static double lag(double settling) { return 2 * settling / kNineTenths; }

    double stiffness, seconds, fade;
};

struct Quaternion {
    Vec3 v;
    double w;
};

constexpr Quaternion kNoTurn{{0, 0, 0}, 1};

// The rotation `b`, then `a`.
inline Quaternion operator*(const Quaternion& a, const Quaternion& b) {
    return {b.v * a.w + a.v * b.w + cross(a.v, b.v), a.w * b.w - dot(a.v, b.v)};
}

inline Quaternion conjugate(const Quaternion& a) { return {a.v * -1, a.w}; }

inline Quaternion normalized(const Quaternion& a) {
    const double scale = 1 / greater(std::sqrt(dot(a.v, a.v) + a.w * a.w), 1e-30);
    return {a.v * scale, a.w * scale};
}

inline Vec3 rotated(Vec3 point, const Quaternion& by) {
    const Vec3 twice = cross(by.v, point) * 2;
    return point + twice * by.w + cross(by.v, twice);
}

inline Quaternion about(Vec3 axis, double angle) {
    const Turn half = turn_of(angle / 2);
    return {axis * half.sin, half.cos};
}

}  // namespace blender_animator::detail
