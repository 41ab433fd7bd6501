// Plays the database's takes: a playhead, inertialized switches, and a body that follows its controller.
#pragma once

#include "database.h"
#include "driving.h"

namespace blender_animator::detail {

constexpr double kMostTwist = radians(45);

// A body is an x, a y and a heading. Like a snapshot's continuous position, it leaves out teleports.
struct Playhead {
    double frame;
    Vec3 body;
    // What is left of past switches, beside the pose's offsets: in the body's velocity, and in the contacts.
    Vec3 velocity_offset, velocity_offset_rate;
    double contact_offsets[2];
    double fading;      // the share of the latest switch that the pose's offsets may still hold
    Vec3 shown;         // the body as seen from the controller
    double twist;       // of the trunk
    Vec3 drift;         // the velocity of the correction toward the controller
    double drift_pace;  // and its part in the playback rate
    uint32_t take;
    Flag fresh, started, spare;
};

// For each bone a translation and a rotation vector, and then their rates.
struct Offsets {
    static constexpr uint32_t kTurn = 3, kRates = 6;
    float rows[2 * kRates][kBlockBones];
};

// One instance of a driver.
class Player {
public:
    // A record is the playhead, the offsets, and then the driver's own.
    static size_t bytes(const CharacterData& data);
    Player(const Driving& driving, const Part& part, uint32_t instance);

    const Clip& clip() const { return database.takes[head.take]; }
    const file::Take& take() const { return database.stored->takes[head.take]; }
    uint32_t row() const;  // nearest to the playhead
    double contact(uint32_t side) const;
    double swing(uint32_t side) const;
    template <class T>
    T& own() const {
        return *reinterpret_cast<T*>(reinterpret_cast<char*>(&head) + bytes(data_));
    }

    // A cut. The next `play` puts the body on its controller.
    void start(uint32_t take, double frame) const;
    // A jump that keeps the difference in pose and velocity as offsets that fade. If it `holds`, contacts fade over
    // too, so that a foot stays locked until the fading pose has lifted it.
    void switch_to(uint32_t take, double frame, double old_pace, double new_pace, bool holds, Scratch& scratch) const;
    // Moves the playhead on, and the body with it.
    void play(double frames, double seconds) const;
    // Moves the body toward `target`, and after the controller's velocity if it `foresees`.
    void correct_drift(Vec3 target, double seconds, bool foresees) const;
    void reset_drift() const;
    // Fixes what `show` gives: the pose as seen from the controller.
    void place(double twist) const;
    void show(Block* pose, Scratch& scratch) const;
    void show_curves(CurveMix* mix) const;

    const Database& database;
    const file::Matching& settings;
    const Snapshot& now;
    Playhead& head;

private:
    Offsets* offsets() const { return reinterpret_cast<Offsets*>(&head + 1); }
    CurveMix* curve_offsets() const { return reinterpret_cast<CurveMix*>(offsets() + data_.skeleton.blocks); }
    double within(uint32_t take, double frame) const;
    Vec3 velocity_at(uint32_t take, double frame) const;
    double contact_at(uint32_t take, double frame, uint32_t side) const;
    void add_curves_at(uint32_t take, double frame, double weight, CurveMix* mix) const;
    void sample(uint32_t take, double frame, Block* pose, Scratch& scratch) const;
    void fade(double seconds) const;

    const CharacterData& data_;
};

// What the two kinds of state share.
class PlayerDriver : public Driver {
public:
    PlayerDriver(const Driving& driving, const Part& part) : driving_(driving), part_(part) {}

    void show(uint32_t instance, Block* pose, Scratch& scratch) const override { player(instance).show(pose, scratch); }
    void show_curves(uint32_t instance, CurveMix* mix) const override { player(instance).show_curves(mix); }
    double contact(uint32_t instance, uint32_t side) const override { return player(instance).contact(side); }
    double swing(uint32_t instance, uint32_t side) const override { return player(instance).swing(side); }
    Match match(uint32_t instance) const override;
    bool has_entered(uint32_t instance) const override { return player(instance).head.started != 0; }
    bool is_sound(uint32_t instance) const override;

protected:
    ~PlayerDriver() = default;
    Player player(uint32_t instance) const { return {driving_, part_, instance}; }

    const Driving& driving_;
    const Part& part_;
};

// Null if memory runs out.
Driver* make_matching_driver(Crowd& crowd, const StateData& state);
Driver* make_distance_driver(Crowd& crowd, const StateData& state);

// A driver with a part of its own, whose records end in an `Own`.
template <class Kind, class Own>
Driver* make_driver(Crowd& crowd, const StateData& state, uint64_t key) {
    Part* part = add_part(crowd, state.key + crowd.data->database->key * (2 * key + 1),
                          Player::bytes(*crowd.data) + sizeof(Own));
    void* memory = crowd.arena.allocate(1, sizeof(Kind));
    if (!memory) return nullptr;
    Driver* driver = new (memory) Kind(*crowd.driving, *part, *state.stored);
    part->driver = driver;
    return driver;
}

}  // namespace blender_animator::detail
