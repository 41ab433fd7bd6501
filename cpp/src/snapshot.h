// All that animation knows of a character: where it is, where it has been, and where it is about to go.
#pragma once

#include "motor.h"

namespace blender_animator::detail {

constexpr double kTrajectoryRate = 30;  // samples a second

struct Modes {
    Flag in_air, moving, crouching;
    int32_t gait;
};

// Its trajectory's samples follow it in memory.
struct Snapshot {
    Vec3 place_and_heading() const { return with_z(continuous_position.xy(), heading); }
    Placement* samples() { return reinterpret_cast<Placement*>(this + 1); }
    const Placement* samples() const { return reinterpret_cast<const Placement*>(this + 1); }

    Vec3 position, velocity, landing_velocity;
    Vec3 continuous_position;  // all movement so far, without teleports
    Vec2 move;                 // the input
    Vec2 acceleration, past_velocity, current_velocity, future_velocity;
    Vec2 to_stop;  // where it will stop or pivot
    double heading, last_heading, wanted_heading, speed, effort, stop_distance;
    Modes now, last;
    Flag just_landed, just_traversed;
};

// The shape of a character's trajectories.
struct Sampling {
    explicit Sampling(const file::TrajectorySettings& settings);

    uint32_t count() const { return past + future; }
    size_t snapshot_bytes() const { return sizeof(Snapshot) + count() * sizeof(Placement); }
    uint32_t most_records() const { return 4 * past + 8; }
    // Clamps at both ends.
    Placement at(const Snapshot& snapshot, double seconds) const;

    uint32_t past, future;  // now is the first of the future
};

// Travel since the start, so that a teleport takes its history along.
struct Record {
    double time;
    Placement travel;
};

// A ring of records.
struct History {
    const Record& operator[](uint32_t place) const { return records[slot(place)]; }
    uint32_t slot(uint32_t place) const { return first + place - (first + place < capacity ? 0 : capacity); }
    void push(const Record& record);
    void add(const Record& record, double keep_seconds);

    double time;
    Record* records;
    uint32_t capacity, first, count;
};

// Replaces the snapshot, which becomes the last one.
void look(const Motor& motor, const History& history, const World& world, const file::CompiledLocomotion& settings,
          const Sampling& sampling, Snapshot& snapshot);

double value_of(const Snapshot& now, const file::Thresholds& thresholds, file::LocomotionValue value);

}  // namespace blender_animator::detail
