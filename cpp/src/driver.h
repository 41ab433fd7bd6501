// Where locomotion and IK plug into an animator. Calls for different instances may come from different threads.
#pragma once

#include "character.h"

namespace blender_animator::detail {

// Plays one state that isn't played by time alone, such as distance or motion matching.
//
// The animator keeps the state's unwrapped progress, and spreads each advance evenly over its time. So exit times and
// events work as for any clip. Progress may go back; events and exit times then stay passed.
class Driver {
public:
    // The instance enters the state, at the transition's offset. Returns the progress that it starts at.
    virtual double enter(uint32_t instance, double offset, Scratch& scratch) = 0;
    // Progress after `seconds`: 0 or more, times the state's speed. Called once a step for an instance in the state or
    // fading out of it, and after `enter` for the rest of that step.
    virtual double advance(uint32_t instance, double progress, double seconds, Scratch& scratch) = 0;
    // Writes every block of the local pose. Of the scratch, it may use `clips` and `matrices`.
    virtual void show(uint32_t instance, Block* pose, Scratch& scratch) = 0;
    // Adds the named curves that go with that pose to `mix`, which is zeroed. Asked only if some clip animates one.
    virtual void show_curves(uint32_t instance, CurveMix* mix, Scratch& scratch) = 0;

protected:
    ~Driver() = default;
};

// Asked once for each distance-matching or motion-matching state. Without a driver, such a state plays its clip by
// time.
class DriverFactory {
public:
    virtual Driver* driver_for(const file::CompiledState& state) = 0;

protected:
    ~DriverFactory() = default;
};

// Changes the local pose of all layers before it becomes matrices. Matrix blending has no such pose.
class PoseModifier {
public:
    // Of the scratch, it may use all but `pose`, which is what it gets.
    virtual void modify(uint32_t instance, Block* pose, Scratch& scratch) = 0;

protected:
    ~PoseModifier() = default;
};

}  // namespace blender_animator::detail
