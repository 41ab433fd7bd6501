// Finds an export's files, and notices when Blender writes them again.
#pragma once

#include <blender_animator/animator.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <vector>

namespace sample {

std::vector<char> read_file(const std::filesystem::path& file);

class ExportFiles {
public:
    explicit ExportFiles(const std::filesystem::path& given);  // NAME.character, or its folder

    blender_animator::Character read_character();
    std::filesystem::path image(const char* name);

    // True once, when a file that was asked for has changed and then stayed the same since the call before.
    bool changed();

private:
    std::filesystem::path watched(const std::filesystem::path& file);

    std::filesystem::path file_;
    std::map<std::filesystem::path, uint64_t> stamps_;
    bool settling_ = false;
};

}  // namespace sample
