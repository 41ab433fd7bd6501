// The exact nearest row of a search set, without comparing most rows.
#pragma once

#include "schema.h"

namespace blender_animator::detail {

// Of rows that cost no more than this over the least, such as mirror images, the first wins.
inline double most_tied(double least) { return least + 1e-4 * (1 + least); }

// The first of `count` places that wins by that rule.
template <class CostAt>
uint32_t first_of_least(uint32_t count, CostAt cost_at) {
    double least = kInfinity;
    for (uint32_t place = 0; place < count; ++place) least = lesser(cost_at(place), least);
    for (uint32_t place = 0; place < count; ++place) {
        if (cost_at(place) <= most_tied(least)) return place;
    }
    return 0;
}

struct Found {
    uint32_t row;  // of the database
    double cost;
};

struct Query {
    const float* values;             // of each column, and then 0 for the end cost
    const float* weights = nullptr;  // likewise, or null for all ones
    Range barred{};                  // rows of the database
    double worth = kInfinity;        // a row that costs this much is of no use, and need not be found
};

// A tree of bounding boxes, eight to a node. Neighbouring rows share a leaf, and are stored column by column.
struct PoseIndex {
    static constexpr uint32_t kLeafRows = 16, kBranches = 8, kMostLevels = 12;

    // The set's first row, at infinite cost, if all are barred or of no use.
    Found nearest(const Query& query) const;

    uint32_t count, columns, levels;  // the end cost is a last column
    uint32_t first_row;
    const uint32_t* rows;  // of each place in the leaves
    const float* leaves;
    // Level 0 has a box for each leaf. For each node and column come its boxes' lows, and then their highs.
    const float* boxes[kMostLevels];
    uint32_t box_counts[kMostLevels];
};

// False if memory runs out.
bool make_index(const file::SearchSet& set, const file::Features& features, Arena& arena, PoseIndex& index);

}  // namespace blender_animator::detail
