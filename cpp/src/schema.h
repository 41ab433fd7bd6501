// Made by `python -m devtools.cpp_schema` from the Python types of the same names. Don't edit it.
// clang-format off
#pragma once

#include "support.h"

namespace blender_animator::file {

constexpr uint32_t kVersion = 1;

enum class LocomotionValue : uint8_t {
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

struct AssetSkeleton {
    List<String> names;
    List<int32_t> parents;
    List<Row<float, 16>> bind;
    List<Row<float, 16>> inverse_bind;
    List<Row<float, 3>> rest_translation;
    List<Row<float, 4>> rest_rotation;
    List<Row<float, 9>> rest_stretch;
};

enum class CurveKind : uint8_t {
    value,
    visibility,
};

struct Curve {
    String name;
    CurveKind kind;
    double default_;
    int32_t bone;
};

struct CurveTrack {
    int32_t curve;
    List<float> values;
};

struct CompressedClip {
    String name;
    double rate;
    int32_t frames;
    List<uint16_t> constant_channels;
    List<float> constant_values;
    List<uint16_t> channels;
    List<uint8_t> key_bits;
    List<uint8_t> residual_bits;
    List<float> minimum;
    List<float> step;
    List<uint8_t> data;
    List<CurveTrack> curve_tracks;
};

struct ClipTable {
    List<CompressedClip> clips;
};

enum class Blending : uint8_t {
    matrix,
    local,
};

enum class ParameterKind : uint8_t {
    bool_,
    int_,
    float_,
    trigger,
};

struct CompiledParameter {
    String id;
    String name;
    ParameterKind kind;
    double default_;
    int32_t source;
};

enum class Comparison : uint8_t {
    equals,
    not_equal,
    greater,
    less,
};

struct CompiledCondition {
    int32_t parameter;
    Comparison comparison;
    double value;
};

enum class StateKind : uint8_t {
    timed,
    distance,
    matching,
};

struct CompiledEvent {
    double time;
    String function;
    double number;
    String text;
};

struct CompiledMotion {
    int32_t clip;
    double seconds;
    List<CompiledEvent> events;
    double offset;
};

struct BlendSpace {
    List<int32_t> inputs;
    List<Row<double, 2>> points;
    List<int32_t> children;
    List<int32_t> subtrees;
    List<Row<int32_t, 3>> triangles;
    List<Row<double, 9>> barycentric;
    List<Row<int32_t, 2>> outline;
};

enum class DistanceMode : uint8_t {
    to_target,
    advance,
    scale_rate,
};

struct CompiledState {
    String id;
    String name;
    StateKind kind;
    bool loop;
    double speed;
    int32_t speed_parameter;
    List<CompiledMotion> motions;
    List<BlendSpace> trees;
    List<int32_t> choices;
    List<double> exit_times;
    int32_t curve;
    DistanceMode distance_mode;
    int32_t chooser;
};

struct CompiledTransition {
    String id;
    int32_t target;
    List<int32_t> conditions;
    double exit_time;
    double offset;
    double duration;
    bool interruptible;
    bool interrupts;
};

struct CompiledLayer {
    String id;
    String name;
    bool empty;
    double weight;
    bool additive;
    List<float> mask;
    int32_t entry;
    List<CompiledState> states;
    List<CompiledTransition> transitions;
    int32_t weight_parameter;
};

struct CompiledGraph {
    Blending blending;
    List<CompiledParameter> parameters;
    List<CompiledCondition> conditions;
    List<CompiledLayer> layers;
};

struct Movement {
    double walk_speed;
    double run_speed;
    double sprint_speed;
    double crouch_speed;
    double sideways_share;
    double backward_share;
    double acceleration;
    double friction;
    double braking;
    double braking_friction;
    double turn_seconds;
    double jump_speed;
    double gravity;
    double air_control;
    double radius;
    double height;
    double step_height;
    double max_slope;
};

struct Prediction {
    double speed_scale;
    double acceleration_scale;
    double turn_scale;
};

struct TrajectorySettings {
    double history_seconds;
    double prediction_seconds;
    Prediction idle;
    Prediction moving;
};

struct Thresholds {
    double moving_speed;
    double starting_gain;
    double pivot_angle;
    double turn_in_place_angle;
    double spin_angle;
    double heavy_landing_speed;
    double landed_seconds;
    double traversed_seconds;
};

struct Matching {
    double search_seconds;
    double keep_bias;
    double end_margin;
    double blend_seconds;
    double drift_seconds;
    double max_drift;
    bool foot_lock;
    double max_foot_stretch;
};

struct BipedBones {
    int32_t hips;
    Row<int32_t, 2> feet;
    Row<int32_t, 2> toes;
    Optional<Row<int32_t, 2>> thighs;
    Optional<Row<int32_t, 2>> knees;
    List<int32_t> legs;
    Row<double, 3> left;
    double size;
    double sole;
};

struct Take {
    double start;
    bool mirrored;
    bool loop;
    bool jumps;
    double pace;
};

enum class FeatureKind : uint8_t {
    foot_position,
    foot_velocity,
    hip_velocity,
    trajectory_position,
    trajectory_facing,
    bone_position,
    bone_velocity,
};

struct Feature {
    FeatureKind kind;
    double weight;
    List<double> times;
    String bone;
};

struct Features {
    List<Feature> schema;
    List<int32_t> widths;
    List<double> mean;
    List<double> scale;
    List<float> values;
};

enum class MarkerKind : uint8_t {
    auto_,
    start,
    stop,
    pivot,
    travel,
};

struct DistanceCurve {
    List<double> times;
    List<double> distances;
    MarkerKind kind;
    double marker;
};

struct TakeCurve {
    int32_t take;
    double speed;
    DistanceCurve distance;
    int32_t mirror;
    List<Row<float, 4>> toes;
};

struct LoopGrid {
    int32_t idle;
    List<double> speeds;
};

struct PoseDatabase {
    BipedBones body;
    double rate;
    ClipTable poses;
    List<Take> takes;
    List<Row<float, 3>> roots;
    List<Row<float, 3>> velocities;
    List<Row<float, 2>> contacts;
    List<Row<float, 2>> swings;
    Optional<Features> features;
    List<TakeCurve> curves;
    List<LoopGrid> grids;
};

enum class DatabaseKind : uint8_t {
    search,
    blend,
    once,
};

struct SearchSet {
    List<String> databases;
    List<int32_t> takes;
    List<int32_t> rows;
    List<float> end_costs;
    List<double> directions;
    List<float> path_weights;
    DatabaseKind kind;
    int32_t grid;
};

struct CompiledTest {
    int32_t value;
    double low;
    double high;
    bool negate;
};

struct CompiledRow {
    List<CompiledTest> tests;
    int32_t search_set;
};

struct CompiledChooser {
    List<CompiledRow> rows;
    int32_t fallback;
};

struct CompiledLocomotion {
    Movement movement;
    TrajectorySettings trajectory;
    Thresholds thresholds;
    Matching matching;
    Optional<PoseDatabase> database;
    List<SearchSet> search_sets;
    List<CompiledChooser> choosers;
    int32_t graph;
    List<String> warnings;
};

struct IKSettings {
    bool ground;
    double height_seconds;
    bool lock_all_states;
    String footstep_event;
    String head;
    String chest;
    double chest_share;
    double look_limit;
    double look_seconds;
};

struct Sole {
    Row<double, 3> heel;
    Row<double, 3> ball;
    Row<double, 3> tip;
    double behind;
    double ahead;
    List<Row<float, 12>> skin;
};

struct Gaze {
    int32_t head;
    int32_t chest;
    Row<double, 3> forward;
};

struct CompiledIK {
    IKSettings settings;
    BipedBones body;
    Sole left_sole;
    Sole right_sole;
    double max_stretch;
    double step_height;
    List<Row<float, 2>> contacts;
    List<Row<float, 2>> swings;
    List<float> paces;
    Optional<Gaze> gaze;
};

struct StoredMaterial {
    String name;
    String diffuse_map;
    String specular_map;
    String normal_map;
    Row<double, 4> ambient;
    Row<double, 4> diffuse;
    Row<double, 4> specular;
    Row<double, 4> emissive;
};

struct StoredShape {
    int32_t curve;
    double least;
    double most;
    List<uint32_t> vertices;
    List<Row<float, 3>> offsets;
    List<Row<float, 3>> normals;
};

struct StoredMesh {
    String name;
    int32_t material;
    List<Row<float, 3>> positions;
    List<Row<float, 3>> normals;
    List<Row<float, 3>> tangents;
    List<Row<float, 2>> uvs;
    List<Row<uint16_t, 4>> joints;
    List<Row<float, 4>> weights;
    List<Row<uint32_t, 3>> triangles;
    int32_t visibility;
    List<StoredShape> shapes;
};

struct StoredLevel {
    double below_pixels;
    List<StoredMesh> meshes;
};

struct ClassicEvent {
    double time;
    String function;
};

struct ClassicState {
    String name;
    int32_t clip;
    bool loop;
    double speed;
    List<ClassicEvent> events;
    List<int32_t> choices;
    int32_t choice_at_load;
};

struct ClassicTransition {
    String id;
    int32_t target;
    List<int32_t> conditions;
    bool has_exit_time;
    double exit_time;
    double offset;
    double duration;
};

struct ClassicGraph {
    List<CompiledParameter> parameters;
    List<CompiledCondition> conditions;
    bool empty;
    int32_t entry;
    List<ClassicState> states;
    List<ClassicTransition> transitions;
};

struct WrittenImage {
    String name;
    String checksum;
};

struct RuntimeFile {
    AssetSkeleton skeleton;
    double precision;
    double error;
    List<Curve> named_curves;
    ClipTable animation;
    int32_t named_clips;
    int32_t frame_limit;
    List<Row<float, 3>> root_motion;
    List<float> root_height;
    List<CompiledGraph> graphs;
    Optional<CompiledLocomotion> locomotion;
    Optional<CompiledIK> ik;
    String name;
    List<StoredMaterial> materials;
    List<StoredLevel> levels;
    String source_graph;
    List<String> graph_warnings;
    Optional<ClassicGraph> classic_graph;
    String classic_refusal;
    List<WrittenImage> written_images;
};

}  // namespace blender_animator::file
