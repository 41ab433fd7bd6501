// What happens to the pose after all layers are blended: foot lock, ground IK and look-at. It also finds footsteps.
#pragma once

#include "crowd.h"
#include "look_at.h"

namespace blender_animator::detail {

struct BodyState {
    FootLock lock;
    GroundFit fit;
    LookAt look;
    Bend bend;                      // in model space
    Vec3 position;                  // at the last step
    double contacts[2], lifted[2];  // for footsteps
    Flag bent, tracked, in_air, spare;
};

struct BodyIk {
    BodyState& of(uint32_t instance) const { return part->of<BodyState>(instance); }
    // Whether the pose differs from the blend.
    bool changes(uint32_t instance) const {
        return awake.load(std::memory_order_relaxed) &&
               ((of(instance).bent && stored->body.thighs) || (stored->gaze && of(instance).look.is_active()));
    }

    const file::CompiledIK* stored = nullptr;
    const Part* part = nullptr;
    List<uint32_t> legs{}, neck{};  // chains
    bool loose[2]{};
    file::CompiledEvent footsteps[2]{};
    GroundQuery query = nullptr;
    void* context = nullptr;
    std::atomic<bool> awake{false};  // until then no instance has any use for it, and a crowd pays nothing
};

// An instance that waits for the game to say what lies under it.
struct Waiting {
    static constexpr uint32_t kMost = 32, kProbes = 2 * Foothold::kSamples;

    uint32_t instance;
    Standing at;
    Foot feet[2];
    Foothold holds[2];
};

// The seconds into a step at which each foot came down, or less than 0.
struct Footsteps {
    double seconds[2] = {-1, -1};
};

// False if memory runs out.
bool make_ik(Crowd& crowd);
// After the graph's step. With a ground query, the instance joins the scratch's `waiting`.
Footsteps step_ik(const Instance& instance, double seconds, const World* world);
// Asks the ground query, and finishes the steps of those that wait.
void finish_ik(Crowd& crowd, Scratch& scratch, double seconds);
// Bends the scratch's `pose` as the last step decided.
void apply_ik(const Instance& instance);

// The name of the footsteps' event, or empty.
inline String footstep_event(const file::RuntimeFile& file) {
    const String name = file.ik ? file.ik->settings.footstep_event : "";
    return std::strncmp(name, "class ", 6) == 0 ? name + 6 : name;
}

}  // namespace blender_animator::detail
