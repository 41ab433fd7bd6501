// What every source file needs: lists, memory, errors and a little maths.
#pragma once

#include <cmath>
#include <cstring>
#include <limits>
#include <new>

#include "../include/blender_animator/types.h"

// The clock's compensated sums and the checks for NaN don't survive fast maths.
#if defined(_MSC_VER) && !defined(__clang__)
#pragma float_control(precise, on)
#pragma warning(disable : 4324)  // padding for alignment is meant
#elif defined(__FAST_MATH__)
#error "Compile Blender Animator's sources without -ffast-math."
#endif

#if defined(__GNUC__)
#define BA_INLINE inline __attribute__((always_inline))
#else
#define BA_INLINE __forceinline
#endif

namespace blender_animator {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kPi = 3.14159265358979323846;
constexpr int32_t kNone = -1;

using String = const char*;

template <class T>
struct List {
    const T* items;
    size_t count;

    template <class Index>
    const T& operator[](Index index) const {
        return items[index];
    }
    const T* begin() const { return items; }
    const T* end() const { return items + count; }
    uint32_t size() const { return static_cast<uint32_t>(count); }
    bool empty() const { return count == 0; }
    bool has(int64_t index) const { return static_cast<uint64_t>(index) < count; }
};

// A list of one item or none.
template <class T>
struct Optional {
    const T* item;
    size_t count;

    explicit operator bool() const { return count != 0; }
    const T& operator*() const { return *item; }
    const T* operator->() const { return item; }
};

template <class T, size_t Columns>
struct Row {
    T values[Columns];

    template <class Index>
    const T& operator[](Index index) const {
        return values[index];
    }
};

// The place of the item with this name, or kNone.
template <class T>
int32_t find_name(List<T> items, const char* name) {
    for (uint32_t place = 0; name && place < items.size(); ++place) {
        if (std::strcmp(items[place].name, name) == 0) return static_cast<int32_t>(place);
    }
    return kNone;
}

// Zeroed, or null.
void* allocate_from(const Allocator& allocator, size_t bytes);
void release_to(const Allocator& allocator, void* memory);

// Zeroed memory that is all released together.
class Arena {
public:
    explicit Arena(const Allocator& allocator) : allocator_(allocator) {}
    Arena(Arena&& other) noexcept;
    Arena& operator=(Arena&&) = delete;
    ~Arena();

    // Aligned to a cache line if it fills one. Null once anything has failed.
    void* allocate(uint64_t count, size_t size);

    // For types that zero bytes initialise.
    template <class T>
    T* make(uint64_t count) {
        return static_cast<T*>(allocate(count, sizeof(T)));
    }

    bool failed() const { return failed_; }
    size_t bytes() const { return bytes_; }
    const Allocator& allocator() const { return allocator_; }

private:
    Allocator allocator_;
    void* newest_ = nullptr;  // each block starts with a pointer to the one before
    char* free_ = nullptr;
    size_t left_ = 0, bytes_ = 0;
    bool failed_ = false;
};

// An object that lives in its own member `arena`.
template <class T>
T* make_with_arena(const Allocator& allocator) {
    Arena arena(allocator);
    void* memory = arena.allocate(1, sizeof(T));
    return memory ? new (memory) T(static_cast<Arena&&>(arena)) : nullptr;
}

template <class T>
void destroy_with_arena(T* object) {
    if (!object) return;
    const Arena arena(static_cast<Arena&&>(object->arena));
    object->~T();
}

// Each "%" in the text stands for the next of the two words.
Error fail(ErrorCode code, const char* text, const char* first = "", const char* second = "");
Error damaged(const char* cause, const char* first = "", const char* second = "");
Error out_of_memory();

// A number as a word for a message.
struct Digits {
    explicit Digits(uint64_t number);
    char text[24];
};

// These give the second argument if either is NaN, so `lesser(greater(x, low), high)` is always within its bounds.
template <class T>
constexpr T lesser(T a, T b) {
    return a < b ? a : b;
}

template <class T>
constexpr T greater(T a, T b) {
    return a > b ? a : b;
}

template <class T>
constexpr T clamped(T value, T low, T high) {
    return lesser(greater(value, low), high);
}

template <class T>
void exchange(T& a, T& b) {
    const T was = a;
    a = b;
    b = was;
}

// std::floor is a call on x86 before SSE4.1.
inline double floor_of(double value) {
#if defined(__SSE4_1__) || defined(__AVX__) || defined(__aarch64__) || defined(_M_ARM64)
    return std::floor(value);
#else
    if (!(std::fabs(value) < 4e15)) return value;
    const auto whole = static_cast<double>(static_cast<int64_t>(value));
    return whole - static_cast<double>(whole > value);
#endif
}

}  // namespace blender_animator
