#include "oracle/launch/isolate/implied_includes.h"

#include <fmt/format.h>

#include <regex>
#include <set>

#include "source/tokens.h"

namespace cushrink::launch {
namespace {

struct Declared {
  const char* header;
  const char* names;              // A name of the standard library's counts with its `std::`.
  const char* library = nullptr;  // A namespace that the text must name too.
};

// The toolkit's headers come first, where they are precompiled.
constexpr Declared headers_of_names[] = {
    {"cuda_fp16.h", "(__)?half2?"},
    {"cuda_bf16.h", "(__)?nv_bfloat162?"},
    {"cuda_fp8.h", "__nv_fp8\\w+"},
    {"math_constants.h", "CUDART_(INF|NAN|PI)\\w*"},
    {"cuComplex.h", "cu(Float|Double)?Complex"},
    {"mma.h", "wmma"},
    {"cooperative_groups.h", "cooperative_groups"},
    {"cooperative_groups/reduce.h", "reduce", "cooperative_groups"},
    {"cooperative_groups/scan.h", "(in|ex)clusive_scan", "cooperative_groups"},
    {"cuda/barrier", "barrier", "cuda"},
    {"cuda/pipeline", "pipeline|make_pipeline", "cuda"},
    {"cuda/atomic", "atomic(_ref)?", "cuda"},
    {"sys/types.h", "uint|ushort|ulong|ssize_t"},
    {"cstdint", "(std::)?u?int(8|16|32|64|ptr)_t|U?INT(8|16|32|64)_M(AX|IN)"},
    {"cstddef", "std::(size|ptrdiff)_t"},
    {"cstdlib", "RAND_MAX"},
    {"cmath",
     "M_([12]_)?(PI(_[24])?|SQRT\\w+|LN\\d+|LOG2E|E)|HUGE_VALF|INFINITY|NAN|"
     "std::(f?abs|sqrt|exp2?|log2?|pow|sin|cos|tanh?|fm\\w+|floor|ceil|round|isnan|isinf)"},
    {"cfloat", "(FLT|DBL)_(MAX|MIN|EPSILON)"},
    {"climits", "(U?INT|U?L?LONG|U?SHRT|U?CHAR)_M(AX|IN)|CHAR_BIT"},
    {"limits", "std::numeric_limits"},
    {"algorithm", "std::(min|max)"},
    {"utility", "std::(forward|move|swap|pair|declval)"},
    {"type_traits", "std::(is_\\w+|(common_type|conditional|enable_if|decay|remove_\\w+|make_\\w*signed)(_t)?)"},
};

// BlockReduce is in cub/block/block_reduce.cuh.
std::string cub_header(const std::string& name) {
  std::string words = std::regex_replace(name, std::regex("([a-z])([A-Z])"), "$1_$2");
  std::ranges::transform(words, words.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return fmt::format("cub/{}/{}.cuh", words.substr(0, words.find('_')), words);
}

}  // namespace

std::string implied_includes(std::string_view text, const std::filesystem::path& toolkit_includes) {
  const std::vector<Token> tokens = tokenize(text);
  std::set<std::string> names;
  for (std::size_t at = 0; at < tokens.size(); at++) {
    if (tokens[at].kind != Token::Kind::identifier) continue;
    const bool is_standard = at >= 2 && tokens[at - 2].text == "std" && tokens[at - 1].text == "::";
    names.insert((is_standard ? "std::" : "") + std::string(tokens[at].text));
  }
  std::string lines;
  for (const std::string& name : names) {
    if (!names.contains("cub") || !(name.starts_with("Block") || name.starts_with("Warp"))) continue;
    const std::string header = cub_header(name);
    if (exists(toolkit_includes / header) || exists(toolkit_includes / "cccl" / header))
      lines += fmt::format("#include <{}>\n", header);
  }
  for (const auto& [header, pattern, library] : headers_of_names) {
    if (library != nullptr && !names.contains(library)) continue;
    const std::regex declared(pattern);
    if (std::ranges::any_of(names, [&](const std::string& name) { return std::regex_match(name, declared); }))
      lines += fmt::format("#include <{}>\n", header);
  }
  return lines;
}

}  // namespace cushrink::launch
