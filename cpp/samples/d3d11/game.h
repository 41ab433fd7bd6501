// What happens, with no Direct3D in it.
#pragma once

#include <bitset>
#include <string>

#include "actors.h"

namespace sample {

// By Windows' virtual-key codes, which for letters are their capitals.
struct Keys {
    std::bitset<256> held, pressed;  // `pressed` went down since the last update

    bool operator[](size_t key) const { return held[key] || pressed[key]; }
};

struct Options {
    uint32_t crowd = 300;
    std::string hand;  // the bone that holds the weapon, if it isn't the left hand
};

class Game {
public:
    struct Dust {
        Vector3 position;
        float age = 0;  // from 0 to 1
    };

    explicit Game(const Options& options) : options_(options), intents_(options.crowd), fright_(options.crowd) {}

    // The first time it starts the game. After that, everybody carries on where they were.
    void load(const Character& character, float height);
    void update(const Keys& keys, float seconds);
    Camera camera(float width, float height) const;
    bool weapon(Matrix3x4& world);  // false if there is no hand
    std::string status();

    std::unique_ptr<Actors> player, crowd;
    Ground ground;
    std::vector<Dust> dust;

private:
    void cast();
    void place_crowd();
    void find_hand();
    void steer_crowd(float seconds);
    void on_event(const Event& event);
    void hold_next_shape();

    Options options_;
    Character character_;
    Function hit_;
    Bone hand_;
    Matrix3x4 grip_{};             // the weapon, in the hand's space
    std::string held_shape_;       // a name, since handles don't outlast a reload
    Intent intent_;                // the player's
    std::vector<Intent> intents_;  // of the crowd
    std::vector<float> fright_;    // seconds for which each of them still runs
    bool driven_ = false, wants_drive_ = true;
    Vector3 focus_;
    float height_ = 0, orbit_ = 0, distance_ = 4.2F;
};

}  // namespace sample
