#include "support.h"

#include <cstdlib>

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define BA_SANITIZED
#endif
#endif

namespace blender_animator {
namespace {

constexpr size_t kLine = 64;
constexpr size_t kLongestWord = 180;  // leaves room for the advice after it
#if defined(BA_SANITIZED) || defined(__SANITIZE_ADDRESS__)
constexpr size_t kBlockBytes = 0;  // so that the sanitizer sees where each array ends
#else
constexpr size_t kBlockBytes = 16384;
#endif

size_t gap_to(const char* address, size_t alignment) { return (0 - reinterpret_cast<uintptr_t>(address)) % alignment; }

}  // namespace

void* allocate_from(const Allocator& allocator, size_t bytes) {
    // calloc leaves large blocks untouched, so that poses that are never frozen cost no memory.
    if (!allocator.allocate) return std::calloc(bytes, 1);
    void* memory = allocator.allocate(allocator.context, bytes);
    return memory ? std::memset(memory, 0, bytes) : nullptr;
}

void release_to(const Allocator& allocator, void* memory) {
    allocator.allocate ? allocator.release(allocator.context, memory) : std::free(memory);
}

Arena::Arena(Arena&& other) noexcept
    : allocator_(other.allocator_),
      newest_(other.newest_),
      free_(other.free_),
      left_(other.left_),
      bytes_(other.bytes_),
      failed_(other.failed_) {
    other.newest_ = nullptr;
    other.left_ = 0;
}

Arena::~Arena() {
    while (void* block = newest_) {
        newest_ = *static_cast<void**>(block);
        release_to(allocator_, block);
    }
}

void* Arena::allocate(uint64_t count, size_t size) {
    failed_ = failed_ || (size && count > (SIZE_MAX / 2) / size);
    if (failed_) return nullptr;
    const size_t wanted = static_cast<size_t>(count) * size, alignment = wanted < kLine ? sizeof(double) : kLine;
    if (!free_ || gap_to(free_, alignment) + wanted > left_) {
        const bool alone = wanted >= kBlockBytes / 4;
        const size_t whole = (alone ? wanted : kBlockBytes) + greater(alignment, sizeof(void*));
        void* block = allocate_from(allocator_, whole);
        failed_ = !block;
        if (failed_) return nullptr;
        *static_cast<void**>(block) = newest_;
        newest_ = block;
        bytes_ += whole;
        char* start = static_cast<char*>(block) + sizeof(void*);
        if (alone) return start + gap_to(start, alignment);
        free_ = start;
        left_ = whole - sizeof(void*);
    }
    char* start = free_ + gap_to(free_, alignment);
    left_ -= static_cast<size_t>(start + wanted - free_);
    free_ = start + wanted;
    return start;
}

Error fail(ErrorCode code, const char* text, const char* first, const char* second) {
    Error error;
    error.code = code;
    size_t length = 0;
    const auto add = [&](const char* piece, size_t most) {
        size_t size = lesser(std::strlen(piece), lesser(most, sizeof error.message - 1 - length));
        while (size && (piece[size] & 0xC0) == 0x80) --size;  // never half a character
        std::memcpy(error.message + length, piece, size);
        length += size;
    };
    for (const char* word = first; *text;) {
        const size_t plain = std::strcspn(text, "%");
        add(text, plain);
        text += plain;
        if (*text) {
            add(word, kLongestWord);
            word = second;
            ++text;
        }
    }
    return error;
}

Error damaged(const char* cause, const char* first, const char* second) {
    const Error inner = fail(ErrorCode::damaged, cause, first, second);
    return fail(ErrorCode::damaged, "The file is damaged: %. Export it again.", inner.message);
}

Error out_of_memory() { return fail(ErrorCode::out_of_memory, "There is not enough memory."); }

Digits::Digits(uint64_t number) : text() {
    char reversed[sizeof text];
    size_t size = 0;
    do {
        reversed[size++] = static_cast<char>('0' + number % 10);
    } while (number /= 10);
    for (size_t place = 0; place < size; ++place) text[place] = reversed[size - 1 - place];
}

}  // namespace blender_animator
