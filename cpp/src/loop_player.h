// Plays baked loops: the one nearest to the velocity, paced and turned to fit it exactly.
#pragma once

#include "player.h"

namespace blender_animator::detail {

constexpr int32_t kIdle = -1, kOnTheSpot = 0;  // levels; those above count the grid's speeds

struct Loops {
    Vec3 gap;         // from the controller to the body, left over from another take
    double settling;  // cycles on the spot since it last had to move or turn
    int32_t level;
    uint32_t way;
    Flag playing, spare;
};

struct LoopPlayer {
    double pace(uint32_t take) const;
    // Puts the body on the controller, with the legs turned to the way of travel. Returns the new warp.
    double follow(double warp, double seconds) const;
    // For a body that comes from another take, and must stay where it is.
    void leave_gap(double warp) const;
    // Changes to the loop that fits, with a cut if it is entering the state.
    void play(const file::LoopGrid& grid, double seconds, bool entering, Scratch& scratch) const;

    const Player& player;
    Loops& loops;
};

}  // namespace blender_animator::detail
