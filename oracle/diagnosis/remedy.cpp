#include "oracle/diagnosis/remedy.h"

#include <algorithm>

#include "oracle/diagnosis/patch.h"

namespace cushrink::cause {
namespace {

// A GPU starts only about five processes a second, so a wider round takes longer than two narrow ones.
constexpr std::size_t widest_round = 6;

Probe probe_of(const Lab& lab, const Remedy& remedy, std::size_t first, std::size_t last) {
  Probe probe{.experiment = lab.with_edit(remedy.edit(first, last))};
  probe.experiment.release_only = remedy.release_only;
  return probe;
}

}  // namespace

Edit Remedy::edit(std::size_t first, std::size_t last) const {
  Edit whole = prelude.empty() ? Edit{} : Edit::insert(0, prelude);
  for (std::size_t i = first; i < last; i++) whole += sites[i].edit;
  return with_every_insertion(whole);
}

void Remedy::join_lines(const Source& source) {
  std::vector<Site> joined;
  for (Site& site : sites) {
    if (!joined.empty() && source.origin_at(joined.back().offset) == source.origin_at(site.offset)) {
      joined.back().edit += site.edit;
    } else {
      joined.push_back(std::move(site));
    }
  }
  sites = std::move(joined);
}

std::optional<std::size_t> find_needed_site(Lab& lab, const Remedy& remedy, bool known_to_cure) {
  const std::size_t all = remedy.sites.size();
  const std::size_t width = std::clamp<std::size_t>(lab.settings.jobs, 1, widest_round);
  // Changing the first `too_few` sites is no cure, and changing the first `enough` is.
  std::size_t too_few = 0;
  std::size_t enough = known_to_cure ? all : all + 1;
  while (enough - too_few > 1) {
    const std::size_t gap = enough - too_few;
    const std::size_t steps = std::min(width, gap - 1);
    std::vector<std::size_t> counts;
    for (std::size_t step = 1; step <= steps; step++) counts.push_back(too_few + gap * step / (steps + 1));
    if (enough > all) counts.back() = all;
    std::vector<Probe> probes;
    probes.reserve(counts.size());
    for (const std::size_t count : counts) probes.push_back(probe_of(lab, remedy, 0, count));
    const std::vector<ExperimentResult> results = lab.run_quietly(probes, true);
    const auto cured = static_cast<std::size_t>(std::ranges::find_if(results, agree) - results.begin());
    if (cured > 0) too_few = counts[cured - 1];
    if (cured < counts.size()) enough = counts[cured];
  }
  return enough <= all && enough > 0 ? std::optional(enough - 1) : std::nullopt;
}

void locate(Lab& lab, Remedy remedy, bool known_to_cure, Cause& cause) {
  remedy.join_lines(lab.source);
  const std::optional<std::size_t> needed = find_needed_site(lab, remedy, known_to_cure);
  if (!needed) return;
  cause.where = lab.origin_at(remedy.sites[*needed].offset);
  if (cause.where && remedy.sites.size() > 1) {
    lab.note(remedy.label + " as far as " + describe(*cause.where) +
             ", the builds agree. Short of that line, they differ.");
  }
  if (lab.depth != Depth::advice || remedy.fix.empty()) return;
  if (remedy.is_due_everywhere) {
    cause.fixes.push_back({remedy.fix, make_patch(lab.source, remedy.edit(), lab.settings.project_folder), true});
    return;
  }
  const Probe alone = probe_of(lab, remedy, *needed, *needed + 1);
  const bool alone_cures = *needed == 0 || agree(lab.run_quietly({&alone, 1}, false).front());
  cause.fixes.push_back(
      {remedy.fix,
       make_patch(lab.source, remedy.edit(alone_cures ? *needed : 0, *needed + 1), lab.settings.project_folder), true});
}

}  // namespace cushrink::cause
