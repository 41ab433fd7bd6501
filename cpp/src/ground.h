// Maths on the ground plane. A heading turns about Z; at 0 a character faces -Y.
#pragma once

#include "support.h"

namespace blender_animator::detail {

// A place and a heading, or a change of both.
struct Placement {
    double x, y, z, heading;
};

struct Turn {
    double cos, sin;
};

// Within 1e-11. It is faster than the C library's, and the same on every platform.
inline Turn turn_of(double angle) {
    if (!(std::fabs(angle) < 1e15)) return {1, 0};
    const double quarters = floor_of(angle * (2 / kPi) + 0.5), x = angle - quarters * (kPi / 2), x2 = x * x,
                 x4 = x2 * x2;
    const double sin =
        x * (1 - x2 * (1.0 / 6) + x4 * (1.0 / 120 - x2 * (1.0 / 5040) + x4 * (1.0 / 362880 - x2 * (1.0 / 39916800))));
    const double cos =
        1 - x2 * 0.5 +
        x4 * (1.0 / 24 - x2 * (1.0 / 720) + x4 * (1.0 / 40320 - x2 * (1.0 / 3628800) + x4 * (1.0 / 479001600)));
    const double round[] = {sin, cos, -sin, -cos};
    const auto quarter = static_cast<uint64_t>(static_cast<int64_t>(quarters));
    return {round[(quarter + 1) & 3], round[quarter & 3]};
}

inline Placement turned(const Placement& move, double angle) {
    if (angle == 0) return move;
    const Turn turn = turn_of(angle);
    return {turn.cos * move.x - turn.sin * move.y, turn.sin * move.x + turn.cos * move.y, move.z, move.heading};
}

inline Placement operator+(const Placement& a, const Placement& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z, a.heading + b.heading};
}

inline Placement operator-(const Placement& a, const Placement& b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z, a.heading - b.heading};
}

inline Placement operator*(const Placement& a, double by) { return {a.x * by, a.y * by, a.z * by, a.heading * by}; }

}  // namespace blender_animator::detail
