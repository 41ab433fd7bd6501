#include "tables.h"

namespace blender_animator::file {
namespace {

enum class Holds : uint8_t { nothing, numbers, records };

// A list, or an array of values. Each belongs to the items of an earlier list, its owner.
struct Field {
    String path;
    uint32_t owner;
    size_t offset;  // in an item of the owner
    Holds holds;
    size_t item_size;
    uint32_t link;  // the list that gives a list its lengths, or that values index; 0 for none
    uint32_t fewest;
    bool optional;
    Type type;
    uint32_t columns;
    double least, most;
};

constexpr Field list(String path, uint32_t owner, size_t offset, Holds holds, size_t item_size, uint32_t per,
                     uint32_t fewest, bool optional) {
    return {path, owner, offset, holds, item_size, per, fewest, optional, Type::u32, 1, 0, 0};
}

constexpr Field values(String path, uint32_t owner, size_t offset, Type type, uint32_t columns, uint32_t index,
                       double least, double most) {
    return {path, owner, offset, Holds::nothing, 0, index, 0, false, type, columns, least, most};
}

// Not constexpr, since MSVC's offsetof is a cast.
const Field kFields[] = {
#include "schema.inc"
};
constexpr uint32_t kFieldCount = sizeof kFields / sizeof *kFields;

struct Span {
    uint32_t first, end;
};

template <class T>
bool all_within(const char* data, size_t first, size_t end, double least, double most) {
    if (first == end) return true;
    const T* numbers = reinterpret_cast<const T*>(data);
    T low = numbers[first], high = low;
    bool ordered = true;
    for (size_t place = first; place < end; ++place) {
        low = lesser(numbers[place], low);
        high = greater(numbers[place], high);
        ordered &= numbers[place] >= low;  // NaN isn't
    }
    return ordered && static_cast<double>(low) >= least && static_cast<double>(high) <= most;
}

bool rows_within(const Field& field, const char* data, Span rows, double most) {
    const size_t first = size_t{rows.first} * field.columns, end = size_t{rows.end} * field.columns;
    switch (field.type) {
        case Type::u8:
            return all_within<uint8_t>(data, first, end, field.least, most);
        case Type::u16:
            return all_within<uint16_t>(data, first, end, field.least, most);
        case Type::i32:
            return all_within<int32_t>(data, first, end, field.least, most);
        case Type::f32:
            return all_within<float>(data, first, end, field.least, most);
        case Type::f64:
            return all_within<double>(data, first, end, field.least, most);
        default:
            return all_within<uint32_t>(data, first, end, field.least, most);
    }
}

class Reader {
public:
    Reader(const Container& container, Arena& arena) : container_(container), arena_(arena) {}

    Error read(const RuntimeFile*& file) {
        if (Error error = find_arrays()) return error;
        found_[0].count = 1;
        for (uint32_t place = 1; place < kFieldCount; ++place) {
            if (Error error = is_list(place) ? read_starts(place) : read_values(place)) return error;
        }
        for (uint32_t place = 1; place < kFieldCount; ++place) {  // last, since indices may point forward
            if (!is_list(place) && kFields[place].link && !indices_fit(place)) {
                return damaged("'%' points past the end of '%'", kFields[place].path,
                               kFields[kFields[place].link].path);
            }
        }
        for (uint32_t place = 0; place < kFieldCount; ++place) {
            if (!build(place)) return out_of_memory();
        }
        file = reinterpret_cast<const RuntimeFile*>(found_[0].records);
        return {};
    }

private:
    struct Found {
        const Entry* entry;
        const char* data;  // values, or a list's starts; null for starts that are all 0
        uint32_t count;    // of a list's items
        char* records;
    };

    static bool is_list(uint32_t place) { return kFields[place].holds != Holds::nothing; }

    Error find_arrays() {
        for (const Entry& entry : container_.entries) {
            if (!Container::is_known(entry)) continue;
            longest_ = greater(longest_, entry.rows);
            const String name = container_.string(entry.name);
            for (uint32_t place = 1; place < kFieldCount; ++place) {
                const size_t length = std::strlen(kFields[place].path);
                if (std::strncmp(name, kFields[place].path, length) != 0) continue;
                if (std::strcmp(name + length, is_list(place) ? ".starts" : "") != 0) continue;
                if (found_[place].entry) return damaged("an array has no name of its own");
                found_[place].entry = &entry;
            }
        }
        return {};
    }

    Error take_array(uint32_t place, uint64_t rows) {
        const Field& field = kFields[place];
        const Entry* entry = found_[place].entry;
        if (!entry) return rows ? damaged("it has no array '%'", field.path) : Error{};
        const auto type = static_cast<uint32_t>(field.type == Type::string ? Type::u32 : field.type);
        if (entry->rows != rows || entry->columns != field.columns || entry->type != type) {
            return damaged("'%' is not % rows of its type", field.path, Digits(rows).text);
        }
        found_[place].data = container_.bytes + entry->offset;
        return {};
    }

    uint32_t start(uint32_t list, uint32_t owner) const {
        return found_[list].data ? reinterpret_cast<const uint32_t*>(found_[list].data)[owner] : 0;
    }

    // The items of `list` that lie under one item of `above`.
    Span under(uint32_t above, uint32_t item, uint32_t list) const {
        if (list == above) return {item, item + 1};
        const Span owners = under(above, item, kFields[list].owner);
        return {start(list, owners.first), start(list, owners.end)};
    }

    // Visits the records that hold a field, in runs, each with the length of the linked list that goes with it.
    template <class Visit>
    void with_linked_lengths(const Field& field, Visit visit) const {
        uint32_t shared = field.owner, other = kFields[field.link].owner;
        while (shared != other) {
            uint32_t& deeper = shared > other ? shared : other;
            deeper = kFields[deeper].owner;
        }
        for (uint32_t item = 0; item < found_[shared].count; ++item) {
            const Span linked = under(shared, item, field.link);
            visit(under(shared, item, field.owner), linked.end - linked.first);
        }
    }

    Error read_starts(uint32_t place) {
        const Field& field = kFields[place];
        const uint32_t owners = found_[field.owner].count;
        uint64_t total = 0;
        if (field.link) {
            auto* starts = arena_.make<uint32_t>(uint64_t{owners} + 1);
            if (!starts) return out_of_memory();
            with_linked_lengths(field, [&](Span run, uint32_t length) {
                for (uint32_t owner = run.first; owner < run.end; ++owner) {
                    total += length;
                    starts[owner + 1] = static_cast<uint32_t>(total);
                }
            });
            found_[place].data = reinterpret_cast<const char*>(starts);
        } else if (found_[place].entry) {
            if (Error error = take_array(place, uint64_t{owners} + 1)) return error;
            total = start(place, owners);
        }
        if (total > longest_) return damaged("'%' has more items than the file holds", field.path);
        found_[place].count = static_cast<uint32_t>(total);
        bool fits = start(place, 0) == 0;
        for (uint32_t owner = 0; fits && owner < owners; ++owner) {
            const int64_t length = int64_t{start(place, owner + 1)} - start(place, owner);
            fits = length >= field.fewest && !(field.optional && length > 1);
        }
        return fits ? Error{} : damaged("'%' has a list of a wrong length", field.path);
    }

    Error read_values(uint32_t place) {
        const Field& field = kFields[place];
        const uint32_t rows = found_[field.owner].count;
        if (Error error = take_array(place, rows)) return error;
        const double most = field.type == Type::string ? container_.string_starts.size() - 1.0 : field.most;
        if (rows_within(field, found_[place].data, {0, rows}, most)) return {};
        return damaged("'%' holds a number that is out of range", field.path);
    }

    bool indices_fit(uint32_t place) const {
        bool fit = true;
        with_linked_lengths(kFields[place], [&](Span run, uint32_t length) {
            fit = fit && rows_within(kFields[place], found_[place].data, run, length - 1.0);
        });
        return fit;
    }

    // Makes a list's records, and fills in the field in each record of its owner.
    bool build(uint32_t place) {
        const Field &field = kFields[place], &owner = kFields[field.owner];
        Found& found = found_[place];
        if (field.holds == Holds::records) {
            found.records = static_cast<char*>(arena_.allocate(found.count, field.item_size));
            if (!found.records) return false;
        }
        if (!place || owner.holds == Holds::numbers) return true;
        const char* items = field.holds == Holds::numbers ? found_[place + 1].data : found.records;
        const size_t row_size = size_t{field.columns} * size_of(field.type);
        for (uint32_t row = 0; row < found_[field.owner].count; ++row) {
            char* target = found_[field.owner].records + row * owner.item_size + field.offset;
            if (is_list(place)) {
                const uint32_t first = start(place, row), count = start(place, row + 1) - first;
                const List<char> list{count ? items + first * field.item_size : nullptr, count};
                std::memcpy(target, &list, sizeof list);
            } else if (field.type == Type::string) {
                const auto* numbers = reinterpret_cast<const uint32_t*>(found.data + row * row_size);
                for (uint32_t column = 0; column < field.columns; ++column) {
                    reinterpret_cast<String*>(target)[column] = container_.string(numbers[column]);
                }
            } else {
                std::memcpy(target, found.data + row * row_size, row_size);
            }
        }
        return true;
    }

    const Container& container_;
    Arena& arena_;
    Found found_[kFieldCount] = {};
    uint32_t longest_ = 0;
};

}  // namespace

Error read_tables(const Container& container, Arena& arena, const RuntimeFile*& file) {
    return Reader(container, arena).read(file);
}

}  // namespace blender_animator::file
