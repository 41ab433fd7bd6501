// Turns the head and the chest toward a point.
#pragma once

#include "feet.h"

namespace blender_animator::detail {

struct LookAt {
    static constexpr double kFaded = 1e-4;

    bool is_active() const { return weight > 0 || look.z > kFaded; }
    // The chain leads to the head.
    void step(const file::CompiledIK& ik, const Chain& chain, const Standing& at, double seconds);
    void apply(const file::CompiledIK& ik, const Chain& chain) const;

    Vec3 target;
    double weight;
    Vec3 look, rate;  // a yaw from the instance's heading, a pitch above level, and a weight
};

}  // namespace blender_animator::detail
