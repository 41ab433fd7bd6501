#include "motor.h"

namespace blender_animator::detail {
namespace {

constexpr double kSteady = 0.1;   // of the acceleration setting: a speed that changes more slowly is the top speed
constexpr double kAlong = 0.95;   // cosine between the input and the velocity
constexpr double kSlowest = 0.1;  // of the set's speed: less is being blocked
constexpr double kLearnSeconds = 0.1;

Placement placement_of(Vec3 move, double turn) { return {move.x, move.y, move.z, turn}; }

// The game's speeds needn't be the set's, and the prediction must head for the game's.
void learn_speed(Motor& motor, const file::Movement& movement, double seconds) {
    const Vec2 wanted = motor.approach(movement).wanted, velocity = motor.velocity.xy();
    const double scale = motor.speed_scale * length(velocity) / greater(length(wanted), 1e-9);
    const bool steady = !motor.in_air && length(motor.acceleration.xy()) < kSteady * movement.acceleration;
    if (steady && dot(unit(wanted), unit(velocity)) > kAlong && scale > kSlowest) {
        motor.speed_scale += (scale - motor.speed_scale) * eased(seconds, kLearnSeconds);
    }
}

}  // namespace

Approach::Approach(Vec2 velocity, Vec2 goal, double acceleration, double friction)
    : wanted(goal),
      along_(unit(velocity - goal)),
      gap_(length(velocity - goal)),
      acceleration_(acceleration),
      friction_(greater(friction, 1e-6)),
      closed_(seconds_until(0)) {}

double Approach::seconds_until(double left) const {
    return std::log1p(friction_ * (gap_ - left) / (acceleration_ + friction_ * left)) / friction_;
}

Vec2 Approach::after(double seconds, Vec2* velocity) const {
    const double closing = lesser(seconds, closed_);
    const double faded = closing == 0 ? 0 : -std::expm1(-friction_ * closing) / friction_;
    const double left = gap_ - (acceleration_ + friction_ * gap_) * faded;
    if (velocity) *velocity = wanted + along_ * (left > 1e-9 ? left : 0);
    return wanted * seconds + along_ * (gap_ * faded - acceleration_ * (closing - faded) / friction_);
}

double Approach::until_stop() const {
    const double speed = length(wanted), against = -dot(along_, unit(wanted));
    return speed > 0 ? seconds_until(lesser(speed / greater(against, 1e-12), gap_)) : closed_;
}

void Motor::aim() {
    if (heading != stepped_heading) wanted_heading = stepped_heading = heading;
    if (const Vec2 toward = any(face) ? face : move; any(toward)) wanted_heading = heading_of(toward);
}

Approach Motor::approach(const file::Movement& movement, double faster, double harder) const {
    const bool pushed = any(move);
    Vec2 wanted = in_air ? velocity.xy() : Vec2{};
    if (pushed) {
        const double speeds[] = {movement.walk_speed, movement.run_speed, movement.sprint_speed};
        const double ahead = clamped(dot(unit(move), facing_of(exact_turn(wanted_heading))), -1.0, 1.0);
        const double side = movement.sideways_share;
        const double share = side + std::fabs(ahead) * ((ahead < 0 ? movement.backward_share : 1) - side);
        wanted = move * ((crouch ? movement.crouch_speed : speeds[gait()]) * (share * speed_scale) * faster);
    }
    const double grip = (in_air ? greater(movement.air_control, 1e-9) : 1) * harder;
    return {velocity.xy(), wanted, (pushed ? movement.acceleration : movement.braking) * grip,
            (pushed ? movement.friction : movement.braking_friction) * grip};
}

double Motor::heading_error() const {
    const double error = wrapped(heading) + wrapped(-wanted_heading);
    return std::fabs(error) > kPi + kHair ? wrapped(error) : error;  // a reversal goes by way of heading 0
}

Turning Motor::turning(double settling, double seconds) const {
    const double error = heading_error();
    double left = error, rate = turn_rate;
    Spring(settling, seconds).settle(left, rate);
    return {left - error, std::fabs(rate) > 1e-100 ? rate : 0};  // denormal numbers are slow
}

void Motor::step(const World& world, double seconds) {
    const file::Movement& movement = world.movement;
    aim();
    const Vec3 before = velocity;
    const double rising = in_air ? before.z : jump ? movement.jump_speed : 0;
    in_air = in_air || jump;
    jump = false;
    Vec2 speed{};
    const Vec2 shift = approach(movement).after(seconds, &speed);
    Mover mover{position, rising, in_air != 0};
    world.move(mover, shift, seconds);
    if (const Vec2 pushed = mover.place.xy() - position.xy() - shift; length(pushed) > 1e-7) {
        speed = speed - unit(pushed) * lesser(dot(speed, unit(pushed)), 0.0);
    }
    const Turning turn = turning(movement.turn_seconds, seconds);
    travel = travel + placement_of(mover.place - position, turn.turn);
    position = mover.place;
    velocity = with_z(speed, mover.rising);
    in_air = mover.in_air;
    heading = stepped_heading = wrapped(heading + turn.turn);
    turn_rate = turn.rate;
    acceleration = (velocity - before) / seconds;
    since_landed = mover.landing <= 0 ? 0 : since_landed + seconds;
    since_traversed += seconds;
    if (mover.landing <= 0) landing_velocity = with_z(speed, mover.landing);
}

void Motor::observe(const file::Movement& movement, double seconds, Vec3 place, Vec3 speed, const double* facing,
                    bool flies) {
    aim();
    Turning turn = turning(movement.turn_seconds, seconds);
    if (facing) {
        turn.turn = seconds > 0 ? wrapped(*facing - heading) : 0;
        turn.rate = turn.turn / greater(seconds, 1e-9);
    }
    const Vec3 moved = place - position, expected = speed * seconds;
    const bool teleported = length(moved - expected) > movement.height / 2 + length(expected) || seconds == 0;
    travel = travel + placement_of(teleported ? expected : moved, turn.turn);
    since_landed = in_air && !flies ? 0 : since_landed + seconds;
    since_traversed += seconds;
    if (in_air && !flies) landing_velocity = velocity;
    if (seconds > 0) acceleration = (speed - velocity) / seconds;
    position = place;
    velocity = speed;
    in_air = flies;
    jump = false;
    heading = stepped_heading = wrapped(facing ? *facing : heading + turn.turn);
    turn_rate = turn.rate;
    if (facing && !any(face) && !any(move)) wanted_heading = heading;
    learn_speed(*this, movement, seconds);
}

}  // namespace blender_animator::detail
