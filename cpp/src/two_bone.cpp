// Two-bone IK that moves the ankles. No bone of a leg changes length.
#include "feet.h"

namespace blender_animator::detail {
namespace {

constexpr double kStraightest = 0.995;  // of a leg's length: nearer to straight, the knee snaps

// How far above or below its hip an ankle is at this reach. One that can't be reached rises rather than slides.
double drop_at(double reach, Vec3 wanted) {
    return std::sqrt(greater(squared(reach) - dot(wanted.xy(), wanted.xy()), 0.25 * squared(wanted.z)));
}

}  // namespace

double headroom(const Foot& foot, Vec3 shift) {
    const double whole = length(foot.knee - foot.hip) + length(foot.ankle - foot.knee);
    const double reach = length(foot.ankle - foot.hip);
    const Vec3 wanted = foot.ankle + shift - foot.hip;
    return wanted.z + drop_at(greater((reach + kStraightest * whole) / 2, reach), wanted);
}

void shift_ankle(const Chain& chain, const file::BipedBones& body, uint32_t side, bool loose, Vec3 shift,
                 const Quaternion& tilt) {
    const int32_t thigh_bone = (*body.thighs)[side], knee_bone = (*body.knees)[side], foot_bone = body.feet[side];
    const Vec3 hip = chain[thigh_bone].origin, knee = chain[knee_bone].origin, ankle = chain[foot_bone].origin;
    const Vec3 upper = knee - hip, lower = ankle - knee, leg = ankle - hip;
    const double thigh = length(upper), shin = length(lower), reach = length(leg);
    Vec3 wanted = leg + shift;
    const double room = greater(kStraightest * (thigh + shin) - reach, 1e-9), more = length(wanted) - reach;
    const double new_reach = reach + (more > 0 ? room * std::tanh(more / room) : more);
    wanted.z = std::copysign(drop_at(new_reach, wanted), wanted.z);
    // A straight leg has no plane of its own; its knee then bends toward the toes.
    const Vec3 toes = chain[body.toes[side]].origin - ankle - Vec3{0, 1e-3, 0};
    const Vec3 hinge = unit(cross(upper, lower) + cross(toes, leg) * 1e-3);
    const auto bend_at = [&](double own) {
        const double cosine = (squared(own) - squared(thigh) - squared(shin)) / greater(2 * thigh * shin, 1e-12);
        return std::acos(clamped(cosine, -1.0, 1.0));
    };
    const Turn half = turn_of((bend_at(new_reach) - bend_at(reach)) / 2);
    const Vec3 bent =
        unit(upper + lower * (1 - 2 * squared(half.sin)) + cross(hinge, lower) * (2 * half.sin * half.cos));
    wanted = unit(wanted);
    const Quaternion swing = normalized(Quaternion{cross(bent, wanted), 1 + dot(bent, wanted)});
    const Quaternion flex{hinge * half.sin, half.cos};
    if (loose) chain.move(foot_bone, wanted * new_reach - leg);
    chain.turn(thigh_bone, swing);
    chain.turn(knee_bone, flex);
    chain.turn(foot_bone, loose ? tilt : conjugate(swing * flex) * tilt);
}

}  // namespace blender_animator::detail
