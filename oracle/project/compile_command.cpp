#include <algorithm>

#include "oracle/project/build.h"
#include "support/text.h"

namespace cushrink {
namespace {

using Words = std::vector<std::string>;

enum class Role {
  dropped,
  kept,
  kept_path,
  include_folder,
  first_include,
  definition,
  undefinition,
  library,
  library_folder,
  output,
  host
};

// An option with a value, which follows as the next word, after `=`, or straight after a one-letter name.
struct Option {
  std::string_view name;
  std::string_view long_name;
  Role role;
};

constexpr Option known_options[] = {
    {"-I", "--include-path", Role::include_folder},
    {"-iquote", "-iquote", Role::include_folder},
    {"-isystem", "--system-include", Role::kept_path},
    {"-include", "--pre-include", Role::first_include},
    {"-D", "--define-macro", Role::definition},
    {"-U", "--undefine-macro", Role::undefinition},
    {"-l", "--library", Role::library},
    {"-L", "--library-path", Role::library_folder},
    {"-o", "--output-file", Role::output},
    {"-Xcompiler", "--compiler-options", Role::host},
    {"-std", "--std", Role::kept},
    {"-ccbin", "--compiler-bindir", Role::kept},
    {"-Xptxas", "--ptxas-options", Role::kept},
    {"-Xcicc", "--cicc-options", Role::kept},
    {"-rdc", "--relocatable-device-code", Role::kept},
    {"-maxrregcount", "--maxrregcount", Role::kept},
    {"-fmad", "--fmad", Role::kept},
    {"-ftz", "--ftz", Role::kept},
    {"-prec-div", "--prec-div", Role::kept},
    {"-prec-sqrt", "--prec-sqrt", Role::kept},
    {"-dopt", "--dopt", Role::kept},
    {"-default-stream", "--default-stream", Role::kept},
    {"-MF", "--dependency-output", Role::dropped},
    {"-MT", "--dependency-target-name", Role::dropped},
    {"-Xlinker", "--linker-options", Role::dropped},
    {"-Xcudafe", "-Xcudafe", Role::dropped},
};

constexpr std::string_view nvcc_switches[] = {"use_fast_math",
                                              "extended-lambda",
                                              "expt-extended-lambda",
                                              "expt-relaxed-constexpr",
                                              "restrict",
                                              "extra-device-vectorization",
                                              "allow-unsupported-compiler"};

// Those of a host compiler that can change what the program does.
bool matters_on_host(std::string_view flag) {
  static constexpr std::string_view kept_flags[] = {
      "-fopenmp",        "-pthread",     "-ffast-math", "-fwrapv", "-fno-strict-aliasing",
      "-funsigned-char", "-fpermissive", "-mfma"};
  return std::ranges::find(kept_flags, flag) != std::end(kept_flags) || flag.starts_with("-march=") ||
         flag.starts_with("-mavx") || flag.starts_with("-msse");
}

Words with_option_files(const Words& words, const fs::path& folder) {
  Words all;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const bool names_file = (words[i] == "--options-file" || words[i] == "-optf") && i + 1 < words.size();
    const fs::path file = folder / (names_file ? words[++i] : words[i].substr(words[i].starts_with('@')));
    const bool expand = (names_file || words[i].starts_with('@')) && fs::is_regular_file(file);
    const Words more = expand ? shell_split(read_file(file)) : Words{words[i]};
    all.insert(all.end(), more.begin(), more.end());
  }
  return all;
}

// Moves `at` to the word that holds the value.
std::optional<std::string> value_of(const Option& option, const Words& words, std::size_t& at) {
  const std::string& word = words[at];
  for (const std::string_view name : {option.name, option.long_name}) {
    if (!word.starts_with(name)) continue;
    if (word == name) return at + 1 < words.size() ? std::optional(words[++at]) : std::nullopt;
    if (word[name.size()] == '=') return word.substr(name.size() + 1);
    if (name.size() == 2 || name == "-isystem") return word.substr(name.size());
  }
  return {};
}

void take_option(CompileCommand& command, const Option& option, std::string value, const fs::path& folder) {
  Unit& unit = command.unit;
  const fs::path path = (folder / value).lexically_normal();
  if (option.name == "-std" && !contains_any(value, {"++"})) return;
  if (option.name == "-std") value = "c" + value.substr(value.find("++"));
  switch (option.role) {
    case Role::dropped:
      break;
    case Role::kept:
      unit.flags.push_back(std::string(option.name) + "=" + value);
      break;
    case Role::kept_path:
      unit.flags.push_back(std::string(option.name) + "=" + path.string());
      break;
    case Role::include_folder:
      unit.include_folders.push_back(path);
      break;
    case Role::first_include:
      unit.first_includes.push_back(path);
      break;
    case Role::definition:
      unit.definitions.push_back(value);
      break;
    case Role::undefinition:
      std::erase_if(unit.definitions,
                    [&](const std::string& known) { return known.substr(0, known.find('=')) == value; });
      break;
    case Role::library:
      command.libraries.push_back("-l" + value);
      break;
    case Role::library_folder:
      command.libraries.push_back("-L" + path.string());
      break;
    case Role::output:
      command.output = path;
      break;
    case Role::host:
      std::ranges::replace(value, ',', ' ');
      for (const std::string& flag : shell_split(value))
        if (matters_on_host(flag)) unit.flags.push_back("-Xcompiler=" + flag);
      break;
  }
}

// False if the word is not one that stands alone.
bool take_switch(CompileCommand& command, const std::string& word, bool for_nvcc) {
  const std::string_view bare = std::string_view(word).substr(word.starts_with("--") ? 2 : 1);
  std::vector<std::string>& flags = command.unit.flags;
  if (for_nvcc && (bare == "dc" || bare == "device-c")) flags.emplace_back("-rdc=true");
  if (word == "-c" || bare == "compile" || bare == "dc" || bare == "device-c" || bare == "dlink" || word == "-E" ||
      word == "-M") {
    command.links = false;
  } else if (matters_on_host(word)) {
    flags.push_back("-Xcompiler=" + word);
  } else if (word == "-G" || bare == "device-debug") {
    flags.emplace_back("-G");
  } else if (word == "-g" || (word.size() == 3 && word.starts_with("-O") && std::isdigit(word[2]) != 0)) {
    flags.push_back(word);
  } else if (for_nvcc && std::ranges::find(nvcc_switches, bare) != std::end(nvcc_switches)) {
    flags.push_back("--" + std::string(bare));
  } else {
    return false;
  }
  return true;
}

}  // namespace

CompileCommand parse_compile_command(Words words, const fs::path& folder, bool for_nvcc) {
  words = with_option_files(words, folder);
  CompileCommand command;
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (!words[at].starts_with('-')) {
      command.inputs.push_back((folder / words[at]).lexically_normal());
    } else if (!take_switch(command, words[at], for_nvcc)) {
      for (const Option& option : known_options) {
        const std::optional<std::string> value = value_of(option, words, at);
        if (!value) continue;
        const bool is_list = for_nvcc && (option.role == Role::include_folder || option.role == Role::library ||
                                          option.role == Role::library_folder);
        for (const std::string_view item : pieces_of(*value, is_list ? ',' : '\0'))
          take_option(command, option, std::string(item), folder);
        break;
      }
    }
  }
  return command;
}

bool is_source_file(const fs::path& path) {
  static constexpr std::string_view suffixes[] = {".cu", ".cpp", ".cc", ".cxx", ".c++", ".C", ".c"};
  return std::ranges::find(suffixes, path.extension().string()) != std::end(suffixes);
}

bool is_nvcc(const std::string& compiler) { return fs::path(compiler).filename() == "nvcc"; }

}  // namespace cushrink
