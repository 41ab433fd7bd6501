/* Plays a script through the C API. Each line of input is a command and its arguments, separated by tabs.
 * Each gives one line of output: what it read, and then "ok" or "refused", each after a tab. */
#include <blender_animator/c_api.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kMostWords = 64 };

typedef struct Script {
    const char* words[kMostWords];
    ba_character* character;
    ba_animator* animator;
    ba_locomotion* locomotion; /* which then owns the animator */
    ba_error error;
} Script;

static bool is(const Script* script, const char* command) { return strcmp(script->words[0], command) == 0; }

static double number(const Script* script, int place) { return strtod(script->words[place], NULL); }

static uint32_t whole(const Script* script, int place) { return (uint32_t)number(script, place); }

static void print_floats(const float* values, size_t count) {
    for (size_t place = 0; place < count; ++place) printf("\t%.9g", (double)values[place]);
}

static void print_matrices(const ba_matrix* matrices, size_t count) {
    for (size_t row = 0; row < 3 * count; ++row) print_floats(matrices[row / 3].m[row % 3], 4);
}

static void print_event(const ba_event* event, void* context) {
    const Script* script = context;
    const bool named = event->function < 0
                           ? !strcmp(ba_animator_state_name(script->animator, event->entered), event->name)
                           : event->function == ba_character_function(script->character, event->name);
    printf("\t%u\t%.17g\t%s\t%s\t%s\t%.17g\t%s", (unsigned)event->instance, event->seconds,
           event->function < 0 ? "enter" : "event", named ? event->name : "a wrong handle",
           ba_animator_layer_name(script->animator, event->layer), event->number, event->text);
}

static void* read_file(const char* path, size_t* size) {
    FILE* file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END)) abort();
    *size = (size_t)ftell(file);
    void* bytes = malloc(*size + 1);
    if (!bytes || fseek(file, 0, SEEK_SET) || fread(bytes, 1, *size, file) != *size || fclose(file)) abort();
    return bytes;
}

static bool load(Script* script) {
    ba_load_options options = ba_default_load_options();
    if (*script->words[2]) options.unpacked_bytes = whole(script, 2);
    size_t size = 0;
    void* bytes = read_file(script->words[1], &size);
    ba_character* loaded = ba_character_load(bytes, size, &options, &script->error);
    free(bytes);
    if (!loaded) return false;
    ba_character_destroy(script->character);
    script->character = loaded;
    return true;
}

static bool save(const Script* script) {
    const uint32_t instance = whole(script, 1);
    const size_t most =
        script->locomotion ? ba_locomotion_save_size(script->locomotion) : ba_animator_save_size(script->animator);
    void* bytes = malloc(most);
    const size_t size = script->locomotion ? ba_locomotion_save(script->locomotion, instance, bytes, most)
                                           : ba_animator_save(script->animator, instance, bytes, most);
    FILE* file = fopen(script->words[2], "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file)) abort();
    free(bytes);
    return size > 0;
}

static bool restore(Script* script) {
    size_t size = 0;
    void* bytes = read_file(script->words[2], &size);
    const bool restored = script->locomotion
                              ? ba_locomotion_restore(script->locomotion, whole(script, 1), bytes, size, &script->error)
                              : ba_animator_restore(script->animator, whole(script, 1), bytes, size, &script->error);
    free(bytes);
    return restored;
}

static bool print_pose(const Script* script, bool as_palette) {
    const uint32_t instance = whole(script, 1), bones = ba_character_bone_count(script->character);
    ba_matrix* matrices = calloc(bones, sizeof *matrices);
    const bool written = as_palette
                             ? ba_animator_write_palettes(script->animator, instance, instance + 1, matrices, NULL)
                             : ba_animator_write_bone_transforms(script->animator, instance, matrices, NULL);
    print_matrices(matrices, bones);
    free(matrices);
    return written;
}

static bool print_curves(const Script* script) {
    const uint32_t instance = whole(script, 1), count = ba_character_curve_count(script->character);
    float* values = calloc(count + 1, sizeof *values);
    bool agree = ba_animator_write_curves(script->animator, instance, instance + 1, values, NULL);
    for (int32_t curve = 0; curve < (int32_t)count; ++curve) {
        agree = agree && values[curve] == ba_animator_curve(script->animator, instance, curve, NULL);
    }
    print_floats(values, count);
    free(values);
    return agree;
}

static bool print_mesh(const Script* script) {
    const ba_mesh mesh = ba_character_mesh(script->character, whole(script, 1), whole(script, 2));
    const ba_material material = ba_character_material(script->character, mesh.material);
    ba_vertex* vertices = calloc(mesh.vertex_count + 1, sizeof *vertices);
    uint32_t* indices = calloc(mesh.index_count + 1, sizeof *indices);
    const bool read = ba_character_read_mesh(script->character, whole(script, 1), whole(script, 2), vertices, indices);
    printf("\t%s\t%s\t%s\t%s\t%u", mesh.name, ba_character_curve_name(script->character, mesh.visibility),
           material.name, material.diffuse_map, (unsigned)mesh.shape_count);
    const ba_level level = ba_character_level(script->character, whole(script, 1));
    print_floats(&level.below_pixels, 1);
    print_floats(material.diffuse, 4);
    for (const ba_vertex* vertex = vertices; vertex < vertices + mesh.vertex_count; ++vertex) {
        print_floats(vertex->position, 3);
        print_floats(vertex->normal, 3);
        print_floats(vertex->tangent, 3);
        print_floats(vertex->uv, 2);
        for (int place = 0; place < 4; ++place) printf("\t%d", vertex->bones[place]);
        print_floats(vertex->weights, 4);
    }
    for (uint32_t place = 0; place < mesh.index_count; ++place) printf("\t%u", (unsigned)indices[place]);
    free(vertices);
    free(indices);
    return read;
}

static bool print_shape(const Script* script) {
    const uint32_t level = whole(script, 1), mesh = whole(script, 2), index = whole(script, 3);
    const ba_shape shape = ba_character_shape(script->character, level, mesh, index);
    ba_shape_vertex* vertices = calloc(shape.vertex_count + 1, sizeof *vertices);
    const bool read = ba_character_read_shape(script->character, level, mesh, index, vertices);
    const float range[] = {shape.rest, shape.least, shape.most};
    printf("\t%s", ba_character_curve_name(script->character, shape.curve));
    print_floats(range, 3);
    for (const ba_shape_vertex* vertex = vertices; vertex < vertices + shape.vertex_count; ++vertex) {
        printf("\t%u", (unsigned)vertex->vertex);
        print_floats(vertex->position, 3);
        print_floats(vertex->normal, 3);
    }
    free(vertices);
    return read;
}

static void read_floats(const Script* script, int first, float* values, int count) {
    for (int place = 0; place < count; ++place) values[place] = (float)number(script, first + place);
}

static void read_hex(const char* text, uint8_t* bytes, size_t count) {
    for (size_t place = 0; place < count; ++place) {
        const char pair[] = {text[2 * place], text[2 * place + 1], 0};
        bytes[place] = (uint8_t)strtoul(pair, NULL, 16);
    }
}

static bool print_hex(const uint8_t* bytes, size_t count) {
    for (size_t place = 0; place < count; ++place) printf(place ? "%02x" : "\t%02x", bytes[place]);
    return true;
}

/* Rolling hills, as tests/support/cpp_locomotion.py has them. */
static void answer_probes(ba_ground_probe* probes, uint32_t count, void* context) {
    (void)context;
    for (ba_ground_probe* probe = probes; probe < probes + count; ++probe) {
        const double x = probe->from[0], z = probe->from[2], height = 0.2 * sin(x) * sin(z);
        if (height > probe->from[1] || height < probe->from[1] - probe->reach) continue;
        probe->height = (float)height;
        probe->normal[0] = (float)(-0.2 * cos(x) * sin(z));
        probe->normal[2] = (float)(-0.2 * sin(x) * cos(z));
    }
}

static bool change_ik(const Script* script) {
    const uint32_t instance = whole(script, 2);
    float target[3];
    read_floats(script, 3, target, 3);
    if (!strcmp(script->words[1], "hills"))
        return ba_animator_set_ground(script->animator, instance ? answer_probes : NULL, NULL);
    if (!strcmp(script->words[1], "air")) return ba_animator_set_in_air(script->animator, instance, whole(script, 3));
    return *script->words[3] ? ba_animator_look_at(script->animator, instance, target, (float)number(script, 6))
                             : ba_animator_look_away(script->animator, instance);
}

static bool replicate(Script* script, ba_controller* controller, uint32_t instance) {
    ba_move_input input;
    ba_replicated_state state;
    if (is(script, "net-input")) {
        input = ba_controller_move_input(controller, instance);
        return print_hex(input.bytes, sizeof input);
    }
    if (is(script, "net-state")) {
        state = ba_controller_replicated_state(controller, instance);
        return print_hex(state.bytes, sizeof state);
    }
    if (is(script, "net-apply")) {
        read_hex(script->words[2], input.bytes, sizeof input);
        return ba_controller_apply_move_input(controller, instance, &input, &script->error);
    }
    read_hex(script->words[2], state.bytes, sizeof state);
    if (is(script, "net-follow")) return ba_controller_follow(controller, instance, &state, &script->error);
    ba_sent_input sent[kMostWords / 2];
    int count = 0;
    for (; *script->words[3 + 2 * count]; ++count) {
        read_hex(script->words[3 + 2 * count], sent[count].input.bytes, sizeof input);
        sent[count].seconds = number(script, 4 + 2 * count);
    }
    return ba_controller_reconcile(controller, instance, &state, sent, (size_t)count, &script->error);
}

/* What the controller knows and what is playing. */
static bool print_snapshot(const Script* script, const ba_controller* controller, uint32_t instance) {
    const ba_match match = ba_locomotion_match(script->locomotion, instance);
    float vectors[9];
    printf("\t%s\t%.17g\t%d\t%d", match.clip ? match.clip : "", match.seconds, match.mirrored, (int)match.row);
    for (int32_t value = 0; value <= BA_SIDEWAYS_SPEED; ++value)
        printf("\t%.17g", ba_controller_value(controller, instance, value));
    ba_controller_position(controller, instance, vectors);
    ba_controller_velocity(controller, instance, vectors + 3);
    ba_controller_stop_position(controller, instance, vectors + 6);
    print_floats(vectors, 9);
    for (int side = -1; side < 2; side += 2) {
        const ba_waypoint then = ba_controller_trajectory(controller, instance, 0.45 * side);
        print_floats(then.position, 3);
        print_floats(&then.yaw, 1);
    }
    return true;
}

/* Commands that mean something else, or anything at all, with a locomotion. -1 for the others. */
static int drive(Script* script, uint32_t instance) {
    ba_locomotion* locomotion = script->locomotion;
    ba_controller* controller = ba_locomotion_controller(locomotion);
    const uint32_t count = ba_controller_count(controller);
    ba_body body = {{0}, {0}, number(script, 9) != 0, *script->words[10] != 0, (float)number(script, 10)};
    if (is(script, "reload")) return ba_locomotion_reload(locomotion, script->character, &script->error);
    if (is(script, "reset")) return ba_locomotion_reset(locomotion, instance);
    if (is(script, "step"))
        return ba_locomotion_step(locomotion, 0, count, number(script, 1), NULL, print_event, script);
    if (is(script, "jump")) return ba_controller_jump(controller, instance);
    if (is(script, "traversed")) return ba_controller_signal_traversed(controller, instance);
    if (is(script, "snapshot")) return print_snapshot(script, controller, instance);
    if (!strncmp(script->words[0], "net-", 4)) return replicate(script, controller, instance);
    if (is(script, "input")) {
        const ba_input input = {{number(script, 2), number(script, 3)},
                                {number(script, 4), number(script, 5)},
                                whole(script, 6),
                                whole(script, 7),
                                whole(script, 8)};
        return ba_controller_set_input(controller, instance, &input);
    }
    if (is(script, "place")) {
        read_floats(script, 2, body.position, 3);
        return ba_controller_place(controller, instance, body.position, (float)number(script, 5));
    }
    if (is(script, "follow")) {
        read_floats(script, 3, body.position, 3);
        read_floats(script, 6, body.velocity, 3);
        return ba_locomotion_follow(locomotion, instance, instance + 1, number(script, 2), &body, NULL, print_event,
                                    script);
    }
    if (!is(script, "collision")) return -1;
    size_t size = 0;
    float* corners = read_file(script->words[1], &size);
    const bool set =
        ba_controller_set_collision(controller, corners, size / 36, (float)number(script, 2), &script->error);
    free(corners);
    return set;
}

static void destroy_players(Script* script) {
    if (!script->locomotion) ba_animator_destroy(script->animator);
    ba_locomotion_destroy(script->locomotion);
    script->locomotion = NULL;
    script->animator = NULL;
}

/* Commands whose arguments are an instance, a name and a number. */
static bool change(const Script* script) {
    ba_animator* animator = script->animator;
    const uint32_t instance = whole(script, 1);
    const char* name = script->words[2];
    const double value = number(script, 3);
    const int32_t layer = ba_animator_layer(animator, name);
    if (is(script, "set")) return ba_animator_set(animator, instance, ba_animator_parameter(animator, name), value);
    if (is(script, "seek")) return ba_animator_seek(animator, instance, value, layer);
    if (is(script, "weight")) return ba_animator_set_layer_weight(animator, instance, layer, value);
    if (is(script, "play"))
        return ba_animator_play(animator, instance, ba_animator_state(animator, script->words[4], layer), value);
    if (!is(script, "curve") && !is(script, "visible")) abort();
    const int32_t curve = (is(script, "curve") ? ba_character_curve : ba_character_visibility)(script->character, name);
    return *script->words[3] ? ba_animator_set_curve(animator, instance, curve, (float)value)
                             : ba_animator_release_curve(animator, instance, curve);
}

static bool run(Script* script) {
    ba_animator* animator = script->animator;
    const uint32_t instance = is(script, "step") ? 0 : whole(script, 1);
    if (is(script, "load")) return load(script);
    if (is(script, "create")) {
        destroy_players(script);
        script->animator = ba_animator_create(script->character, instance, &script->error);
        return script->animator != NULL;
    }
    if (is(script, "locomotion")) {
        destroy_players(script);
        script->locomotion = ba_locomotion_create(script->character, instance, &script->error);
        if (script->locomotion) script->animator = ba_locomotion_animator(script->locomotion);
        return script->locomotion != NULL;
    }
    const int driven = script->locomotion ? drive(script, instance) : -1;
    if (driven >= 0) return driven;
    if (is(script, "ik")) return change_ik(script);
    if (is(script, "reload")) return ba_animator_reload(animator, script->character, &script->error);
    if (is(script, "step"))
        return ba_animator_step(animator, 0, ba_animator_count(animator), number(script, 1), NULL, print_event, script);
    if (is(script, "speed")) return ba_animator_set_speed(animator, instance, number(script, 2));
    if (is(script, "reset")) return ba_animator_reset(animator, instance);
    if (is(script, "place")) {
        const float position[] = {(float)number(script, 2), (float)number(script, 3), (float)number(script, 4)};
        return ba_animator_place(animator, instance, position, (float)number(script, 5));
    }
    if (is(script, "save")) return save(script);
    if (is(script, "restore")) return restore(script);
    if (is(script, "palette") || is(script, "bones")) return print_pose(script, is(script, "palette"));
    if (is(script, "curves")) return print_curves(script);
    if (is(script, "mesh")) return print_mesh(script);
    if (is(script, "shape")) return print_shape(script);
    if (is(script, "bone")) {
        const ba_matrix matrix = ba_animator_bone_transform(
            animator, instance, ba_character_bone(script->character, script->words[2]), NULL);
        print_matrices(&matrix, 1);
    } else if (is(script, "where")) {
        float where[4] = {0, 0, 0, ba_animator_yaw(animator, instance)};
        ba_animator_position(animator, instance, where);
        print_floats(where, 4);
    } else if (is(script, "states")) {
        for (int32_t layer = 0; layer < (int32_t)ba_animator_layer_count(animator); ++layer) {
            printf("\t%s\t%.17g",
                   ba_animator_state_name(animator, ba_animator_current_state(animator, instance, layer)),
                   ba_animator_progress(animator, instance, layer));
        }
    } else if (is(script, "values")) {
        for (int32_t parameter = 0; parameter < (int32_t)ba_animator_parameter_count(animator); ++parameter) {
            printf("\t%.17g", ba_animator_get(animator, instance, parameter));
        }
    } else {
        return change(script);
    }
    return true;
}

int main(void) {
    Script script = {0};
    char line[4096];
    while (fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\r\n")] = 0;
        char* word = line;
        for (int place = 0; place < kMostWords; ++place) {
            script.words[place] = word;
            word += strcspn(word, "\t");
            if (*word) *word++ = 0;
        }
        script.error.code = BA_OK;
        const bool done = run(&script);
        if (script.error.code != BA_OK) printf("\t%d\t%s", (int)script.error.code, script.error.message);
        puts(done ? "\tok" : "\trefused");
    }
    ba_character_destroy(script.character);
    destroy_players(&script);
    return 0;
}
