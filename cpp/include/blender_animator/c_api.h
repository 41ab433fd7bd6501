/* The C API, for other languages. Each function is the one of the same name in animator.h or locomotion.h, which
 * describe it.
 *
 * A handle is an int32_t, and -1 where a name wasn't found. A workspace, options, a handler or an error
 * may be NULL, but not the character or animator that a function works on.
 */
#ifndef BLENDER_ANIMATOR_C_API_H
#define BLENDER_ANIMATOR_C_API_H

/* NOLINTBEGIN(modernize-*) */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ba_character ba_character;
typedef struct ba_workspace ba_workspace;
typedef struct ba_animator ba_animator;
typedef struct ba_controller ba_controller;
typedef struct ba_locomotion ba_locomotion;

enum { BA_OK, BA_NOT_A_CHARACTER, BA_NEWER_VERSION, BA_DAMAGED, BA_OUT_OF_MEMORY, BA_BAD_ARGUMENT };
enum { BA_BOOL, BA_INT, BA_FLOAT, BA_TRIGGER };

enum {
    BA_MOVEMENT_MODE,
    BA_MOVEMENT_STATE,
    BA_GAIT,
    BA_STANCE,
    BA_LAST_MOVEMENT_MODE,
    BA_LAST_MOVEMENT_STATE,
    BA_LAST_GAIT,
    BA_LAST_STANCE,
    BA_SPEED,
    BA_VERTICAL_SPEED,
    BA_PAST_SPEED,
    BA_CURRENT_SPEED,
    BA_FUTURE_SPEED,
    BA_DIRECTION,
    BA_HAS_INPUT,
    BA_ACCELERATION_SHARE,
    BA_ACCELERATION,
    BA_IS_MOVING,
    BA_IS_STARTING,
    BA_IS_STOPPING,
    BA_IS_PIVOTING,
    BA_SHOULD_TURN_IN_PLACE,
    BA_SHOULD_SPIN,
    BA_JUST_TRAVERSED,
    BA_JUST_LANDED_LIGHT,
    BA_JUST_LANDED_HEAVY,
    BA_TURN_ANGLE,
    BA_FACING_ERROR,
    BA_STOP_DISTANCE,
    BA_FORWARD_SPEED,
    BA_SIDEWAYS_SPEED
};

typedef struct ba_error {
    int32_t code;
    char message[252];
} ba_error;

typedef struct ba_load_options {
    size_t unpacked_bytes;
    void* (*allocate)(void* context, size_t bytes);
    void (*release)(void* context, void* memory);
    void* context;
} ba_load_options;

typedef struct ba_matrix {
    float m[3][4];
} ba_matrix;

typedef struct ba_event {
    uint32_t instance;
    int32_t layer, entered, function;
    const char* name;
    double seconds, number;
    const char* text;
} ba_event;

typedef void (*ba_event_handler)(const ba_event* event, void* context);

typedef struct ba_vertex {
    float position[3], normal[3], tangent[3], uv[2];
    uint16_t bones[4];
    float weights[4];
} ba_vertex;

typedef struct ba_mesh {
    const char* name;
    uint32_t material, vertex_count, index_count, shape_count;
    int32_t visibility;
} ba_mesh;

typedef struct ba_shape {
    int32_t curve;
    uint32_t vertex_count;
    float rest, least, most;
} ba_shape;

typedef struct ba_shape_vertex {
    uint32_t vertex;
    float position[3], normal[3];
} ba_shape_vertex;

typedef struct ba_level {
    float below_pixels;
    uint32_t mesh_count;
} ba_level;

typedef struct ba_material {
    const char *name, *diffuse_map, *specular_map, *normal_map;
    float ambient[4], diffuse[4], specular[4], emissive[4];
} ba_material;

typedef struct ba_ground_probe {
    uint32_t instance;
    float from[3], reach, height, normal[3];
} ba_ground_probe;

typedef void (*ba_ground_query)(ba_ground_probe* probes, uint32_t count, void* context);

typedef struct ba_input {
    double move[2], face[2]; /* x and z */
    bool walk, sprint, crouch;
} ba_input;

typedef struct ba_body {
    float position[3], velocity[3];
    bool in_air, has_yaw;
    float yaw;
} ba_body;

typedef struct ba_waypoint {
    float position[3], yaw;
} ba_waypoint;

typedef struct ba_move_input {
    uint8_t bytes[22];
} ba_move_input;

typedef struct ba_replicated_state {
    uint8_t bytes[63];
} ba_replicated_state;

typedef struct ba_sent_input {
    ba_move_input input;
    double seconds;
} ba_sent_input;

typedef struct ba_match {
    const char* clip;
    double seconds;
    bool mirrored;
    int32_t row;
} ba_match;

/* Those that make something return NULL on an error. A character may be destroyed before what was made for it. */
ba_load_options ba_default_load_options(void);
ba_character* ba_character_load(const void* bytes, size_t size, const ba_load_options* options, ba_error* error);
void ba_character_destroy(ba_character* character);
const char* ba_character_name(const ba_character* character);
size_t ba_character_memory_bytes(const ba_character* character);
uint32_t ba_character_bone_count(const ba_character* character);
int32_t ba_character_bone(const ba_character* character, const char* name);
const char* ba_character_bone_name(const ba_character* character, int32_t bone);
int32_t ba_character_parent(const ba_character* character, int32_t bone);
ba_matrix ba_character_bind(const ba_character* character, int32_t bone);
int32_t ba_character_function(const ba_character* character, const char* name);
uint32_t ba_character_curve_count(const ba_character* character);
int32_t ba_character_curve(const ba_character* character, const char* name);
int32_t ba_character_visibility(const ba_character* character, const char* mesh);
const char* ba_character_curve_name(const ba_character* character, int32_t curve);
uint32_t ba_character_material_count(const ba_character* character);
ba_material ba_character_material(const ba_character* character, uint32_t index);
uint32_t ba_character_level_count(const ba_character* character);
ba_level ba_character_level(const ba_character* character, uint32_t index);
ba_mesh ba_character_mesh(const ba_character* character, uint32_t level, uint32_t index);
bool ba_character_read_mesh(const ba_character* character, uint32_t level, uint32_t index, ba_vertex* vertices,
                            uint32_t* indices);
ba_shape ba_character_shape(const ba_character* character, uint32_t level, uint32_t mesh, uint32_t index);
bool ba_character_read_shape(const ba_character* character, uint32_t level, uint32_t mesh, uint32_t index,
                             ba_shape_vertex* vertices);

ba_workspace* ba_workspace_create(const ba_character* character, ba_error* error);
void ba_workspace_destroy(ba_workspace* workspace);

ba_animator* ba_animator_create(const ba_character* character, uint32_t count, ba_error* error);
void ba_animator_destroy(ba_animator* animator);
bool ba_animator_reload(ba_animator* animator, const ba_character* character, ba_error* error);
uint32_t ba_animator_count(const ba_animator* animator);

int32_t ba_animator_parameter(const ba_animator* animator, const char* name);
int32_t ba_animator_layer(const ba_animator* animator, const char* name);
int32_t ba_animator_state(const ba_animator* animator, const char* name, int32_t layer);
uint32_t ba_animator_parameter_count(const ba_animator* animator);
uint32_t ba_animator_layer_count(const ba_animator* animator);
uint32_t ba_animator_state_count(const ba_animator* animator);
const char* ba_animator_parameter_name(const ba_animator* animator, int32_t parameter);
const char* ba_animator_layer_name(const ba_animator* animator, int32_t layer);
const char* ba_animator_state_name(const ba_animator* animator, int32_t state);
int32_t ba_animator_kind(const ba_animator* animator, int32_t parameter);

bool ba_animator_set(ba_animator* animator, uint32_t instance, int32_t parameter, double value);
double ba_animator_get(const ba_animator* animator, uint32_t instance, int32_t parameter);
bool ba_animator_play(ba_animator* animator, uint32_t instance, int32_t state, double progress);
bool ba_animator_seek(ba_animator* animator, uint32_t instance, double progress, int32_t layer);
bool ba_animator_set_layer_weight(ba_animator* animator, uint32_t instance, int32_t layer, double weight);
bool ba_animator_set_speed(ba_animator* animator, uint32_t instance, double speed);
double ba_animator_speed(const ba_animator* animator, uint32_t instance);
bool ba_animator_reset(ba_animator* animator, uint32_t instance);

bool ba_animator_step(ba_animator* animator, uint32_t first, uint32_t end, double seconds, ba_workspace* workspace,
                      ba_event_handler handler, void* context);
int32_t ba_animator_current_state(const ba_animator* animator, uint32_t instance, int32_t layer);
double ba_animator_progress(const ba_animator* animator, uint32_t instance, int32_t layer);

bool ba_animator_place(ba_animator* animator, uint32_t instance, const float position[3], float yaw);
void ba_animator_position(const ba_animator* animator, uint32_t instance, float position[3]);
float ba_animator_yaw(const ba_animator* animator, uint32_t instance);
ba_matrix ba_animator_world(const ba_animator* animator, uint32_t instance);

bool ba_animator_write_palettes(ba_animator* animator, uint32_t first, uint32_t end, ba_matrix* palettes,
                                ba_workspace* workspace);
ba_matrix ba_animator_bone_transform(ba_animator* animator, uint32_t instance, int32_t bone, ba_workspace* workspace);
bool ba_animator_write_bone_transforms(ba_animator* animator, uint32_t instance, ba_matrix* transforms,
                                       ba_workspace* workspace);

float ba_animator_curve(ba_animator* animator, uint32_t instance, int32_t curve, ba_workspace* workspace);
bool ba_animator_mesh_visible(ba_animator* animator, uint32_t instance, int32_t visibility, ba_workspace* workspace);
bool ba_animator_write_curves(ba_animator* animator, uint32_t first, uint32_t end, float* values,
                              ba_workspace* workspace);
bool ba_animator_set_curve(ba_animator* animator, uint32_t instance, int32_t curve, float value);
bool ba_animator_release_curve(ba_animator* animator, uint32_t instance, int32_t curve);

size_t ba_animator_save_size(const ba_animator* animator);
size_t ba_animator_save(const ba_animator* animator, uint32_t instance, void* bytes, size_t capacity);
bool ba_animator_restore(ba_animator* animator, uint32_t instance, const void* bytes, size_t size, ba_error* error);

bool ba_animator_set_ground(ba_animator* animator, ba_ground_query query, void* context);
bool ba_animator_set_in_air(ba_animator* animator, uint32_t instance, bool in_air);
bool ba_animator_look_at(ba_animator* animator, uint32_t instance, const float target[3], float weight);
bool ba_animator_look_away(ba_animator* animator, uint32_t instance);

ba_controller* ba_controller_create(const ba_character* character, uint32_t count, ba_error* error);
void ba_controller_destroy(ba_controller* controller);
bool ba_controller_reload(ba_controller* controller, const ba_character* character, ba_error* error);
uint32_t ba_controller_count(const ba_controller* controller);
bool ba_controller_set_collision(ba_controller* controller, const float* corners, size_t triangles, float floor,
                                 ba_error* error);
bool ba_controller_ground(const ba_controller* controller, ba_ground_probe* probes, uint32_t count);

bool ba_controller_set_input(ba_controller* controller, uint32_t instance, const ba_input* input);
ba_input ba_controller_input(const ba_controller* controller, uint32_t instance);
bool ba_controller_jump(ba_controller* controller, uint32_t instance);
bool ba_controller_signal_traversed(ba_controller* controller, uint32_t instance);
bool ba_controller_place(ba_controller* controller, uint32_t instance, const float position[3], float yaw);
bool ba_controller_reset(ba_controller* controller, uint32_t instance);
bool ba_controller_step(ba_controller* controller, uint32_t first, uint32_t end, double seconds);
bool ba_controller_observe(ba_controller* controller, uint32_t first, uint32_t end, double seconds,
                           const ba_body* bodies);

void ba_controller_position(const ba_controller* controller, uint32_t instance, float position[3]);
void ba_controller_velocity(const ba_controller* controller, uint32_t instance, float velocity[3]);
void ba_controller_stop_position(const ba_controller* controller, uint32_t instance, float position[3]);
float ba_controller_yaw(const ba_controller* controller, uint32_t instance);
bool ba_controller_in_air(const ba_controller* controller, uint32_t instance);
double ba_controller_value(const ba_controller* controller, uint32_t instance, int32_t value);
ba_waypoint ba_controller_trajectory(const ba_controller* controller, uint32_t instance, double seconds);

uint32_t ba_move_input_sequence(const ba_move_input* input);
uint32_t ba_replicated_state_sequence(const ba_replicated_state* state);
ba_move_input ba_controller_move_input(ba_controller* controller, uint32_t instance);
bool ba_controller_apply_move_input(ba_controller* controller, uint32_t instance, const ba_move_input* input,
                                    ba_error* error);
ba_replicated_state ba_controller_replicated_state(const ba_controller* controller, uint32_t instance);
bool ba_controller_follow(ba_controller* controller, uint32_t instance, const ba_replicated_state* state,
                          ba_error* error);
bool ba_controller_reconcile(ba_controller* controller, uint32_t instance, const ba_replicated_state* state,
                             const ba_sent_input* sent, size_t count, ba_error* error);
size_t ba_controller_save_size(const ba_controller* controller);
size_t ba_controller_save(const ba_controller* controller, uint32_t instance, void* bytes, size_t capacity);
bool ba_controller_restore(ba_controller* controller, uint32_t instance, const void* bytes, size_t size,
                           ba_error* error);

ba_locomotion* ba_locomotion_create(const ba_character* character, uint32_t count, ba_error* error);
void ba_locomotion_destroy(ba_locomotion* locomotion);
/* These two belong to the locomotion, and are destroyed with it. */
ba_controller* ba_locomotion_controller(ba_locomotion* locomotion);
ba_animator* ba_locomotion_animator(ba_locomotion* locomotion);
bool ba_locomotion_reload(ba_locomotion* locomotion, const ba_character* character, ba_error* error);
bool ba_locomotion_reset(ba_locomotion* locomotion, uint32_t instance);
bool ba_locomotion_step(ba_locomotion* locomotion, uint32_t first, uint32_t end, double seconds,
                        ba_workspace* workspace, ba_event_handler handler, void* context);
bool ba_locomotion_follow(ba_locomotion* locomotion, uint32_t first, uint32_t end, double seconds,
                          const ba_body* bodies, ba_workspace* workspace, ba_event_handler handler, void* context);
bool ba_locomotion_animate(ba_locomotion* locomotion, uint32_t first, uint32_t end, double seconds,
                           ba_workspace* workspace, ba_event_handler handler, void* context);
ba_match ba_locomotion_match(const ba_locomotion* locomotion, uint32_t instance);
size_t ba_locomotion_save_size(const ba_locomotion* locomotion);
size_t ba_locomotion_save(const ba_locomotion* locomotion, uint32_t instance, void* bytes, size_t capacity);
bool ba_locomotion_restore(ba_locomotion* locomotion, uint32_t instance, const void* bytes, size_t size,
                           ba_error* error);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
