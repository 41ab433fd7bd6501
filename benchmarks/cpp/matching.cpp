// `matching search FILE` and `matching steps FILE`, for `python -m benchmarks.cpp_locomotion`.
#include <blender_animator/locomotion.h>

#include <numeric>

#include "../../cpp/src/search.h"
#include "../../cpp/src/simd.h"
#include "support.h"

using namespace blender_animator;
using simd::Wide;

namespace {

constexpr size_t kBlock = 32;  // rows that the scan takes at once, stored column by column

// The least cost.
float scan(const std::vector<float>& blocks, size_t columns, const float* query) {
    constexpr size_t kParts = kBlock / simd::kLanes;
    Wide least = Wide::all(1e30F);
    for (const float* values = blocks.data(); values < blocks.data() + blocks.size();) {
        Wide sums[kParts];
        for (Wide& sum : sums) sum = Wide::all(0);
        for (size_t column = 0; column < columns; ++column, values += kBlock) {
            for (size_t part = 0; part < kParts; ++part) {
                const Wide gap = Wide::load(values + part * simd::kLanes) - Wide::all(query[column]);
                sums[part] = multiply_add(gap, gap, sums[part]);
            }
        }
        for (const Wide& sum : sums) least = lowest(sum, least);
    }
    float lanes[simd::kLanes];
    least.store(lanes);
    return *std::min_element(lanes, lanes + simd::kLanes);
}

void search(std::FILE* input) {
    const size_t columns = read_array<uint64_t>(input)[0];
    const auto values = read_array<float>(input), queries = read_array<float>(input);  // those end in a 0
    const size_t count = values.size() / columns, asked = queries.size() / (columns + 1);
    std::vector<int32_t> rows(count);
    std::iota(rows.begin(), rows.end(), 0);
    std::vector<float> ends(count), blocks((count + kBlock - 1) / kBlock * kBlock * columns, 1e9F), least(asked);
    for (size_t place = 0; place < values.size(); ++place) {
        const size_t row = place / columns;
        blocks[(row / kBlock * columns + place % columns) * kBlock + row % kBlock] = values[place];
    }
    file::SearchSet set{};
    file::Features features{};
    set.rows = {rows.data(), count};
    set.end_costs = {ends.data(), count};
    features.values = {values.data(), values.size()};
    features.mean.count = columns;
    Arena arena({});
    detail::PoseIndex index{};
    std::printf("index %g\n", seconds_of([&] { require(make_index(set, features, arena, index), "indexing"); }));
    std::vector<double> scans, trees;
    for (int turn = 0; turn < 5; ++turn) {
        scans.push_back(seconds_of([&] {
            for (size_t at = 0; at < asked; ++at) least[at] = scan(blocks, columns, &queries[at * (columns + 1)]);
        }));
        trees.push_back(seconds_of([&] {
            for (size_t at = 0; at < asked; ++at) {
                const double cost = index.nearest({&queries[at * (columns + 1)]}).cost;
                require(std::fabs(cost - least[at]) < 1e-5 * (1 + cost), "finding the scan's cost");
            }
        }));
    }
    std::printf("scan %g\ntree %g\n", median(scans) / asked, median(trees) / asked);
}

// The first half of the steps only gets the crowd going.
void steps(std::FILE* input) {
    const auto bytes = read_array<char>(input);
    const auto count = static_cast<uint32_t>(read_array<uint64_t>(input)[0]);
    const auto moves = read_array<Direction>(input);
    Character character;
    require(!character.load(bytes.data(), bytes.size()), "loading");
    std::vector<Matrix3x4> palettes(size_t{count} * character.bone_count());
    std::vector<double> times;
    const size_t half = moves.size() / count / 2;
    for (int turn = 0; turn < 3; ++turn) {
        Locomotion crowd;
        require(!crowd.create(character, count), "creating");
        const Direction* move = moves.data();
        const auto play = [&] {
            for (size_t step = 0; step < half; ++step) {
                for (uint32_t at = 0; at < count; ++at) crowd.controller.set_input(at, {*move++, {}, at % 2 == 1});
                crowd.step(1.0 / 30, [](const Event&) {});
                crowd.animator.write_palettes(crowd.all(), palettes.data());
            }
        };
        play();
        times.push_back(seconds_of(play) / half);
    }
    std::printf("step %g\n", median(times));
}

}  // namespace

int main(int count, char** words) {
    require(count == 3, "reading the arguments");
    (std::strcmp(words[1], "search") == 0 ? search : steps)(std::fopen(words[2], "rb"));
}
