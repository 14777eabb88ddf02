#include "reducer/search/branch.h"

#include <algorithm>
#include <utility>

namespace cushrink {
namespace {

// Others wait for such a merge. They do not wait for the slow guards.
bool is_quick_merge(const Attempt& attempt) { return attempt.kind == Attempt::Kind::merge && !attempt.guard_first; }

}  // namespace

Branch::Branch(VersionPtr start, PassStats& stats, EditRecords records, WorkQueue::Scope scope)
    : stats_(stats), queue_(stats, std::move(records), scope), current_(std::move(start)) {}

Attempt Branch::begin(Attempt::Kind kind, Chunks chunks) {
  const auto needs_guard = [&](const Chunk& chunk) {
    return (kind == Attempt::Kind::chunk && stats_.distrusts(chunk.pass)) ||
           std::ranges::any_of(chunk.proposals,
                               [&](const ProposalPtr& one) { return queue_.records().get(one->key).suspect; });
  };
  const bool guard_first = std::ranges::any_of(chunks, needs_guard);
  Attempt attempt{kind, current_, std::move(chunks), guard_first, steps_taken_};
  running_.insert(attempt.step);
  if (is_quick_merge(attempt)) merging_.emplace(attempt.step, worth_of(attempt.chunks));
  return attempt;
}

std::optional<Attempt> Branch::next_merge() {
  Chunks chunks;
  if (!merges_.empty()) {
    chunks = std::move(merges_.front());
    merges_.pop_front();
  } else if (merging_.empty() || merging_.rbegin()->first != steps_taken_) {
    chunks = std::exchange(successes_, {});
    std::ranges::sort(chunks, std::greater{}, &Chunk::worth);  // Of two that conflict, the first is made.
  }
  if (chunks.empty()) return {};
  return begin(Attempt::Kind::merge, std::move(chunks));
}

std::optional<Attempt> Branch::next_chunk() {
  std::optional<Chunk> chunk = queue_.take(*current_);
  if (!chunk) return {};
  return begin(Attempt::Kind::chunk, {std::move(*chunk)});
}

bool Branch::settle(const Attempt& attempt, const AttemptResult& outcome) {
  running_.erase(running_.find(attempt.step));
  if (is_quick_merge(attempt)) merging_.erase(merging_.find({attempt.step, worth_of(attempt.chunks)}));
  for (const Chunk& chunk : attempt.chunks) queue_.release(chunk);
  for (const Chunk& chunk : outcome.left_out) queue_.put_back(chunk);
  if (attempt.kind == Attempt::Kind::chunk && outcome.verdict) {
    stats_.observe(outcome.made.front(), outcome.accepted != nullptr, outcome.seconds);
  }
  if (outcome.accepted) return succeed(attempt, outcome);
  fail(attempt, outcome);
  return false;
}

bool Branch::succeed(const Attempt& attempt, const AttemptResult& outcome) {
  if (attempt.guard_first) set_suspect(outcome.made, false);
  // A small step would make a larger merge that is about to end stale.
  const bool yields = !merging_.empty() && *merging_.rbegin() > std::pair(steps_taken_, worth_of(outcome.made));
  const bool leads = !yields && attempt.step >= last_jump_ && outcome.accepted->weight < current_->weight;
  // Whichever of the two lines of steps is not followed is merged into the other.
  for (const Chunk& chunk : leads ? chunks_since(attempt.step) : outcome.made) {
    queue_.claim(chunk);
    successes_.push_back(chunk);
  }
  if (!leads) return false;
  current_ = outcome.accepted;
  recent_steps_.push_back(outcome.made);
  ++steps_taken_;
  return true;
}

void Branch::fail(const Attempt& attempt, const AttemptResult& outcome) {
  if (outcome.made.size() == 1) {
    if (outcome.objected) stats_.distrust(outcome.made.front().pass);
    queue_.fail(outcome.made.front(), *attempt.base, *current_);
    return;
  }
  for (const Chunk& chunk : outcome.made) queue_.claim(chunk);
  for (Chunks& piece : pieces_of(outcome.made, size_after_failure(outcome.made.size()))) {
    merges_.push_back(std::move(piece));
  }
}

Chunks Branch::chunks_since(std::size_t step) const {
  Chunks chunks;
  const std::size_t count = std::min(steps_taken_ - step, recent_steps_.size());
  for (auto taken = recent_steps_.end() - count; taken != recent_steps_.end(); ++taken) {
    chunks.insert(chunks.end(), taken->begin(), taken->end());
  }
  return chunks;
}

void Branch::set_suspect(const Chunks& chunks, bool suspect) {
  for (const Chunk& chunk : chunks) {
    for (const ProposalPtr& proposal : chunk.proposals) queue_.records()[proposal->key].suspect = suspect;
  }
}

void Branch::jump_to(VersionPtr version) {
  current_ = std::move(version);
  recent_steps_.emplace_back();
  last_jump_ = ++steps_taken_;
}

void Branch::roll_back(VersionPtr version, std::size_t step) {
  Chunks undone = chunks_since(step);
  set_suspect(undone, true);
  for (const Chunk& chunk : undone) queue_.claim(chunk);
  merges_.push_back(std::move(undone));
  if (merges_.back().empty()) merges_.pop_back();
  jump_to(std::move(version));
}

void Branch::forget_steps_before(std::size_t step) {
  if (!running_.empty()) step = std::min(step, *running_.begin());
  while (recent_steps_.size() > steps_taken_ - step) recent_steps_.pop_front();
}

}  // namespace cushrink
