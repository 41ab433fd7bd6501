// The C API of locomotion and IK.
#include "c_boxes.h"

using namespace blender_animator;
using detail::make_box;
using detail::opened;
using detail::pass_on;
using detail::twin;
using detail::with_handler;

struct ba_controller : detail::Boxed<Controller> {};

struct ba_locomotion : detail::Boxed<Locomotion> {
    ba_controller controller{{{}, {}, own.controller}};
    ba_animator animator{{{}, {}, own.animator}};
};

static_assert(sizeof(ba_ground_probe) == sizeof(GroundProbe) && sizeof(ba_body) == sizeof(Body) &&
              sizeof(ba_sent_input) == sizeof(SentInput) &&
              BA_SIDEWAYS_SPEED == static_cast<int>(LocomotionValue::sideways_speed));

namespace {

Vector3 vector_at(const float* three) { return {three[0], three[1], three[2]}; }

void write(Vector3 vector, float* three) { std::memcpy(three, &vector, sizeof vector); }

}  // namespace

bool ba_animator_set_ground(ba_animator* animator, ba_ground_query query, void* context) {
    animator->query = query;
    animator->context = context;
    const GroundQuery forward = [](GroundProbe* probes, uint32_t count, void* box) {
        const auto* own = static_cast<const ba_animator*>(box);
        own->query(reinterpret_cast<ba_ground_probe*>(probes), count, own->context);
    };
    return animator->object.set_ground(query ? forward : nullptr, animator);
}

bool ba_animator_set_in_air(ba_animator* animator, uint32_t instance, bool in_air) {
    return animator->object.set_in_air(instance, in_air);
}

bool ba_animator_look_at(ba_animator* animator, uint32_t instance, const float target[3], float weight) {
    return animator->object.look_at(instance, vector_at(target), weight);
}

bool ba_animator_look_away(ba_animator* animator, uint32_t instance) { return animator->object.look_away(instance); }

ba_controller* ba_controller_create(const ba_character* character, uint32_t count, ba_error* error) {
    return make_box<ba_controller>(character->allocator, error,
                                   [&](Controller& controller) { return controller.create(character->object, count); });
}

void ba_controller_destroy(ba_controller* controller) { detail::destroy_box(controller); }

bool ba_controller_reload(ba_controller* controller, const ba_character* character, ba_error* error) {
    return pass_on(controller->object.reload(character->object), error);
}

uint32_t ba_controller_count(const ba_controller* controller) { return controller->object.count(); }

bool ba_controller_set_collision(ba_controller* controller, const float* corners, size_t triangles, float floor,
                                 ba_error* error) {
    return pass_on(controller->object.set_collision(corners, triangles, floor), error);
}

bool ba_controller_ground(const ba_controller* controller, ba_ground_probe* probes, uint32_t count) {
    return controller->object.ground(reinterpret_cast<GroundProbe*>(probes), count);
}

bool ba_controller_set_input(ba_controller* controller, uint32_t instance, const ba_input* input) {
    return controller->object.set_input(instance, twin<Input>(*input));
}

ba_input ba_controller_input(const ba_controller* controller, uint32_t instance) {
    return twin<ba_input>(controller->object.input(instance));
}

bool ba_controller_jump(ba_controller* controller, uint32_t instance) { return controller->object.jump(instance); }

bool ba_controller_signal_traversed(ba_controller* controller, uint32_t instance) {
    return controller->object.signal_traversed(instance);
}

bool ba_controller_place(ba_controller* controller, uint32_t instance, const float position[3], float yaw) {
    return controller->object.place(instance, vector_at(position), yaw);
}

bool ba_controller_reset(ba_controller* controller, uint32_t instance) { return controller->object.reset(instance); }

bool ba_controller_step(ba_controller* controller, uint32_t first, uint32_t end, double seconds) {
    return controller->object.step({first, end}, seconds);
}

bool ba_controller_observe(ba_controller* controller, uint32_t first, uint32_t end, double seconds,
                           const ba_body* bodies) {
    return controller->object.observe({first, end}, seconds, reinterpret_cast<const Body*>(bodies));
}

void ba_controller_position(const ba_controller* controller, uint32_t instance, float position[3]) {
    write(controller->object.position(instance), position);
}

void ba_controller_velocity(const ba_controller* controller, uint32_t instance, float velocity[3]) {
    write(controller->object.velocity(instance), velocity);
}

void ba_controller_stop_position(const ba_controller* controller, uint32_t instance, float position[3]) {
    write(controller->object.stop_position(instance), position);
}

float ba_controller_yaw(const ba_controller* controller, uint32_t instance) { return controller->object.yaw(instance); }

bool ba_controller_in_air(const ba_controller* controller, uint32_t instance) {
    return controller->object.in_air(instance);
}

double ba_controller_value(const ba_controller* controller, uint32_t instance, int32_t value) {
    return controller->object.value(instance, static_cast<LocomotionValue>(value));
}

ba_waypoint ba_controller_trajectory(const ba_controller* controller, uint32_t instance, double seconds) {
    return twin<ba_waypoint>(controller->object.trajectory(instance, seconds));
}

uint32_t ba_move_input_sequence(const ba_move_input* input) { return twin<MoveInput>(*input).sequence(); }

uint32_t ba_replicated_state_sequence(const ba_replicated_state* state) {
    return twin<ReplicatedState>(*state).sequence();
}

ba_move_input ba_controller_move_input(ba_controller* controller, uint32_t instance) {
    return twin<ba_move_input>(controller->object.move_input(instance));
}

bool ba_controller_apply_move_input(ba_controller* controller, uint32_t instance, const ba_move_input* input,
                                    ba_error* error) {
    return pass_on(controller->object.apply_move_input(instance, twin<MoveInput>(*input)), error);
}

ba_replicated_state ba_controller_replicated_state(const ba_controller* controller, uint32_t instance) {
    return twin<ba_replicated_state>(controller->object.replicated_state(instance));
}

bool ba_controller_follow(ba_controller* controller, uint32_t instance, const ba_replicated_state* state,
                          ba_error* error) {
    return pass_on(controller->object.follow(instance, twin<ReplicatedState>(*state)), error);
}

bool ba_controller_reconcile(ba_controller* controller, uint32_t instance, const ba_replicated_state* state,
                             const ba_sent_input* sent, size_t count, ba_error* error) {
    return pass_on(controller->object.reconcile(instance, twin<ReplicatedState>(*state),
                                                reinterpret_cast<const SentInput*>(sent), count),
                   error);
}

size_t ba_controller_save_size(const ba_controller* controller) { return controller->object.save_size(); }

size_t ba_controller_save(const ba_controller* controller, uint32_t instance, void* bytes, size_t capacity) {
    return controller->object.save(instance, bytes, capacity);
}

bool ba_controller_restore(ba_controller* controller, uint32_t instance, const void* bytes, size_t size,
                           ba_error* error) {
    return pass_on(controller->object.restore(instance, bytes, size), error);
}

ba_locomotion* ba_locomotion_create(const ba_character* character, uint32_t count, ba_error* error) {
    return make_box<ba_locomotion>(character->allocator, error,
                                   [&](Locomotion& locomotion) { return locomotion.create(character->object, count); });
}

void ba_locomotion_destroy(ba_locomotion* locomotion) { detail::destroy_box(locomotion); }

ba_controller* ba_locomotion_controller(ba_locomotion* locomotion) { return &locomotion->controller; }

ba_animator* ba_locomotion_animator(ba_locomotion* locomotion) { return &locomotion->animator; }

bool ba_locomotion_reload(ba_locomotion* locomotion, const ba_character* character, ba_error* error) {
    return pass_on(locomotion->object.reload(character->object), error);
}

bool ba_locomotion_reset(ba_locomotion* locomotion, uint32_t instance) { return locomotion->object.reset(instance); }

bool ba_locomotion_step(ba_locomotion* locomotion, uint32_t first, uint32_t end, double seconds,
                        ba_workspace* workspace, ba_event_handler handler, void* context) {
    return with_handler(handler, context, [&](EventHandler own) {
        return locomotion->object.step({first, end}, seconds, opened(workspace), own);
    });
}

bool ba_locomotion_follow(ba_locomotion* locomotion, uint32_t first, uint32_t end, double seconds,
                          const ba_body* bodies, ba_workspace* workspace, ba_event_handler handler, void* context) {
    return with_handler(handler, context, [&](EventHandler own) {
        return locomotion->object.follow({first, end}, seconds, reinterpret_cast<const Body*>(bodies),
                                         opened(workspace), own);
    });
}

bool ba_locomotion_animate(ba_locomotion* locomotion, uint32_t first, uint32_t end, double seconds,
                           ba_workspace* workspace, ba_event_handler handler, void* context) {
    return with_handler(handler, context, [&](EventHandler own) {
        return locomotion->object.animate({first, end}, seconds, opened(workspace), own);
    });
}

ba_match ba_locomotion_match(const ba_locomotion* locomotion, uint32_t instance) {
    return twin<ba_match>(locomotion->object.match(instance));
}

size_t ba_locomotion_save_size(const ba_locomotion* locomotion) { return locomotion->object.save_size(); }

size_t ba_locomotion_save(const ba_locomotion* locomotion, uint32_t instance, void* bytes, size_t capacity) {
    return locomotion->object.save(instance, bytes, capacity);
}

bool ba_locomotion_restore(ba_locomotion* locomotion, uint32_t instance, const void* bytes, size_t size,
                           ba_error* error) {
    return pass_on(locomotion->object.restore(instance, bytes, size), error);
}
