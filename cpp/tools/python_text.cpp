// Numbers and strings as Python reads and prints them.
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "command.h"

namespace play {
namespace {

std::string escape(char letter, int digits, uint32_t code) {
    char text[16];
    (void)std::snprintf(text, sizeof text, "\\%c%0*x", letter, digits, code);
    return text;
}

// Controls, spaces other than the plain one, and marks that take no room.
bool is_invisible(uint32_t code) {
    constexpr uint32_t kRanges[][2] = {{0, 0x1F},        {0x7F, 0xA0},     {0xAD, 0xAD},
                                       {0x2000, 0x200F}, {0x2028, 0x202F}, {0x205F, 0x206F},
                                       {0x3000, 0x3000}, {0xE000, 0xF8FF}, {0xFEFF, 0xFEFF}};
    for (const auto& range : kRanges) {
        if (code >= range[0] && code <= range[1]) return true;
    }
    return false;
}

// `other` gives the text of a character that has no short escape.
template <class Other>
std::string in_quotes(const std::string& text, char quote, const std::string& controls, Other other) {
    std::string result(1, quote);
    for (size_t place = 0; place < text.size();) {
        const size_t start = place, control = controls.find(text[place]);
        const uint32_t code = next_character(text, place);
        if (text[start] == quote || code == '\\') {
            result += {'\\', text[start]};
        } else if (control != std::string::npos) {
            result += {'\\', "nrtbf"[control]};
        } else {
            result += other(code, text.substr(start, place - start));
        }
    }
    return result + quote;
}

}  // namespace

uint32_t next_character(const std::string& text, size_t& place) {
    const uint32_t lead = static_cast<uint8_t>(text[place++]);
    int more = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : lead >= 0xC0 ? 1 : 0;
    uint32_t code = more ? lead & (0x3FU >> more) : lead;
    for (; more && place < text.size(); --more) code = code << 6 | (static_cast<uint8_t>(text[place++]) & 0x3FU);
    return code;
}

std::string utf8_of(uint32_t code) {
    const int more = code >= 0x10000 ? 3 : code >= 0x800 ? 2 : code >= 0x80 ? 1 : 0;
    std::string text(1, static_cast<char>((more ? 0xFF80U >> more : 0) | code >> 6 * more));
    for (int left = more - 1; left >= 0; --left) text += static_cast<char>(0x80 | (code >> 6 * left & 0x3F));
    return text;
}

std::string stripped(const std::string& text) {
    const char* spaces = " \t\n\r\v\f";
    const size_t first = text.find_first_not_of(spaces);
    return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(spaces) + 1 - first);
}

std::string lowered(std::string text) {
    for (char& letter : text) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    return text;
}

bool parse_number(const std::string& text, double& number) {
    std::string plain = stripped(text);
    const auto is_digit = [&](size_t place) { return plain[place] >= '0' && plain[place] <= '9'; };
    for (size_t place = 1; place < plain.size(); ++place) {
        if (plain[place] == '_' && is_digit(place - 1) && is_digit(place + 1)) plain.erase(place, 1);
    }
    char* end = nullptr;
    number = std::strtod(plain.c_str(), &end);
    return !plain.empty() && !*end && plain.find_first_of("xX(") == std::string::npos;
}

std::string formatted(const char* format, double number) {
    char text[400];
    (void)std::snprintf(text, sizeof text, format, number);
    return text;
}

std::string repr(double number) {
    const bool plain = number == 0 || (std::fabs(number) >= 1e-4 && std::fabs(number) < 1e16);
    char buffer[40];
    const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
    const std::string text(buffer, std::to_chars(buffer, buffer + sizeof buffer, number, format).ptr);
    return plain && text.find('.') == std::string::npos ? text + ".0" : text;
}

std::string repr(const std::string& text) {
    const bool doubled = text.find('\'') != std::string::npos && text.find('"') == std::string::npos;
    return in_quotes(text, doubled ? '"' : '\'', "\n\r\t", [](uint32_t code, const std::string& own) {
        return !is_invisible(code) ? own : code < 0x100 ? escape('x', 2, code) : escape('u', 4, code);
    });
}

std::string json(const std::string& text) {
    return in_quotes(text, '"', "\n\r\t\b\f", [](uint32_t code, const std::string& own) {
        if (code > 0xFFFF) return escape('u', 4, 0xD7C0 + (code >> 10)) + escape('u', 4, 0xDC00 + (code & 0x3FF));
        return code < 0x20 || code > 0x7E ? escape('u', 4, code) : own;
    });
}

}  // namespace play
