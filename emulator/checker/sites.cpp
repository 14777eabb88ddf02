#include "emulator/checker/sites.h"

#include <algorithm>

namespace cushrink::emulator {
namespace {

// Beyond these, new chains of calls are no longer told apart.
constexpr SiteId most_sites = 1 << 26;
constexpr std::size_t most_entries = 1 << 18;

}  // namespace

SiteId Sites::enter(const Module::Code& code, const Body& body, SiteId call) {
  if (const auto known = firsts_.find({call, &body}); known != firsts_.end()) return known->second;
  if (call != no_site && (next_ > most_sites || entries_.size() > most_entries)) return enter(code, body, no_site);
  const SiteId first = next_;
  next_ += body.instructions.size() + 1;
  entries_.push_back({first, call, &code, &body});
  return firsts_[{call, &body}] = first;
}

const Sites::Entry& Sites::entry_of(SiteId site) const {
  return *std::prev(std::ranges::upper_bound(entries_, site, {}, &Entry::first));
}

const Instruction& Sites::instruction(SiteId site) const {
  const Entry& entry = entry_of(site);
  return entry.body->instructions[site - entry.first];
}

std::vector<Location> Sites::stack(SiteId site) const {
  std::vector<Location> stack;
  for (; site != no_site; site = entry_of(site).call) {
    const Entry& entry = entry_of(site);
    const std::vector<Position>& positions = entry.body->positions;
    for (std::uint32_t index = instruction(site).position; index != 0; index = positions[index].inlined_at) {
      const auto file = entry.code->files.find(positions[index].file);
      if (positions[index].line == 0 || file == entry.code->files.end()) continue;
      stack.push_back({file->second, positions[index].line, positions[index].column});
    }
  }
  return stack;
}

bool Sites::always_follows(SiteId earlier, SiteId later) const {
  // A callee is numbered after its caller, so this lifts both to the innermost function that they share.
  while (earlier != no_site && later != no_site && &entry_of(earlier) != &entry_of(later)) {
    SiteId& inner = earlier > later ? earlier : later;
    inner = entry_of(inner).call;
  }
  if (earlier == no_site || later <= earlier) return false;
  const Entry& entry = entry_of(earlier);
  const std::vector<Instruction>& instructions = entry.body->instructions;
  std::uint32_t at = earlier - entry.first;
  while (at < instructions.size() && at != later - entry.first) at = instructions[at].join;
  return at < instructions.size();
}

}  // namespace cushrink::emulator
