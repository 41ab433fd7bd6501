#include "container.h"

#include "schema.h"

namespace blender_animator::file {
namespace {

constexpr char kMagic[] =
    "\x89"
    "CHR\r\n\x1a\n";
constexpr size_t kSummedFrom = 20, kAlignment = 16, kMostBytes = size_t{1} << 30;

struct Header {
    char magic[8];
    uint32_t version, size, checksum, arrays, strings, text_bytes;
};

// Eight bytes at a time.
struct CrcTables {
    uint32_t of[8][256] = {};

    constexpr CrcTables() {
        for (uint32_t byte = 0; byte < 256; ++byte) {
            uint32_t sum = byte;
            for (int bit = 0; bit < 8; ++bit) sum = (sum >> 1) ^ (0xEDB88320U * (sum & 1));
            of[0][byte] = sum;
        }
        for (int table = 1; table < 8; ++table) {
            for (int byte = 0; byte < 256; ++byte) {
                of[table][byte] = (of[table - 1][byte] >> 8) ^ of[0][of[table - 1][byte] & 255];
            }
        }
    }
};

constexpr CrcTables kCrc;

bool is_utf8(const uint8_t* text, const uint8_t* end) {
    while (text < end) {
        const uint32_t lead = *text++;
        if (lead < 0x80) continue;
        const int more = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : 1;
        if (lead < 0xC2 || lead > 0xF4 || end - text < more) return false;
        uint32_t code = lead & (0x3FU >> more);
        for (int place = 0; place < more; ++place) {
            if ((*text & 0xC0) != 0x80) return false;
            code = code << 6 | (*text++ & 0x3FU);
        }
        const uint32_t least = more == 3 ? 0x10000 : more == 2 ? 0x800 : 0x80;
        if (code < least || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) return false;
    }
    return true;
}

Error read_header(const void* bytes, size_t size, Header& header) {
    if (size && std::memcmp(bytes, kMagic, lesser(size, sizeof header.magic)) != 0) {
        return fail(ErrorCode::not_a_character,
                    "The file is not a runtime file: it doesn't start as one. If it was read or copied as text, read "
                    "it as binary.");
    }
    if (size < sizeof header) return damaged("it is cut off after % bytes", Digits(size).text);
    std::memcpy(&header, bytes, sizeof header);
    if (header.version > kVersion) {
        return fail(
            ErrorCode::newer_version,
            "The file has version %, and this release reads up to version %. Update Blender Animator's library.",
            Digits(header.version).text, Digits(kVersion).text);
    }
    if (header.version < 1) return damaged("it has no valid version");
    if (size > kMostBytes) return damaged("it is larger than 1 GiB");
    if (size != header.size) {
        return damaged(size < header.size ? "it is cut off: it has % bytes, and its header says %"
                                          : "something follows its end: it has % bytes, and its header says %",
                       Digits(size).text, Digits(header.size).text);
    }
    return {};
}

Error check_strings(const Container& container, uint32_t text_bytes) {
    const uint32_t* starts = container.string_starts.items;
    const size_t count = container.string_starts.count;
    bool in_order = starts[0] == 0 && starts[count] == text_bytes;
    for (size_t place = 0; in_order && place < count; ++place) {
        const uint32_t end = starts[place + 1];
        in_order = starts[place] < end && end <= text_bytes && !container.text[end - 1];
    }
    if (!in_order) return damaged("its string table is out of order");
    const auto* text = reinterpret_cast<const uint8_t*>(container.text);
    return is_utf8(text, text + text_bytes) ? Error{} : damaged("a string isn't UTF-8");
}

}  // namespace

uint32_t crc32(const void* bytes, size_t size) {
    const auto* next = static_cast<const uint8_t*>(bytes);
    uint32_t sum = ~0U;
    for (; size >= 8; size -= 8, next += 8) {
        uint64_t word = 0;
        std::memcpy(&word, next, 8);
        word ^= sum;
        const auto part = [word](int byte) { return kCrc.of[7 - byte][(word >> (8 * byte)) & 255]; };
        sum = part(0) ^ part(1) ^ part(2) ^ part(3) ^ part(4) ^ part(5) ^ part(6) ^ part(7);
    }
    while (size--) sum = (sum >> 8) ^ kCrc.of[0][(sum ^ *next++) & 255];
    return ~sum;
}

Error open_container(const void* bytes, size_t size, Arena& arena, Container& container) {
    Header header{};
    if (Error error = read_header(bytes, size, header)) return error;
    char* copy = arena.make<char>(size);
    if (!copy) return out_of_memory();
    std::memcpy(copy, bytes, size);
    if (crc32(copy + kSummedFrom, size - kSummedFrom) != header.checksum) {
        return damaged("its checksum doesn't match its bytes");
    }
    const uint64_t table = sizeof header + uint64_t{header.arrays} * sizeof(Entry);
    const uint64_t text = table + 4 * (uint64_t{header.strings} + 1), data = text + header.text_bytes;
    if (data > size) return damaged("its directory and strings are larger than the file");
    container = {copy,
                 header.checksum,
                 {reinterpret_cast<const Entry*>(copy + sizeof header), header.arrays},
                 {reinterpret_cast<const uint32_t*>(copy + table), header.strings},
                 copy + text};
    if (Error error = check_strings(container, header.text_bytes)) return error;
    for (const Entry& entry : container.entries) {
        if (entry.name >= header.strings) return damaged("an array has no name of its own");
        if (!Container::is_known(entry)) continue;
        const uint64_t values = uint64_t{entry.rows} * entry.columns;
        if (entry.offset % kAlignment || entry.offset < data || !entry.columns || values > size ||
            entry.offset + values * size_of(static_cast<Type>(entry.type)) > size) {
            return damaged("the array '%' lies outside the file's data", container.string(entry.name));
        }
    }
    return {};
}

}  // namespace blender_animator::file
