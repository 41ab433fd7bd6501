#include "npz.h"

#include <algorithm>

#include "../src/container.h"
#include "command.h"

namespace play {
namespace {

// Little-endian, in `Size` bytes.
template <int Size>
std::string field(size_t value) {
    std::string bytes;
    for (int place = 0; place < Size; ++place) bytes += static_cast<char>(value >> 8 * place);
    return bytes;
}

}  // namespace

void Npz::add(const std::string& name, const std::vector<std::string>& texts) {
    std::vector<std::u32string> wide;
    size_t width = 1;
    for (const std::string& text : texts) {
        wide.emplace_back();
        for (size_t place = 0; place < text.size();) wide.back() += static_cast<char32_t>(next_character(text, place));
        width = std::max(wide.back().size(), width);
    }
    std::u32string all;
    for (const std::u32string& text : wide) all.append(text).append(width - text.size(), 0);
    add(name, "<U" + std::to_string(width), "(" + std::to_string(texts.size()) + ",)", all.data(), 4 * all.size());
}

void Npz::add(const std::string& name, const std::vector<double>& numbers, const std::string& shape) {
    add(name, "<f8", shape, numbers.data(), sizeof(double) * numbers.size());
}

void Npz::add(const std::string& name, const std::string& type, const std::string& shape, const void* data,
              size_t size) {
    std::string header = "{'descr': '" + type + "', 'fortran_order': False, 'shape': " + shape + ", }";
    header.append(63 - (header.size() + 10) % 64, ' ') += '\n';
    std::string file = "\x93NUMPY" + field<2>(1) + field<2>(header.size()) + header;
    if (size) file.append(static_cast<const char*>(data), size);
    if (files_.size() + file.size() > 0xFFFF0000) throw Refusal{"The joints take over 4 GB. Give a shorter course."};
    const std::string path = name + ".npy", length = field<4>(file.size());
    // Version 2, no flags, stored, at the start of 1980.
    const std::string entry = field<2>(20) + field<4>(0) + field<4>(0x210000) +
                              field<4>(blender_animator::file::crc32(file.data(), file.size())) + length + length +
                              field<2>(path.size()) + field<2>(0);
    directory_ += "PK\1\2" + field<2>(20) + entry + std::string(10, '\0') + field<4>(files_.size()) + path;
    files_.append("PK\3\4" + entry + path).append(file);
    ++count_;
}

std::string Npz::bytes() const {
    return files_ + directory_ + "PK\5\6" + field<4>(0) + field<2>(count_) + field<2>(count_) +
           field<4>(directory_.size()) + field<4>(files_.size()) + field<2>(0);
}

}  // namespace play
