// What must hold for any locomotion, with no other runtime to compare with: `animator-locomotion FILE...`.
// `animator-locomotion search FILE` instead prints the best row and cost for each query of its input.
#include <cmath>
#include <thread>

#include "../src/character.h"
#include "../src/database.h"
#include "support.h"

namespace test {
namespace {

constexpr uint32_t kCount = 4;
using Record = std::vector<double>;

Locomotion created(const Character& character) {
    Locomotion locomotion;
    CHECK(!locomotion.create(character, kCount) && !locomotion.controller.set_collision(kYard, 2));
    return locomotion;
}

void play(Locomotion& locomotion, const Character& character, Range instances, Range steps, Record* records) {
    Workspace workspace;
    CHECK(!workspace.create(character));
    std::vector<Matrix3x4> bones(character.bone_count());
    for (uint32_t step = steps.first; step < steps.end; ++step) {
        for (uint32_t instance = instances.first; instance < instances.end; ++instance) {
            Random random{step * kCount + instance};
            if (random.below(8) == 0) steer(locomotion, instance, random);
        }
        CHECK(locomotion.step(instances, Random{step}.pick({0.0, 1.0 / 60, 0.05, 0.1}), &workspace,
                              [&](const Event& event) { records[event.instance].push_back(event.seconds); }));
        for (uint32_t instance = instances.first; instance < instances.end; ++instance) {
            CHECK(locomotion.animator.write_bone_transforms(instance, bones.data(), &workspace));
            for (const Matrix3x4& bone : bones) records[instance].push_back(bone.m[0][3] + bone.m[1][3] + bone.m[2][3]);
        }
    }
}

std::vector<Record> played(Locomotion& locomotion, const Character& character, Range steps = {0, 100}) {
    std::vector<Record> records(kCount);
    play(locomotion, character, locomotion.all(), steps, records.data());
    return records;
}

void jobs_and_resets_change_nothing(const Character& character) {
    Locomotion alone = created(character), shared = created(character);
    played(shared, character, {200, 230});
    for (uint32_t instance = 0; instance < kCount; ++instance) CHECK(shared.reset(instance));
    std::vector<Record> records(kCount);
    std::thread job([&] { play(shared, character, {0, 1}, {0, 100}, records.data()); });
    play(shared, character, {1, kCount}, {0, 100}, records.data());
    job.join();
    CHECK(records == played(alone, character));
}

void a_restored_instance_goes_on_exactly(const Character& character) {
    Locomotion own = created(character), other = created(character);
    Bytes saved(own.save_size());
    for (uint32_t step = 0; step < 200; step += 10) {
        for (uint32_t instance = 0; instance < kCount; ++instance) {
            const size_t size = own.save(instance, saved.data(), saved.size());
            CHECK(size && !other.restore(instance, saved.data(), size));
            CHECK(other.restore(instance, saved.data(), size - 1).code == ErrorCode::damaged);
            CHECK(own.save(instance, saved.data(), size - 1) == 0);
        }
        CHECK(played(other, character, {step, step + 10}) == played(own, character, {step, step + 10}));
        played(other, character, {500, 505});
    }
}

void a_reload_carries_on(const Character& character, const Character& another) {
    Locomotion own = created(character), other = created(character);
    played(own, character), played(other, character);
    CHECK(own.animator.reload(character) && !own.reload(character));
    const Record found = played(own, character, {100, 105})[0], wanted = played(other, character, {100, 105})[0];
    CHECK(found.size() == wanted.size());
    for (size_t place = 0; place < found.size(); ++place) CHECK(std::fabs(found[place] - wanted[place]) < 1e-4);
    const Vector3 before = own.controller.position(0);
    CHECK(!own.reload(another) && own.animator.position(0).x == before.x && own.animator.position(0).z == before.z);
    for (const Record& record : played(own, another)) CHECK(std::isfinite(record.back()));
}

void only_making_things_allocates(const Bytes& bytes) {
    Heap heap;
    {
        Character character;
        CHECK(!character.load(bytes.data(), bytes.size(), heap.options()));
        Locomotion locomotion = created(character);
        Random random{1};
        const int calls = heap.calls;
        for (int step = 0; step < 50; ++step) steer(locomotion, 0, random), CHECK(locomotion.step(0.1));
        CHECK(heap.calls == calls);
        for (int allowed = 0;; ++allowed) {
            heap.fails_at = heap.calls + allowed;
            const ErrorCode code = locomotion.reload(character).code;
            CHECK(locomotion.step(0.1));
            if (code == ErrorCode::none) break;
            CHECK(code == ErrorCode::out_of_memory);
        }
    }
    CHECK(heap.held == 0);
}

void bad_arguments_do_nothing(const Character& character) {
    const float nan = std::nanf(""), corners[9] = {nan};
    Locomotion own = created(character), empty, fresh = created(character);
    const Body body{{nan, 0, 0}, {}};
    CHECK(own.create(character, 0) && own.create(Character()) && empty.reload(character) && !empty.step(1));
    CHECK(!own.step(-1) && !own.step(nan) && !own.step({0, kCount + 1}, 1, nullptr) && !own.follow({0, 1}, 1, &body));
    CHECK(!own.controller.set_input(0, {{nan, 0}, {}}) && !own.controller.jump(kCount) && !own.match(kCount));
    CHECK(own.controller.set_collision(corners, 1) && !own.animator.look_at(0, body.position));
    CHECK(played(own, character) == played(fresh, character));
}

int search(const Bytes& bytes) {
    Character character;
    CHECK(!character.load(bytes.data(), bytes.size()));
    const detail::Database& database = *detail::Access::data(character)->database;
    std::vector<float> query(database.columns + 1);
    for (uint32_t column = 0; std::scanf("%f", &query[column]) == 1; column = (column + 1) % database.columns) {
        if (column + 1 < database.columns) continue;
        const detail::Found found = database.indices[0].nearest({query.data()});
        std::printf("%u %.9g\n", found.row, found.cost);
    }
    return 0;
}

}  // namespace
}  // namespace test

int main(int count, char** words) {
    using namespace test;
    if (count == 3 && std::strcmp(words[1], "search") == 0) return search(read_file(words[2]));
    for (int place = 1; place < count; ++place) {
        const Bytes bytes = read_file(words[place]), next = read_file(words[place % (count - 1) + 1]);
        Character character, another;
        CHECK(!character.load(bytes.data(), bytes.size()) && !another.load(next.data(), next.size()));
        jobs_and_resets_change_nothing(character);
        a_restored_instance_goes_on_exactly(character);
        a_reload_carries_on(character, another);
        only_making_things_allocates(bytes);
        bad_arguments_do_nothing(character);
    }
    std::printf("Checked %d files.\n", count - 1);
}
