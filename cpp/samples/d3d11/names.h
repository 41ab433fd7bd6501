// A game knows its character's names and looks them up. The sample opens anybody's, so it has to guess.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>

#include "maths.h"

namespace sample {

// The handle with the shortest name that has one of these words, the first word first. Only letters count, in lower
// case, and ^ and $ stand for the name's ends.
template <class Handle, class Owner>
Handle guess(const Owner& owner, uint32_t count, std::initializer_list<const char*> words) {
    for (const char* word : words) {
        Handle best;
        size_t shortest = SIZE_MAX;
        for (Handle handle{0}; handle.index < static_cast<int32_t>(count); ++handle.index) {
            std::string letters = "^";
            for (const char* at = owner.name(handle); *at; ++at) {
                const char lower = static_cast<char>(*at | 0x20);
                if (lower >= 'a' && lower <= 'z') letters += lower;
            }
            if ((letters += '$').find(word) == std::string::npos || letters.size() >= shortest) continue;
            best = handle;
            shortest = letters.size();
        }
        if (best) return best;
    }
    return {};
}

inline Parameter guess_parameter(const Animator& animator, const char* word) {
    return guess<Parameter>(animator, animator.parameter_count(), {word});
}

inline State guess_state(const Animator& animator, std::initializer_list<const char*> words) {
    return guess<State>(animator, animator.state_count(), words);
}

}  // namespace sample
