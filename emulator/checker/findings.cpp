#include "emulator/checker/findings.h"

#include "emulator/machine/launch.h"

namespace cushrink::emulator {
namespace {

constexpr std::size_t most_site_pairs = 1 << 16;

// From the innermost line to the first that is in the kernel's own file.
std::vector<std::pair<std::string, int>> lines_of(const Site& site) {
  std::vector<std::pair<std::string, int>> lines;
  for (const Location& location : site.stack) {
    lines.emplace_back(location.file, location.line);
    if (location.file == site.stack.back().file) break;
  }
  return lines;
}

bool is_graver(Finding::Relation relation, Findings::Traits traits, const Finding& known) {
  return std::tuple(!traits.warning, relation, !traits.same_value, traits.detail != Finding::Detail::none) >
         std::tuple(!known.warning, known.relation, !known.same_value, known.detail != Finding::Detail::none);
}

}  // namespace

Finding::Relation relation_of(ThreadId a, ThreadId b) {
  using enum Finding::Relation;
  return a == b ? none : in_one_warp(a, b) ? lanes : in_one_block(a, b) ? warps : blocks;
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
      "missing-proxy-fence",
  };
  return names[static_cast<int>(detail)];
}

bool Findings::is_new(Finding::Kind kind, Event event, Event other, Traits traits) {
  if (!launch_.check) return false;
  const SitePair pair{kind, event.site, other.site};
  if (latest_ == nullptr || latest_->first != pair) {
    if (by_sites_.size() >= most_site_pairs && !by_sites_.contains(pair)) return false;
    const auto [entry, added] = by_sites_.try_emplace(pair);
    latest_ = &*entry;
    if (added) return true;
  }
  if (other.site == no_site) return false;
  Finding& known = launch_.result.findings[latest_->second];
  if (is_graver(relation_of(event.thread, other.thread), traits, known)) return true;
  known.same_value &= traits.same_value;
  return false;
}

Site Findings::site_of(Event event) const {
  const Sites& sites = launch_.machine.sites;
  const Instruction& instruction = sites.instruction(event.site);
  // The numbers of threads wrap round, and stand for the latest block that had them.
  const std::uint64_t latest = launch_.started_blocks - 1;
  const std::uint64_t block = latest - (latest - event.thread / max_block_threads) % numbered_blocks;
  return {sites.stack(event.site), launch_.grid.block(block),
          index_in(launch_.request.block, event.thread % max_block_threads), event.writes.value_or(instruction.writes),
          instruction.strength == Strength::atomic};
}

Finding Findings::describe(Finding::Kind kind, Event event, Event other, std::string message, Traits traits) const {
  Finding finding{.kind = kind,
                  .message = std::move(message),
                  .kernel = launch_.request.kernel,
                  .site = site_of(event),
                  .same_value = traits.same_value,
                  .detail = traits.detail,
                  .warning = traits.warning};
  if (other.site == no_site) return finding;
  finding.other = site_of(other);
  finding.relation = relation_of(event.thread, other.thread);
  return finding;
}

void Findings::add(Finding finding) {
  std::vector<Finding>& findings = launch_.result.findings;
  const Lines lines = lines_of(finding.site);
  const Lines other = finding.other ? lines_of(*finding.other) : Lines{};
  // A copy that is waited for too late races with some readers before its wait and with others after it.
  const bool is_async = finding.kind == Finding::Kind::async_race;
  const auto [entry, added] = by_lines_.try_emplace(
      {is_async ? Finding::Kind::shared_race : finding.kind, std::min(lines, other), std::max(lines, other)},
      findings.size());
  latest_->second = entry->second;
  if (added) findings.push_back(finding);
  Finding& known = findings[entry->second];
  const bool same_value = known.same_value && finding.same_value;
  const Finding::Relation relation = std::max(known.relation, finding.relation);
  if (finding.kind != known.kind ? is_async
                                 : is_graver(finding.relation, {finding.detail, same_value, finding.warning}, known))
    known = std::move(finding);
  known.relation = relation;
  known.same_value = same_value;
  if (launch_.request.stop_at_first_finding && !known.warning) throw Halt{Status::success};
}

}  // namespace cushrink::emulator
