// What the test programs share.
#pragma once

#include <blender_animator/locomotion.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define CHECK(holds) test::check(static_cast<bool>(holds), #holds, __LINE__)

namespace test {

using namespace blender_animator;
using Bytes = std::vector<unsigned char>;

inline void check(bool holds, const char* text, int line) {
    if (holds) return;
    (void)std::fprintf(stderr, "Line %d: %s is false.\n", line, text);
    std::abort();
}

inline Bytes read_file(const char* path) {
    std::FILE* file = std::fopen(path, "rb");
    CHECK(file && std::fseek(file, 0, SEEK_END) == 0);
    Bytes bytes(static_cast<size_t>(std::ftell(file)));
    CHECK(std::fseek(file, 0, SEEK_SET) == 0 && std::fread(bytes.data(), 1, bytes.size(), file) == bytes.size());
    CHECK(std::fclose(file) == 0);
    return bytes;
}

struct Heap {
    int calls = 0, held = 0, fails_at = -1;

    LoadOptions options() {
        LoadOptions options;
        options.allocator.context = this;
        options.allocator.allocate = [](void* context, size_t bytes) -> void* {
            Heap& heap = *static_cast<Heap*>(context);
            if (heap.calls++ == heap.fails_at) return nullptr;
            ++heap.held;
            return std::memset(std::malloc(bytes), 0xCD, bytes);
        };
        options.allocator.release = [](void* context, void* memory) {
            --static_cast<Heap*>(context)->held;
            std::free(memory);
        };
        return options;
    }
};

// SplitMix64, which is the same everywhere.
struct Random {
    uint64_t state;

    uint64_t next() {
        uint64_t bits = state += 0x9E3779B97F4A7C15;
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
        return bits ^ bits >> 31;
    }
    uint32_t below(size_t end) { return end ? static_cast<uint32_t>(next() % end) : 0; }
    int32_t index(size_t end) { return static_cast<int32_t>(below(end)); }
    template <class T, size_t Count>
    T pick(const T (&choices)[Count]) {
        return choices[below(Count)];
    }
};

// What a game might do to an instance between two steps.
inline void poke(Animator& animator, const Character& character, uint32_t instance, Random& random) {
    const double value = random.pick({0.0, 1.0, 1.0, 2.0, -1.0, 0.25, 0.6});
    const uint32_t choice = random.below(24);
    if (choice == 0) animator.play(instance, State{random.index(animator.state_count())}, value);
    if (choice == 1) animator.set_layer_weight(instance, Layer{random.index(animator.layer_count())}, value);
    if (choice == 2) animator.set_speed(instance, value);
    if (choice == 3)
        animator.set_curve(instance, Curve{random.index(character.curve_count())}, static_cast<float>(value));
    if (choice == 4) animator.release_curve(instance, Curve{random.index(character.curve_count())});
    if (choice > 4) animator.set(instance, Parameter{random.index(animator.parameter_count())}, value);
}

// A ramp and a wall.
constexpr float kYard[] = {-9, 0, -1, 9, 0, -1, 0, 2, -9, 2, 0, -9, 2, 0, 9, 2, 9, 0};

// What a player might do.
inline void steer(Locomotion& locomotion, uint32_t instance, Random& random) {
    const auto axis = [&] { return random.pick({0.0, 0.0, 1.0, -1.0, 0.4}); };
    const Direction move{axis(), axis()}, face = random.below(3) ? Direction{} : Direction{axis(), axis()};
    locomotion.controller.set_input(instance, {move, face, !random.below(2), !random.below(6), !random.below(9)});
    if (!random.below(6)) locomotion.controller.jump(instance);
    if (!random.below(6)) locomotion.animator.look_at(instance, {1, 2, -3}, static_cast<float>(axis()));
}

}  // namespace test
