#include "oracle/subjects/nvcc_check.h"

#include "oracle/launch/isolate/strip_includes.h"
#include "support/text.h"

namespace cushrink {
namespace {

std::string doubtful_lines(const Source& source, const std::string& log) {
  std::string doubtful;
  for (const Range line : launch::include_lines(source)) doubtful += source.text(line);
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

NvccCheck::Refusal NvccCheck::refusal(const Source& candidate, const std::string& log,
                                      const std::function<Refusal()>& build) {
  const std::string doubtful = doubtful_lines(candidate, log);
  if (const std::lock_guard lock(mutex_); trusted_.contains(doubtful)) return {};
  Refusal refused = build();
  if (!refused) trust(candidate, log);
  return refused;
}

}  // namespace cushrink
