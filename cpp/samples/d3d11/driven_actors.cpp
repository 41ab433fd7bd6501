#include <blender_animator/locomotion.h>

#include "actors.h"
#include "names.h"

namespace sample {
namespace {

class DrivenActors : public Actors {
public:
    explicit DrivenActors(uint32_t count) : count_(count) {}

    void load(const Character& character, const Ground& ground) override {
        check(locomotion_.count() ? locomotion_.reload(character) : locomotion_.create(character, count_));
        // The feet stand on these triangles too. There is a floor at 0.
        check(locomotion_.controller.set_collision(&ground.bridge()[0].x, ground.bridge().size() / 3));
        attack_ = guess_parameter(animator(), "^attack$");
    }

    void place(uint32_t instance, Vector3 position, float yaw) override {
        locomotion_.controller.place(instance, position, yaw);
        animator().place(instance, position, yaw);  // or it would follow only with the next step
    }

    void step(const Intent* intents, float seconds, EventHandler handler) override {
        for (uint32_t instance = 0; instance < count_; ++instance) {
            const Intent& intent = intents[instance];
            Input input;
            input.move = {intent.move.x, intent.move.z};
            input.walk = !intent.run;
            input.crouch = intent.crouch;
            locomotion_.controller.set_input(instance, input);
            if (intent.jump.down()) locomotion_.controller.jump(instance);
            set_button(animator(), instance, attack_, intent.attack);
        }
        locomotion_.step(seconds, handler);
    }

    Animator& animator() override { return locomotion_.animator; }

private:
    uint32_t count_;
    Locomotion locomotion_;
    Parameter attack_;
};

}  // namespace

bool has_locomotion(const Character& character) { return !Locomotion().create(character); }

std::unique_ptr<Actors> driven_actors(uint32_t count) { return std::make_unique<DrivenActors>(count); }

}  // namespace sample
