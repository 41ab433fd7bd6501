// What the commands of animator-play share. They take the flags of the Python ones, and refuse as those do.
#pragma once

#include <string>
#include <vector>

#include <blender_animator/animator.h>

namespace play {

// Printed after "error: ", with exit code 1.
struct Refusal {
    std::string message;
};

// Printed once each, when the command ends.
struct Warnings : std::vector<std::string> {
    std::string note;  // what it did
};

struct Flag {
    const char* name;
    const char* value;  // what it takes, or null for a switch
    const char* help;
    bool required = false;
};

class Arguments;

struct Command {
    const char* name;
    const char* summary;
    std::vector<Flag> flags;
    void (*run)(const Arguments& arguments, Warnings& warnings);
};

// MODEL and flags, read as Python's argparse reads them.
class Arguments {
public:
    Arguments(const Command& command, const std::vector<std::string>& words);

    std::vector<std::string> all(const char* flag) const;
    bool has(const char* flag) const { return !all(flag).empty(); }
    double number(const char* flag, double otherwise, bool whole = false) const;

    std::string model;
    bool wants_help = false;

private:
    // Returns how many more words it took.
    size_t take_flag(const std::string& word, const std::string* next);
    [[noreturn]] void refuse(const std::string& cause) const;
    const Flag& flag_starting(const std::string& start) const;

    const Command& command_;
    std::vector<std::pair<const Flag*, std::string>> given_;
};

Command simulate_command();
Command drive_command();

// Paths are UTF-8.
std::string read_file(const std::string& path);
// From NAME.character, or from the folder that holds it.
blender_animator::Character load_character(const std::string& model);

// The file is replaced, and what it held is kept as NAME.bak.
void write_file(const std::string& path, const std::string& bytes, Warnings& warnings);

// Between UTF-8 and Unicode's numbers.
uint32_t next_character(const std::string& text, size_t& place);
std::string utf8_of(uint32_t code);

// As Python's float(), repr() and json.dumps().
bool parse_number(const std::string& text, double& number);
std::string repr(double number);
std::string repr(const std::string& text);
std::string json(const std::string& text);
std::string formatted(const char* format, double number);
std::string lowered(std::string text);
std::string stripped(const std::string& text);

}  // namespace play
