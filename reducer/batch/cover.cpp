#include "reducer/batch/cover.h"

#include <algorithm>
#include <map>

namespace cushrink {
namespace {

using Positions = std::vector<std::size_t>;

// Branch and bound. It branches on the rarest missing feature and tries the most useful set first, so that the first
// cover that it finds is the greedy one.
class CoverSearch {
 public:
  explicit CoverSearch(const std::vector<std::vector<std::string>>& sets) : features_of_(sets.size()) {
    std::map<std::string_view, Positions> holders;
    for (std::size_t set = 0; set < sets.size(); ++set) {
      for (const std::string& feature : sets[set]) holders[feature].push_back(set);
    }
    for (auto& [feature, positions] : holders) holders_of_.push_back(std::move(positions));
    std::ranges::sort(holders_of_, {}, [](const Positions& of) { return std::pair(of.size(), of.front()); });
    for (std::size_t feature = 0; feature < holders_of_.size(); ++feature) {
      for (const std::size_t set : holders_of_[feature]) features_of_[set].push_back(feature);
    }
    times_covered_.resize(holders_of_.size());
  }

  Positions best() {
    extend();
    for (const std::size_t set : best_) count(set, 1);
    std::erase_if(best_, [&](std::size_t set) {
      const auto is_spare = [&](std::size_t feature) { return times_covered_[feature] > 1; };
      return std::ranges::all_of(features_of_[set], is_spare) && (count(set, -1), true);
    });
    std::ranges::sort(best_);
    return best_;
  }

 private:
  void count(std::size_t set, int change) {
    for (const std::size_t feature : features_of_[set]) times_covered_[feature] += change;
  }

  std::vector<std::pair<long, std::size_t>> most_useful_first(const Positions& sets) {
    std::vector<std::pair<long, std::size_t>> ranked;
    for (const std::size_t set : sets) {
      const auto is_missing = [&](std::size_t feature) { return times_covered_[feature] == 0; };
      ranked.emplace_back(-std::ranges::count_if(features_of_[set], is_missing), set);
      work_left_ -= std::ssize(features_of_[set]);
    }
    std::ranges::sort(ranked);
    return ranked;
  }

  void extend() {
    const std::size_t missing = std::ranges::find(times_covered_, 0) - times_covered_.begin();
    if (missing == times_covered_.size()) {
      best_ = chosen_;
      return;
    }
    for (const auto& [loss, set] : most_useful_first(holders_of_[missing])) {
      if (!best_.empty() && (chosen_.size() + 1 >= best_.size() || work_left_ < 0)) return;
      chosen_.push_back(set);
      count(set, 1);
      extend();
      count(set, -1);
      chosen_.pop_back();
    }
  }

  std::vector<Positions> features_of_;
  std::vector<Positions> holders_of_;  // The rarest feature first.
  std::vector<int> times_covered_;
  Positions chosen_;
  Positions best_;
  long work_left_ = 200'000'000;
};

}  // namespace

Positions smallest_cover(const std::vector<std::vector<std::string>>& sets) { return CoverSearch(sets).best(); }

}  // namespace cushrink
