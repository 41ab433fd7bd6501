#include "actors.h"

#include <algorithm>

#include "names.h"

namespace sample {
namespace {

constexpr float kSpeeds[] = {0, 1.4F, 4};  // of each gait, in metres a second
constexpr float kTurnRate = 12, kStepHeight = 0.3F, kGravity = 9.8F;

}  // namespace

void Actors::load(const Character& character, const Ground& ground) {
    ground_ = ground;
    check(animator_.count() ? animator_.reload(character)
                            : animator_.create(character, static_cast<uint32_t>(inputs.size())));

    // Handles last until the next reload. One that isn't found does nothing.
    const auto parameter = [&](const char* word) {
        return guess<Parameter>(animator_, animator_.parameter_count(), {word});
    };
    const auto state = [&](const char* word) { return guess<State>(animator_, animator_.state_count(), {word}); };
    speed_ = parameter("^speed$");
    jump_ = parameter("^jump$");
    attack_ = parameter("^attack$");
    gaits_[0] = state("idle");
    gaits_[1] = state("walk");
    gaits_[2] = state("run") ? state("run") : gaits_[1];
    attacking_ = state("^attack$");
}

void Actors::place(uint32_t instance, Vector3 position, float yaw) { animator_.place(instance, position, yaw); }

void Actors::step(float seconds, EventHandler handler) {
    for (uint32_t instance = 0; instance < inputs.size(); ++instance) steer(instance, seconds);
    animator_.step(seconds, handler);
    for (uint32_t instance = 0; instance < inputs.size(); ++instance) move(instance, seconds);
}

void Actors::steer(uint32_t instance, float seconds) {
    const Input& input = inputs[instance];
    Body& body = bodies_[instance];
    const int gait = length(input.move) == 0 ? 0 : input.run ? 2 : 1;
    animator_.set(instance, speed_, kSpeeds[gait]);
    if (!speed_ && gait != body.gait) animator_.play(instance, gaits_[gait]);  // a graph that is only a list of clips
    body.gait = gait;
    for (const auto& [parameter, on] : {std::pair{jump_, input.jump}, std::pair{attack_, input.attack}}) {
        if (on || animator_.kind(parameter) != ParameterKind::trigger) animator_.set(instance, parameter, on);
    }

    const float yaw = animator_.yaw(instance), most = gait ? kTurnRate * seconds : 0;
    body.position = animator_.position(instance);
    animator_.place(instance, body.position,
                    yaw + std::clamp(std::remainder(yaw_of(input.move) - yaw, 2 * kPi), -most, most));
}

void Actors::move(uint32_t instance, float seconds) {
    Body& body = bodies_[instance];
    const float size = ground_.size(), yaw = animator_.yaw(instance);
    const bool attacks = attacking_ && animator_.current_state(instance) == attacking_;
    const float stride = attacks ? 0 : size * kSpeeds[body.gait] * seconds;

    // Root motion has already moved it, unless its clips play on the spot.
    Vector3 to = animator_.position(instance);
    if (length(to - body.position) < 0.05F * stride) to = to + stride * facing(yaw);
    if (ground_.height(to) > body.position.y + size * kStepHeight) to = body.position;

    const float floor = ground_.height(to);
    body.falling = to.y > floor ? body.falling + size * kGravity * seconds : 0;
    to.y = to.y > floor ? std::max(floor, to.y - body.falling * seconds)
                        : std::min(floor, to.y + 2 * std::max(stride, size * seconds));  // up a step, without a jolt
    animator_.place(instance, to, yaw);
}

}  // namespace sample
