#include "oracle/toolchain/nvrtc_options.h"

#include "oracle/toolchain/nvcc_options.h"

namespace cushrink::launch {

std::optional<std::vector<std::string>> nvrtc_options(const std::vector<std::string>& nvcc_flags) {
  std::vector<std::string> options;
  for (const NvccFlag& flag : parse_flags(nvcc_flags)) {
    if (flag.is(NvccOption::Role::nvcc_device) || flag.is("--options-file")) return std::nullopt;
    if (!flag.is(NvccOption::Role::device)) continue;
    const std::string name(flag.is("--system-include") ? "--include-path" : flag.option->name);
    if (flag.option->takes == NvccOption::Takes::nothing) options.push_back(name);
    for (const std::string& value : flag.values) options.push_back(name + "=" + value);
  }
  return options;
}

}  // namespace cushrink::launch
