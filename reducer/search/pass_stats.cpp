#include "reducer/search/pass_stats.h"

#include <algorithm>
#include <bit>

namespace cushrink {
namespace {

constexpr double prior_weight = 2;  // In tries.
constexpr double memory = 0.97;
constexpr double memory_after_skip = 0.9;
constexpr double hopeless = 0.15;  // A success saves four tries, so the break-even is near a quarter.
constexpr double last_resort_share = 0.2;

double blend(double average, double value) { return average + 0.1 * (value - average); }

}  // namespace

std::size_t PassStats::level_of(const Chunk& chunk) {
  if (chunk.retry) return 0;
  return std::min<std::size_t>(1 + (std::bit_width(chunk.proposals.size() - 1) + 1) / 2, levels - 1);
}

PassStats::PassStats(const std::vector<const Pass*>& passes) {
  for (const Pass* pass : passes) passes_.push_back({pass->traits()});
}

double PassStats::chance(std::size_t pass, std::size_t level) const {
  const Entry& entry = passes_[pass];
  double prior = entry.traits.keeps_behaviour ? 0.7 : 0.4;
  if (level == 0) prior /= 3;
  if (is_last_resort(pass)) prior *= last_resort_share;
  const Count& count = entry.counts[level];
  return (count.successes + prior_weight * prior) / (count.tries + prior_weight);
}

double PassStats::yield(std::size_t pass, std::size_t level) const { return chance(pass, level) / passes_[pass].cost; }

void PassStats::observe(const Chunk& chunk, bool success, double seconds) {
  Entry& entry = passes_[chunk.pass];
  Count& count = entry.counts[level_of(chunk)];
  count = {count.tries * memory + 1, count.successes * memory + (success ? 1 : 0)};
  average_seconds_ = average_seconds_ == 0 ? seconds : blend(average_seconds_, seconds);
  if (average_seconds_ > 0) entry.cost = blend(entry.cost, std::max(seconds / average_seconds_, 0.25));
}

bool PassStats::skips(const Chunk& chunk) {
  const std::size_t level = level_of(chunk);
  if (chunk.proposals.size() == 1 || chance(chunk.pass, level) >= hopeless) return false;
  Count& count = passes_[chunk.pass].counts[level];
  count = {count.tries * memory_after_skip, count.successes * memory_after_skip};
  return true;
}

}  // namespace cushrink
