#include "emulator/checker/findings.h"

#include "emulator/machine/launch.h"

namespace cushrink::emulator {

constexpr std::size_t most_site_pairs = 1 << 16;

Finding::Relation relation_of(ThreadId a, ThreadId b) {
  using enum Finding::Relation;
  return a == b ? none : (a ^ b) < warp_size ? lanes : (a ^ b) < max_block_threads ? warps : blocks;
}

std::string_view name(Finding::Kind kind) {
  constexpr std::string_view names[] = {
      "shared-race",         "global-race",     "barrier-divergence", "uninitialised-read", "out-of-bounds",
      "misaligned",          "signed-overflow", "shift-out-of-range", "stack-overflow",     "division-by-zero",
      "undefined-behaviour", "async-race",      "stream-race",
  };
  return names[static_cast<int>(kind)];
}

std::string_view name(Finding::Relation relation) {
  constexpr std::string_view names[] = {"none", "lanes", "warps", "blocks", "streams", "host"};
  return names[static_cast<int>(relation)];
}

std::string_view name(Finding::Detail detail) {
  constexpr std::string_view names[] = {
      "none",
      "dangling",
      "host-address",
      "host-object",
      "null-pointer",
      "non-coherent-load",
      "narrow-scope",
      "missing-fence",
      "lane-outside-mask",
      "missing-copy-wait",
      "missing-barrier-wait",
      "missing-bulk-wait",
      "missing-wgmma-wait",
      "barrier-not-set-up",
      "wrong-phase",
  };
  return names[static_cast<int>(detail)];
}

bool Findings::is_new(Finding::Kind kind, SiteId site, SiteId other) {
  const SitePair pair{kind, site, other};
  if (!launch_.check || pair == latest_ || seen_sites_.size() > most_site_pairs) return false;
  latest_ = pair;
  return seen_sites_.insert(pair).second;
}

Site Findings::site_of(Event event) const {
  const Sites& sites = launch_.machine.sites;
  const Instruction& instruction = sites.instruction(event.site);
  return {sites.stack(event.site), index_in(launch_.request.grid, event.thread / max_block_threads),
          index_in(launch_.request.block, event.thread % max_block_threads), instruction.writes,
          instruction.strength == Strength::atomic};
}

Finding Findings::describe(Finding::Kind kind, Event event, Event other, std::string message) const {
  Finding finding{kind, std::move(message), launch_.request.kernel, site_of(event)};
  if (other.site == no_site) return finding;
  finding.other = site_of(other);
  finding.relation = relation_of(event.thread, other.thread);
  return finding;
}

void Findings::add(Finding finding) {
  const auto line_of = [](const Site& site) {
    return site.stack.empty() ? Line{} : Line{site.stack[0].file, site.stack[0].line};
  };
  const Line line = line_of(finding.site);
  const Line other = finding.other ? line_of(*finding.other) : Line{};
  if (!seen_lines_.emplace(finding.kind, std::min(line, other), std::max(line, other)).second) return;
  launch_.result.findings.push_back(std::move(finding));
  if (launch_.request.stop_at_first_finding) throw Halt{Status::success};
}

}  // namespace cushrink::emulator
