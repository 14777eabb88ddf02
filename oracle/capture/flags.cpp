#include "oracle/capture/flags.h"

#include <algorithm>
#include <string_view>

#include "oracle/toolchain/nvcc_options.h"

namespace cushrink::capture {
namespace {

using Words = std::vector<std::string>;

struct PtxasOption {
  std::string_view name;
  std::string_view short_name;
  bool has_value = true;
};

constexpr PtxasOption ptxas_options[] = {{"--opt-level", "-O"},
                                         {"--fmad", "-fmad"},
                                         {"--maxrregcount", "-maxrregcount"},
                                         {"--def-load-cache", "-dlcm"},
                                         {"--def-store-cache", "-dscm"},
                                         {"--allow-expensive-optimizations", "-allow-expensive-optimizations"},
                                         {"--register-usage-level", "-regUsageLevel"},
                                         {"--Ofast-compile", "-Ofc"},
                                         {"--disable-optimizer-constants", "-disable-optimizer-consts", false}};

bool goes_with_kernel(const NvccFlag& flag) {
  if (flag.is("--define-macro")) return true;
  const bool changes_code = flag.is(NvccOption::Role::device) || flag.is(NvccOption::Role::nvcc_device) ||
                            flag.is("--std") || flag.is("--expt-relaxed-constexpr") || flag.is("--extended-lambda") ||
                            flag.is("--expt-extended-lambda");
  if (!changes_code || flag.is("--device-debug") || flag.is("--generate-line-info")) return false;
  return flag.option->takes == NvccOption::Takes::nothing || flag.option->takes == NvccOption::Takes::value;
}

}  // namespace

Words kernel_flags(const Words& flags) {
  Words kept;
  Words for_ptxas;
  for (const NvccFlag& flag : parse_flags(flags)) {
    if (flag.is("--ptxas-options")) {
      for_ptxas.insert(for_ptxas.end(), flag.values.begin(), flag.values.end());
    } else if (goes_with_kernel(flag)) {
      if (flag.values.empty()) kept.push_back(flag.words.front());
      for (const std::string& value : flag.values) kept.push_back(spell_flag(flag.option->name, value));
    }
  }
  for (const std::string& flag : ptxas_code_flags(for_ptxas)) kept.push_back("-Xptxas=" + flag);
  return kept;
}

Words ptxas_code_flags(const Words& words) {
  Words kept;
  for (std::size_t at = 0; at < words.size(); at++) {
    const std::string& word = words[at];
    if (word.size() == 3 && word.starts_with("-O")) kept.push_back(word);
    const std::string name = word.substr(0, word.find('='));
    const auto* const option = std::ranges::find_if(
        ptxas_options, [&](const PtxasOption& known) { return name == known.name || name == known.short_name; });
    if (option == std::end(ptxas_options)) continue;
    const bool value_follows = option->has_value && name == word && at + 1 < words.size();
    kept.push_back(value_follows ? name + "=" + words[++at] : word);
  }
  return kept;
}

}  // namespace cushrink::capture
