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

struct TurnTable {
    static constexpr int kSteps = 256;
    static constexpr double kStep = 2 * kPi / kSteps;
    Turn of[kSteps] = {{1, 0}};

    constexpr TurnTable() {
        constexpr Turn kOne{0.99969881869620422012, 0.02454122852291228803};
        for (int step = 1; step < kSteps; ++step) {
            const Turn& last = of[step - 1];
            of[step] = {last.cos * kOne.cos - last.sin * kOne.sin, last.sin * kOne.cos + last.cos * kOne.sin};
        }
    }
};

inline constexpr TurnTable kTurns;

// Within 1e-11. It is faster than the C library's, and the same on every platform.
BA_INLINE Turn turn_of(double angle) {
    constexpr double kRounder = 0x1.8p52;  // adding it leaves the nearest whole number in the lowest bits
    const double rounded = angle * (1 / TurnTable::kStep) + kRounder;
    const double rest = angle - (rounded - kRounder) * TurnTable::kStep, square = rest * rest;
    uint64_t steps = 0;
    std::memcpy(&steps, &rounded, sizeof steps);
    const double sin = rest - rest * (1.0 / 6) * square, cos = 1 - square * (0.5 - square * (1.0 / 24));
    const Turn& whole = kTurns.of[steps & (TurnTable::kSteps - 1)];
    return {whole.cos * cos - whole.sin * sin, whole.sin * cos + whole.cos * sin};
}

BA_INLINE Placement turned(const Placement& move, double angle) {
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
