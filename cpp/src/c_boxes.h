// What the C API's opaque types are.
#pragma once

#include "../include/blender_animator/c_api.h"
#include "character.h"

namespace blender_animator::detail {

// An object of the C++ API, on the heap of its character, or a view of one in another box.
template <class T>
struct Boxed {
    T own;
    Allocator allocator;
    T& object = own;
};

// Between a struct of one API and its twin in the other.
template <class To, class From>
To twin(const From& from) {
    static_assert(sizeof(To) == sizeof(From));
    To to{};
    std::memcpy(static_cast<void*>(&to), &from, sizeof to);
    return to;
}

// Returns whether all went well.
inline bool pass_on(const Error& error, ba_error* out) {
    if (out) *out = twin<ba_error>(error);
    return !error;
}

template <class Box>
void destroy_box(Box* box) {
    if (!box) return;
    const Allocator allocator = box->allocator;
    box->~Box();
    release_to(allocator, box);
}

// `fill` makes the object in the box, or returns an error.
template <class Box, class Fill>
Box* make_box(const Allocator& allocator, ba_error* error, Fill fill) {
    void* memory = allocate_from(allocator, sizeof(Box));
    Box* box = memory ? new (memory) Box{{{}, allocator}} : nullptr;
    if (pass_on(box ? fill(box->object) : out_of_memory(), error)) return box;
    destroy_box(box);
    return nullptr;
}

}  // namespace blender_animator::detail

struct ba_character : blender_animator::detail::Boxed<blender_animator::Character> {};
struct ba_workspace : blender_animator::detail::Boxed<blender_animator::Workspace> {};
struct ba_animator : blender_animator::detail::Boxed<blender_animator::Animator> {
    ba_ground_query query = nullptr;
    void* context = nullptr;
};

namespace blender_animator::detail {

inline Workspace* opened(ba_workspace* workspace) { return workspace ? &workspace->object : nullptr; }

// Calls `step` with a handler of the C++ API that stands for one of the C API.
template <class Step>
bool with_handler(ba_event_handler handler, void* context, Step step) {
    const auto forward = [&](const Event& event) {
        const auto own = twin<ba_event>(event);
        handler(&own, context);
    };
    return step(handler ? EventHandler(forward) : EventHandler());
}

}  // namespace blender_animator::detail
