// animator-play: runs a character with the C++ runtime, as `blender-animator` does with the Python one.
#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>

#include "command.h"

namespace play {
namespace {

namespace fs = std::filesystem;

constexpr uintmax_t kMostBytes = uintmax_t{1} << 30;

bool is_flag(const std::string& word) {
    const bool is_number = word.find_first_not_of("0123456789.", 1) == std::string::npos;
    return word.size() > 1 && word[0] == '-' && !is_number && (word[1] == '-' || word.find(' ') == std::string::npos);
}

std::string utf8_of(const fs::path& path) {
    const auto text = path.u8string();
    return {text.begin(), text.end()};
}

std::string runtime_file_in(const std::string& folder) {
    std::vector<std::string> found;
    const fs::path own = fs::weakly_canonical(fs::u8path(folder));
    for (const fs::directory_entry& entry : fs::directory_iterator(fs::u8path(folder))) {
        if (lowered(utf8_of(entry.path().extension())) != ".character") continue;
        if (lowered(utf8_of(entry.path().stem())) == lowered(utf8_of(own.filename()))) return utf8_of(entry.path());
        found.push_back(utf8_of(entry.path()));
    }
    if (found.size() == 1) return found[0];
    throw Refusal{folder + " holds " + (found.empty() ? "no .character file" : "several .character files") +
                  ". Give NAME.character, or the folder of an exported model, DIR/Models/NAME."};
}

void print_help(const Command& command) {
    std::printf("usage: animator-play %s MODEL [options]\n\n%s\n\n  %-24sNAME.character, or an export's folder\n",
                command.name, command.summary, "MODEL");
    for (const Flag& flag : command.flags) {
        std::printf("  %-24s%s\n", (std::string(flag.name) + " " + (flag.value ? flag.value : "")).c_str(), flag.help);
    }
}

void run_command(const std::vector<std::string>& words, Warnings& warnings) {
    const Command commands[] = {simulate_command(), drive_command()};
    const bool wants_help = !words.empty() && (words[0] == "-h" || words[0] == "--help");
    if (wants_help) std::puts("usage: animator-play COMMAND ...\n\nPlays a character with the C++ runtime.\n");
    for (const Command& command : commands) {
        if (wants_help) std::printf("  %-12s%s\n", command.name, command.summary);
        if (words.empty() || words[0] != command.name) continue;
        const Arguments arguments(command, {words.begin() + 1, words.end()});
        return arguments.wants_help ? print_help(command) : command.run(arguments, warnings);
    }
    if (wants_help) return;
    throw Refusal{(words.empty() ? "the following arguments are required: COMMAND"
                                 : "argument COMMAND: invalid choice: " + repr(words[0])) +
                  ". Run 'animator-play --help' to see what it takes."};
}

// Returns how many differ.
size_t tell(const Warnings& warnings) {
    size_t count = 0;
    for (auto warning = warnings.begin(); warning != warnings.end(); ++warning) {
        if (std::find(warnings.begin(), warning, *warning) != warning) continue;
        (void)std::fprintf(stderr, "warning: %s\n", warning->c_str());
        ++count;
    }
    return count;
}

template <class Letter>
int run(int count, Letter** given) {
    Warnings warnings;
    std::string cause;
    try {
        std::vector<std::string> words;
        for (int place = 1; place < count; ++place) words.push_back(utf8_of(given[place]));
        run_command(words, warnings);
    } catch (const Refusal& refusal) {
        cause = refusal.message;
    } catch (const std::exception& error) {
        cause = error.what();
    }
    if (!warnings.note.empty()) (void)std::fprintf(stderr, "%s\n", warnings.note.c_str());
    const size_t told = tell(warnings);
    if (!cause.empty()) {
        (void)std::fprintf(stderr, "error: %s\n", cause.c_str());
    } else if (told) {
        (void)std::fprintf(stderr, "Done, with %s warning%s.\n", std::to_string(told).c_str(), told > 1 ? "s" : "");
    }
    return cause.empty() ? 0 : 1;
}

}  // namespace

Arguments::Arguments(const Command& command, const std::vector<std::string>& words) : command_(command) {
    bool only_model = false, has_model = false;
    for (size_t place = 0; place < words.size() && !wants_help; ++place) {
        const std::string& word = words[place];
        if (only_model || !is_flag(word)) {
            if (has_model) refuse("unrecognized arguments: " + word);
            model = word;
            has_model = true;
        } else if (word == "--") {
            only_model = true;
        } else if (word == "-h" || std::string("--help").rfind(word, 0) == 0) {
            wants_help = true;
        } else {
            place +=
                take_flag(word, place + 1 < words.size() && !is_flag(words[place + 1]) ? &words[place + 1] : nullptr);
        }
    }
    std::string missing = has_model ? "" : ", MODEL";
    for (const Flag& flag : command.flags)
        missing += flag.required && !has(flag.name) ? std::string(", ") + flag.name : "";
    if (!missing.empty() && !wants_help) refuse("the following arguments are required: " + missing.substr(2));
}

size_t Arguments::take_flag(const std::string& word, const std::string* next) {
    const size_t equals = word.find('=');
    const Flag& flag = flag_starting(word.substr(0, equals));
    const bool follows = flag.value && equals == std::string::npos;
    if (follows && !next) refuse(std::string("argument ") + flag.name + ": expected one argument");
    if (!flag.value && equals != std::string::npos) refuse(std::string("argument ") + flag.name + ": takes no value");
    given_.emplace_back(&flag, follows ? *next : word.substr(equals + 1));
    return follows ? 1 : 0;
}

std::vector<std::string> Arguments::all(const char* flag) const {
    std::vector<std::string> values;
    for (const auto& [own, value] : given_) {
        if (std::string(flag) == own->name) values.push_back(value);
    }
    return values;
}

double Arguments::number(const char* flag, double otherwise, bool whole) const {
    for (const std::string& text : all(flag)) {
        if (!parse_number(text, otherwise) ||
            (whole && stripped(text).find_first_not_of("+-_0123456789") != std::string::npos)) {
            refuse(std::string("argument ") + flag + ": invalid " + (whole ? "int" : "float") +
                   " value: " + repr(text));
        }
    }
    return otherwise;
}

void Arguments::refuse(const std::string& cause) const {
    throw Refusal{cause + ". Run 'animator-play " + command_.name + " --help' to see what it takes."};
}

const Flag& Arguments::flag_starting(const std::string& start) const {
    std::vector<const Flag*> found;
    for (const Flag& flag : command_.flags) {
        if (start == flag.name) return flag;
        if (std::string(flag.name).rfind(start, 0) == 0) found.push_back(&flag);
    }
    if (found.size() != 1) refuse((found.empty() ? "unrecognized arguments: " : "ambiguous option: ") + start);
    return *found[0];
}

std::string read_file(const std::string& path) {
    std::error_code error;
    const uintmax_t size = fs::file_size(fs::u8path(path), error);
    if (error) throw Refusal{"Can't read " + path + ": " + error.message() + ". Check the path."};
    if (size > kMostBytes) throw Refusal{path + " is larger than 1 GiB. Check that it is the right file."};
    std::string bytes(static_cast<size_t>(size), '\0');
    if (!std::ifstream(fs::u8path(path), std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size))) {
        throw Refusal{"Can't read " + path + ". Check that you may open it."};
    }
    return bytes;
}

void write_file(const std::string& path, const std::string& bytes, Warnings& warnings) {
    const fs::path own = fs::u8path(path);
    std::error_code error;
    if (own.has_parent_path()) fs::create_directories(own.parent_path(), error);
    if (error) {
        throw Refusal{"Can't make the folder " + utf8_of(own.parent_path()) + ": " + error.message() +
                      ". Choose another place."};
    }
    const std::string old = fs::is_regular_file(own) ? read_file(path) : "";
    for (int number = 1; !old.empty() && old != bytes; ++number) {
        const std::string copy = path + (number > 1 ? "." + std::to_string(number) : "") + ".bak";
        if (!fs::exists(fs::symlink_status(fs::u8path(copy)))) {
            fs::copy_file(own, fs::u8path(copy));
        } else if (!fs::is_regular_file(fs::symlink_status(fs::u8path(copy))) || read_file(copy) != old) {
            continue;
        }
        warnings.push_back(utf8_of(own.filename()) + " was already there, so the old one is kept as " + copy + ".");
        break;
    }
    std::ofstream file(own, std::ios::binary);
    if (!file.write(bytes.data(), static_cast<std::streamsize>(bytes.size())).flush()) {
        throw Refusal{"Can't write " + path + ": " + std::generic_category().message(errno) +
                      ". Choose another --out."};
    }
}

blender_animator::Character load_character(const std::string& model) {
    fs::path given = fs::u8path(model);
    if (lowered(utf8_of(given.extension())) == ".mesh") given.replace_extension(".character");
    const std::string path = fs::is_directory(fs::u8path(model)) ? runtime_file_in(model) : utf8_of(given);
    const std::string bytes = read_file(path);
    blender_animator::Character character;
    if (const auto error = character.load(bytes.data(), bytes.size())) throw Refusal{path + ": " + error.message};
    return character;
}

}  // namespace play

#ifdef _WIN32
int wmain(int count, wchar_t** words) { return play::run(count, words); }
#else
int main(int count, char** words) { return play::run(count, words); }
#endif
