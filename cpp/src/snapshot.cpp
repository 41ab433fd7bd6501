#include "snapshot.h"

namespace blender_animator::detail {
namespace {

constexpr uint32_t kSweepStride = 3;  // samples between collision tests
constexpr int kStopPieces = 8;        // a pivot's way is curved

void recall(const Motor& motor, const History& history, uint32_t past, Placement* samples) {
    const Record& latest = history[history.count - 1];
    const Placement here = Placement{motor.position.x, motor.position.y, motor.position.z, motor.heading};
    uint32_t after = 0;
    for (uint32_t sample = 0; sample < past; ++sample) {
        const double time = latest.time - (past - sample) / kTrajectoryRate;
        while (after + 1 < history.count && history[after].time < time) ++after;
        const Record &from = history[after ? after - 1 : 0], &to = history[after];
        const double share = after ? clamped((time - from.time) / (to.time - from.time), 0.0, 1.0) : 0;
        samples[sample] = from.travel + (to.travel - from.travel) * share - latest.travel + here;
    }
}

// Corrects free movement for gravity and collisions.
void sweep(const Motor& motor, const World& world, uint32_t count, Placement* samples) {
    Mover mover{motor.position, motor.velocity.z, motor.in_air != 0};
    Placement before = samples[0], correction{};
    for (uint32_t end = kSweepStride; end < count; end += kSweepStride) {
        const Placement free = samples[end];
        world.move(mover, {free.x - before.x, free.y - before.y}, kSweepStride / kTrajectoryRate);
        const Placement next{mover.place.x - free.x, mover.place.y - free.y, mover.place.z - free.z, 0};
        for (uint32_t back = 0; back < kSweepStride; ++back) {
            samples[end - back] = samples[end - back] + next + (correction - next) * (back / double{kSweepStride});
        }
        before = free;
        correction = next;
    }
}

void predict(const Motor& motor, const World& world, const file::Prediction& scales, uint32_t count,
             Placement* samples) {
    const Approach approach = motor.approach(world.movement, scales.speed_scale, scales.acceleration_scale);
    const Spring spring(world.movement.turn_seconds / scales.turn_scale, 1 / kTrajectoryRate);
    const double error = motor.heading_error();
    double left = error, rate = motor.turn_rate;
    for (uint32_t sample = 0; sample < count; ++sample) {
        const Vec2 place = motor.position.xy() + approach.after(sample / kTrajectoryRate);
        samples[sample] = {place.x, place.y, motor.position.z, left - error + motor.heading};
        spring.settle(left, rate);
    }
    if (!world.triangles.empty() || motor.in_air) sweep(motor, world, count, samples);
}

void find_stop(const Motor& motor, const file::Movement& movement, Snapshot& snapshot) {
    const Approach approach = motor.approach(movement);
    const double seconds = motor.in_air ? 0 : approach.until_stop();
    snapshot.to_stop = {};
    snapshot.stop_distance = 0;
    for (int piece = 1; seconds > 0 && piece <= kStopPieces; ++piece) {
        const Vec2 next = approach.after(seconds * piece / kStopPieces);
        snapshot.stop_distance += length(next - snapshot.to_stop);
        snapshot.to_stop = next;
    }
}

// The locomotion values that others are made of.
struct Reading {
    double future_speed() const { return length(now.future_velocity); }
    double direction() const { return now.now.moving ? wrapped(heading_of(now.velocity.xy()) - now.heading) : 0; }
    double facing_error() const { return wrapped(now.wanted_heading - now.heading); }
    bool is_heavy() const { return -now.landing_velocity.z >= limits.heavy_landing_speed - kHair; }

    // Toward the input while there is any, because a fast character needs more than half a second to reverse.
    double turn_angle() const {
        const bool reverses = dot(now.move, now.future_velocity) < -kHair;
        if (!now.now.moving || !(reverses || future_speed() > limits.moving_speed)) return 0;
        return wrapped(heading_of(reverses ? now.move : now.future_velocity) - heading_of(now.velocity.xy()));
    }

    bool is_pivoting() const {
        return !now.now.in_air && now.effort > 0 && std::fabs(turn_angle()) >= limits.pivot_angle - kHair;
    }
    bool is_moving() const { return now.now.moving && now.effort > 0 && future_speed() > limits.moving_speed; }
    bool is_starting() const {
        return future_speed() >= now.speed + limits.starting_gain - kHair && !now.now.in_air && !is_pivoting();
    }
    bool is_coasting() const { return !now.now.in_air && now.effort == 0; }
    bool should_turn_in_place() const {
        return !now.now.moving && is_coasting() && std::fabs(facing_error()) >= limits.turn_in_place_angle - kHair;
    }

    double of(file::LocomotionValue value) const {
        using Value = file::LocomotionValue;
        constexpr double kDegrees = 180 / kPi;
        // clang-format off
        switch (value) {
            case Value::movement_mode: return now.now.in_air;
            case Value::movement_state: return now.now.moving;
            case Value::gait: return now.now.gait;
            case Value::stance: return now.now.crouching;
            case Value::last_movement_mode: return now.last.in_air;
            case Value::last_movement_state: return now.last.moving;
            case Value::last_gait: return now.last.gait;
            case Value::last_stance: return now.last.crouching;
            case Value::speed: return now.speed;
            case Value::vertical_speed: return now.velocity.z;
            case Value::past_speed: return length(now.past_velocity);
            case Value::current_speed: return length(now.current_velocity);
            case Value::future_speed: return future_speed();
            case Value::direction: return direction() * kDegrees;
            case Value::has_input: return now.effort > 0;
            case Value::acceleration_share: return now.effort;
            case Value::acceleration: return length(now.acceleration);
            case Value::is_moving: return is_moving();
            case Value::is_starting: return is_starting();
            case Value::is_stopping: return now.now.moving && is_coasting();
            case Value::is_pivoting: return is_pivoting();
            case Value::should_turn_in_place: return should_turn_in_place();
            case Value::should_spin: return now.now.moving && std::fabs(direction()) >= limits.spin_angle - kHair;
            case Value::just_traversed: return now.just_traversed;
            case Value::just_landed_light: return now.just_landed && !is_heavy();
            case Value::just_landed_heavy: return now.just_landed && is_heavy();
            case Value::turn_angle: return turn_angle() * kDegrees;
            case Value::facing_error: return facing_error() * kDegrees;
            case Value::stop_distance: return now.stop_distance;
            case Value::forward_speed: return -turned(now.velocity, exact_turn(-now.heading)).y;
            case Value::sideways_speed: return turned(now.velocity, exact_turn(-now.heading)).x;
        }
        // clang-format on
        return 0;
    }

    const Snapshot& now;
    const file::Thresholds& limits;
};

uint32_t rounded_up(double value) { return static_cast<uint32_t>(std::ceil(value - 1e-6)); }

}  // namespace

// The locomotion values read 0.3 s back and 0.5 s ahead.
Sampling::Sampling(const file::TrajectorySettings& settings)
    : past(rounded_up(greater(settings.history_seconds, 0.3) * kTrajectoryRate)),
      future(rounded_up(greater(settings.prediction_seconds, 0.5) * kTrajectoryRate / kSweepStride) * kSweepStride +
             1) {}

Placement Sampling::at(const Snapshot& snapshot, double seconds) const {
    const double position = clamped(seconds * kTrajectoryRate + past, 0.0, count() - 1.0);
    const uint32_t before = lesser(static_cast<uint32_t>(position), count() - 2);
    const Placement* pair = snapshot.samples() + before;
    return pair[0] + (pair[1] - pair[0]) * (position - before);
}

void History::push(const Record& record) {
    if (count == capacity) first = slot(1), --count;
    records[slot(count++)] = record;
}

void History::add(const Record& record, double keep_seconds) {
    const History& self = *this;
    if (count > 1 && record.time - self[count - 2].time < 0.5 / kTrajectoryRate) --count;
    if (record.time > self[count - 1].time) push(record);
    while (count > 2 && self[1].time < record.time - keep_seconds) first = slot(1), --count;
}

void look(const Motor& motor, const History& history, const World& world, const file::CompiledLocomotion& settings,
          const Sampling& sampling, Snapshot& snapshot) {
    snapshot.last = snapshot.now;
    snapshot.last_heading = snapshot.heading;
    snapshot.position = motor.position;
    snapshot.velocity = motor.velocity;
    snapshot.landing_velocity = motor.landing_velocity;
    snapshot.continuous_position = {motor.travel.x, motor.travel.y, motor.travel.z};
    snapshot.move = motor.move;
    snapshot.acceleration = motor.acceleration.xy();
    snapshot.heading = motor.heading;
    snapshot.wanted_heading = motor.wanted_heading;
    snapshot.speed = length(motor.velocity.xy());
    snapshot.effort = length(motor.move);
    snapshot.now = {motor.in_air, snapshot.speed > settings.thresholds.moving_speed, motor.crouch, motor.gait()};
    snapshot.just_landed = motor.since_landed <= settings.thresholds.landed_seconds;
    snapshot.just_traversed = motor.since_traversed <= settings.thresholds.traversed_seconds;
    find_stop(motor, settings.movement, snapshot);
    recall(motor, history, sampling.past, snapshot.samples());
    predict(motor, world, snapshot.now.moving ? settings.trajectory.moving : settings.trajectory.idle, sampling.future,
            snapshot.samples() + sampling.past);
    const auto velocity = [&](double start, double end) {
        const Placement way = sampling.at(snapshot, end) - sampling.at(snapshot, start);
        return Vec2{way.x, way.y} / (end - start);
    };
    snapshot.past_velocity = velocity(-0.3, -0.2);
    snapshot.current_velocity = velocity(0, 0.2);
    snapshot.future_velocity = velocity(0.4, 0.5);
}

// To nine places, so that a value that should be a round number is one.
double value_of(const Snapshot& now, const file::Thresholds& thresholds, file::LocomotionValue value) {
    return floor_of(Reading{now, thresholds}.of(value) * 1e9 + 0.5) / 1e9;
}

}  // namespace blender_animator::detail
