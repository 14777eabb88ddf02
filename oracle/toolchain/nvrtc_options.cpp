#include "oracle/toolchain/nvrtc_options.h"

#include <array>
#include <sstream>
#include <string_view>

namespace cushrink::launch {
namespace {

struct Option {
  enum class Use { plain, value, list, ignored_value, missing };

  std::string_view name;
  std::string_view long_name;
  Use use = Use::plain;
  std::string_view nvrtc_name = long_name;
};

using enum Option::Use;

constexpr std::array<Option, 23> known_options{{
    {"-G", "--device-debug"},
    {"-lineinfo", "--generate-line-info"},
    {"-use_fast_math", "--use_fast_math"},
    {"-restrict", "--restrict"},
    {"-extra-device-vectorization", "--extra-device-vectorization"},
    {"-dopt", "--dopt", value},
    {"-std", "--std", value},
    {"-fmad", "--fmad", value},
    {"-ftz", "--ftz", value},
    {"-prec-div", "--prec-div", value},
    {"-prec-sqrt", "--prec-sqrt", value},
    {"-maxrregcount", "--maxrregcount", value},
    {"-Ofc", "--Ofast-compile", value},
    {"-D", "--define-macro", list},
    {"-U", "--undefine-macro", list},
    {"-I", "--include-path", list},
    {"-isystem", "--system-include", list, "--include-path"},
    {"-include", "--pre-include", list},
    {"-Xptxas", "--ptxas-options", list},
    {"-Xcompiler", "--compiler-options", ignored_value},
    {"-Xlinker", "--linker-options", ignored_value},
    {"-Xcicc", "--cicc-options", missing},
    {"-optf", "--options-file", missing},
}};

// What follows the option's name in the flag, if the flag is that option.
std::optional<std::string> attached_value(const std::string& flag, const Option& option) {
  for (const std::string_view name : {option.name, option.long_name}) {
    if (!flag.starts_with(name)) continue;
    if (flag == name) return "";
    if (flag[name.size()] == '=') return flag.substr(name.size() + 1);
    if (name.size() == 2 && option.use != plain) return flag.substr(2);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::vector<std::string>> nvrtc_options(const std::vector<std::string>& nvcc_flags) {
  std::vector<std::string> options;
  for (std::size_t at = 0; at < nvcc_flags.size(); at++) {
    for (const Option& option : known_options) {
      std::optional<std::string> given = attached_value(nvcc_flags[at], option);
      if (!given) continue;
      if (option.use == missing) return std::nullopt;
      if (option.use != plain && given->empty() && at + 1 < nvcc_flags.size()) given = nvcc_flags[++at];
      const std::string name(option.nvrtc_name);
      if (option.use == plain) options.push_back(name);
      if (option.use == value) options.push_back(name + "=" + *given);
      std::istringstream items(option.use == list ? *given : "");
      for (std::string item; std::getline(items, item, ',');) options.push_back(name + "=" + item);
      break;
    }
  }
  return options;
}

}  // namespace cushrink::launch
