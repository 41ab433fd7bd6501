#include "look_at.h"

namespace blender_animator::detail {
namespace {

constexpr double kSteepest = radians(60);

// A yaw and a pitch.
Vec2 angles_of(Vec3 way) { return {heading_of(way.xy()), std::atan2(way.z, length(way.xy()))}; }

// The turn that takes the face this share of the way to the look.
Quaternion turn_toward(const file::Gaze& gaze, const Chain& chain, Vec3 look, double share) {
    const Vec2 own = angles_of(chain[gaze.head].direction(vector_of(gaze.forward)));
    const Vec3 right = turned(Vec3{-1, 0, 0}, turn_of(own.x));
    return about({0, 0, 1}, wrapped(look.x - own.x) * look.z * share) * about(right, (look.y - own.y) * look.z * share);
}

}  // namespace

void LookAt::step(const file::CompiledIK& ik, const Chain& chain, const Standing& at, double seconds) {
    const file::Gaze& gaze = *ik.gaze;
    Vec3 head = chain[gaze.head].origin;
    if (gaze.chest != kNone) {  // which carries the head with it
        const Vec3 chest = chain[gaze.chest].origin;
        head = chest + rotated(head - chest, turn_toward(gaze, chain, look, ik.settings.chest_share));
    }
    const Vec2 angles = angles_of(turned(target - at.position, reversed(at.heading)) - head);
    const double limit = ik.settings.look_limit;
    const Vec3 wanted{clamped(angles.x, -limit, limit), clamped(angles.y, -kSteepest, kSteepest), weight};
    if (look.z <= kFaded) {  // the weight alone eases it in
        look = with_z(wanted.xy(), look.z);
        rate = {0, 0, rate.z};
    }
    Vec3 gap = look - wanted;
    Spring(ik.settings.look_seconds, seconds).settle(gap, rate);
    look = wanted + gap;
}

void LookAt::apply(const file::CompiledIK& ik, const Chain& chain) const {
    const file::Gaze& gaze = *ik.gaze;
    Quaternion chest = kNoTurn;
    if (gaze.chest != kNone) {
        chest = turn_toward(gaze, chain, look, ik.settings.chest_share);
        chain.turn(gaze.chest, chest);
    }
    chain.turn(gaze.head, conjugate(chest) * turn_toward(gaze, chain, look, 1));
}

}  // namespace blender_animator::detail
