#include "feet.h"

namespace blender_animator::detail {
namespace {

constexpr double kReleaseSeconds = 0.35;
constexpr double kGrip = 6;   // m/s² with which a lock takes hold, and as much again for each m/s of the body's speed
constexpr double kLetGo = 2;  // gentler, because it adds to the toe's own push-off
constexpr double kFirmGrip = 64, kFirmReleaseSeconds = 0.13;  // times the grip, and in place of the release
constexpr double kStepSeconds = 0.35, kStepHeight = 0.05;
constexpr double kGive = 0.02;
constexpr double kTidy = 0.4;   // of the longest stretch: a foot that stays further from its pose steps back into it
constexpr double kEven = 1e-3;  // likewise: of two feet that are as far, the left steps

// A standing body that is turned or pulled away from its feet steps after them, one at a time.
void step_after(FootLock& lock, const file::CompiledIK& ik, const Foot* feet, double speed, double seconds) {
    double strains[2];
    for (uint32_t side = 0; side < 2; ++side) {
        lock.stepping[side] = greater(lock.stepping[side] - seconds, 0.0);
        strains[side] = length(lock.offsets[side]) / greater(ik.max_stretch, 1e-9);
    }
    const bool standing = lesser(feet[0].contact, feet[1].contact) > 0.9 + 1e-6 && speed < 0.15 * ik.body.size &&
                          lock.stepping[0] == 0 && lock.stepping[1] == 0;
    if (standing && greater(strains[0], strains[1]) > kTidy)
        lock.stepping[strains[1] > strains[0] + kEven] = kStepSeconds;
}

void hold(FootLock& lock, const file::CompiledIK& ik, const Standing& at, bool firm, double seconds, const Foot* feet) {
    const double speed = length(at.velocity), most = ik.max_stretch;
    step_after(lock, ik, feet, speed, seconds);
    const Spring release(firm ? kFirmReleaseSeconds : kReleaseSeconds, seconds);
    for (uint32_t side = 0; side < 2; ++side) {
        Vec2 &offset = lock.offsets[side], &velocity = lock.velocities[side];
        const Vec2 slip = lock.known ? feet[side].toe.xy() - lock.toes[side] + at.move.xy() : Vec2{};
        Vec2 released = offset, rate = velocity;
        release.settle(released, rate);
        const Vec2 freed = (released - offset) / seconds;
        // A toe that leaps, as when a travelling loop starts over, is somewhere else now.
        const double held =
            lock.stepping[side] == 0 && length(slip) < most + 2 * speed * seconds ? feet[side].contact : 0;
        const Vec2 wanted = freed - (slip / seconds + freed) * held;
        const double grip = (kLetGo + (kGrip - kLetGo) * held) * (ik.body.size + speed) * (firm ? kFirmGrip : 1);
        velocity = velocity + limited(wanted - velocity, grip * seconds);
        const double outward = greater(dot(velocity, offset), 0.0) / greater(dot(offset, offset), 1e-18);
        velocity = velocity - offset * (outward * ramp(length(offset), 0.7 * most, most + 1e-9));
        offset = limited(offset + velocity * seconds, most);
    }
}

}  // namespace

void FootLock::step(const file::CompiledIK& ik, const Standing& at, bool firm, double seconds, Foot* feet) {
    // A quick change of stride can bring a toe down before its contact does, and it mustn't plough on.
    const double hurrying = firm && !at.in_air ? ramp(length(at.velocity) / ik.body.size, 0.5, 1.0) : 0;
    for (uint32_t side = 0; side < 2; ++side) {
        const double pressed = ramp((ik.body.sole - feet[side].toe.z) / ik.body.size, 0.005, 0.02) * hurrying;
        feet[side].contact = greater(feet[side].contact, pressed);
    }
    if (seconds > 0) hold(*this, ik, at, firm, seconds, feet);
    known = true;
    for (uint32_t side = 0; side < 2; ++side) {
        toes[side] = feet[side].toe.xy();
        const double lift = kStepHeight * ik.body.size * squared(turn_of(kPi * stepping[side] / kStepSeconds).sin);
        const double sunk = greater(ik.body.sole - feet[side].toe.z, 0.0);  // a blend can push a toe into the ground
        feet[side].shift = with_z(offsets[side], lift + squared(sunk) / (sunk + kGive * ik.body.size));
    }
}

}  // namespace blender_animator::detail
