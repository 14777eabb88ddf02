// Finds the line at which a change is needed.

#include <fmt/format.h>

#include "oracle/diagnosis/experiments.h"
#include "support/parallel.h"

namespace cushrink::diagnosis {
namespace {

// A GPU starts only about five processes a second, so a wider round takes longer than two narrow ones.
constexpr std::size_t widest_round = 6;

bool cures(const Remedy& remedy, std::size_t first, std::size_t last, const Builds& builds) {
  Change change{remedy};
  change.remedy.sites.assign(remedy.sites.begin() + first, remedy.sites.begin() + last);
  return try_change(change, builds) == CureResult::cures;
}

}  // namespace

std::string sentence(std::string_view label, CureResult result) {
  static constexpr std::string_view results[] = {"the builds agree", "the builds still differ",
                                                 "the program could not be built or run, which proves nothing"};
  std::string text = fmt::format("{}, {}.", label, results[static_cast<int>(result)]);
  text.front() = static_cast<char>(std::toupper(text.front()));
  return text;
}

std::optional<Origin> line_at(const Source& source, std::uint32_t offset) {
  const Origin origin = source.origin_at(offset);
  return origin.line > 0 ? std::optional(origin) : std::nullopt;
}

std::optional<Syntax> syntax_of(const Testbed& testbed) {
  return parse(testbed.source(), dialect_of(testbed.settings()));
}

std::optional<std::size_t> find_needed_site(const Remedy& remedy, const Builds& builds) {
  const std::size_t all = remedy.sites.size();
  const std::size_t width = std::clamp<std::size_t>(builds.testbed.settings().jobs, 1, widest_round);
  // Changing the first `too_few` sites is no cure, and changing the first `enough` is.
  std::size_t too_few = 0;
  std::size_t enough = all + 1;
  while (enough - too_few > 1) {
    const std::size_t gap = enough - too_few;
    const std::size_t steps = std::min(width, gap - 1);
    std::vector<std::size_t> counts;
    for (std::size_t step = 1; step <= steps; step++) counts.push_back(too_few + gap * step / (steps + 1));
    if (enough > all) counts.back() = all;
    const auto trials = start_each(counts, [&](std::size_t count) { return cures(remedy, 0, count, builds); });
    const auto cured = static_cast<std::size_t>(
        std::ranges::find(trials, true, [](auto& trial) { return trial.get(); }) - trials.begin());
    if (cured > 0) too_few = counts[cured - 1];
    if (cured < counts.size()) enough = counts[cured];
  }
  return enough <= all && enough > 0 ? std::optional(enough - 1) : std::nullopt;
}

std::optional<Edit> locate(Remedy remedy, std::string_view label, const Builds& builds, Cause& cause) {
  const Source& source = builds.testbed.source();
  remedy.join_lines(source);
  const std::optional<std::size_t> needed = find_needed_site(remedy, builds);
  if (!needed) return {};
  cause.where = line_at(source, remedy.sites[*needed].offset);
  if (cause.where && remedy.sites.size() > 1) {
    cause.evidence.push_back(
        sentence(fmt::format("{} as far as {}", label, describe(*cause.where)), CureResult::cures) +
        " Short of that line, they differ.");
  }
  if (remedy.fix.empty()) return {};
  if (remedy.is_due_everywhere) return remedy.edit();
  const bool alone_cures = *needed == 0 || cures(remedy, *needed, *needed + 1, builds);
  return remedy.edit(alone_cures ? *needed : 0, *needed + 1);
}

}  // namespace cushrink::diagnosis
