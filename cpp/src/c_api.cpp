#include "c_boxes.h"

using namespace blender_animator;
using detail::make_box;
using detail::opened;
using detail::pass_on;
using detail::twin;

static_assert(sizeof(ba_vertex) == sizeof(Vertex) && sizeof(ba_shape_vertex) == sizeof(ShapeVertex));

ba_load_options ba_default_load_options(void) { return twin<ba_load_options>(LoadOptions{}); }

ba_character* ba_character_load(const void* bytes, size_t size, const ba_load_options* options, ba_error* error) {
    const LoadOptions own = options ? twin<LoadOptions>(*options) : LoadOptions{};
    return make_box<ba_character>(own.allocator.allocate && own.allocator.release ? own.allocator : Allocator{}, error,
                                  [&](Character& character) { return character.load(bytes, size, own); });
}

void ba_character_destroy(ba_character* character) { detail::destroy_box(character); }

const char* ba_character_name(const ba_character* character) { return character->object.name(); }

size_t ba_character_memory_bytes(const ba_character* character) { return character->object.memory_bytes(); }

uint32_t ba_character_bone_count(const ba_character* character) { return character->object.bone_count(); }

int32_t ba_character_bone(const ba_character* character, const char* name) {
    return character->object.bone(name).index;
}

const char* ba_character_bone_name(const ba_character* character, int32_t bone) {
    return character->object.name(Bone{bone});
}

int32_t ba_character_parent(const ba_character* character, int32_t bone) {
    return character->object.parent(Bone{bone}).index;
}

ba_matrix ba_character_bind(const ba_character* character, int32_t bone) {
    return twin<ba_matrix>(character->object.bind(Bone{bone}));
}

int32_t ba_character_function(const ba_character* character, const char* name) {
    return character->object.function(name).index;
}

uint32_t ba_character_curve_count(const ba_character* character) { return character->object.curve_count(); }

int32_t ba_character_curve(const ba_character* character, const char* name) {
    return character->object.curve(name).index;
}

int32_t ba_character_visibility(const ba_character* character, const char* mesh) {
    return character->object.visibility(mesh).index;
}

const char* ba_character_curve_name(const ba_character* character, int32_t curve) {
    return character->object.name(Curve{curve});
}

uint32_t ba_character_material_count(const ba_character* character) { return character->object.material_count(); }

ba_material ba_character_material(const ba_character* character, uint32_t index) {
    return twin<ba_material>(character->object.material(index));
}

uint32_t ba_character_level_count(const ba_character* character) { return character->object.level_count(); }

ba_level ba_character_level(const ba_character* character, uint32_t index) {
    return twin<ba_level>(character->object.level(index));
}

ba_mesh ba_character_mesh(const ba_character* character, uint32_t level, uint32_t index) {
    return twin<ba_mesh>(character->object.mesh(level, index));
}

bool ba_character_read_mesh(const ba_character* character, uint32_t level, uint32_t index, ba_vertex* vertices,
                            uint32_t* indices) {
    return character->object.read_mesh(level, index, reinterpret_cast<Vertex*>(vertices), indices);
}

ba_shape ba_character_shape(const ba_character* character, uint32_t level, uint32_t mesh, uint32_t index) {
    return twin<ba_shape>(character->object.shape(level, mesh, index));
}

bool ba_character_read_shape(const ba_character* character, uint32_t level, uint32_t mesh, uint32_t index,
                             ba_shape_vertex* vertices) {
    return character->object.read_shape(level, mesh, index, reinterpret_cast<ShapeVertex*>(vertices));
}

ba_workspace* ba_workspace_create(const ba_character* character, ba_error* error) {
    return make_box<ba_workspace>(character->allocator, error,
                                  [&](Workspace& workspace) { return workspace.create(character->object); });
}

void ba_workspace_destroy(ba_workspace* workspace) { detail::destroy_box(workspace); }

ba_animator* ba_animator_create(const ba_character* character, uint32_t count, ba_error* error) {
    return make_box<ba_animator>(character->allocator, error,
                                 [&](Animator& animator) { return animator.create(character->object, count); });
}

void ba_animator_destroy(ba_animator* animator) { detail::destroy_box(animator); }

bool ba_animator_reload(ba_animator* animator, const ba_character* character, ba_error* error) {
    return pass_on(animator->object.reload(character->object), error);
}

uint32_t ba_animator_count(const ba_animator* animator) { return animator->object.count(); }

int32_t ba_animator_parameter(const ba_animator* animator, const char* name) {
    return animator->object.parameter(name).index;
}

int32_t ba_animator_layer(const ba_animator* animator, const char* name) { return animator->object.layer(name).index; }

int32_t ba_animator_state(const ba_animator* animator, const char* name, int32_t layer) {
    return animator->object.state(name, Layer{layer}).index;
}

uint32_t ba_animator_parameter_count(const ba_animator* animator) { return animator->object.parameter_count(); }

uint32_t ba_animator_layer_count(const ba_animator* animator) { return animator->object.layer_count(); }

uint32_t ba_animator_state_count(const ba_animator* animator) { return animator->object.state_count(); }

const char* ba_animator_parameter_name(const ba_animator* animator, int32_t parameter) {
    return animator->object.name(Parameter{parameter});
}

const char* ba_animator_layer_name(const ba_animator* animator, int32_t layer) {
    return animator->object.name(Layer{layer});
}

const char* ba_animator_state_name(const ba_animator* animator, int32_t state) {
    return animator->object.name(State{state});
}

int32_t ba_animator_kind(const ba_animator* animator, int32_t parameter) {
    return static_cast<int32_t>(animator->object.kind({parameter}));
}

bool ba_animator_set(ba_animator* animator, uint32_t instance, int32_t parameter, double value) {
    return animator->object.set(instance, Parameter{parameter}, value);
}

double ba_animator_get(const ba_animator* animator, uint32_t instance, int32_t parameter) {
    return animator->object.get(instance, Parameter{parameter});
}

bool ba_animator_play(ba_animator* animator, uint32_t instance, int32_t state, double progress) {
    return animator->object.play(instance, State{state}, progress);
}

bool ba_animator_seek(ba_animator* animator, uint32_t instance, double progress, int32_t layer) {
    return animator->object.seek(instance, progress, Layer{layer});
}

bool ba_animator_set_layer_weight(ba_animator* animator, uint32_t instance, int32_t layer, double weight) {
    return animator->object.set_layer_weight(instance, Layer{layer}, weight);
}

bool ba_animator_set_speed(ba_animator* animator, uint32_t instance, double speed) {
    return animator->object.set_speed(instance, speed);
}

double ba_animator_speed(const ba_animator* animator, uint32_t instance) { return animator->object.speed(instance); }

bool ba_animator_reset(ba_animator* animator, uint32_t instance) { return animator->object.reset(instance); }

bool ba_animator_step(ba_animator* animator, uint32_t first, uint32_t end, double seconds, ba_workspace* workspace,
                      ba_event_handler handler, void* context) {
    return detail::with_handler(handler, context, [&](EventHandler own) {
        return animator->object.step({first, end}, seconds, opened(workspace), own);
    });
}

int32_t ba_animator_current_state(const ba_animator* animator, uint32_t instance, int32_t layer) {
    return animator->object.current_state(instance, Layer{layer}).index;
}

double ba_animator_progress(const ba_animator* animator, uint32_t instance, int32_t layer) {
    return animator->object.progress(instance, Layer{layer});
}

bool ba_animator_place(ba_animator* animator, uint32_t instance, const float position[3], float yaw) {
    return position && animator->object.place(instance, {position[0], position[1], position[2]}, yaw);
}

void ba_animator_position(const ba_animator* animator, uint32_t instance, float position[3]) {
    const Vector3 own = animator->object.position(instance);
    std::memcpy(position, &own, sizeof own);
}

float ba_animator_yaw(const ba_animator* animator, uint32_t instance) { return animator->object.yaw(instance); }

ba_matrix ba_animator_world(const ba_animator* animator, uint32_t instance) {
    return twin<ba_matrix>(animator->object.world(instance));
}

bool ba_animator_write_palettes(ba_animator* animator, uint32_t first, uint32_t end, ba_matrix* palettes,
                                ba_workspace* workspace) {
    return animator->object.write_palettes({first, end}, reinterpret_cast<Matrix3x4*>(palettes), opened(workspace));
}

ba_matrix ba_animator_bone_transform(ba_animator* animator, uint32_t instance, int32_t bone, ba_workspace* workspace) {
    return twin<ba_matrix>(animator->object.bone_transform(instance, Bone{bone}, opened(workspace)));
}

bool ba_animator_write_bone_transforms(ba_animator* animator, uint32_t instance, ba_matrix* transforms,
                                       ba_workspace* workspace) {
    return animator->object.write_bone_transforms(instance, reinterpret_cast<Matrix3x4*>(transforms),
                                                  opened(workspace));
}

float ba_animator_curve(ba_animator* animator, uint32_t instance, int32_t curve, ba_workspace* workspace) {
    return animator->object.curve(instance, Curve{curve}, opened(workspace));
}

bool ba_animator_mesh_visible(ba_animator* animator, uint32_t instance, int32_t visibility, ba_workspace* workspace) {
    return animator->object.mesh_visible(instance, Curve{visibility}, opened(workspace));
}

bool ba_animator_write_curves(ba_animator* animator, uint32_t first, uint32_t end, float* values,
                              ba_workspace* workspace) {
    return animator->object.write_curves({first, end}, values, opened(workspace));
}

bool ba_animator_set_curve(ba_animator* animator, uint32_t instance, int32_t curve, float value) {
    return animator->object.set_curve(instance, Curve{curve}, value);
}

bool ba_animator_release_curve(ba_animator* animator, uint32_t instance, int32_t curve) {
    return animator->object.release_curve(instance, Curve{curve});
}

size_t ba_animator_save_size(const ba_animator* animator) { return animator->object.save_size(); }

size_t ba_animator_save(const ba_animator* animator, uint32_t instance, void* bytes, size_t capacity) {
    return animator->object.save(instance, bytes, capacity);
}

bool ba_animator_restore(ba_animator* animator, uint32_t instance, const void* bytes, size_t size, ba_error* error) {
    return pass_on(animator->object.restore(instance, bytes, size), error);
}
