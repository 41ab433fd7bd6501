#include "game.h"

#include <windows.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "names.h"

namespace sample {

void Game::load(const Character& character, float height) {
    const bool first = !character_;
    // A mouse or a giant gets a world of its own size.
    ground = Ground(height > 1.4F && height < 2.6F ? 1 : height / 1.8F);
    character_ = character;
    cast();
    height_ = height;
    hit_ = character.function("Player::Hit");
    find_hand();
    if (first) place_crowd();
}

// Between locomotion and the graph alone, only places carry over.
void Game::cast() {
    const bool was_driven = std::exchange(driven_, wants_drive_ && has_locomotion(character_));
    for (const auto& [actors, count] : {std::pair{&player, 1U}, std::pair{&crowd, options_.crowd}}) {
        std::unique_ptr<Actors> old;
        if (!*actors || driven_ != was_driven)
            old = std::exchange(*actors, (driven_ ? driven_actors : graph_actors)(count));
        if (count) (*actors)->load(character_, ground);
        for (uint32_t instance = 0; old && instance < count; ++instance) {
            (*actors)->place(instance, old->animator().position(instance), old->animator().yaw(instance));
        }
    }
    if (driven_ != was_driven || !character_.curve(held_shape_.c_str())) held_shape_.clear();
}

void Game::place_crowd() {
    const auto count = static_cast<uint32_t>(intents_.size());
    const float spacing = std::max(ground.size() * 2.6F, 1.2F * height_);
    for (uint32_t instance = 0; instance < count; ++instance) {
        // A sunflower's spiral spreads them evenly. It is folded into a half disc behind the bridge.
        const float turn = 2.4F * static_cast<float>(instance), radius = std::sqrt(static_cast<float>(instance) + 1);
        const Vector3 home = spacing * Vector3{radius * std::cos(turn), 0, 2.4F + radius * std::abs(std::sin(turn))};
        crowd->place(instance, home, 7 * turn);
    }
    steer_crowd(0);
    crowd->step(intents_.data(), 0, {});
    for (uint32_t instance = 0; instance < count; ++instance) {
        crowd->animator().seek(instance, std::fmod(0.618 * instance, 1));  // out of step with each other
    }
}

void Game::find_hand() {
    hand_ = options_.hand.empty() ? guess<Bone>(character_, character_.bone_count(),
                                                {"lefthand$", "handl$", "lhand$", "handleft$", "palml$", "wristl$"})
                                  : character_.bone(options_.hand.c_str());
    if (!hand_) {
        std::printf("There is no %s, so there is no weapon. Name a bone with --hand.\n",
                    options_.hand.empty() ? "left hand" : ("bone '" + options_.hand + "'").c_str());
        return;
    }
    // A bone's axes and scale may be anything, so the weapon is placed in the rest pose: in the palm, pointing forward.
    const Vector3 wrist = column(character_.bind(hand_), 3);
    const Vector3 along = unit(wrist - column(character_.bind(character_.parent(hand_)), 3));
    grip_ = inverse(character_.bind(hand_)) * placed(wrist + 0.04F * height_ * along, height_ / 1.8F);
}

bool Game::weapon(Matrix3x4& world) {
    if (hand_) world = player->animator().bone_transform(0, hand_) * grip_;
    return static_cast<bool>(hand_);
}

void Game::update(const Keys& keys, float seconds) {
    const auto axis = [&](size_t less, size_t more) { return static_cast<float>(keys[more] - keys[less]); };
    orbit_ += 2 * seconds * axis(VK_RIGHT, VK_LEFT);
    distance_ = std::clamp(distance_ * std::exp(seconds * axis(VK_UP, VK_DOWN)), 1.0F, 30.0F);
    const Vector3 move = axis('W', 'S') * facing(orbit_) + axis('D', 'A') * facing(orbit_ + kPi / 2);
    intent_.move = unit(move);
    intent_.run = keys[VK_SHIFT];
    intent_.crouch = keys['C'];
    intent_.jump.read(keys.held[VK_SPACE], keys.pressed[VK_SPACE]);
    intent_.attack.read(keys.held['F'], keys.pressed['F']);

    if (keys.pressed['L']) {
        wants_drive_ = !driven_;
        cast();
    }
    Animator& animator = player->animator();
    if (keys.pressed['K']) hold_next_shape();
    if (keys.pressed['N'] && animator.state_count()) {
        animator.play(0, State{(animator.current_state(0).index + 1) % static_cast<int32_t>(animator.state_count())});
    }

    // Feet and stairs need short steps, even when frames are slow.
    const int steps = static_cast<int>(seconds * 50) + 1;
    const float part = seconds / static_cast<float>(steps);
    for (int step = 0; step < steps; ++step) {
        player->step(&intent_, part, [&](const Event& event) { on_event(event); });
        intent_.jump.age(part);
        intent_.attack.age(part);
    }
    steer_crowd(seconds);
    crowd->step(intents_.data(), seconds, {});

    focus_ = focus_ + (1 - std::exp(-6 * seconds)) * (animator.position(0) - focus_);
    for (Dust& puff : dust) puff.age += 2 * seconds;
    dust.erase(std::remove_if(dust.begin(), dust.end(), [](const Dust& puff) { return puff.age >= 1; }), dust.end());
}

// A third of them stand, and the rest walk in circles.
void Game::steer_crowd(float seconds) {
    for (uint32_t instance = 0; instance < intents_.size(); ++instance) {
        Intent& intent = intents_[instance];
        intent.run = (fright_[instance] -= seconds) > 0;
        if (intent.run) continue;
        const float yaw = length(intent.move) > 0 ? yaw_of(intent.move) : crowd->animator().yaw(instance);
        intent.move = instance % 3 ? facing(yaw + (instance % 2 ? 0.9F : -1.1F) * seconds) : Vector3{};
    }
}

void Game::on_event(const Event& event) {
    std::printf("%s %s\n", event.entered ? "enter" : "event", event.name);
    if (event.entered) return;
    const Vector3 here = player->animator().position(0);
    dust.push_back({here});
    if (event.function != hit_) return;
    for (uint32_t instance = 0; instance < intents_.size(); ++instance) {
        const Vector3 away = crowd->animator().position(instance) - here;
        if (length(away) > 6 * height_) continue;
        intents_[instance].move = unit({away.x, 0, away.z});
        fright_[instance] = 2;
    }
}

// Clips move shape keys by themselves. This is how a game takes one over, as for lip sync.
void Game::hold_next_shape() {
    const Curve held = character_.curve(held_shape_.c_str());
    player->animator().release_curve(0, held);
    Shape next;
    for (uint32_t mesh = 0; mesh < character_.level(0).mesh_count; ++mesh) {
        for (uint32_t index = 0; index < character_.mesh(0, mesh).shape_count; ++index) {
            const Shape shape = character_.shape(0, mesh, index);
            if (shape.curve.index > held.index && (!next.curve || shape.curve.index < next.curve.index)) next = shape;
        }
    }
    player->animator().set_curve(0, next.curve, next.rest + next.most);
    held_shape_ = character_.name(next.curve);
}

Camera Game::camera(float width, float height) const {
    const Vector3 target = focus_ + Vector3{0, 0.7F * height_, 0};
    return {target + distance_ * height_ * (facing(orbit_) + Vector3{0, 0.22F, 0}), target, width, height};
}

std::string Game::status() {
    Animator& animator = player->animator();
    const Vector3 at = animator.position(0);
    char place[160];
    (void)std::snprintf(place, sizeof place, " at %.2f %.2f %.2f", at.x, at.y, at.z);
    std::string text = std::string(character_.name()) + ": " + animator.name(animator.current_state(0)) + place;
    if (const Curve held = character_.curve(held_shape_.c_str())) {
        text += ", " + held_shape_ + " " + std::to_string(std::lround(100 * animator.curve(0, held))) + "%";
    }
    return text;
}

}  // namespace sample
