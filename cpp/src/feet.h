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
    double swing;  // metres to go until it is planted
};

// What a step decided.
struct Bend {
    Vec3 shifts[2];  // of the ankles
    Quaternion tilts[2];
    double rise;    // of the hips
    double uneven;  // 0 on level ground, up to 1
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
    // The sole's four, six where it will land, two just ahead of it, and one for the body.
    static constexpr uint32_t kSamples = 13;

    Vec3 samples[kSamples];  // each as high as the ground may be
    Hit hits[kSamples];      // in the world
    Vec3 points[4], ankle;   // heel, ball, tip and arch, on the last step's slope
    Quaternion tilt;
    Vec2 way, landing;
    double left, arrival;  // the way to the landing, and 1 where there is none left
    double share;          // of what the foot lacks of its foothold, which it makes up in this step
    double drift;          // of the place where it will land
    double trailing;
};

// Fits feet and hips, animated on a level floor, to slopes and steps.
struct GroundFit {
    void ask(const file::CompiledIK& ik, const Standing& at, const Foot* feet, double seconds, Foothold* holds);
    Bend answer(const file::CompiledIK& ik, const Standing& at, const Foot* feet, double seconds,
                const Foothold* holds);

    struct Side {
        double height, height_rate;  // of its ground
        Vec2 aim, nudge;             // from the animation's foothold to its own, and how far it has gone that way
        Vec2 slope, ball, way_left;
    } sides[2];
    double body, body_rate, dip, dip_rate;
    Flag known, was_in_air;
};

inline const file::Sole& sole_of(const file::CompiledIK& ik, uint32_t side) {
    return side ? ik.right_sole : ik.left_sole;
}

// A sole's heel, ball and tip, in model space.
void find_sole(const Chain& chain, const file::CompiledIK& ik, uint32_t side, Vec3* points);

// How much further down than those points a foot's skin reaches, on the slope that `tilt` stands for.
double skin_depth(const Chain& chain, const file::CompiledIK& ik, uint32_t side, const Quaternion& tilt);

// How far a hip may rise, or must sink, for its ankle to reach `shift` with the knee still a little bent.
double headroom(const Foot& foot, Vec3 shift);

// Moves a foot, and turns it only by `tilt`. One that hangs from an IK control instead of its shin is `loose`.
void shift_ankle(const Chain& chain, const file::BipedBones& body, uint32_t side, bool loose, Vec3 shift,
                 const Quaternion& tilt);

}  // namespace blender_animator::detail
