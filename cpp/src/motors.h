// What a Controller holds.
#pragma once

#include "crowd.h"
#include "snapshot.h"

namespace blender_animator::detail {

struct Motors {
    explicit Motors(Arena&& own) : arena(static_cast<Arena&&>(own)) {}
    Motors(const Motors&) = delete;
    Motors& operator=(const Motors&) = delete;
    ~Motors() { destroy_with_arena(world); }

    Snapshot& snapshot(uint32_t instance) const {
        return *reinterpret_cast<Snapshot*>(snapshots + instance * sampling.snapshot_bytes());
    }

    Arena arena;
    Character character;
    const file::CompiledLocomotion* settings = nullptr;
    Sampling sampling{{}};
    uint32_t count = 0;
    World* world = nullptr;
    Motor* motors = nullptr;
    History* histories = nullptr;
    char* snapshots = nullptr;
};

inline bool has(const Motors* motors, uint32_t instance) { return motors && instance < motors->count; }

inline bool can_step(const Motors* motors, Range instances, double seconds) {
    return motors && instances.first <= instances.end && instances.end <= motors->count && seconds >= 0 &&
           seconds <= kMostSeconds;
}

inline void set_input(Motor& motor, const Input& input) {
    motor.move = limited({input.move.x, input.move.z}, 1);
    motor.face = limited({input.face.x, input.face.z}, 1);
    motor.walk = input.walk && !input.sprint;
    motor.sprint = input.sprint;
    motor.crouch = input.crouch;
}

// Makes `made` a controller of another export that stands where this one does.
Error carried_on(const Controller& controller, const Character& character, Controller& made);

inline Error no_locomotion(const CharacterData& data) {
    return fail(ErrorCode::bad_argument,
                "'%' has no locomotion: no pose database, and no state or parameter that uses it. Set it up in the "
                "Locomotion panel, or export with --locomotion.",
                data.file->name);
}

inline Error no_such_instance(const Motors* motors) {
    return fail(ErrorCode::bad_argument, "Give an instance below %.", Digits(motors ? motors->count : 0).text);
}

}  // namespace blender_animator::detail
