// Foot lock, ground IK and the two-bone IK under them. docs/feet-rules.md has the rules. Places are measured from the
// instance's position, along the world's axes. Distances and speeds are an adult's; the body's size scales them.
#pragma once

#include "chain.h"
#include "collision.h"

namespace blender_animator::detail {

// An instance at the end of a step.
struct Standing {
    Vec3 position;
    Vec3 move;  // during the step, without teleports
    Vec2 velocity;
    Turn heading;
    bool in_air;
};

// As animated.
struct Foot {
    Vec3 hip, knee, ankle, toe;
    Vec3 sole[3];  // heel, ball and tip
    Vec3 shift;    // the lock's
    double contact;
};

// What a step decided.
struct Bend {
    Vec3 shifts[2];  // of the ankles
    Quaternion tilts[2];
    double rise;  // of the hips
};

// Keeps planted toes where they are while the body moves otherwise than its animation.
struct FootLock {
    // Sets the feet's shifts.
    void step(const file::CompiledIK& ik, const Standing& at, bool firm, double seconds, Foot* feet);

    Vec2 offsets[2], velocities[2], toes[2];
    double stepping[2];  // seconds left of a step that the animation doesn't have
    Flag known, spare;
};

// One step's questions about the ground under a foot, and what waits for their answers.
struct Foothold {
    static constexpr uint32_t kSamples = 10;  // the sole's three, six where it will land, and one for the body

    Vec3 samples[kSamples];  // each as high as the ground may be
    Hit hits[kSamples];      // in the world
    Vec3 points[4];          // heel, ball, tip and ankle on the last step's slope
    Quaternion tilt;
    Vec2 way;
    double moved, trailing;
};

// Fits feet and hips, animated on a level floor, to slopes and steps.
struct GroundFit {
    void ask(const file::CompiledIK& ik, const Standing& at, const Foot* feet, double seconds, Foothold* holds);
    Bend answer(const file::CompiledIK& ik, const Standing& at, const Foot* feet, double seconds,
                const Foothold* holds);

    struct Side {
        double height, height_rate;  // of its ground
        Vec2 slope, nudge, ball;
    } sides[2];
    double body, body_rate, dip, dip_rate;
    Flag known, was_in_air;
};

// How far a hip may rise, or must sink, for its ankle to reach `shift` with the knee still a little bent.
double headroom(const Foot& foot, Vec3 shift);

// Moves a foot, and turns it only by `tilt`. One that hangs from an IK control instead of its shin is `loose`.
void shift_ankle(const Chain& chain, const file::BipedBones& body, uint32_t side, bool loose, Vec3 shift,
                 const Quaternion& tilt);

}  // namespace blender_animator::detail
