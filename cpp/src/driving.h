// What an animator that follows a controller keeps of it.
#pragma once

#include "crowd.h"
#include "snapshot.h"

namespace blender_animator::detail {

// The toes of whatever state plays, over the ground in model space, so that a stop can begin on the same foot.
struct FootPhase {
    Vec2 toes[2], velocities[2];
    uint64_t steps;
};

struct Driven {
    FootPhase phase;
    Vec3 travel;  // up to the last step
    Flag animated, spare;
    Snapshot snapshot;  // last, since its samples follow it
};

struct Driving {
    Driven& of(uint32_t instance) const { return part->of<Driven>(instance); }

    const CharacterData* data;
    Sampling sampling;
    Part* part;
    List<uint32_t> toes;  // the bones that lead to them
    bool watches_feet;
};

// Gives the crowd's distance-matching and motion-matching states their drivers. False if memory runs out.
bool make_driving(Crowd& crowd);

// After the graph's step: the controller alone moves the instance.
void follow_controller(const Instance& instance, double seconds);

}  // namespace blender_animator::detail
