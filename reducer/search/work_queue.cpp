#include "reducer/search/work_queue.h"

#include <algorithm>
#include <cmath>

namespace cushrink {
namespace {

constexpr double promising = 0.3;  // Tokens for each try.

// Sorts edits into layers whose members do not overlap. An edit lies below the earlier ones that it overlaps: it is
// nested in them, or is a second choice for their place.
class Layers {
 public:
  int add(Range range) {
    constexpr int deepest = 15;
    if (range.empty()) return 0;
    const auto first = boundary(range.begin);
    const auto last = boundary(range.end);
    const int layer = std::max_element(first, last, [](auto a, auto b) { return a.second < b.second; })->second;
    depths_.erase(std::next(first), last);
    first->second = std::min(layer + 1, deepest);
    return layer;
  }

 private:
  std::map<std::uint32_t, int>::iterator boundary(std::uint32_t offset) {
    return depths_.emplace(offset, std::prev(depths_.upper_bound(offset))->second).first;
  }

  std::map<std::uint32_t, int> depths_{{0, 0}};  // From each offset up to the next.
};

}  // namespace

WorkQueue::WorkQueue(PassStats& stats, EditRecords records, Scope scope)
    : stats_(stats), records_(std::move(records)), scope_(scope), queues_(stats.passes()) {}

void WorkQueue::replace(std::size_t pass, const ProposalList& proposals, const Version& current) {
  queues_[pass] = {};
  Layers layers;
  std::map<std::pair<int, std::uint32_t>, ProposalList> by_layer_and_size;
  for (const ProposalPtr& proposal : proposals) {
    if (proposal->worth <= 0 || busy_.contains(proposal->key.hash)) continue;
    if (const EditRecords::Record record = records_.get(proposal->key); record.failures > 0) {
      add_retry(pass, proposal, current);
    } else {
      by_layer_and_size[{layers.add(main_replacement(proposal->edit).range), record.largest_chunk}].push_back(proposal);
    }
  }
  for (const auto& [sort, alike] : by_layer_and_size) {
    for (ProposalList& piece : pieces_of(alike, sort.second))
      put_back({pass, std::move(piece), 1.0 / (1 + sort.first)});
  }
}

// The more the program has changed since the edit failed, and the fewer times it has, the sooner it is tried again.
void WorkQueue::add_retry(std::size_t pass, const ProposalPtr& proposal, const Version& current) {
  const EditRecords::Record record = records_.get(proposal->key);
  if (scope_ == Scope::fresh_edits || record.failed_on == current.id) return;
  const double change = 1 - static_cast<double>(current.weight.tokens + 1) / static_cast<double>(record.tokens + 1);
  put_back({pass, {proposal}, std::clamp(2 * change, 0.02, 1.0) / std::pow(record.failures, 2), true});
}

void WorkQueue::put_back(Chunk chunk) {
  if (chunk.proposals.empty()) return;
  Queue& queue = queues_[chunk.pass][PassStats::level_of(chunk)];
  const double worth = chunk.worth() * chunk.discount;
  queue.emplace(worth, std::move(chunk));
}

std::optional<WorkQueue::Choice> WorkQueue::choose() const {
  std::optional<Choice> best;
  for (std::size_t pass = 0; pass < queues_.size(); ++pass) {
    for (std::size_t level = 0; level < PassStats::levels; ++level) {
      const Queue& queue = queues_[pass][level];
      if (queue.empty()) continue;
      const double promise = queue.begin()->first * stats_.yield(pass, level);
      if (!best || promise > best->promise) best = {pass, level, promise};
    }
  }
  return best;
}

bool WorkQueue::is_promising() const {
  for (std::size_t pass = 0; pass < queues_.size(); ++pass) {
    const auto is_empty = [](const Queue& queue) { return queue.empty(); };
    if (!stats_.is_last_resort(pass) && !std::all_of(queues_[pass].begin() + 1, queues_[pass].end(), is_empty)) {
      return true;
    }
  }
  const std::optional<Choice> best = choose();
  return best && best->promise >= promising;
}

std::optional<Chunk> WorkQueue::take(const Version& current) {
  while (const std::optional<Choice> best = choose()) {
    Queue& queue = queues_[best->pass][best->level];
    Chunk chunk = std::move(queue.extract(queue.begin()).mapped());
    // Since the chunk was made, the place of an edit may have gone, or another pass may have tried the same edit.
    const std::size_t dropped = std::erase_if(chunk.proposals, [&](const ProposalPtr& proposal) {
      const EditRecords::Record record = records_.get(proposal->key);
      return !current.addresses.find(proposal->key.place) || busy_.contains(proposal->key.hash) ||
             (chunk.retry ? record.failed_on == current.id : record.failures > 0);
    });
    if (dropped > 0) {
      put_back(std::move(chunk));
    } else if (stats_.skips(chunk)) {
      split(chunk);
    } else {
      claim(chunk);
      return chunk;
    }
  }
  return {};
}

void WorkQueue::claim(const Chunk& chunk) {
  for (const ProposalPtr& proposal : chunk.proposals) busy_.insert(proposal->key.hash);
}

void WorkQueue::release(const Chunk& chunk) {
  for (const ProposalPtr& proposal : chunk.proposals) busy_.erase(proposal->key.hash);
}

void WorkQueue::split(const Chunk& chunk) {
  for (ProposalList& piece : pieces_of(chunk.proposals, size_after_failure(chunk.proposals.size()))) {
    put_back({chunk.pass, std::move(piece), chunk.discount});
  }
}

void WorkQueue::fail(const Chunk& chunk, const Version& base, const Version& current) {
  if (chunk.proposals.size() == 1) {
    records_.add_failure(chunk.proposals.front()->key, base);
    add_retry(chunk.pass, chunk.proposals.front(), current);
    return;
  }
  for (const ProposalPtr& proposal : chunk.proposals) {
    records_[proposal->key].largest_chunk = size_after_failure(chunk.proposals.size());
  }
  split(chunk);
}

}  // namespace cushrink
