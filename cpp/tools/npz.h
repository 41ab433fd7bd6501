// NumPy's archive of named arrays, uncompressed.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace play {

class Npz {
public:
    void add(const std::string& name, const std::vector<std::string>& texts);
    // `shape` is a tuple, as Python writes it.
    void add(const std::string& name, const std::vector<double>& numbers, const std::string& shape);
    std::string bytes() const;

private:
    void add(const std::string& name, const std::string& type, const std::string& shape, const void* data, size_t size);

    std::string files_, directory_;
    uint16_t count_ = 0;
};

}  // namespace play
