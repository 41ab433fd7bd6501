#include "json.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "command.h"

namespace play {
namespace {

using Kind = Json::Kind;
using namespace std::string_view_literals;

constexpr size_t kMostBytes = size_t{32} << 20;
constexpr int kDeepest = 100;

// Windows PowerShell writes UTF-16. No sound course has a character that takes two of its units.
std::string as_utf8(const std::string& bytes) {
    for (const std::string_view mark : {"\xFF\xFE\0\0"sv, "\0\0\xFE\xFF"sv, "\xFF\xFE"sv, "\xFE\xFF"sv}) {
        if (bytes.compare(0, mark.size(), mark) != 0) continue;
        std::string text;
        for (size_t place = mark.size(); place + mark.size() <= bytes.size(); place += mark.size()) {
            uint32_t code = 0;
            for (size_t byte = 0; byte < mark.size(); ++byte) {
                code = code << 8 |
                       static_cast<uint8_t>(bytes[place + (mark[0] == '\xFF' ? mark.size() - 1 - byte : byte)]);
            }
            text += utf8_of(code);
        }
        return text;
    }
    return bytes.rfind("\xEF\xBB\xBF", 0) == 0 ? bytes.substr(3) : bytes;
}

class Parser {
public:
    Parser(const std::string& text, const std::string& path) : text_(text), path_(path) {}

    Json whole() {
        Json json = value(0);
        skip(" \t\r\n");
        if (place_ < text_.size()) refuse_here("Extra data");
        return json;
    }

private:
    [[noreturn]] void refuse(const std::string& cause) const {
        throw Refusal{path_ + " is not valid JSON: " + cause + ". Correct it, or export it again."};
    }

    [[noreturn]] void refuse_here(const std::string& cause) const {
        const std::string before = text_.substr(0, place_);
        refuse(cause + ": line " + std::to_string(1 + std::count(before.begin(), before.end(), '\n')) + " column " +
               std::to_string(place_ - before.rfind('\n')) + " (char " + std::to_string(place_) + ")");
    }

    // Returns whether there were any.
    bool skip(const char* letters) {
        const size_t start = place_;
        place_ = std::min(text_.find_first_not_of(letters, place_), text_.size());
        return place_ > start;
    }

    bool take(std::string_view word) {
        const bool there = text_.compare(place_, word.size(), word) == 0;
        place_ += there ? word.size() : 0;
        return there;
    }

    bool take_next(std::string_view word) {
        skip(" \t\r\n");
        return take(word);
    }

    std::string string() {
        std::string text;
        while (!take("\"")) {
            if (static_cast<uint8_t>(text_[place_]) < ' ') refuse_here("Unterminated string");
            if (take("\\u")) {
                const std::string digits = text_.substr(place_, 4);
                if (std::strspn(digits.c_str(), "0123456789abcdefABCDEF") != 4) refuse_here("Invalid \\uXXXX escape");
                text += utf8_of(static_cast<uint32_t>(std::stoul(digits, nullptr, 16)));
                place_ += 4;
            } else if (take("\\")) {
                const size_t which = "\"\\/bfnrt"sv.find(text_[place_]);
                if (which == std::string::npos) refuse_here("Invalid \\escape");
                text += "\"\\/\b\f\n\r\t"[which];
                ++place_;
            } else {
                text += text_[place_++];
            }
        }
        return text;
    }

    Json number() {
        constexpr const char* kDigits = "0123456789";
        const size_t start = place_;
        Json json;
        take("-");
        if (!take("0") && !skip(kDigits) && !take("Infinity") && !take("NaN")) {
            place_ = start;
            refuse_here("Expecting value");
        }
        size_t end = place_;
        json.kind = Kind::whole;
        if (take(".") && skip(kDigits)) end = place_, json.kind = Kind::real;
        place_ = end;
        if (take("e") || take("E")) {
            if (!take("-")) take("+");
            if (skip(kDigits)) end = place_, json.kind = Kind::real;
        }
        place_ = end;
        json.text = text_.substr(start, end - start);
        json.number = std::strtod(json.text.c_str(), nullptr);
        if (!std::isfinite(json.number)) refuse(json.text + " is not a finite number");
        return json;
    }

    void add_member(Json& object, int depth) {
        if (!take_next("\"")) refuse_here("Expecting property name enclosed in double quotes");
        const std::string key = string();
        if (!take_next(":")) refuse_here("Expecting ':' delimiter");
        Json item = value(depth);
        // Nothing that is read has this many keys, and looking for repeats among them would be slow.
        if (object.keys.size() > 1000) refuse_here("Too many keys");
        const auto place =
            static_cast<size_t>(std::find(object.keys.begin(), object.keys.end(), key) - object.keys.begin());
        if (place == object.keys.size()) {
            object.keys.push_back(key);
            object.items.push_back(std::move(item));
        } else if (object.items[place].repr() != item.repr()) {
            refuse("'" + key + "' is given twice, with different values");
        }
    }

    Json value(int depth) {
        Json json;
        if (depth > kDeepest) refuse_here("Nested too deeply");
        if (take_next("null")) return json;
        if (const bool truth = take("true"); truth || take("false")) {
            json.kind = Kind::boolean;
            json.number = truth;
        } else if (take("\"")) {
            json.kind = Kind::text;
            json.text = string();
        } else if (const bool list = take("["); list || take("{")) {
            json.kind = list ? Kind::list : Kind::object;
            while (!take_next(list ? "]" : "}")) {
                if (!json.items.empty() && !take(",")) refuse_here("Expecting ',' delimiter");
                list ? json.items.push_back(value(depth + 1)) : add_member(json, depth + 1);
            }
        } else {
            return number();
        }
        return json;
    }

    const std::string &text_, &path_;
    size_t place_ = 0;
};

}  // namespace

bool Json::is_number() const { return (kind == Kind::whole || kind == Kind::real) && std::fabs(number) < 1e100; }

bool Json::is_point(size_t axes) const {
    return kind == Kind::list && items.size() == axes &&
           std::all_of(items.begin(), items.end(), [](const Json& item) { return item.is_number(); });
}

std::string Json::repr() const {
    if (kind == Kind::null) return "None";
    if (kind == Kind::boolean) return number != 0 ? "True" : "False";
    if (kind == Kind::whole) return text;
    if (kind == Kind::real) return play::repr(number);
    if (kind == Kind::text) return play::repr(text);
    std::string inside;
    for (size_t place = 0; place < items.size(); ++place) {
        inside += (place ? ", " : "") + (keys.empty() ? "" : play::repr(keys[place]) + ": ") + items[place].repr();
    }
    return kind == Kind::list ? "[" + inside + "]" : "{" + inside + "}";
}

Json read_json(const std::string& path) {
    const std::string bytes = read_file(path);
    if (bytes.empty()) throw Refusal{path + " is empty. Export or download it again."};
    if (bytes.size() > kMostBytes) throw Refusal{path + " is larger than 32 MiB. Check that it is the right file."};
    return Parser(as_utf8(bytes), path).whole();
}

}  // namespace play
