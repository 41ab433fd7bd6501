// A controller and an animator, joined.
#include "archive.h"
#include "chain.h"
#include "motors.h"
#include "player.h"

namespace blender_animator {
namespace detail {
namespace {

void stand(Crowd& crowd, uint32_t index) {
    const Snapshot& now = crowd.driving->of(index).snapshot;
    crowd.placements[index] = {now.position.x, now.position.y, now.position.z, now.heading};
}

void take_snapshot(Crowd& crowd, const Motors& motors, uint32_t index) {
    std::memcpy(&crowd.driving->of(index).snapshot, &motors.snapshot(index), motors.sampling.snapshot_bytes());
    stand(crowd, index);
}

void start_driven(Crowd& crowd, const Motors& motors, uint32_t index) {
    crowd.driving->of(index) = {};
    take_snapshot(crowd, motors, index);
    crowd.driving->of(index).travel = motors.snapshot(index).continuous_position;
    start(Instance(crowd, index, *crowd.scratch));
    stand(crowd, index);
}

// A trigger is set when its source comes on.
void bind_parameters(const Instance& instance, const Snapshot& now) {
    Driven& driven = instance.crowd.driving->of(instance.index);
    const file::Thresholds& thresholds = instance.crowd.data->file->locomotion->thresholds;
    const List<file::CompiledParameter> parameters = instance.crowd.graph.stored->parameters;
    for (uint32_t place = 0; place < parameters.size(); ++place) {
        if (parameters[place].source == kNone) continue;
        const auto source = static_cast<file::LocomotionValue>(parameters[place].source);
        double value = value_of(now, thresholds, source);
        const file::ParameterKind kind = parameters[place].kind;
        if (kind == file::ParameterKind::trigger &&
            (value == 0 || (driven.animated && value_of(driven.snapshot, thresholds, source) != 0))) {
            continue;
        }
        if (kind != file::ParameterKind::float_)
            value = kind == file::ParameterKind::int_ ? std::rint(value) : value != 0;
        if (std::isfinite(value)) set_parameter(instance, place, value);
    }
    driven.animated = true;
}

Error make_driven(const Character& character, const Motors& motors, Animator& made) {
    const CharacterData& data = *Access::data(character);
    if (data.file->locomotion->graph == kNone) return no_locomotion(data);
    Crowd* crowd = Access::crowd(made) = make_crowd(character, motors.count, true);
    if (!crowd) return out_of_memory();
    for (uint32_t index = 0; index < motors.count; ++index) start_driven(*crowd, motors, index);
    return {};
}

// Null unless the two were made together.
Crowd* crowd_of(const Locomotion& locomotion) {
    Crowd* crowd = Access::crowd(locomotion.animator);
    const Motors* motors = Access::motors(locomotion.controller);
    const bool fit = crowd && crowd->driving && motors && motors->count == crowd->count &&
                     Access::data(motors->character) == crowd->data;
    return fit ? crowd : nullptr;
}

}  // namespace

bool make_driving(Crowd& crowd) {
    constexpr uint64_t kKey = 1;
    const Sampling sampling(crowd.data->file->locomotion->trajectory);
    Part* part =
        add_part(crowd, kKey + (uint64_t{sampling.past} << 32), sizeof(Driven) + sampling.count() * sizeof(Placement));
    auto* drivers = crowd.arena.make<Driver*>(crowd.graph.states.count);
    void* memory = crowd.arena.allocate(1, sizeof(Driving));
    if (!memory) return false;
    part->outlasts_reset = true;
    crowd.driving = new (memory) Driving{crowd.data, sampling, part, {}, false};
    for (uint32_t place = 0; place < crowd.graph.states.size(); ++place) {
        const StateData& state = crowd.graph.states[place];
        if (state.stored->kind == file::StateKind::timed) continue;
        const bool matches = state.stored->kind == file::StateKind::matching;
        drivers[place] = matches ? make_matching_driver(crowd, state) : make_distance_driver(crowd, state);
        if (!drivers[place]) return false;
        crowd.drivers = drivers;
    }
    if (crowd.driving->watches_feet) {
        crowd.driving->toes =
            chain_to(crowd.data->skeleton, {crowd.data->database->stored->body.toes.values, 2}, crowd.arena);
    }
    return !crowd.arena.failed();
}

void follow_controller(const Instance& instance, double seconds) {
    const Driving& driving = *instance.crowd.driving;
    stand(instance.crowd, instance.index);
    if (!driving.watches_feet || seconds == 0) return;
    write_blend(instance);
    const Chain chain(instance.crowd.data->skeleton, driving.toes, instance.scratch.pose, instance.scratch.model);
    FootPhase& phase = driving.of(instance.index).phase;
    for (uint32_t side = 0; side < 2; ++side) {
        const Vec2 toe = chain[driving.data->database->stored->body.toes[side]].origin.xy();
        phase.velocities[side] = (toe - phase.toes[side]) / seconds;
        phase.toes[side] = toe;
    }
    ++phase.steps;
}

}  // namespace detail

using detail::Access;
using detail::Crowd;
using detail::crowd_of;

Error Locomotion::create(const Character& character, uint32_t count) {
    Locomotion made;
    if (Error error = made.controller.create(character, count)) return error;
    if (Error error = detail::make_driven(character, *Access::motors(made.controller), made.animator)) return error;
    *this = static_cast<Locomotion&&>(made);
    return {};
}

Error Locomotion::reload(const Character& character) {
    if (!crowd_of(*this)) return fail(ErrorCode::bad_argument, "Create the locomotion first.");
    Locomotion made;
    if (Error error = detail::carried_on(controller, character, made.controller)) return error;
    if (Error error = detail::make_driven(character, *Access::motors(made.controller), made.animator)) return error;
    if (Error error = carry_on(*crowd_of(made), *crowd_of(*this))) return error;
    *this = static_cast<Locomotion&&>(made);
    return {};
}

bool Locomotion::reset(uint32_t instance) {
    if (!crowd_of(*this) || !controller.reset(instance)) return false;
    detail::start_driven(*crowd_of(*this), *Access::motors(controller), instance);
    return true;
}

bool Locomotion::step(double seconds, EventHandler handler) { return step(all(), seconds, nullptr, handler); }

bool Locomotion::step(Range instances, double seconds, Workspace* workspace, EventHandler handler) {
    return scratch_for(crowd_of(*this), workspace) && controller.step(instances, seconds) &&
           animate(instances, seconds, workspace, handler);
}

bool Locomotion::follow(Range instances, double seconds, const Body* bodies, Workspace* workspace,
                        EventHandler handler) {
    return scratch_for(crowd_of(*this), workspace) && controller.observe(instances, seconds, bodies) &&
           animate(instances, seconds, workspace, handler);
}

bool Locomotion::animate(Range instances, double seconds, Workspace* workspace, EventHandler handler) {
    Crowd* crowd = crowd_of(*this);
    detail::Scratch* scratch = scratch_for(crowd, workspace);
    const detail::Motors* motors = Access::motors(controller);
    if (!scratch || !can_step(motors, instances, seconds)) return false;
    for (uint32_t index = instances.first; index < instances.end; ++index) {
        detail::bind_parameters({*crowd, index, *scratch}, motors->snapshot(index));
        detail::take_snapshot(*crowd, *motors, index);
    }
    detail::step(*crowd, instances, seconds, *scratch, handler,
                 motors->world->triangles.empty() ? nullptr : motors->world);
    return true;
}

Match Locomotion::match(uint32_t instance) const {
    const Crowd* crowd = crowd_of(*this);
    const State state = animator.current_state(instance);
    const detail::Driver* driver = crowd && crowd->drivers && state ? crowd->drivers[state.index] : nullptr;
    return driver ? driver->match(instance) : Match{};
}

size_t Locomotion::save_size() const { return controller.save_size() + animator.save_size(); }

size_t Locomotion::save(uint32_t instance, void* bytes, size_t capacity) const {
    const size_t first = controller.save(instance, bytes, capacity);
    const size_t second = first ? animator.save(instance, static_cast<char*>(bytes) + first, capacity - first) : 0;
    return second ? first + second : 0;
}

Error Locomotion::restore(uint32_t instance, const void* bytes, size_t size) {
    if (!crowd_of(*this)) return fail(ErrorCode::bad_argument, "Create the locomotion first.");
    List<char> first{}, second{};
    if (Error error = detail::open_saved(detail::kControllerMagic, "locomotion", bytes, size, first)) return error;
    const size_t left = size - detail::kHeaderBytes - first.count;
    if (detail::open_saved(detail::kAnimatorMagic, "", first.end(), left, second)) return detail::damaged_state();
    if (Error error = controller.restore(instance, bytes, size)) return error;
    detail::start_driven(*crowd_of(*this), *Access::motors(controller), instance);
    return animator.restore(instance, first.end(), left);
}

}  // namespace blender_animator
