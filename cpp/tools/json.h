// Reads JSON, as Python's does. The tool builds wherever the library does, so it has no other to lean on.
#pragma once

#include <string>
#include <vector>

namespace play {

struct Json {
    enum class Kind { null, boolean, whole, real, text, list, object };

    bool is_number() const;
    bool is_point(size_t axes) const;
    std::string repr() const;

    Kind kind = Kind::null;
    double number = 0;
    std::string text;
    std::vector<Json> items;
    std::vector<std::string> keys;  // of an object's items
};

// In UTF-8, or in any encoding of Unicode that starts with its mark.
Json read_json(const std::string& path);

}  // namespace play
