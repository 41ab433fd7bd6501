#include "search.h"

#include <algorithm>

#include "simd.h"

namespace blender_animator::detail {
namespace {

using simd::kLanes;
using simd::Wide;

constexpr size_t kLeafRows = PoseIndex::kLeafRows, kBranches = PoseIndex::kBranches;
constexpr float kFar = std::numeric_limits<float>::infinity();

// Sums in single precision only find the candidates, so this leaves room for their rounding.
float limit_for(float least) { return least + 1.5e-4F * (1 + least); }

template <bool Weighted>
class Search {
public:
    Search(const PoseIndex& index, const Query& query) : index_(index), query_(query) {}

    Found run() {
        float least = kFar, second = kFar;
        uint32_t best = 0;
        visit(index_.levels - 1, 0, [&](uint32_t place, float cost) {
            second = lesser(greater(cost, least), second);
            if (!(cost < least)) return;
            least = cost;
            best = place;
            limit_ = lesser(limit_for(cost), limit_);
        });
        if (least == kFar) return {index_.first_row, kInfinity};
        Found found{index_.rows[best], exact_cost(best)};
        if (second > limit_) return found;
        visit(index_.levels - 1, 0, [&](uint32_t place, float) { found.cost = lesser(exact_cost(place), found.cost); });
        found.row = UINT32_MAX;
        visit(index_.levels - 1, 0, [&](uint32_t place, float) {
            if (index_.rows[place] < found.row && exact_cost(place) <= most_tied(found.cost)) {
                found.row = index_.rows[place];
            }
        });
        return found.row == UINT32_MAX ? Found{index_.rows[best], found.cost} : found;
    }

private:
    double exact_cost(uint32_t place) const {
        const float* values = index_.leaves + place / kLeafRows * kLeafRows * index_.columns + place % kLeafRows;
        double cost = 0;
        for (size_t column = 0; column < index_.columns; ++column) {
            const float weight = Weighted ? query_.weights[column] : 1;
            const float own = values[column * kLeafRows] * weight, wanted = query_.values[column] * weight;
            const double gap = static_cast<double>(own) - wanted;
            cost += gap * gap;
        }
        return cost;
    }

    // The squared lengths of `Count` gaps, from 16 floats a column.
    template <size_t Count, class GapOf>
    BA_INLINE void sum_squares(const float* values, float* costs, GapOf gap_of) const {
        Wide sums[Count / kLanes];
        for (Wide& sum : sums) sum = Wide::all(0);
        for (size_t column = 0; column < index_.columns; ++column, values += kLeafRows) {
            const Wide wanted = Wide::all(query_.values[column]);
            for (size_t part = 0; part < Count / kLanes; ++part) {
                Wide gap = gap_of(values + part * kLanes, wanted);
                if (Weighted) gap = gap * Wide::all(query_.weights[column]);
                sums[part] = multiply_add(gap, gap, sums[part]);
            }
        }
        for (size_t part = 0; part < Count / kLanes; ++part) sums[part].store(costs + part * kLanes);
    }

    template <class Take>
    void scan(uint32_t leaf, const Take& take) {
        float costs[kLeafRows];
        sum_squares<kLeafRows>(index_.leaves + leaf * kLeafRows * index_.columns, costs,
                               [](const float* values, Wide wanted) { return Wide::load(values) - wanted; });
        for (uint32_t lane = 0; lane < kLeafRows; ++lane) {
            const uint32_t place = leaf * PoseIndex::kLeafRows + lane;
            if (!(costs[lane] <= limit_) || place >= index_.count) continue;
            const uint32_t row = index_.rows[place];
            if (row < query_.barred.first || row >= query_.barred.end) take(place, costs[lane]);
        }
    }

    // Calls `take` with each row within the limit, which it may lower. The nearest box goes first.
    template <class Take>
    void visit(uint32_t level, uint32_t node, const Take& take) {
        float costs[kBranches];
        sum_squares<kBranches>(
            index_.boxes[level] + node * kLeafRows * index_.columns, costs, [](const float* lows, Wide wanted) {
                return simd::lowest(simd::highest(Wide::load(lows), wanted), Wide::load(lows + kBranches)) - wanted;
            });
        const uint32_t first = node * PoseIndex::kBranches;
        const uint32_t boxes = lesser(index_.box_counts[level] - first, PoseIndex::kBranches);
        uint32_t open[kBranches]{}, count = 0;
        for (uint32_t box = 0; box < boxes; ++box) {
            open[count] = box;
            count += costs[box] <= limit_;
        }
        while (count > 0) {
            uint32_t nearest = 0;
            for (uint32_t at = 1; at < count; ++at) nearest = costs[open[at]] < costs[open[nearest]] ? at : nearest;
            const uint32_t box = open[nearest];
            if (costs[box] > limit_) return;
            open[nearest] = open[--count];
            level ? visit(level - 1, first + box, take) : scan(first + box, take);
        }
    }

    const PoseIndex& index_;
    const Query& query_;
    float limit_ = limit_for(static_cast<float>(lesser(query_.worth, 1e38)));
};

struct Keyed {
    float key;
    uint32_t place;  // in the set
};

struct Builder {
    const float* row_at(uint32_t place) const { return values + static_cast<size_t>(set.rows[place]) * width; }

    // The direction in which a sample of the rows spreads most, by power iteration.
    void find_axis(const Keyed* items, size_t count) const {
        constexpr int kRounds = 3;
        const size_t stride = count / 64 + 1, samples = (count + stride - 1) / stride;
        float *mean = axis + width, *next = mean + width;
        std::fill(axis, next + width, 0.0F);
        for (size_t at = 0; at < count; at += stride) {
            const float* row = row_at(items[at].place);
            for (size_t column = 0; column < width; ++column) mean[column] += row[column] / static_cast<float>(samples);
        }
        for (size_t column = 0; column < width; ++column) axis[column] = row_at(items[0].place)[column] - mean[column];
        for (int round = 0; round < kRounds; ++round) {
            for (size_t at = 0; at < count; at += stride) {
                const float* row = row_at(items[at].place);
                float along = 0;
                for (size_t column = 0; column < width; ++column) along += (row[column] - mean[column]) * axis[column];
                for (size_t column = 0; column < width; ++column) next[column] += (row[column] - mean[column]) * along;
            }
            float most = 1e-30F;
            for (size_t column = 0; column < width; ++column) most = greater(std::fabs(next[column]), most);
            for (size_t column = 0; column < width; ++column) axis[column] = next[column] / most, next[column] = 0;
        }
    }

    // Halves the rows again and again, always between two boxes.
    void order(Keyed* items, size_t count) const {
        if (count <= kLeafRows) return;
        size_t box = kLeafRows;
        while (box * kBranches < count) box *= kBranches;
        const size_t half = (count + box - 1) / box / 2 * box;
        find_axis(items, count);
        for (size_t at = 0; at < count; ++at) {
            const float* row = row_at(items[at].place);
            float along = 0;
            for (size_t column = 0; column < width; ++column) along += row[column] * axis[column];
            items[at].key = greater(along, -kFar);
        }
        std::nth_element(items, items + half, items + count, [](Keyed a, Keyed b) { return a.key < b.key; });
        order(items, half);
        order(items + half, count - half);
    }

    const file::SearchSet& set;
    const float* values;
    size_t width;
    float* axis;  // and room for two more rows
};

// A box round each of `count` leaves or nodes, which hold `members` rows or boxes in all.
const float* make_boxes(const float* below, uint32_t count, uint32_t members, bool leaves, size_t columns,
                        Arena& arena) {
    const size_t stride = kLeafRows * columns, each = leaves ? kLeafRows : kBranches;
    auto* boxes = arena.make<float>(uint64_t{(count + kBranches - 1) / kBranches} * stride);
    for (size_t box = 0; boxes && box < count; ++box) {
        const size_t used = lesser(members - box * each, each);
        for (size_t column = 0; column < columns; ++column) {
            const float* lows = below + box * stride + column * kLeafRows;
            const float* highs = leaves ? lows : lows + kBranches;
            float* own = boxes + box / kBranches * stride + column * kLeafRows + box % kBranches;
            own[0] = *std::min_element(lows, lows + used);
            own[kBranches] = *std::max_element(highs, highs + used);
        }
    }
    return boxes;
}

}  // namespace

Found PoseIndex::nearest(const Query& query) const {
    return query.weights ? Search<true>(*this, query).run() : Search<false>(*this, query).run();
}

bool make_index(const file::SearchSet& set, const file::Features& features, Arena& arena, PoseIndex& index) {
    Arena passing(arena.allocator());
    const size_t width = features.mean.count;
    index.count = set.rows.size();
    index.columns = features.mean.size() + 1;
    index.first_row = static_cast<uint32_t>(set.rows[0]);
    uint32_t members = index.count, count = (members + PoseIndex::kLeafRows - 1) / PoseIndex::kLeafRows;
    auto* items = passing.make<Keyed>(index.count);
    const Builder builder{set, features.values.items, width, passing.make<float>(3 * uint64_t{width})};
    auto* rows = arena.make<uint32_t>(index.count);
    auto* leaves = arena.make<float>(uint64_t{count} * kLeafRows * index.columns);
    if (passing.failed() || arena.failed()) return false;
    for (uint32_t place = 0; place < index.count; ++place) items[place].place = place;
    builder.order(items, index.count);
    for (size_t at = 0; at < index.count; ++at) {
        const uint32_t place = items[at].place;
        float* own = leaves + at / kLeafRows * kLeafRows * index.columns + at % kLeafRows;
        for (size_t column = 0; column < width; ++column) own[column * kLeafRows] = builder.row_at(place)[column];
        own[width * kLeafRows] = std::sqrt(set.end_costs[place]);
        rows[at] = static_cast<uint32_t>(set.rows[place]);
    }
    index.rows = rows;
    const float* below = index.leaves = leaves;
    for (index.levels = 0; below && (index.levels == 0 || members > kBranches); ++index.levels) {
        below = index.boxes[index.levels] = make_boxes(below, count, members, index.levels == 0, index.columns, arena);
        members = index.box_counts[index.levels] = count;
        count = (count + PoseIndex::kBranches - 1) / PoseIndex::kBranches;
    }
    return below != nullptr;
}

}  // namespace blender_animator::detail
