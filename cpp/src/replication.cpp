// The two small messages of a multiplayer game. Their numbers are in Blender's space, as the Python runtime's are.
#include "archive.h"
#include "motors.h"

namespace blender_animator {

using detail::has;
using detail::Motor;
using detail::Vec2;
using detail::Vec3;

namespace {

constexpr uint8_t kMessageVersion = 1;

struct InputFields {
    uint8_t version, flags;  // walk, sprint, crouch and jump
    uint32_t sequence;
    float numbers[4];  // move and face

    template <class Archive>
    void pass(Archive&& archive) {
        archive(version, flags, sequence, numbers);
    }
};

struct StateFields {
    uint8_t version, flags, gait;  // crouching, in the air and landed
    uint32_t sequence;
    float numbers[14];  // position, velocity, heading, turn rate, wanted heading, move and landing velocity

    template <class Archive>
    void pass(Archive&& archive) {
        archive(version, flags, gait, sequence, numbers);
    }
    Vec3 vector(int at) const { return {numbers[at], numbers[at + 1], numbers[at + 2]}; }
};

template <class Fields, class Message>
Fields fields_of(const Message& message) {
    Fields fields{};
    fields.pass(detail::Reader(message.bytes, sizeof message.bytes));
    return fields;
}

template <class Message, class Fields, size_t Count>
Message message_of(Fields fields, const double (&numbers)[Count]) {
    static_assert(sizeof fields.numbers == Count * sizeof(float));
    for (size_t place = 0; place < Count; ++place) fields.numbers[place] = static_cast<float>(numbers[place]);
    Message message;
    fields.pass(detail::Writer(message.bytes, sizeof message.bytes));
    return message;
}

template <class Fields>
Error check(const Fields& fields, const char* what) {
    if (fields.version > kMessageVersion) {
        return fail(ErrorCode::newer_version,
                    "The replicated % came from a newer release (version %). Update this side.", what,
                    Digits(fields.version).text);
    }
    for (const float number : fields.numbers) {
        if (std::isfinite(number)) continue;
        return fail(ErrorCode::damaged, "The replicated % holds a number that is NaN or infinite. Drop this message.",
                    what);
    }
    return {};
}

Error check(const StateFields& state) {
    if (Error error = check(state, "state")) return error;
    if (state.gait <= detail::kSprint) return {};
    return fail(ErrorCode::damaged, "The replicated state has gait %, which is not 0, 1 or 2. Drop this message.",
                Digits(state.gait).text);
}

uint8_t packed(bool first, bool second, bool third, bool fourth = false) {
    return static_cast<uint8_t>(first + 2 * second + 4 * third + 8 * fourth);
}

bool flag(uint8_t flags, int bit) { return (flags >> bit & 1) != 0; }

void apply(const InputFields& input, Motor& motor) {
    const float* at = input.numbers;
    set_input(motor,
              {{at[0], at[1]}, {at[2], at[3]}, flag(input.flags, 0), flag(input.flags, 1), flag(input.flags, 2)});
    motor.jump = flag(input.flags, 3);
}

Motor motor_of(const StateFields& state) {
    Motor motor;
    motor.position = state.vector(0);
    motor.velocity = state.vector(3);
    motor.heading = motor.stepped_heading = state.numbers[6];
    motor.turn_rate = state.numbers[7];
    motor.wanted_heading = state.numbers[8];
    motor.in_air = flag(state.flags, 1);
    return motor;
}

// A correction counts as travel, so that the animated body catches up instead of jumping.
void correct(Motor& motor, const Motor& right) {
    const Vec3 move = right.position - motor.position;
    motor.travel = motor.travel + detail::Placement{move.x, move.y, move.z, 0};
    motor.position = right.position;
    motor.velocity = right.velocity;
    motor.in_air = right.in_air;
    motor.heading = motor.stepped_heading = right.heading;
    motor.turn_rate = right.turn_rate;
    motor.wanted_heading = right.wanted_heading;
}

bool has_landed(const Motor& motor, const detail::Motors& motors) {
    return motor.since_landed <= motors.settings->thresholds.landed_seconds;
}

}  // namespace

uint32_t MoveInput::sequence() const { return fields_of<InputFields>(*this).sequence; }

uint32_t ReplicatedState::sequence() const { return fields_of<StateFields>(*this).sequence; }

MoveInput Controller::move_input(uint32_t instance) {
    if (!has(motors_, instance)) return {};
    Motor& own = motors_->motors[instance];
    const uint8_t flags = packed(own.walk != 0, own.sprint != 0, own.crouch != 0, own.jump != 0);
    return message_of<MoveInput>(InputFields{kMessageVersion, flags, ++own.sequence, {}},
                                 {own.move.x, own.move.y, own.face.x, own.face.y});
}

Error Controller::apply_move_input(uint32_t instance, const MoveInput& input) {
    if (!has(motors_, instance)) return no_such_instance(motors_);
    const auto fields = fields_of<InputFields>(input);
    if (Error error = check(fields, "input")) return error;
    apply(fields, motors_->motors[instance]);
    motors_->motors[instance].sequence = fields.sequence;
    return {};
}

ReplicatedState Controller::replicated_state(uint32_t instance) const {
    if (!has(motors_, instance)) return {};
    const Motor& own = motors_->motors[instance];
    const uint8_t flags = packed(own.crouch != 0, own.in_air != 0, has_landed(own, *motors_));
    const Vec3 at = own.position, speed = own.velocity, landing = own.landing_velocity;
    return message_of<ReplicatedState>(
        StateFields{kMessageVersion, flags, static_cast<uint8_t>(own.gait()), own.sequence, {}},
        {at.x, at.y, at.z, speed.x, speed.y, speed.z, own.heading, own.turn_rate, own.wanted_heading, own.move.x,
         own.move.y, landing.x, landing.y, landing.z});
}

Error Controller::follow(uint32_t instance, const ReplicatedState& state) {
    if (!has(motors_, instance)) return no_such_instance(motors_);
    const auto fields = fields_of<StateFields>(state);
    if (Error error = check(fields)) return error;
    Motor& own = motors_->motors[instance];
    correct(own, motor_of(fields));
    const Vec2 face = facing_of(detail::exact_turn(own.wanted_heading));
    detail::set_input(own, {{fields.numbers[9], fields.numbers[10]},
                            {face.x, face.y},
                            fields.gait == detail::kWalk,
                            fields.gait == detail::kSprint,
                            flag(fields.flags, 0)});
    own.landing_velocity = fields.vector(11);
    const bool landed = flag(fields.flags, 2);
    if (landed != has_landed(own, *motors_)) own.since_landed = landed ? 0 : kInfinity;
    return {};
}

Error Controller::reconcile(uint32_t instance, const ReplicatedState& state, const SentInput* sent, size_t count) {
    if (!has(motors_, instance)) return no_such_instance(motors_);
    if (count && !sent) return fail(ErrorCode::bad_argument, "Give the inputs that were sent.");
    const auto fields = fields_of<StateFields>(state);
    if (Error error = check(fields)) return error;
    Motor replay = motor_of(fields);
    for (const SentInput& each : List<SentInput>{sent, count}) {
        const auto input = fields_of<InputFields>(each.input);
        if (Error error = check(input, "input")) return error;
        if (!(each.seconds >= 0 && each.seconds <= detail::kMostSeconds)) {
            return fail(ErrorCode::bad_argument, "A step lasts from 0 to 3,600 s.");
        }
        const uint32_t ahead = input.sequence - fields.sequence;  // sequences wrap round
        if (ahead == 0 || ahead >> 31 || each.seconds == 0) continue;
        apply(input, replay);
        replay.step(*motors_->world, each.seconds);
    }
    correct(motors_->motors[instance], replay);
    return {};
}

}  // namespace blender_animator
