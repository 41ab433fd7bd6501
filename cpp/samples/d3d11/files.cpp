#include "files.h"

#include <windows.h>

#include <fstream>
#include <stdexcept>
#include <utility>

namespace sample {
namespace {

namespace fs = std::filesystem;

// MinGW's last_write_time has only whole seconds.
uint64_t stamp_of(const fs::path& file) {
    WIN32_FILE_ATTRIBUTE_DATA data{};
    if (!GetFileAttributesExW(file.c_str(), GetFileExInfoStandard, &data)) return 0;
    return (uint64_t{data.ftLastWriteTime.dwHighDateTime} << 32 | data.ftLastWriteTime.dwLowDateTime) +
           data.nFileSizeLow;
}

}  // namespace

// It is closed again at once, since Windows lets nobody replace an open file.
std::vector<char> read_file(const fs::path& file) {
    std::error_code missing;
    const uintmax_t size = fs::file_size(file, missing);
    if (!missing && size > uintmax_t{1} << 30) throw std::runtime_error(file.u8string() + " is larger than 1 GiB.");
    std::vector<char> bytes(missing ? 0 : static_cast<size_t>(size));
    if (missing || !std::ifstream(file, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size))) {
        throw std::runtime_error("Can't read " + file.u8string() + ". Check that it is there.");
    }
    return bytes;
}

ExportFiles::ExportFiles(const fs::path& given) : file_(fs::absolute(given).lexically_normal()) {
    if (!fs::is_directory(file_)) return;
    if (!file_.has_filename()) file_ = file_.parent_path();
    file_ /= file_.filename() += ".character";
}

blender_animator::Character ExportFiles::read_character() {
    const std::vector<char> bytes = read_file(watched(file_));
    blender_animator::Character character;
    if (const auto error = character.load(bytes.data(), bytes.size())) {
        throw std::runtime_error(file_.u8string() + ": " + error.message);
    }
    return character;
}

fs::path ExportFiles::image(const char* name) {
    const fs::path folder = file_.parent_path(), bare = fs::u8path(name).filename();
    const fs::path exported = watched(folder.parent_path().parent_path() / "Textures" / folder.filename() / bare);
    return stamps_[exported] ? exported : watched(folder / bare);
}

bool ExportFiles::changed() {
    bool changing = false;
    for (auto& [file, stamp] : stamps_) {
        const uint64_t now = stamp_of(file);
        changing |= std::exchange(stamp, now) != now;
    }
    return std::exchange(settling_, changing) && !changing;
}

fs::path ExportFiles::watched(const fs::path& file) {
    stamps_[file] = stamp_of(file);
    return file;
}

}  // namespace sample
