// Plays NAME.character, as Blender Animator exports it.
//
// Only `load`, `create` and `reload` allocate. A function that returns false was given a bad argument, and did nothing.
// Strings are UTF-8, and live as long as their character.
#pragma once

#include "types.h"

namespace blender_animator {

namespace detail {
struct Access;
struct CharacterData;
struct Crowd;
struct Scratch;
}  // namespace detail

struct LoadOptions {
    // Clips are unpacked for speed until they take this much. The rest give the same poses, several times slower.
    size_t unpacked_bytes = size_t{128} << 20;
    Allocator allocator;  // also for the animators and workspaces that are made for this character
};

// What all instances share. It never changes, so any thread may read it. A copy refers to the same data.
class Character {
public:
    Character() = default;
    Character(const Character& other);
    Character& operator=(const Character& other);
    ~Character();

    // Checks and copies the bytes of a file. After an error it holds what it held before.
    Error load(const void* bytes, size_t size, const LoadOptions& options = {});
    explicit operator bool() const { return data_ != nullptr; }

    const char* name() const;
    size_t memory_bytes() const;

    uint32_t bone_count() const;
    Bone bone(const char* name) const;
    const char* name(Bone bone) const;
    Bone parent(Bone bone) const;
    Matrix3x4 bind(Bone bone) const;  // bone to model space, at rest

    Function function(const char* name) const;

    uint32_t curve_count() const;
    Curve curve(const char* name) const;
    Curve visibility(const char* mesh) const;
    const char* name(Curve curve) const;

    uint32_t material_count() const;
    Material material(uint32_t index) const;
    uint32_t level_count() const;  // the first has the full meshes
    Level level(uint32_t index) const;
    Mesh mesh(uint32_t level, uint32_t index) const;
    bool read_mesh(uint32_t level, uint32_t index, Vertex* vertices, uint32_t* indices) const;
    Shape shape(uint32_t level, uint32_t mesh, uint32_t index) const;
    bool read_shape(uint32_t level, uint32_t mesh, uint32_t index, ShapeVertex* vertices) const;

private:
    friend struct detail::Access;
    detail::CharacterData* data_ = nullptr;
};

// The working memory of one job. It serves every animator of the character that it was made for.
class Workspace {
public:
    Workspace() = default;
    Workspace(Workspace&& other) noexcept;
    Workspace& operator=(Workspace&& other) noexcept;
    ~Workspace();

    Error create(const Character& character);

private:
    friend struct detail::Access;
    detail::Scratch* scratch_ = nullptr;
};

// Plays a character's graph for any number of instances.
//
// Instances are independent. Threads may work on different ones at once, each with a Workspace of its own. Where no
// workspace is given, the animator's is used.
class Animator {
public:
    Animator() = default;
    Animator(Animator&& other) noexcept;
    Animator& operator=(Animator&& other) noexcept;
    ~Animator();

    Error create(const Character& character, uint32_t count = 1);
    // Plays another export of the character from where the instances stand. Handles and workspaces must be made again.
    Error reload(const Character& character);
    uint32_t count() const;
    Range all() const { return {0, count()}; }

    // Names. They are numbered from 0 up to their counts, for a game's own debugging views.
    Parameter parameter(const char* name) const;
    Layer layer(const char* name) const;
    State state(const char* name, Layer layer = kBaseLayer) const;
    uint32_t parameter_count() const;
    uint32_t layer_count() const;
    uint32_t state_count() const;
    const char* name(Parameter parameter) const;
    const char* name(Layer layer) const;
    const char* name(State state) const;
    ParameterKind kind(Parameter parameter) const;

    // Input. An Int takes whole numbers, and `set(instance, trigger)` sets a trigger.
    bool set(uint32_t instance, Parameter parameter, double value = 1);
    double get(uint32_t instance, Parameter parameter) const;
    bool play(uint32_t instance, State state, double progress = 0);           // a cut
    bool seek(uint32_t instance, double progress, Layer layer = kBaseLayer);  // within the current state
    bool set_layer_weight(uint32_t instance, Layer layer, double weight);     // above the base
    bool set_speed(uint32_t instance, double speed);                          // its time scale, 0 or more
    double speed(uint32_t instance) const;
    bool reset(uint32_t instance);  // as new, for a pool of characters

    // Lets time pass. The handler gets an instance's events in order once it has stepped, and may read and change it.
    bool step(double seconds, EventHandler handler = {});
    bool step(Range instances, double seconds, Workspace* workspace, EventHandler handler = {});

    State current_state(uint32_t instance, Layer layer = kBaseLayer) const;
    double progress(uint32_t instance, Layer layer = kBaseLayer) const;  // 1 is the clip's end; a loop keeps counting

    // Where an instance stands. Root motion adds to both. The yaw is the angle of XMMatrixRotationY.
    bool place(uint32_t instance, Vector3 position, float yaw);
    Vector3 position(uint32_t instance) const;
    float yaw(uint32_t instance) const;
    Matrix3x4 world(uint32_t instance) const;

    // Feet and look-at. These are false for a character that was exported without them.
    // `step` calls the query on its own thread, for up to 32 instances at a time. It must not use this animator.
    bool set_ground(GroundQuery query, void* context = nullptr);
    bool set_in_air(uint32_t instance, bool in_air);  // its feet are then left as animated, and make no footsteps
    bool look_at(uint32_t instance, Vector3 target, float weight = 1);
    bool look_away(uint32_t instance);

    // Skin matrices in model space, `bone_count()` for each instance in turn. They are only written, and in order, so
    // `palettes` may be a mapped buffer.
    bool write_palettes(Range instances, Matrix3x4* palettes, Workspace* workspace = nullptr);
    // Bone to world space: where to put what it holds.
    Matrix3x4 bone_transform(uint32_t instance, Bone bone, Workspace* workspace = nullptr);
    bool write_bone_transforms(uint32_t instance, Matrix3x4* transforms, Workspace* workspace = nullptr);

    // Blended values. A visibility is 1 or 0. `write_curves` gives `curve_count()` for each instance in turn.
    float curve(uint32_t instance, Curve curve, Workspace* workspace = nullptr);
    bool mesh_visible(uint32_t instance, Curve visibility, Workspace* workspace = nullptr);
    bool write_curves(Range instances, float* values, Workspace* workspace = nullptr);
    // Holds a curve, a shape key or a visibility at one value, whatever the clips say, until it is released.
    bool set_curve(uint32_t instance, Curve curve, float value);
    bool release_curve(uint32_t instance, Curve curve);

    // `save` returns the bytes written, at most `save_size()`, or 0 if they don't fit. Restoring is exact with the same
    // file. With another export it carries on, as `reload` does.
    size_t save_size() const;
    size_t save(uint32_t instance, void* bytes, size_t capacity) const;
    Error restore(uint32_t instance, const void* bytes, size_t size);

private:
    friend struct detail::Access;
    detail::Crowd* crowd_ = nullptr;
};

}  // namespace blender_animator
