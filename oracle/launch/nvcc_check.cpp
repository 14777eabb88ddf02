#include "oracle/launch/nvcc_check.h"

#include "oracle/launch/harness.h"
#include "oracle/launch/isolate/strip_includes.h"
#include "support/text.h"

namespace cushrink::launch {
namespace {

std::string doubtful_lines(const Source& source, const std::string& log) {
  std::string doubtful;
  for (const Range line : include_lines(source)) doubtful += source.text(line);
  // A warning quotes its source on the next line.
  const std::vector<std::string_view> lines = lines_of(log);
  for (std::size_t i = 1; i < lines.size(); i++) {
    if (contains_any(lines[i - 1], {"narrowing conversion"})) doubtful += lines[i];
  }
  return doubtful;
}

}  // namespace

void NvccCheck::trust(const Source& candidate, const std::string& log) {
  std::string doubtful = doubtful_lines(candidate, log);
  const std::lock_guard lock(mutex_);
  trusted_.insert(std::move(doubtful));
}

std::optional<std::string> NvccCheck::refusal(const Source& candidate, const std::string& log) {
  const std::string doubtful = doubtful_lines(candidate, log);
  if (const std::lock_guard lock(mutex_); trusted_.contains(doubtful)) return {};
  const Harness harness = read_harness(candidate.text()).value();
  // The reproducer gets these two where it needs them.
  const std::string kernel = "#include <cassert>\n#include <cstdio>\n" + candidate.text().substr(0, harness.main_begin);
  const Code code = workers_.compile(Compiler::nvcc, kernel, harness.kernel, {});
  if (!code.built) return code.log;
  trust(candidate, log);
  return {};
}

}  // namespace cushrink::launch
