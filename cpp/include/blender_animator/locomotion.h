// Moves characters from input, and animates them by distance matching and motion matching.
//
// Only `create`, `reload` and `set_collision` allocate. Instances are independent, as an Animator's are.
#pragma once

#include "animator.h"

namespace blender_animator {

namespace detail {
struct Motors;
}  // namespace detail

// Over the ground, in the world.
struct Direction {
    double x = 0, z = 0;
};

// It holds until the next one.
struct Input {
    Direction move;  // no longer than 1
    Direction face;  // zero to face the way of travel
    bool walk = false;
    bool sprint = false;  // cancels `walk`
    bool crouch = false;
};

// Where the game's own physics has put a character.
struct Body {
    Vector3 position;  // of the feet
    Vector3 velocity;
    bool in_air = false;
    bool has_yaw = false;  // without one, it turns as the controller would turn it
    float yaw = 0;
};

// What conditions and choosers read, as the Locomotion panel shows it. Angles are degrees, positive to the left.
enum class LocomotionValue : int32_t {
    movement_mode,
    movement_state,
    gait,
    stance,
    last_movement_mode,
    last_movement_state,
    last_gait,
    last_stance,
    speed,
    vertical_speed,
    past_speed,
    current_speed,
    future_speed,
    direction,
    has_input,
    acceleration_share,
    acceleration,
    is_moving,
    is_starting,
    is_stopping,
    is_pivoting,
    should_turn_in_place,
    should_spin,
    just_traversed,
    just_landed_light,
    just_landed_heavy,
    turn_angle,
    facing_error,
    stop_distance,
    forward_speed,
    sideways_speed,
};

struct Waypoint {
    Vector3 position;
    float yaw = 0;
};

// The two messages of a multiplayer game, as they are sent. The Python runtime reads and writes the same bytes.
struct MoveInput {
    uint8_t bytes[22] = {};
    uint32_t sequence() const;
};

struct ReplicatedState {
    uint8_t bytes[63] = {};
    uint32_t sequence() const;  // of the last input that it applied
};

struct SentInput {
    MoveInput input;
    double seconds = 0;  // of the step that followed it
};

constexpr float kNoFloor = -std::numeric_limits<float>::infinity();

// Turns input into movement. It plays no clips, so a server can run it alone.
class Controller {
public:
    Controller() = default;
    Controller(Controller&& other) noexcept;
    Controller& operator=(Controller&& other) noexcept;
    ~Controller();

    Error create(const Character& character, uint32_t count = 1);
    Error reload(const Character& character);  // takes its settings, and carries on
    uint32_t count() const;
    Range all() const { return {0, count()}; }

    // Copies triangles of either winding, nine numbers each, over an endless floor at that height. At first there is
    // only a floor at 0.
    Error set_collision(const float* corners, size_t triangles, float floor = 0);
    Error set_collision(const double* corners, size_t triangles, double floor = 0);
    bool ground(GroundProbe* probes, uint32_t count) const;  // answers them from the collision

    bool set_input(uint32_t instance, const Input& input);
    Input input(uint32_t instance) const;
    bool jump(uint32_t instance);                                // used up by the next step, even in the air
    bool signal_traversed(uint32_t instance);                    // a vault or climb that the game moved has just ended
    bool place(uint32_t instance, Vector3 position, float yaw);  // a teleport
    bool reset(uint32_t instance);

    bool step(double seconds);
    bool step(Range instances, double seconds);
    // In place of `step`: what the game's own physics did in that time. `bodies` starts with the range's first.
    bool observe(Range instances, double seconds, const Body* bodies);

    Vector3 position(uint32_t instance) const;
    float yaw(uint32_t instance) const;

    // As the latest step left them.
    Vector3 velocity(uint32_t instance) const;
    bool in_air(uint32_t instance) const;
    double value(uint32_t instance, LocomotionValue value) const;
    Vector3 stop_position(uint32_t instance) const;                // where it will stop or pivot
    Waypoint trajectory(uint32_t instance, double seconds) const;  // from now; negative is the past

    // On the owner, before each step: what to send, and to keep until the authority has applied it.
    MoveInput move_input(uint32_t instance);
    // On the authority: before each step, and after it.
    Error apply_move_input(uint32_t instance, const MoveInput& input);
    ReplicatedState replicated_state(uint32_t instance) const;
    // On an observer. Steps carry on from this state until the next arrives.
    Error follow(uint32_t instance, const ReplicatedState& state);
    // On the owner: takes the authority's state, and replays the inputs that it hasn't applied yet.
    Error reconcile(uint32_t instance, const ReplicatedState& state, const SentInput* sent, size_t count);

    size_t save_size() const;
    size_t save(uint32_t instance, void* bytes, size_t capacity) const;
    Error restore(uint32_t instance, const void* bytes, size_t size);

private:
    friend struct detail::Access;
    detail::Motors* motors_ = nullptr;
};

// What a distance-matching or motion-matching state is playing. False in other states.
struct Match {
    const char* clip = nullptr;
    double seconds = 0;  // into the clip
    bool mirrored = false;
    int32_t row = -1;  // of the chooser; -1 for its fallback, or where none is asked

    explicit operator bool() const { return clip != nullptr; }
};

// A controller and an animator, joined. Give input to the one, and read poses from the other. Create, reload, step,
// save and restore them through this class.
class Locomotion {
public:
    Controller controller;
    Animator animator;  // the controller alone places its instances

    // An error if the character was exported without locomotion.
    Error create(const Character& character, uint32_t count = 1);
    Error reload(const Character& character);
    uint32_t count() const { return animator.count(); }
    Range all() const { return animator.all(); }
    bool reset(uint32_t instance);

    // Steps the controller, and then animates.
    bool step(double seconds, EventHandler handler = {});
    bool step(Range instances, double seconds, Workspace* workspace, EventHandler handler = {});
    // In place of `step`, for characters that the game's own physics moves. Set their input first.
    bool follow(Range instances, double seconds, const Body* bodies, Workspace* workspace = nullptr,
                EventHandler handler = {});
    // The second half of either, for a game that steps the controller itself. Feet stand on the controller's collision
    // triangles, unless the animator has a ground query.
    bool animate(Range instances, double seconds, Workspace* workspace = nullptr, EventHandler handler = {});

    Match match(uint32_t instance) const;

    size_t save_size() const;
    size_t save(uint32_t instance, void* bytes, size_t capacity) const;
    Error restore(uint32_t instance, const void* bytes, size_t size);
};

}  // namespace blender_animator
