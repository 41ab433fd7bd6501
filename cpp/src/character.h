// What a Character and a Workspace hold.
#pragma once

#include <atomic>

#include "../include/blender_animator/locomotion.h"
#include "clips.h"
#include "graph.h"
#include "ground.h"

namespace blender_animator::detail {

struct Affine;
struct Database;
struct Waiting;

// A weighted sum of a curve's values, and the sum of those weights. A clip that doesn't animate it adds to neither.
struct CurveMix {
    double sum, weight;
};

struct CharacterData {
    explicit CharacterData(Arena&& own) : arena(static_cast<Arena&&>(own)) {}

    Arena arena;
    std::atomic<uint32_t> owners{1};
    uint32_t checksum = 0;
    const char* text = nullptr;  // the file's strings. A Function is a place in it.
    const file::RuntimeFile* file = nullptr;
    Skeleton skeleton{};
    List<Clip> clips{};
    const Database* database = nullptr;
    List<Graph> graphs{};
    const Placement* root_rows = nullptr;  // for each frame of `clips`, or null without root motion
    List<uint64_t> curve_keys{};
    bool animates_curves = false;
};

struct Scratch {
    explicit Scratch(Arena&& own) : arena(static_cast<Arena&&>(own)) {}

    Arena arena;
    Character character;
    ClipReader* clips = nullptr;
    Block* pose = nullptr;    // of all layers
    Block* layer = nullptr;   // of one above the base
    Block* term = nullptr;    // of one sample or driver
    Block* merged = nullptr;  // of a layer's explicit poses
    Matrix3x4* matrices = nullptr;
    Matrix3x4* palette = nullptr;
    Matrix3x4* term_palette = nullptr;
    CurveMix* curves = nullptr;  // of a layer
    CurveMix* term_curves = nullptr;
    double* curve_values = nullptr;
    // For locomotion and IK, if the character has them.
    float* query = nullptr;
    Affine* model = nullptr;
    Waiting* waiting = nullptr;
    uint32_t waiting_count = 0;
    GroundProbe* probes = nullptr;
};

// Adds a clip's tracks among `curves` to `mix`, which has a place for every curve. `subtract` takes off their start.
void add_curves(const CharacterData& data, const Clip& clip, Moment moment, double weight, bool subtract, Range curves,
                CurveMix* mix);

// Null if memory runs out.
Scratch* make_scratch(const Character& character);

// The library's own way into its public classes.
struct Access {
    static const CharacterData* data(const Character& character) { return character.data_; }
    static Scratch* scratch(Workspace& workspace) { return workspace.scratch_; }
    static Crowd*& crowd(Animator& animator) { return animator.crowd_; }
    static Crowd* crowd(const Animator& animator) { return animator.crowd_; }
    static Motors*& motors(Controller& controller) { return controller.motors_; }
    static const Motors* motors(const Controller& controller) { return controller.motors_; }
};

}  // namespace blender_animator::detail
