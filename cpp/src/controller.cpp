// The public face of the motors: it checks arguments, and converts between Direct3D's space and Blender's.
#include "archive.h"
#include "motors.h"

namespace blender_animator {

using detail::has;
using detail::History;
using detail::Motor;
using detail::Motors;
using detail::Snapshot;
using detail::World;

namespace {

// Null if memory runs out. `triangle_at` gives each in turn.
template <class TriangleAt>
World* make_world(const Motors& motors, size_t count, double floor, TriangleAt triangle_at) {
    auto* world = make_with_arena<World>(motors.arena.allocator());
    if (!world) return nullptr;
    auto* triangles = world->arena.make<detail::Triangle>(count);
    for (size_t place = 0; triangles && place < count; ++place) triangles[place] = triangle_at(place);
    world->triangles = {triangles, count};
    world->floor = floor;
    world->movement = motors.settings->movement;
    if (!world->arena.failed() && make_grids(*world)) return world;
    destroy_with_arena(world);
    return nullptr;
}

template <class Number>
Error replace_world(Motors* motors, const Number* corners, size_t count, double floor) {
    if (!motors || (count && !corners) || count > UINT32_MAX / 9 || !(floor < kInfinity)) {
        return fail(ErrorCode::bad_argument, "Create the controller first, and give it triangles and a floor.");
    }
    for (const Number number : List<Number>{corners, 9 * count}) {
        if (!(std::fabs(static_cast<double>(number)) < 1e100)) {
            return fail(ErrorCode::bad_argument, "A collision triangle has a corner that is NaN or infinite.");
        }
    }
    World* world = make_world(*motors, count, floor, [corners](size_t place) {
        const Number* at = corners + 9 * place;
        return detail::Triangle{{{at[0], at[2], at[1]}, {at[3], at[5], at[4]}, {at[6], at[8], at[7]}}};
    });
    if (!world) return out_of_memory();
    exchange(world, motors->world);
    destroy_with_arena(world);
    return {};
}

// Its instances are not started. It takes the collision of `old`, if that is given.
Error make_motors(const Character& character, uint32_t count, const World* old, Motors*& made) {
    const detail::CharacterData* data = detail::Access::data(character);
    if (!data) return fail(ErrorCode::bad_argument, "Load the character first.");
    if (!count) return fail(ErrorCode::bad_argument, "Give a whole number of instances, 1 or more, not 0.");
    if (!data->file->locomotion) return detail::no_locomotion(*data);
    made = make_with_arena<Motors>(data->arena.allocator());
    if (!made) return out_of_memory();
    made->character = character;
    made->settings = &*data->file->locomotion;
    made->sampling = detail::Sampling(made->settings->trajectory);
    made->count = count;
    made->motors = made->arena.make<Motor>(count);
    made->histories = made->arena.make<History>(count);
    made->snapshots = static_cast<char*>(made->arena.allocate(count, made->sampling.snapshot_bytes()));
    const uint32_t capacity = made->sampling.most_records();
    auto* records = made->arena.make<detail::Record>(uint64_t{count} * capacity);
    const List<detail::Triangle> triangles = old ? old->triangles : List<detail::Triangle>{};
    made->world = make_world(*made, triangles.count, old ? old->floor : 0, [&](size_t at) { return triangles[at]; });
    if (made->arena.failed() || !made->world) return out_of_memory();
    for (uint32_t index = 0; index < count; ++index) {
        made->histories[index] = {0, records + size_t{index} * capacity, capacity, 0, 0};
    }
    return {};
}

void look(const Motors& motors, uint32_t index) {
    look(motors.motors[index], motors.histories[index], *motors.world, *motors.settings, motors.sampling,
         motors.snapshot(index));
}

void passed(const Motors& motors, uint32_t index, double seconds) {
    Motor& motor = motors.motors[index];
    if (History& history = motors.histories[index]; seconds > 0) {
        history.time += seconds;
        history.add({history.time, motor.travel}, motors.sampling.past / detail::kTrajectoryRate);
    }
    motor.aim();
    motor.since_traversed = greater(motor.since_traversed, 0.0);
    look(motors, index);
}

void write_motor(detail::Writer& writer, const Motors& motors, uint32_t index) {
    const History& history = motors.histories[index];
    writer(motors.motors[index], history.time, history.count);
    for (uint32_t place = 0; place < history.count; ++place) writer(history[place]);
    writer(motors.sampling.past, motors.sampling.future);
    writer.block(&motors.snapshot(index), motors.sampling.snapshot_bytes());
}

bool read_motor(detail::Reader reader, const Motors& motors, uint32_t index) {
    History& history = motors.histories[index];
    uint32_t records = 0, past = 0, future = 0;
    reader(motors.motors[index], history.time, records);
    history.count = 0;
    for (uint32_t place = 0; reader.sound() && place < records; ++place) history.push(reader.next<detail::Record>());
    reader(past, future, motors.snapshot(index));
    if (!reader.require(records > 0)) return false;
    if (past == motors.sampling.past && future == motors.sampling.future) {
        reader.block(motors.snapshot(index).samples(), motors.sampling.count() * sizeof(detail::Placement));
    } else {
        look(motors, index);
    }
    return reader.sound();
}

}  // namespace

Controller::Controller(Controller&& other) noexcept { exchange(motors_, other.motors_); }

Controller& Controller::operator=(Controller&& other) noexcept {
    exchange(motors_, other.motors_);
    return *this;
}

Controller::~Controller() { destroy_with_arena(motors_); }

Error Controller::create(const Character& character, uint32_t count) {
    Controller made;
    if (Error error = make_motors(character, count, nullptr, made.motors_)) return error;
    for (uint32_t index = 0; index < count; ++index) made.reset(index);
    exchange(motors_, made.motors_);
    return {};
}

Error detail::carried_on(const Controller& controller, const Character& character, Controller& made) {
    const Motors* old = Access::motors(controller);
    if (!old) return fail(ErrorCode::bad_argument, "Create the controller first.");
    if (Error error = make_motors(character, old->count, old->world, Access::motors(made))) return error;
    Arena passing(old->arena.allocator());
    char* bytes = passing.make<char>(controller.save_size());
    if (!bytes) return out_of_memory();
    for (uint32_t index = 0; index < old->count; ++index) {
        Writer writer(bytes, controller.save_size());
        write_motor(writer, *old, index);
        read_motor({bytes, writer.size()}, *Access::motors(made), index);
    }
    return {};
}

Error Controller::reload(const Character& character) {
    Controller made;
    if (Error error = detail::carried_on(*this, character, made)) return error;
    exchange(motors_, made.motors_);
    return {};
}

uint32_t Controller::count() const { return motors_ ? motors_->count : 0; }

Error Controller::set_collision(const float* corners, size_t triangles, float floor) {
    return replace_world(motors_, corners, triangles, floor);
}

Error Controller::set_collision(const double* corners, size_t triangles, double floor) {
    return replace_world(motors_, corners, triangles, floor);
}

bool Controller::ground(GroundProbe* probes, uint32_t count) const {
    if (!motors_ || (count && !probes)) return false;
    for (uint32_t place = 0; place < count; ++place) {
        const detail::Hit hit = motors_->world->ground(detail::from_game(probes[place].from));
        probes[place].height = static_cast<float>(hit.height);
        probes[place].normal = to_game(hit.normal);
    }
    return true;
}

bool Controller::set_input(uint32_t instance, const Input& input) {
    if (!has(motors_, instance) || !std::isfinite(input.move.x + input.move.z + input.face.x + input.face.z)) {
        return false;
    }
    detail::set_input(motors_->motors[instance], input);
    return true;
}

Input Controller::input(uint32_t instance) const {
    if (!has(motors_, instance)) return {};
    const Motor& own = motors_->motors[instance];
    return {{own.move.x, own.move.y}, {own.face.x, own.face.y}, own.walk != 0, own.sprint != 0, own.crouch != 0};
}

bool Controller::jump(uint32_t instance) {
    if (has(motors_, instance)) motors_->motors[instance].jump = true;
    return has(motors_, instance);
}

bool Controller::signal_traversed(uint32_t instance) {
    if (has(motors_, instance)) motors_->motors[instance].since_traversed = -kInfinity;
    return has(motors_, instance);
}

bool Controller::place(uint32_t instance, Vector3 position, float yaw) {
    if (!has(motors_, instance) || !detail::is_finite(position) || !std::isfinite(yaw)) return false;
    motors_->motors[instance].position = detail::from_game(position);
    // Giving back what `yaw` returned is no turn.
    if (yaw != this->yaw(instance)) motors_->motors[instance].heading = -yaw;
    return true;
}

bool Controller::reset(uint32_t instance) {
    if (!has(motors_, instance)) return false;
    History& history = motors_->histories[instance];
    motors_->motors[instance] = {};
    history.time = history.count = 0;
    history.push({});
    motors_->snapshot(instance) = {};
    motors_->snapshot(instance).now.gait = detail::kRun;
    look(*motors_, instance);
    return true;
}

bool Controller::step(double seconds) { return step(all(), seconds); }

bool Controller::step(Range instances, double seconds) {
    if (!can_step(motors_, instances, seconds)) return false;
    for (uint32_t index = instances.first; index < instances.end; ++index) {
        motors_->motors[index].speed_scale = 1;
        if (seconds > 0) motors_->motors[index].step(*motors_->world, seconds);
        passed(*motors_, index, seconds);
    }
    return true;
}

bool Controller::observe(Range instances, double seconds, const Body* bodies) {
    if (!can_step(motors_, instances, seconds) || !bodies) return false;
    for (const Body& body : List<Body>{bodies, instances.end - instances.first}) {
        if (!detail::is_finite(body.position) || !detail::is_finite(body.velocity) || !std::isfinite(body.yaw)) {
            return false;
        }
    }
    for (uint32_t index = instances.first; index < instances.end; ++index, ++bodies) {
        const double heading = -bodies->yaw;
        motors_->motors[index].observe(motors_->settings->movement, seconds, detail::from_game(bodies->position),
                                       detail::from_game(bodies->velocity), bodies->has_yaw ? &heading : nullptr,
                                       bodies->in_air);
        passed(*motors_, index, seconds);
    }
    return true;
}

Vector3 Controller::position(uint32_t instance) const {
    return has(motors_, instance) ? to_game(motors_->motors[instance].position) : Vector3{};
}

float Controller::yaw(uint32_t instance) const {
    return has(motors_, instance) ? static_cast<float>(-motors_->motors[instance].heading) : 0;
}

Vector3 Controller::velocity(uint32_t instance) const {
    return has(motors_, instance) ? to_game(motors_->snapshot(instance).velocity) : Vector3{};
}

bool Controller::in_air(uint32_t instance) const {
    return has(motors_, instance) && motors_->snapshot(instance).now.in_air;
}

double Controller::value(uint32_t instance, LocomotionValue value) const {
    static_assert(static_cast<int>(LocomotionValue::sideways_speed) ==
                  static_cast<int>(file::LocomotionValue::sideways_speed));
    if (!has(motors_, instance) || value < LocomotionValue{} || value > LocomotionValue::sideways_speed) return 0;
    return value_of(motors_->snapshot(instance), motors_->settings->thresholds,
                    static_cast<file::LocomotionValue>(value));
}

Vector3 Controller::stop_position(uint32_t instance) const {
    if (!has(motors_, instance)) return {};
    const Snapshot& snapshot = motors_->snapshot(instance);
    return to_game(snapshot.position + with_z(snapshot.to_stop, 0));
}

Waypoint Controller::trajectory(uint32_t instance, double seconds) const {
    if (!has(motors_, instance)) return {};
    const detail::Placement at = motors_->sampling.at(motors_->snapshot(instance), seconds);
    return {detail::to_game({at.x, at.y, at.z}), static_cast<float>(-at.heading)};
}

size_t Controller::save_size() const {
    if (!motors_) return 0;
    return detail::kHeaderBytes + sizeof(Motor) + sizeof(double) + 3 * sizeof(uint32_t) +
           motors_->sampling.most_records() * sizeof(detail::Record) + motors_->sampling.snapshot_bytes();
}

size_t Controller::save(uint32_t instance, void* bytes, size_t capacity) const {
    if (!has(motors_, instance) || !bytes) return 0;
    return detail::save_as(detail::kControllerMagic, bytes, capacity,
                           [&](detail::Writer& writer) { write_motor(writer, *motors_, instance); });
}

Error Controller::restore(uint32_t instance, const void* bytes, size_t size) {
    if (!has(motors_, instance)) return no_such_instance(motors_);
    List<char> body{};
    if (Error error = detail::open_saved(detail::kControllerMagic, "controller", bytes, size, body)) return error;
    if (read_motor({body.items, body.count}, *motors_, instance)) return {};
    reset(instance);
    return detail::damaged_state();
}

}  // namespace blender_animator
