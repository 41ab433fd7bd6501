// Saved states as bytes: a header that guards them, and a writer and a reader for the rest.
#pragma once

#include "container.h"

namespace blender_animator::detail {

constexpr uint32_t kSaveVersion = 1;
constexpr size_t kHeaderBytes = 16;

// These two have the same calls, so that each record is described once.
class Writer {
public:
    Writer(void* bytes, size_t capacity) : bytes_(static_cast<char*>(bytes)), capacity_(capacity) {}

    void block(const void* from, size_t size) {
        if (size_ + size <= capacity_) std::memcpy(bytes_ + size_, from, size);
        size_ += size;
    }
    template <class... Values>
    void operator()(const Values&... values) {
        (block(&values, sizeof values), ...);
    }
    size_t size() const { return size_; }

private:
    char* bytes_;
    size_t capacity_, size_ = 0;
};

class Reader {
public:
    Reader(const void* bytes, size_t size) : next_(static_cast<const char*>(bytes)), left_(size) {}

    // With nowhere to put them, it passes over the bytes.
    void block(void* to, size_t size) {
        if (!require(size <= left_)) return;
        if (to) std::memcpy(to, next_, size);
        next_ += size;
        left_ -= size;
    }
    template <class... Values>
    void operator()(Values&... values) {
        (block(&values, sizeof values), ...);
    }
    template <class T>
    T next() {
        T value{};
        (*this)(value);
        return value;
    }
    bool require(bool holds) { return sound_ = sound_ && holds; }
    bool sound() const { return sound_; }

private:
    const char* next_;
    size_t left_;
    bool sound_ = true;
};

// Returns the bytes written, or 0 if they don't fit.
template <class Write>
size_t save_as(uint32_t magic, void* bytes, size_t capacity, Write write) {
    if (capacity < kHeaderBytes) return 0;
    char* body = static_cast<char*>(bytes) + kHeaderBytes;
    Writer writer(body, capacity - kHeaderBytes);
    write(writer);
    if (writer.size() > capacity - kHeaderBytes) return 0;
    Writer(bytes, capacity)(magic, kSaveVersion, static_cast<uint32_t>(writer.size()),
                            file::crc32(body, writer.size()));
    return kHeaderBytes + writer.size();
}

inline Error damaged_state() { return fail(ErrorCode::damaged, "The saved state is cut off or damaged."); }

// Finds what follows the header, if that is whole.
inline Error open_saved(uint32_t wanted, const char* kind, const void* bytes, size_t size, List<char>& body) {
    uint32_t magic = 0, version = 0, length = 0, checksum = 0;
    Reader header(bytes, bytes ? size : 0);
    header(magic, version, length, checksum);
    if (magic != wanted) return fail(ErrorCode::bad_argument, "These bytes are not a saved % state.", kind);
    if (version > kSaveVersion) {
        return fail(ErrorCode::newer_version, "The saved state has version %, and this release reads up to version %.",
                    Digits(version).text, Digits(kSaveVersion).text);
    }
    if (!header.sound() || length > size - kHeaderBytes) return damaged_state();
    body = {static_cast<const char*>(bytes) + kHeaderBytes, length};
    return file::crc32(body.items, length) == checksum ? Error{} : damaged_state();
}

constexpr uint32_t kAnimatorMagic = 0x54534142, kControllerMagic = 0x43534142;  // "BAST" and "BASC"

}  // namespace blender_animator::detail
