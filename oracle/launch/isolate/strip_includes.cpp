#include "oracle/launch/isolate/strip_includes.h"

#include <array>

#include "oracle/launch/isolate/implied_includes.h"
#include "oracle/launch/isolate/slice_edit.h"
#include "oracle/toolchain/toolkit.h"
#include "source/tokens.h"
#include "support/memo.h"
#include "support/parallel.h"
#include "support/text.h"

namespace cushrink::launch {
namespace {

std::optional<StrippedSlice> fastest_compiler(LaunchWorkers& workers, const Slice& slice) {
  static constexpr std::array compilers{Compiler::minimal_nvrtc, Compiler::nvrtc, Compiler::lenient_nvrtc};
  const auto builds = start_each(compilers, [&](Compiler compiler) {
    return workers.compile(compiler, slice.source.text(), slice.name, {}).built;
  });
  for (std::size_t i = 0; i < compilers.size(); i++) {
    if (builds[i].get()) return StrippedSlice{slice, compilers[i]};
  }
  return std::nullopt;
}

// Most of Thrust takes NVRTC many seconds, and then fails for want of a standard library.
bool nvrtc_takes(LaunchWorkers& workers, const std::string& line) {
  return (!contains_any(line, {"thrust/"}) || contains_any(line, {"/pair.h", "/tuple.h", "/complex.h"})) &&
         workers.compile(Compiler::lenient_nvrtc, line + "\n__global__ void empty() {}", "empty", {}).built;
}

}  // namespace

std::vector<Range> include_lines(const Source& source) {
  const std::vector<Token> tokens = tokenize(source.text());
  std::vector<Range> lines;
  for (std::size_t at = 0; at + 1 < tokens.size(); at++) {
    if (tokens[at].starts_directive() && tokens[at + 1].text == "include") {
      lines.push_back(source.line_range(source.line_at(tokens[at].range.begin)));
    }
  }
  return lines;
}

std::optional<StrippedSlice> strip_includes(LaunchWorkers& workers, const Slice& slice) {
  if (!workers.has_nvrtc()) return std::nullopt;
  const std::vector<Range> lines = include_lines(slice.source);
  Edit all;
  for (const Range line : lines) all += Edit::remove(line);
  if (auto light = fastest_compiler(workers, edited(slice, all))) return light;
  const std::string implied =
      implied_includes(slice.source.text(), toolkit(workers.settings().release.nvcc).include_folder);
  if (auto light =
          implied.empty() ? std::nullopt : fastest_compiler(workers, edited(slice, Edit::insert(0, implied) + all)))
    return light;

  Memo<std::string, bool> answers;
  const auto taken = start_each(lines, [&](Range line) {
    const std::string text(slice.source.text(line));
    return answers.get(text, [&] { return nvrtc_takes(workers, text); });
  });
  Edit refused = Edit::insert(0, implied + "#include <cmath>\n#include <cstdint>\n");
  for (std::size_t i = 0; i < lines.size(); i++) {
    if (!taken[i].get()) refused += Edit::remove(lines[i]);
  }
  return fastest_compiler(workers, edited(slice, refused));
}

}  // namespace cushrink::launch
