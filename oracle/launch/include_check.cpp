#include "oracle/launch/include_check.h"

#include "oracle/launch/isolate/strip_includes.h"

namespace cushrink::launch {
namespace {

std::string includes_of(const Source& source) {
  std::string lines;
  for (const Range line : include_lines(source)) lines += source.text(line);
  return lines;
}

}  // namespace

void IncludeCheck::trust(const Source& candidate) {
  std::string includes = includes_of(candidate);
  const std::lock_guard lock(mutex_);
  trusted_.insert(std::move(includes));
}

std::optional<std::string> IncludeCheck::refusal(const Source& candidate) {
  const std::string includes = includes_of(candidate);
  if (const std::lock_guard lock(mutex_); trusted_.contains(includes)) return {};
  const Harness harness = read_harness(candidate.text()).value();
  // The reproducer gets these two where it needs them.
  const std::string kernel = "#include <cassert>\n#include <cstdio>\n" + candidate.text().substr(0, harness.main_begin);
  const Code code = workers_.compile(Compiler::nvcc, kernel, harness.kernel, {});
  if (!code.built) return code.log;
  trust(candidate);
  return {};
}

}  // namespace cushrink::launch
