// Where distance matching and motion matching plug into an animator. Calls for different instances may come from
// different threads.
#pragma once

#include "character.h"

namespace blender_animator::detail {

class Driver;

// A record for each instance, beside the graph's. It starts as zeros, holds no pointers or padding, and is saved as it
// stands. A saved one is restored where both its key and its size are the same.
struct Part {
    template <class T>
    T& of(uint32_t instance) const {
        return *reinterpret_cast<T*>(bytes + instance * size);
    }

    uint64_t key;
    size_t size;
    char* bytes;
    const Driver* driver;  // whose it is
    bool outlasts_reset;
};

// Plays one state that isn't played by time alone.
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
    // Writes every block of the local pose. Of the scratch, it uses `clips` alone.
    virtual void show(uint32_t instance, Block* pose, Scratch& scratch) const = 0;
    // Adds the named curves that go with that pose to `mix`, which is zeroed. Asked only if some clip animates one.
    virtual void show_curves(uint32_t instance, CurveMix* mix) const = 0;
    // How firmly a foot of that pose is planted, 0 to 1.
    virtual double contact(uint32_t instance, uint32_t side) const = 0;
    // How far it has yet to go before it is planted.
    virtual double swing(uint32_t instance, uint32_t side) const = 0;
    // Whether the foot lock must hold at once, even if that jolts the legs.
    virtual bool is_firm(uint32_t instance) const = 0;
    virtual Match match(uint32_t instance) const = 0;
    virtual bool has_entered(uint32_t instance) const = 0;
    // Whether a record that was restored can be played.
    virtual bool is_sound(uint32_t instance) const = 0;

protected:
    ~Driver() = default;
};

}  // namespace blender_animator::detail
