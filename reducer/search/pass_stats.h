#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "passes/pass.h"
#include "reducer/search/proposal.h"

namespace cushrink {

// Learns how often each pass succeeds with chunks of each size, and what its tries cost. Recent tries count most.
class PassStats {
 public:
  // Retries, single edits, then chunks of up to 4, 16, 64 edits and so on.
  static constexpr std::size_t levels = 12;
  static std::size_t level_of(const Chunk& chunk);

  explicit PassStats(const std::vector<const Pass*>& passes);

  std::size_t passes() const { return passes_.size(); }
  // Without a clean parse, the last resorts are all there is.
  void set_parsed(bool cleanly) { parsed_ = cleanly; }
  bool is_parsed() const { return parsed_; }
  bool is_last_resort(std::size_t pass) const { return parsed_ && passes_[pass].traits.last_resort; }

  // The tokens that a try is expected to gain, for each token at stake and in the time of an average try.
  double yield(std::size_t pass, std::size_t level) const;
  void observe(const Chunk& chunk, bool success, double seconds);
  // Whether the chunk is so unlikely to succeed that its pieces should be tried instead. Now and then one is tried all
  // the same, since the stats change as the program shrinks.
  bool skips(const Chunk& chunk);

  // A slow guard has objected to the pass. From now on its successes are guarded before they are accepted.
  void distrust(std::size_t pass) { passes_[pass].distrusted = true; }
  bool distrusts(std::size_t pass) const { return passes_[pass].distrusted; }

 private:
  struct Count {
    double tries = 0;
    double successes = 0;
  };
  struct Entry {
    Pass::Traits traits;
    std::array<Count, levels> counts{};
    double cost = 1;  // Against the average at the time, since every try gets cheaper as the program shrinks.
    bool distrusted = false;
  };

  double chance(std::size_t pass, std::size_t level) const;

  std::vector<Entry> passes_;
  double average_seconds_ = 0;
  bool parsed_ = true;
};

}  // namespace cushrink
