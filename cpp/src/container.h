// The runtime file's container: a header, a directory of named arrays, a string table, and the arrays.
#pragma once

#include "support.h"

namespace blender_animator::file {

enum class Type : uint8_t { u8, u16, i32, u32, f32, f64, string };  // a string is stored as a u32

constexpr uint32_t size_of(Type type) {
    return type == Type::u8 ? 1 : type == Type::u16 ? 2 : type == Type::f64 ? 8 : 4;
}

struct Entry {
    uint32_t name, type, offset, rows, columns;
};

struct Container {
    const char* bytes;
    uint32_t checksum;
    List<Entry> entries;
    List<uint32_t> string_starts;  // one for each string
    const char* text;

    String string(uint32_t number) const { return text + string_starts[number]; }
    static bool is_known(const Entry& entry) { return entry.type <= static_cast<uint32_t>(Type::f64); }
};

// Copies the bytes into the arena. Afterwards every string, and every array of a known type, lies within them.
Error open_container(const void* bytes, size_t size, Arena& arena, Container& container);

uint32_t crc32(const void* bytes, size_t size);

}  // namespace blender_animator::file
