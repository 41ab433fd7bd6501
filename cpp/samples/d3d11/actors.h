// Instances of a character that move as they are told: the player, or the crowd.
#pragma once

#include <memory>
#include <stdexcept>
#include <vector>

#include "ground.h"

namespace sample {

inline void check(const Error& error) {
    if (error) throw std::runtime_error(error.message);
}

struct Button {
    // A tap stays down for a moment, or one during a cross-fade would be lost.
    void read(bool is_held, bool was_pressed) {
        constexpr float kBufferSeconds = 0.2F;
        held = is_held;
        pressed = was_pressed;
        if (pressed) buffer = kBufferSeconds;
    }
    void age(float seconds) {
        pressed = false;
        buffer -= seconds;
    }
    bool down() const { return held || buffer > 0; }

    bool held = false, pressed = false;
    float buffer = 0;
};

// A Bool is true while its key is down. A Trigger fires once a press, and waits until a transition uses it.
inline void set_button(Animator& animator, uint32_t instance, Parameter parameter, const Button& button) {
    if (button.pressed || animator.kind(parameter) != ParameterKind::trigger) {
        animator.set(instance, parameter, button.down());
    }
}

struct Intent {
    Vector3 move;  // over the ground, of length 1 or 0
    bool run = false, crouch = false;
    Button jump, attack;
};

class Actors {
public:
    virtual ~Actors() = default;

    // The first time it makes the instances. After that they carry on with another export.
    virtual void load(const Character& character, const Ground& ground) = 0;
    virtual void place(uint32_t instance, Vector3 position, float yaw) = 0;
    virtual void step(const Intent* intents, float seconds, EventHandler handler) = 0;
    virtual Animator& animator() = 0;
};

// The game moves them, and sets the graph's parameters. It suits any character.
std::unique_ptr<Actors> graph_actors(uint32_t count);

// The library's controller moves them, and locomotion animates them.
std::unique_ptr<Actors> driven_actors(uint32_t count);
bool has_locomotion(const Character& character);

}  // namespace sample
