// What must hold for any character, with no other runtime to compare with: `animator-checks FILE...`.
#include <cmath>
#include <cstring>
#include <limits>
#include <thread>

#include "support.h"

namespace test {
namespace {

constexpr uint32_t kCount = 6, kSteps = 40;

Character loaded(const Bytes& bytes, const LoadOptions& options = {}) {
    Character character;
    CHECK(!character.load(bytes.data(), bytes.size(), options));
    return character;
}

Animator created(const Character& character, uint32_t count = kCount) {
    Animator animator;
    CHECK(!animator.create(character, count));
    return animator;
}

using Record = std::vector<double>;

// Plays some instances from one step up to another, and returns all that can be seen of each. Their input depends on
// nothing but their numbers and the step.
void play(Animator& animator, const Character& character, Range instances, Range steps, Workspace* workspace,
          Record* records) {
    std::vector<Matrix3x4> palette(character.bone_count());
    std::vector<float> curves(character.curve_count());
    for (uint32_t step = steps.first; step < steps.end; ++step) {
        for (uint32_t instance = instances.first; instance < instances.end; ++instance) {
            Random random{step * kCount + instance};
            poke(animator, character, instance, random);
        }
        CHECK(animator.step(
            instances, Random{step}.pick({0.0, 1.0 / 60, 0.05, 0.25}), workspace, [&](const Event& event) {
                Record& record = records[event.instance];
                record.insert(record.end(), {event.seconds, 1.0 * event.entered.index, 1.0 * event.function.index});
            }));
        for (uint32_t instance = instances.first; instance < instances.end; ++instance) {
            CHECK(animator.write_palettes({instance, instance + 1}, palette.data(), workspace));
            CHECK(animator.write_curves({instance, instance + 1}, curves.data(), workspace));
            palette[0] = animator.world(instance) * palette[0];
            Record& record = records[instance];
            for (const Matrix3x4& matrix : palette) {
                for (const auto& row : matrix.m) record.insert(record.end(), row, row + 4);
            }
            record.insert(record.end(), curves.begin(), curves.end());
        }
    }
}

std::vector<Record> played(Animator& animator, const Character& character, Range steps = {0, kSteps}) {
    std::vector<Record> records(kCount);
    play(animator, character, animator.all(), steps, nullptr, records.data());
    return records;
}

void jobs_give_what_one_thread_gives(const Character& character, const std::vector<Record>& expected) {
    Animator animator = created(character);
    std::vector<Record> records(kCount);
    const auto job = [&](Range instances) {
        Workspace workspace;
        CHECK(!workspace.create(character));
        play(animator, character, instances, {0, kSteps}, &workspace, records.data());
    };
    std::thread first(job, Range{0, 1}), second(job, Range{1, 4});
    job({4, kCount});
    first.join();
    second.join();
    CHECK(records == expected);
}

void a_reset_instance_is_as_new(const Character& character, const std::vector<Record>& expected) {
    Animator animator = created(character);
    played(animator, character, {100, 120});
    for (uint32_t instance = 0; instance < kCount; ++instance) CHECK(animator.reset(instance));
    CHECK(played(animator, character) == expected);
}

void packed_clips_give_the_same_poses(const Bytes& bytes, const std::vector<Record>& expected) {
    LoadOptions options;
    options.unpacked_bytes = 0;
    const Character character = loaded(bytes, options);
    Animator animator = created(character);
    CHECK(played(animator, character) == expected);
}

void a_restored_instance_goes_on_exactly(const Character& character) {
    Animator animator = created(character), other = created(character);
    Bytes saved(animator.save_size());
    for (uint32_t step = 0; step < kSteps; ++step) {
        for (uint32_t instance = 0; instance < kCount; ++instance) {
            Random random{step * 977 + instance};
            poke(animator, character, instance, random);  // still to take effect when it is saved
            const size_t size = animator.save(instance, saved.data(), saved.size());
            CHECK(size && !other.restore(instance, saved.data(), size));
            CHECK(other.restore(instance, saved.data(), size - 1).code == ErrorCode::damaged);
            saved[size / 2] ^= 1;
            CHECK(other.restore(instance, saved.data(), size).code == ErrorCode::damaged);
            CHECK(animator.save(instance, saved.data(), size - 1) == 0);
        }
        const Range steps{3 * step, 3 * step + 3};
        CHECK(played(other, character, steps) == played(animator, character, steps));
        played(other, character, {500, 502});
    }
}

void only_making_things_allocates(const Bytes& bytes) {
    Heap heap;
    {
        const Character character = loaded(bytes, heap.options());
        Animator animator = created(character);
        const int calls = heap.calls;
        played(animator, character);
        Bytes saved(animator.save_size());
        CHECK(!animator.restore(1, saved.data(), animator.save(0, saved.data(), saved.size())));
        CHECK(calls > 0 && heap.calls == calls);
    }
    CHECK(heap.held == 0);
}

void running_out_of_memory_is_an_error(const Bytes& bytes) {
    for (Heap heap; heap.calls > heap.fails_at;) {
        heap.calls = 0;
        ++heap.fails_at;
        {
            Character character;
            Animator animator;
            Workspace workspace;
            ErrorCode code = character.load(bytes.data(), bytes.size(), heap.options()).code;
            if (code == ErrorCode::none) code = animator.create(character, 2).code;
            if (code == ErrorCode::none) code = workspace.create(character).code;
            if (code == ErrorCode::none) code = animator.reload(character).code;
            CHECK(code == (heap.calls > heap.fails_at ? ErrorCode::out_of_memory : ErrorCode::none));
            CHECK(animator.step(0.1) == (animator.count() == 2));
        }
        CHECK(heap.held == 0);
    }
}

void a_handler_finds_its_instance_stepped(const Character& character) {
    Animator animator = created(character, 1), plain = created(character, 1);
    CHECK(plain.step(0.4));
    int calls = 0;
    CHECK(animator.step(0.4, [&](const Event&) {
        const Bone last{static_cast<int32_t>(character.bone_count()) - 1};
        CHECK(calls++ || animator.bone_transform(0, last).m[0][3] == plain.bone_transform(0, last).m[0][3]);
        CHECK(animator.play(0, State{0}, 0.5));
    }));
    CHECK(calls && animator.progress(0) == 0.5);

    // More events than are held back at once, from a handler that keeps changing the instance.
    Random random{1};
    CHECK(animator.step(300, [&](const Event&) { poke(animator, character, 0, random); }));
}

void bad_arguments_do_nothing(const Bytes& bytes, const std::vector<Record>& expected) {
    const double nan = std::numeric_limits<double>::quiet_NaN();
    Character character = loaded(bytes);
    Animator animator = created(character), empty;
    Workspace unmade, foreign;
    Matrix3x4 matrix{};
    CHECK(!foreign.create(loaded(bytes)));
    CHECK(character.load("\x89", 1).code == ErrorCode::damaged &&
          character.load(nullptr, 1).code == ErrorCode::bad_argument);
    CHECK(animator.create(character, 0) && animator.create(Character()) && animator.reload(Character()) &&
          empty.reload(character));
    CHECK(!animator.step(-1) && !animator.step(nan) && !animator.step(1e300) && !empty.step(1));
    CHECK(!animator.step({0, kCount + 1}, 1, nullptr) && !animator.step({2, 1}, 1, nullptr));
    CHECK(!animator.step({0, 1}, 1, &unmade) && !animator.step({0, 1}, 1, &foreign));
    CHECK(!animator.set(kCount, Parameter{0}) && !animator.set(0, Parameter{}) && !animator.set(0, Parameter{0}, nan));
    CHECK(!animator.play(0, State{}) && !animator.play(0, State{1 << 30}) && !animator.seek(0, nan));
    CHECK(!animator.set_speed(0, -1) && !animator.set_layer_weight(0, kBaseLayer, 0) &&
          !animator.set_curve(0, Curve{}, 1));
    CHECK(!animator.place(0, {}, static_cast<float>(nan)) && !animator.reset(kCount));
    CHECK(!animator.write_palettes({0, 1}, nullptr) && !animator.write_palettes({kCount, kCount + 1}, &matrix));
    CHECK(!animator.parameter("no such name") && !animator.parameter(nullptr) && !character.bone("no such name"));
    CHECK(!animator.state("no such name") && !animator.state("", Layer{}) && !character.function("No::Such"));
    CHECK(!*animator.name(State{}) && !*character.name(Bone{}) && !character.mesh(99, 0).vertex_count);
    CHECK(animator.restore(0, bytes.data(), bytes.size()).code == ErrorCode::bad_argument);
    CHECK(played(animator, character) == expected);
    character = Character();  // the animator keeps it alive
    CHECK(animator.step(1));
}

}  // namespace
}  // namespace test

int main(int count, char** paths) {
    using namespace test;
    for (int place = 1; place < count; ++place) {
        (void)std::fprintf(stderr, "%s\n", paths[place]);
        const Bytes bytes = read_file(paths[place]);
        const Character character = loaded(bytes);
        Animator animator = created(character);
        const std::vector<Record> expected = played(animator, character);
        jobs_give_what_one_thread_gives(character, expected);
        a_reset_instance_is_as_new(character, expected);
        packed_clips_give_the_same_poses(bytes, expected);
        a_restored_instance_goes_on_exactly(character);
        only_making_things_allocates(bytes);
        a_handler_finds_its_instance_stepped(character);
        bad_arguments_do_nothing(bytes, expected);
        if (place == 1) running_out_of_memory_is_an_error(bytes);
    }
    std::printf("Checked %d files.\n", count - 1);
}
