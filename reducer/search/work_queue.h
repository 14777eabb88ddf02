#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <unordered_set>
#include <vector>

#include "reducer/search/edit_records.h"
#include "reducer/search/pass_stats.h"
#include "reducer/search/proposal.h"

namespace cushrink {

// The chunks that wait to be tried, of all passes. The one that promises most tokens a second goes first, so large
// chunks come before small ones and no pass has to finish before another starts.
class WorkQueue {
 public:
  enum class Scope { all_edits, fresh_edits };

  WorkQueue(PassStats& stats, EditRecords records, Scope scope);

  // The pass's new proposals take the place of those that wait. Growing steps are left out.
  void replace(std::size_t pass, const ProposalList& proposals, const Version& current);

  // Whether any fresh edit of a regular pass waits, or another that is about as good.
  bool is_promising() const;
  // Its proposals are busy, and left out of later proposals, until they are released.
  std::optional<Chunk> take(const Version& current);
  void claim(const Chunk& chunk);
  void release(const Chunk& chunk);

  // Each takes back a released chunk: one that was not tried, and one that failed on `base`.
  void put_back(Chunk chunk);
  void fail(const Chunk& chunk, const Version& base, const Version& current);

  EditRecords& records() { return records_; }

 private:
  using Queue = std::multimap<double, Chunk, std::greater<>>;  // By worth.
  struct Choice {
    std::size_t pass = 0;
    std::size_t level = 0;
    double promise = 0;
  };

  std::optional<Choice> choose() const;
  void split(const Chunk& chunk);
  void add_retry(std::size_t pass, const ProposalPtr& proposal, const Version& current);

  PassStats& stats_;
  EditRecords records_;
  Scope scope_;
  std::vector<std::array<Queue, PassStats::levels>> queues_;  // For each pass.
  std::unordered_set<std::uint64_t> busy_;
};

}  // namespace cushrink
