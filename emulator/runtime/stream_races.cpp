#include "emulator/runtime/stream_races.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <span>
#include <tuple>

#include "emulator/runtime/findings.h"

namespace cushrink::runtime {
namespace {

using emulator::Finding;
using Range = emulator::Footprint::Range;
using Use = emulator::Footprint::Use;

constexpr std::size_t remembered_per_strand = 256;
constexpr Use uses[] = {Use::written, Use::atomic, Use::read};

std::span<const Range> ranges_of(const Effect& effect, Use use) {
  return std::ranges::equal_range(effect.footprint.ranges, use, {}, &Range::use);
}

// One overlap for each pair of instructions. Atomic operations do not conflict with each other.
std::vector<std::pair<Range, Range>> conflicts(const Effect& later, const Effect& earlier) {
  std::vector<std::pair<Range, Range>> found;
  for (const Use use : uses) {
    for (const Use earlier_use : uses) {
      if (use == earlier_use && use != Use::written) continue;
      std::set<std::pair<std::size_t, std::size_t>> seen;
      for (auto a = ranges_of(later, use), b = ranges_of(earlier, earlier_use); !a.empty() && !b.empty();) {
        const emulator::Address a_end = a[0].address + a[0].size;
        const emulator::Address b_end = b[0].address + b[0].size;
        if (a[0].address < b_end && b[0].address < a_end && seen.emplace(a[0].site, b[0].site).second)
          found.emplace_back(a[0], b[0]);
        auto& behind = a_end < b_end ? a : b;
        behind = behind.subspan(1);
      }
    }
  }
  return found;
}

emulator::Site site_of(const Effect& effect, const Range& range) {
  emulator::Site site = host_site(effect.caller, range.use != Use::read);
  if (effect.kernel.empty()) return site;
  const emulator::Site& in_kernel = effect.footprint.sites.at(range.site);
  site.stack = in_kernel.stack;
  site.block = in_kernel.block;
  site.thread = in_kernel.thread;
  site.atomic = range.use == Use::atomic;
  return site;
}

void report_race(const Effect& later, const Effect& earlier, const std::pair<Range, Range>& conflict,
                 Finding::Relation relation) {
  const auto verb = [](const Range& range) { return range.use == Use::read ? "reads" : "writes"; };
  const Effect& named = later.kernel.empty() ? earlier : later;
  std::string message = fmt::format(
      "{} {} memory that {} {}, {}.", later.actor, verb(conflict.first), earlier.actor, verb(conflict.second),
      relation == Finding::Relation::host ? "before it has waited for that work"
                                          : "and no stream, event or wait orders the two");
  message[0] = static_cast<char>(std::toupper(message[0]));
  report({.kind = Finding::Kind::stream_race,
          .message = std::move(message),
          .kernel = named.kernel,
          .site = site_of(later, conflict.first),
          .other = site_of(earlier, conflict.second),
          .relation = relation},
         named.launch);
}

bool touch_the_same(const Effect& a, const Effect& b) {
  return a.kernel == b.kernel &&
         std::ranges::equal(a.footprint.ranges, b.footprint.ranges, [](const Range& x, const Range& y) {
           return std::tie(x.address, x.size, x.use) == std::tie(y.address, y.size, y.use);
         });
}

}  // namespace

void StreamRaces::add(Effect effect, const Clock& after) {
  for (const auto& [strand, earlier_effects] : effects_) {
    if (strand == effect.ticket.strand) continue;
    for (const Effect& earlier : std::views::reverse(earlier_effects)) {
      if (after.covers(earlier.ticket)) break;
      for (const auto& conflict : conflicts(effect, earlier))
        report_race(effect, earlier, conflict, Finding::Relation::streams);
    }
  }
  // Whatever is yet to race with a repeated piece of work races with its latest repeat too.
  std::deque<Effect>& own = effects_[effect.ticket.strand];
  std::erase_if(own, [&](const Effect& earlier) { return touch_the_same(earlier, effect); });
  if (own.size() == remembered_per_strand) own.pop_front();
  own.push_back(std::move(effect));
}

void StreamRaces::forget(const Clock& complete) {
  for (auto& [strand, effects] : effects_) {
    while (!effects.empty() && complete.covers(effects.front().ticket)) effects.pop_front();
  }
  std::erase_if(effects_, [](const auto& entry) { return entry.second.empty(); });
}

bool StreamRaces::check_host(emulator::Address address, std::size_t size, bool writes) const {
  const Effect access{.actor = "the host",
                      .caller = HostStack::here(),
                      .footprint = {{{address, size, writes ? Use::written : Use::read}}}};
  bool races = false;
  for (const auto& [strand, effects] : effects_) {
    for (const Effect& effect : std::views::reverse(effects)) {
      const auto found = effect.host_pages.empty() ? decltype(conflicts(access, effect))() : conflicts(access, effect);
      if (found.empty()) continue;
      // A wait for the latest of a strand is a wait for the others.
      report_race(access, effect, found.front(), Finding::Relation::host);
      races = true;
      break;
    }
  }
  return races;
}

std::vector<Effect::Pages> StreamRaces::host_pages() const {
  std::vector<Effect::Pages> pages;
  for (const auto& [strand, effects] : effects_) {
    for (const Effect& effect : effects) pages.insert(pages.end(), effect.host_pages.begin(), effect.host_pages.end());
  }
  return pages;
}

}  // namespace cushrink::runtime
