// The public face of a crowd: it checks arguments, and converts between Direct3D's space and Blender's.
#include "body_ik.h"
#include "driving.h"

namespace blender_animator {

using detail::Crowd;
using detail::Instance;
using detail::Playing;
using detail::Scratch;

Crowd* detail::make_crowd(const Character& character, uint32_t count, bool driven) {
    const CharacterData& data = *Access::data(character);
    const uint32_t graph = driven ? static_cast<uint32_t>(data.file->locomotion->graph) : 0;
    auto* crowd = make_with_arena<Crowd>(data.arena.allocator());
    if (!crowd) return nullptr;
    Arena& arena = crowd->arena;
    crowd->scratch = make_scratch(character);
    crowd->data = &data;
    crowd->graph = data.graphs[graph];
    crowd->graph_index = graph;
    crowd->count = count;
    crowd->clocks = arena.make<Clock>(count);
    crowd->inputs = static_cast<char*>(arena.allocate(count, crowd->graph.input_bytes));
    crowd->records = static_cast<char*>(arena.allocate(count, crowd->graph.record_bytes));
    crowd->placements = arena.make<Placement>(count);
    crowd->roots = data.root_rows ? arena.make<RootMotion>(count) : nullptr;
    crowd->frozen = arena.make<char*>(crowd->graph.layers.count);
    const size_t frozen_curves = data.animates_curves ? (data.curve_keys.count + 1) / 2 * 2 : 0;  // keeps alignment
    crowd->frozen_bytes = sizeof(Frozen) + data.skeleton.blocks * sizeof(Block) + frozen_curves * sizeof(CurveMix);
    crowd->held_curves = arena.make<float>(uint64_t{count} * data.curve_keys.count);
    crowd->parts = arena.make<Part>(2 + (driven ? crowd->graph.states.count : 0));
    const bool made = !arena.failed() && (!driven || make_driving(*crowd)) && (!data.file->ik || make_ik(*crowd));
    for (uint32_t place = 0; made && place < crowd->graph.layers.size(); ++place) {
        const LayerData& layer = crowd->graph.layers[place];
        bool freezes = layer.freezes;
        for (uint32_t state = 0; crowd->drivers && state < layer.states.size(); ++state) {
            freezes = freezes || crowd->drivers[layer.first_state + state];
        }
        if (freezes) crowd->frozen[place] = static_cast<char*>(arena.allocate(count, crowd->frozen_bytes));
    }
    if (made && crowd->scratch && !arena.failed()) return crowd;
    destroy_with_arena(crowd);
    return nullptr;
}

detail::Part* detail::add_part(Crowd& crowd, uint64_t key, size_t size) {
    Part* part = crowd.parts + crowd.part_count++;
    *part = {key, size, static_cast<char*>(crowd.arena.allocate(crowd.count, size)), nullptr, false};
    return part;
}

Scratch* detail::scratch_for(const Crowd* crowd, Workspace* workspace) {
    if (!crowd) return nullptr;
    Scratch* scratch = workspace ? Access::scratch(*workspace) : crowd->scratch;
    return scratch && Access::data(scratch->character) == crowd->data ? scratch : nullptr;
}

namespace {

bool has(const Crowd* crowd, uint32_t instance) { return crowd && instance < crowd->count; }

bool has(const Crowd* crowd, Range instances) {
    return crowd && instances.first <= instances.end && instances.end <= crowd->count;
}

bool has(const Crowd* crowd, Parameter parameter) { return crowd && crowd->graph.parameters.has(parameter.index); }

bool has(const Crowd* crowd, Layer layer) { return crowd && crowd->graph.layers.has(layer.index); }

bool has(const Crowd* crowd, State state) { return crowd && crowd->graph.states.has(state.index); }

bool has(const Crowd* crowd, Curve curve) { return crowd && crowd->data->curve_keys.has(curve.index); }

Instance instance_of(Crowd* crowd, uint32_t index) { return {*crowd, index, *crowd->scratch}; }

}  // namespace

Animator::Animator(Animator&& other) noexcept { exchange(crowd_, other.crowd_); }

Animator& Animator::operator=(Animator&& other) noexcept {
    exchange(crowd_, other.crowd_);
    return *this;
}

Animator::~Animator() { destroy_with_arena(crowd_); }

Error Animator::create(const Character& character, uint32_t count) {
    if (!character) return fail(ErrorCode::bad_argument, "Load the character first.");
    if (!count) return fail(ErrorCode::bad_argument, "Give a whole number of instances, 1 or more, not 0.");
    Animator made;
    made.crowd_ = detail::make_crowd(character, count, false);
    if (!made.crowd_) return out_of_memory();
    for (uint32_t index = 0; index < count; ++index) start(instance_of(made.crowd_, index));
    exchange(crowd_, made.crowd_);
    return {};
}

Error Animator::reload(const Character& character) {
    if (!character || !crowd_)
        return fail(ErrorCode::bad_argument, "Load the character and create the animator first.");
    if (crowd_->driving) return fail(ErrorCode::bad_argument, "Reload the locomotion that this animator belongs to.");
    Animator made;
    made.crowd_ = detail::make_crowd(character, crowd_->count, false);
    if (!made.crowd_) return out_of_memory();
    if (Error error = carry_on(*made.crowd_, *crowd_)) return error;
    exchange(crowd_, made.crowd_);
    return {};
}

uint32_t Animator::count() const { return crowd_ ? crowd_->count : 0; }

Parameter Animator::parameter(const char* name) const {
    return {crowd_ ? find_name(crowd_->graph.stored->parameters, name) : kNone};
}

Layer Animator::layer(const char* name) const {
    return {crowd_ ? find_name(crowd_->graph.stored->layers, name) : kNone};
}

State Animator::state(const char* name, Layer layer) const {
    if (!has(crowd_, layer)) return {};
    const detail::LayerData& data = crowd_->graph.layers[layer.index];
    const int32_t place = data.stored->empty ? kNone : find_name(data.stored->states, name);
    return {place == kNone ? kNone : static_cast<int32_t>(data.first_state) + place};
}

uint32_t Animator::parameter_count() const { return crowd_ ? crowd_->graph.parameters.size() : 0; }

uint32_t Animator::layer_count() const { return crowd_ ? crowd_->graph.layers.size() : 0; }

uint32_t Animator::state_count() const { return crowd_ ? crowd_->graph.states.size() : 0; }

const char* Animator::name(Parameter parameter) const {
    return has(crowd_, parameter) ? crowd_->graph.stored->parameters[parameter.index].name : "";
}

const char* Animator::name(Layer layer) const {
    return has(crowd_, layer) ? crowd_->graph.stored->layers[layer.index].name : "";
}

const char* Animator::name(State state) const {
    return has(crowd_, state) ? crowd_->graph.states[state.index].stored->name : "";
}

ParameterKind Animator::kind(Parameter parameter) const {
    if (!has(crowd_, parameter)) return ParameterKind::number;
    return static_cast<ParameterKind>(crowd_->graph.stored->parameters[parameter.index].kind);
}

bool Animator::set(uint32_t instance, Parameter parameter, double value) {
    if (!has(crowd_, instance) || !has(crowd_, parameter) || !std::isfinite(value)) return false;
    const ParameterKind own = kind(parameter);
    if (own == ParameterKind::integer && value != floor_of(value)) return false;
    if (own == ParameterKind::boolean || own == ParameterKind::trigger) value = value != 0;
    set_parameter(instance_of(crowd_, instance), static_cast<uint32_t>(parameter.index), value);
    return true;
}

double Animator::get(uint32_t instance, Parameter parameter) const {
    return has(crowd_, instance) && has(crowd_, parameter) ? instance_of(crowd_, instance).values()[parameter.index]
                                                           : 0;
}

bool Animator::play(uint32_t instance, State state, double progress) {
    if (!has(crowd_, instance) || !has(crowd_, state) || !std::isfinite(progress)) return false;
    const Instance own = instance_of(crowd_, instance);
    const detail::LayerData& layer = crowd_->graph.layers[crowd_->graph.states[state.index].layer];
    follow_parameters(own);
    cut(Playing(own, layer), static_cast<uint32_t>(state.index) - layer.first_state, progress, true);
    return true;
}

bool Animator::seek(uint32_t instance, double progress, Layer layer) {
    if (!has(crowd_, instance) || !has(crowd_, layer) || !std::isfinite(progress)) return false;
    const Instance own = instance_of(crowd_, instance);
    const Playing playing(own, crowd_->graph.layers[layer.index]);
    follow_parameters(own);
    cut(playing, playing.machine.current.state, progress, false);
    return true;
}

bool Animator::set_layer_weight(uint32_t instance, Layer layer, double weight) {
    if (!has(crowd_, instance) || !has(crowd_, layer) || layer == kBaseLayer || !std::isfinite(weight)) return false;
    const Instance own = instance_of(crowd_, instance);
    Playing(own, crowd_->graph.layers[layer.index]).machine.weight = clamped(weight, 0.0, 1.0);
    return true;
}

bool Animator::set_speed(uint32_t instance, double speed) {
    if (!has(crowd_, instance) || !(speed >= 0 && speed <= detail::kMostSpeed)) return false;
    crowd_->clocks[instance].speed = speed;
    return true;
}

double Animator::speed(uint32_t instance) const { return has(crowd_, instance) ? crowd_->clocks[instance].speed : 0; }

bool Animator::reset(uint32_t instance) {
    if (!has(crowd_, instance)) return false;
    start(instance_of(crowd_, instance));
    return true;
}

bool Animator::step(double seconds, EventHandler handler) { return step(all(), seconds, nullptr, handler); }

bool Animator::step(Range instances, double seconds, Workspace* workspace, EventHandler handler) {
    Scratch* scratch = scratch_for(crowd_, workspace);
    if (!scratch || !has(crowd_, instances) || !(seconds >= 0 && seconds <= detail::kMostSeconds)) return false;
    detail::step(*crowd_, instances, seconds, *scratch, handler);
    return true;
}

State Animator::current_state(uint32_t instance, Layer layer) const {
    if (!has(crowd_, instance) || !has(crowd_, layer)) return {};
    const Instance own = instance_of(crowd_, instance);
    const Playing playing(own, crowd_->graph.layers[layer.index]);
    if (playing.layer.stored->empty) return {};
    return {static_cast<int32_t>(playing.layer.first_state + playing.machine.current.state)};
}

double Animator::progress(uint32_t instance, Layer layer) const {
    if (!has(crowd_, instance) || !has(crowd_, layer)) return 0;
    const Instance own = instance_of(crowd_, instance);
    const Playing playing(own, crowd_->graph.layers[layer.index]);
    return greater(playing.progress(playing.machine.current, own.clock().now), 0.0);
}

bool Animator::place(uint32_t instance, Vector3 position, float yaw) {
    if (!has(crowd_, instance) || !std::isfinite(position.x + position.y + position.z + yaw)) return false;
    crowd_->placements[instance] = {position.x, position.z, position.y, -yaw};
    return true;
}

Vector3 Animator::position(uint32_t instance) const {
    if (!has(crowd_, instance)) return {};
    const detail::Placement& placement = crowd_->placements[instance];
    return {static_cast<float>(placement.x), static_cast<float>(placement.z), static_cast<float>(placement.y)};
}

float Animator::yaw(uint32_t instance) const {
    return has(crowd_, instance) ? static_cast<float>(-crowd_->placements[instance].heading) : 0;
}

Matrix3x4 Animator::world(uint32_t instance) const {
    if (!has(crowd_, instance)) return detail::kIdentity;
    const detail::Turn turn = detail::turn_of(crowd_->placements[instance].heading);
    const auto cos = static_cast<float>(turn.cos), sin = static_cast<float>(turn.sin);
    const Vector3 at = position(instance);
    return {{{cos, 0, -sin, at.x}, {0, 1, 0, at.y}, {sin, 0, cos, at.z}}};
}

bool Animator::set_ground(GroundQuery query, void* context) {
    if (!crowd_ || !crowd_->ik) return false;
    crowd_->ik->query = query;
    crowd_->ik->context = context;
    if (query && crowd_->ik->stored->settings.ground) crowd_->ik->awake = true;
    return true;
}

bool Animator::set_in_air(uint32_t instance, bool in_air) {
    if (!has(crowd_, instance) || !crowd_->ik) return false;
    crowd_->ik->of(instance).in_air = in_air;
    return true;
}

bool Animator::look_at(uint32_t instance, Vector3 target, float weight) {
    if (!detail::is_finite(target) || !std::isfinite(weight) || !look_away(instance)) return false;
    crowd_->ik->of(instance).look.target = detail::from_game(target);
    crowd_->ik->of(instance).look.weight = clamped(weight, 0.0F, 1.0F);
    crowd_->ik->awake.store(true, std::memory_order_relaxed);
    return true;
}

bool Animator::look_away(uint32_t instance) {
    if (!has(crowd_, instance) || !crowd_->ik || !crowd_->ik->stored->gaze) return false;
    crowd_->ik->of(instance).look.weight = 0;
    return true;
}

bool Animator::write_palettes(Range instances, Matrix3x4* palettes, Workspace* workspace) {
    Scratch* scratch = scratch_for(crowd_, workspace);
    if (!scratch || !has(crowd_, instances) || !palettes) return false;
    for (uint32_t index = instances.first; index < instances.end; ++index, palettes += crowd_->data->skeleton.bones) {
        write_palette(Instance(*crowd_, index, *scratch), palettes);
    }
    return true;
}

Matrix3x4 Animator::bone_transform(uint32_t instance, Bone bone, Workspace* workspace) {
    Scratch* scratch = scratch_for(crowd_, workspace);
    if (!scratch || !has(crowd_, instance) || !crowd_->data->file->skeleton.names.has(bone.index))
        return world(instance);
    return world(instance) * model_transform(Instance(*crowd_, instance, *scratch), static_cast<uint32_t>(bone.index));
}

bool Animator::write_bone_transforms(uint32_t instance, Matrix3x4* transforms, Workspace* workspace) {
    if (!has(crowd_, instance) || !write_palettes({instance, instance + 1}, transforms, workspace)) return false;
    const detail::Skeleton& skeleton = crowd_->data->skeleton;
    const Matrix3x4 placed = world(instance);
    for (uint32_t bone = 0; bone < skeleton.bones; ++bone)
        transforms[bone] = placed * (transforms[bone] * skeleton.bind[bone]);
    return true;
}

float Animator::curve(uint32_t instance, Curve curve, Workspace* workspace) {
    Scratch* scratch = scratch_for(crowd_, workspace);
    float value = 0;
    if (scratch && has(crowd_, instance) && has(crowd_, curve)) {
        const auto place = static_cast<uint32_t>(curve.index);
        detail::write_curves(Instance(*crowd_, instance, *scratch), {place, place + 1}, &value);
    }
    return value;
}

bool Animator::mesh_visible(uint32_t instance, Curve visibility, Workspace* workspace) {
    return curve(instance, visibility, workspace) != 0;
}

bool Animator::write_curves(Range instances, float* values, Workspace* workspace) {
    Scratch* scratch = scratch_for(crowd_, workspace);
    if (!scratch || !has(crowd_, instances)) return false;
    const uint32_t curves = crowd_->data->curve_keys.size();
    if (curves && !values) return false;
    for (uint32_t index = instances.first; curves && index < instances.end; ++index, values += curves) {
        detail::write_curves(Instance(*crowd_, index, *scratch), {0, curves}, values);
    }
    return true;
}

bool Animator::set_curve(uint32_t instance, Curve curve, float value) {
    if (!has(crowd_, instance) || !has(crowd_, curve) || !std::isfinite(value)) return false;
    hold_curve(instance_of(crowd_, instance), static_cast<uint32_t>(curve.index), value);
    return true;
}

bool Animator::release_curve(uint32_t instance, Curve curve) {
    if (!has(crowd_, instance) || !has(crowd_, curve)) return false;
    hold_curve(instance_of(crowd_, instance), static_cast<uint32_t>(curve.index),
               std::numeric_limits<float>::quiet_NaN());
    return true;
}

size_t Animator::save_size() const { return crowd_ ? detail::save_size(*crowd_) : 0; }

size_t Animator::save(uint32_t instance, void* bytes, size_t capacity) const {
    return has(crowd_, instance) && bytes ? detail::save(instance_of(crowd_, instance), bytes, capacity) : 0;
}

Error Animator::restore(uint32_t instance, const void* bytes, size_t size) {
    if (!has(crowd_, instance) || !bytes) {
        return fail(ErrorCode::bad_argument, "Give an instance below %, and the bytes that were saved.",
                    Digits(count()).text);
    }
    return detail::restore(instance_of(crowd_, instance), bytes, size);
}

}  // namespace blender_animator
