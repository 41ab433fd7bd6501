// `speed poses|graphs INPUT` prints median seconds a frame, as names and numbers. benchmarks/cpp_runtime.py explains.
#include <blender_animator/animator.h>

#include <atomic>
#include <cmath>
#include <cstring>
#include <thread>

#include "scalar.h"
#include "support.h"

using namespace blender_animator;

namespace {

constexpr double kDt = 1.0 / 60;

Animator animator_of(const std::vector<char>& bytes, uint32_t count, Character& character) {
    Animator animator;
    require(!character.load(bytes.data(), bytes.size()) && !animator.create(character, count), "loading");
    return animator;
}

// Everyone is in a blend tree of two clips, at a phase of their own, and gets a new weight in every frame.
struct Walkers {
    Walkers(const std::vector<char>& bytes, uint32_t count)
        : animator(animator_of(bytes, count, character)), palettes(size_t{count} * character.bone_count()) {
        for (uint32_t instance = 0; instance < count; ++instance)
            animator.seek(instance, std::fmod(instance * 0.618034, 1));
        for (Workspace& workspace : workspaces) require(!workspace.create(character), "making a workspace");
    }

    void frame(Range range, uint32_t number, int job = 0) {
        size_t events = 0;
        for (uint32_t instance = range.first; instance < range.end; ++instance) {
            animator.set(instance, weight, 0.1 + 0.003 * ((instance * 37 + number) % 256));
        }
        require(animator.step(range, kDt, &workspaces[job], [&](const Event&) { ++events; }) &&
                    animator.write_palettes(range, &palettes[size_t{range.first} * character.bone_count()],
                                            &workspaces[job]),
                "a frame");
    }

    Character character;
    Animator animator;
    Parameter weight = animator.parameter("x");
    std::vector<Matrix3x4> palettes;
    Workspace workspaces[2];
};

// How many times faster two threads do `work` than one, each taking half and both ending a frame together. It compares
// the best frames on the clock, since other programs may take either core.
template <class Work>
double gain_of_two_threads(uint32_t count, Work work) {
    constexpr uint32_t kFrames = 10;
    double one = 1, two = 1;
    for (int round = 0; round < 40; ++round) {
        for (uint32_t frame = 0; frame < kFrames; ++frame) {
            one = std::min(one, wall_seconds_of([&] { work(Range{0, count}, frame, 0); }));
        }
        std::atomic<uint32_t> begun{0}, ended{0};
        std::thread other([&] {
            for (uint32_t frame = 0; frame < kFrames; ended = ++frame) {
                while (begun == frame) std::this_thread::yield();
                work(Range{count / 2, count}, frame, 1);
            }
        });
        for (uint32_t frame = 0; frame < kFrames; ++frame) {
            two = std::min(two, wall_seconds_of([&] {
                               begun = frame + 1;
                               work(Range{0, count / 2}, frame, 0);
                               while (ended == frame) std::this_thread::yield();
                           }));
        }
        other.join();
    }
    return one / two;
}

void poses(std::FILE* input) {
    const auto local = read_array<char>(input), matrix = read_array<char>(input);
    scalar::Character plain(input);
    Walkers few(local, 1000), many(local, 10000), blended(matrix, 1000);
    std::vector<Matrix3x4> expected(few.palettes.size());
    const auto baseline = [&] {
        for (uint32_t instance = 0; instance < few.animator.count(); ++instance) {
            const auto phase = static_cast<float>(std::fmod(few.animator.progress(instance), 1));
            const auto weight = static_cast<float>(few.animator.get(instance, few.weight));
            plain.write_palette(phase, weight, &expected[size_t{instance} * few.character.bone_count()]);
        }
    };
    std::vector<double> times[4];
    for (uint32_t number = 0; number < 500; ++number) {  // in turns, so that all meet the same noise
        times[0].push_back(seconds_of([&] { few.frame(few.animator.all(), number); }));
        if (number % 5 != 4) continue;
        times[1].push_back(seconds_of(baseline));
        times[2].push_back(seconds_of([&] { blended.frame(blended.animator.all(), number); }));
        times[3].push_back(seconds_of([&] { many.frame(many.animator.all(), number); }));
    }
    for (size_t place = 0; place < 12 * expected.size(); ++place) {
        const auto at = [place](const std::vector<Matrix3x4>& all) {
            return all[place / 12].m[place / 4 % 3][place % 4];
        };
        require(std::fabs(at(expected) - at(few.palettes)) < 1e-4F, "agreeing with the baseline");
    }
    const char* names[] = {"few", "scalar", "matrix", "many"};
    for (size_t place = 0; place < 4; ++place) std::printf("%s %g\n", names[place], median(times[place]));
    const auto job = [&](Range range, uint32_t number, int thread) { few.frame(range, number, thread); };
    std::printf("gain %g\n", gain_of_two_threads(few.animator.count(), job));
}

struct Change {
    uint32_t instance;
    int32_t parameter;
    double value;
};

void graphs(std::FILE* input) {
    const auto bytes = read_array<char>(input);
    const auto speeds = read_array<double>(input), steps = read_array<double>(input);
    Character character;
    Animator animator = animator_of(bytes, static_cast<uint32_t>(speeds.size()), character);
    for (uint32_t instance = 0; instance < animator.count(); ++instance) animator.set_speed(instance, speeds[instance]);
    std::vector<double> times;
    size_t events = 0;
    for (const double dt : steps) {
        const auto changes = read_array<Change>(input);
        const double seconds = seconds_of([&] {
            for (const Change& change : changes)
                animator.set(change.instance, Parameter{change.parameter}, change.value);
            animator.step(dt, [&](const Event&) { ++events; });
        });
        if (dt == kDt) times.push_back(seconds);
    }
    std::printf("step %g\nevents %zu\n", median(times), events);
}

}  // namespace

int main(int count, char** words) {
    require(count == 3, "reading the arguments");
    (std::strcmp(words[1], "poses") == 0 ? poses : graphs)(std::fopen(words[2], "rb"));
}
