#include <algorithm>
#include <utility>

#include "actors.h"
#include "names.h"

namespace sample {
namespace {

constexpr float kSpeeds[] = {0, 1.4F, 4};  // of standing, walking and running, in metres a second
constexpr float kTurnRate = 12, kStepHeight = 0.3F, kGravity = 9.8F;

// Foot IK asks for the ground below some points. A game would cast rays.
void answer(GroundProbe* probes, uint32_t count, void* ground) {
    for (GroundProbe* probe = probes; probe != probes + count; ++probe) {
        const float height = static_cast<const Ground*>(ground)->height(probe->from, &probe->normal);
        if (height <= probe->from.y && height >= probe->from.y - probe->reach) probe->height = height;
    }
}

class GraphActors : public Actors {
public:
    explicit GraphActors(uint32_t count) : walkers_(count) {}

    void load(const Character& character, const Ground& ground) override {
        ground_ = ground;
        check(animator_.count() ? animator_.reload(character)
                                : animator_.create(character, static_cast<uint32_t>(walkers_.size())));
        has_ik_ = walkers_.size() == 1 && animator_.set_ground(answer, &ground_);  // a crowd stays on the floor

        // Handles last until the next reload. One that isn't found does nothing.
        speed_ = guess_parameter(animator_, "^speed$");
        jump_ = guess_parameter(animator_, "^jump$");
        attack_ = guess_parameter(animator_, "^attack$");
        attacking_ = guess_state(animator_, {"^attack$"});
        gaits_[0] = guess_state(animator_, {"idle"});
        gaits_[1] = guess_state(animator_, {"walk"});
        gaits_[2] = guess_state(animator_, {"run", "jog", "walk"});
    }

    void place(uint32_t instance, Vector3 position, float yaw) override {
        animator_.place(instance, walkers_[instance].position = position, yaw);
    }

    void step(const Intent* intents, float seconds, EventHandler handler) override {
        for (uint32_t instance = 0; instance < walkers_.size(); ++instance) {
            set_parameters(instance, intents[instance]);
            move(instance, intents[instance], seconds);
        }
        animator_.step(seconds, handler);
    }

    Animator& animator() override { return animator_; }

private:
    struct Walker {
        Vector3 position;  // where the game last put it
        float falling = 0;
        int gait = -1;
    };

    void set_parameters(uint32_t instance, const Intent& intent) {
        const int gait = length(intent.move) == 0 ? 0 : intent.run ? 2 : 1;
        animator_.set(instance, speed_, kSpeeds[gait]);
        set_button(animator_, instance, jump_, intent.jump);
        set_button(animator_, instance, attack_, intent.attack);
        // A graph may be just a list of clips.
        if (std::exchange(walkers_[instance].gait, gait) != gait && !speed_) animator_.play(instance, gaits_[gait]);
    }

    void move(uint32_t instance, const Intent& intent, float seconds) {
        Walker& walker = walkers_[instance];
        const float size = ground_.size(), turn = walker.gait ? kTurnRate * seconds : 0;
        const bool attacks = attacking_ && animator_.current_state(instance) == attacking_;
        const float stride = attacks ? 0 : size * kSpeeds[walker.gait] * seconds;
        float yaw = animator_.yaw(instance);
        yaw += std::clamp(std::remainder(yaw_of(intent.move) - yaw, 2 * kPi), -turn, turn);

        // Root motion has moved it in the step before, unless its clips play on the spot.
        Vector3 to = animator_.position(instance);
        if (length(to - walker.position) < 0.05F * stride) to = to + stride * facing(yaw);
        if (ground_.height(to) > walker.position.y + size * kStepHeight) to = walker.position;

        // Foot IK takes the jolt out of a step. Without it, the body rises gradually.
        const float floor = ground_.height(to), climb = has_ik_ ? size : 2 * std::max(stride, size * seconds);
        walker.falling = to.y > floor ? walker.falling + size * kGravity * seconds : 0;
        to.y = to.y > floor ? std::max(floor, to.y - walker.falling * seconds) : std::min(floor, to.y + climb);
        place(instance, to, yaw);
        animator_.set_in_air(instance, to.y > floor + size * kStepHeight);
    }

    Animator animator_;
    Ground ground_;
    bool has_ik_ = false;
    std::vector<Walker> walkers_;
    Parameter speed_, jump_, attack_;
    State gaits_[3], attacking_;
};

}  // namespace

std::unique_ptr<Actors> graph_actors(uint32_t count) { return std::make_unique<GraphActors>(count); }

}  // namespace sample
