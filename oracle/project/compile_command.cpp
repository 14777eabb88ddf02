#include <algorithm>

#include "oracle/project/build.h"
#include "oracle/toolchain/nvcc_options.h"
#include "support/text.h"

namespace cushrink {
namespace {

using Words = std::vector<std::string>;
using Role = NvccOption::Role;

// Those of a host compiler that can change what the program does.
bool matters_on_host(std::string_view flag) {
  static constexpr std::string_view kept_flags[] = {
      "-fopenmp",        "-pthread",     "-ffast-math", "-fwrapv", "-fno-strict-aliasing",
      "-funsigned-char", "-fpermissive", "-mfma"};
  return std::ranges::find(kept_flags, flag) != std::end(kept_flags) || flag.starts_with("-march=") ||
         flag.starts_with("-mavx") || flag.starts_with("-msse");
}

// The nearest standard that nvcc takes, of a host compiler's such as gnu++23. One of C has none.
std::optional<std::string> nvcc_standard(const std::string& standard) {
  if (!contains_any(standard, {"++"})) return {};
  const std::string year = standard.substr(standard.find("++") + 2);
  if (year.starts_with('2')) return "c++20";
  return "c++" + (year == "0x" ? "11" : year == "1y" ? "14" : year == "1z" ? "17" : year);
}

bool changes_program(const NvccFlag& flag) {
  return (flag.is(Role::program) || flag.is(Role::device) || flag.is(Role::nvcc_device)) &&
         !flag.is("--generate-line-info");
}

void take_value(CompileCommand& command, const NvccFlag& flag, const std::string& value, const fs::path& folder) {
  Unit& unit = command.unit;
  const fs::path path = (folder / value).lexically_normal();
  if (flag.is("--include-path")) {
    unit.include_folders.push_back(path);
  } else if (flag.is("--pre-include")) {
    unit.first_includes.push_back(path);
  } else if (flag.is("--system-include")) {
    unit.system_folders.push_back(path);
  } else if (flag.is("--define-macro")) {
    unit.definitions.push_back(value);
  } else if (flag.is("--undefine-macro")) {
    std::erase_if(unit.definitions,
                  [&](const std::string& known) { return known.substr(0, known.find('=')) == value; });
  } else if (flag.is("--library")) {
    command.libraries.push_back("-l" + value);
  } else if (flag.is("--library-path")) {
    command.libraries.push_back("-L" + path.string());
  } else if (flag.is("--output-file")) {
    command.output = path;
  } else if (flag.is("--output-directory")) {
    command.output_folder = path;
  } else if (flag.is("--compiler-options")) {
    for (const std::string& word : shell_split(value))
      if (matters_on_host(word)) unit.flags.push_back("-Xcompiler=" + word);
  } else if (flag.is("--std")) {
    if (const auto standard = nvcc_standard(value)) unit.flags.push_back("-std=" + *standard);
  } else if (flag.is("--optimize")) {
    if (value.size() == 1 && std::isdigit(value[0]) != 0) unit.flags.push_back("-O" + value);
  } else if (changes_program(flag)) {
    unit.flags.push_back(spell_flag(flag.option->name, value));
  }
}

void take_switch(CompileCommand& command, const NvccFlag& flag) {
  if (flag.is("--device-c")) command.unit.flags.emplace_back("-rdc=true");
  if (flag.is(Role::phase)) command.links = false;
  if (!changes_program(flag)) return;
  const NvccOption& option = *flag.option;
  command.unit.flags.emplace_back(option.name.substr(1) == option.short_name ? option.name : option.short_name);
}

}  // namespace

CompileCommand parse_compile_command(Words words, const fs::path& folder, bool for_nvcc) {
  const Driver driver = for_nvcc ? Driver::nvcc : Driver::host;
  words = with_option_files(words, folder, driver);
  for (std::string& word : words)
    if (word.starts_with("-iquote")) word.replace(0, std::string_view("-iquote").size(), "-I");
  CompileCommand command{.unit = {.architectures = named_architectures(words)}, .output_folder = folder};
  for (const NvccFlag& flag : parse_flags(words, driver)) {
    const std::string& word = flag.words.front();
    if (!word.starts_with('-')) command.inputs.push_back((folder / word).lexically_normal());
    if (matters_on_host(word)) command.unit.flags.push_back("-Xcompiler=" + word);
    if (flag.option && flag.option->takes == NvccOption::Takes::nothing) take_switch(command, flag);
    for (const std::string& value : flag.values) take_value(command, flag, value, folder);
  }
  const auto is_for_lto = [](const std::string& code) { return code.starts_with("lto_"); };
  if (std::ranges::any_of(command.unit.architectures, is_for_lto)) command.unit.flags.emplace_back("-dlto");
  return command;
}

bool is_source_file(const fs::path& path) {
  static constexpr std::string_view suffixes[] = {".cu", ".cpp", ".cc", ".cxx", ".c++", ".C", ".c"};
  return std::ranges::find(suffixes, path.extension().string()) != std::end(suffixes);
}

bool is_nvcc(const std::string& compiler) { return fs::path(compiler).filename() == "nvcc"; }

}  // namespace cushrink
