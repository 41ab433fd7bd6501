// Instances of a character that move as they are told: the player, or the crowd.
#pragma once

#include <stdexcept>
#include <vector>

#include "ground.h"

namespace sample {

inline void check(const Error& error) {
    if (error) throw std::runtime_error(error.message);
}

struct Input {
    Vector3 move;  // over the ground, of length 1 or 0
    bool run = false, jump = false, crouch = false, attack = false;
};

class Actors {
public:
    explicit Actors(uint32_t count) : inputs(count), bodies_(count) {}

    // The first time it makes the instances. After that they carry on with another export.
    void load(const Character& character, const Ground& ground);
    void place(uint32_t instance, Vector3 position, float yaw);
    void step(float seconds, EventHandler handler);
    Animator& animator() { return animator_; }

    std::vector<Input> inputs;

private:
    struct Body {
        Vector3 position;  // before the step
        float falling = 0;
        int gait = -1;
    };

    void steer(uint32_t instance, float seconds);
    void move(uint32_t instance, float seconds);

    Animator animator_;
    Ground ground_;
    std::vector<Body> bodies_;
    Parameter speed_, jump_, attack_;
    State gaits_[3], attacking_;  // standing, walking and running
};

}  // namespace sample
