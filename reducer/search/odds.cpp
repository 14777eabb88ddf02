#include "reducer/search/odds.h"

#include <algorithm>
#include <bit>

namespace cushrink {
namespace {

constexpr double kPriorWeight = 2;  // In tries.
constexpr double kMemory = 0.97;
constexpr double kMemoryAfterSkip = 0.9;
constexpr double kHopeless = 0.15;  // A success saves four tries, so the break-even is near a quarter.
constexpr double kLastResortShare = 0.2;

double blend(double average, double value) { return average + 0.1 * (value - average); }

}  // namespace

std::size_t Odds::level_of(const Chunk& chunk) {
  if (chunk.retry) return 0;
  return std::min<std::size_t>(1 + (std::bit_width(chunk.offers.size() - 1) + 1) / 2, levels - 1);
}

Odds::Odds(const std::vector<const Pass*>& passes) {
  for (const Pass* pass : passes) passes_.push_back({pass->traits()});
}

double Odds::chance(std::size_t pass, std::size_t level) const {
  const Entry& entry = passes_[pass];
  double prior = entry.traits.keeps_behaviour ? 0.7 : 0.4;
  if (level == 0) prior /= 3;
  if (is_last_resort(pass)) prior *= kLastResortShare;
  const Count& count = entry.counts[level];
  return (count.successes + kPriorWeight * prior) / (count.tries + kPriorWeight);
}

double Odds::yield(std::size_t pass, std::size_t level) const { return chance(pass, level) / passes_[pass].cost; }

void Odds::observe(const Chunk& chunk, bool success, double seconds) {
  Entry& entry = passes_[chunk.pass];
  Count& count = entry.counts[level_of(chunk)];
  count = {count.tries * kMemory + 1, count.successes * kMemory + (success ? 1 : 0)};
  average_seconds_ = average_seconds_ == 0 ? seconds : blend(average_seconds_, seconds);
  if (average_seconds_ > 0) entry.cost = blend(entry.cost, std::max(seconds / average_seconds_, 0.25));
}

bool Odds::skips(const Chunk& chunk) {
  const std::size_t level = level_of(chunk);
  if (chunk.offers.size() == 1 || chance(chunk.pass, level) >= kHopeless) return false;
  Count& count = passes_[chunk.pass].counts[level];
  count = {count.tries * kMemoryAfterSkip, count.successes * kMemoryAfterSkip};
  return true;
}

}  // namespace cushrink
