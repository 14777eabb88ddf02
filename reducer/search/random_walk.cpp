#include "reducer/search/random_walk.h"

#include <algorithm>

namespace cushrink {
namespace {

constexpr std::size_t fruitless_tries = 600;
constexpr double share_of_sideways_moves = 0.6;

}  // namespace

bool RandomWalk::begin() {
  const VersionPtr& start = main_.current();
  const bool has_moves = std::ranges::any_of(context_.proposer.groups(), &PassGroup::sideways);
  if (!has_moves || start->weight.tokens >= least_ || !context_.options.is_worth_a_walk(*start)) return false;
  here_ = joined_ = start;
  least_ = start->weight.tokens;
  proposed_for_ = nullptr;
  fruitless_tries_ = 0;
  random_.seed(start->id);
  return true;
}

bool RandomWalk::start_task() {
  if (main_.current() != joined_) here_ = joined_ = main_.current();  // The slow guards objected.
  const bool goes_on = fruitless_tries_ < fruitless_tries && context_.options.is_worth_a_walk(*here_);
  if (goes_on && !is_proposing_ && proposed_for_ != here_) {
    start_proposing();
    return true;
  }
  std::optional<Chunk> move = goes_on ? choose_move() : std::nullopt;
  if (!move) {
    if (running_ > 0 || is_proposing_) return false;
    here_ = nullptr;
    return false;
  }
  const Attempt attempt{Attempt::Kind::growth, here_, {std::move(*move)}};
  ++running_;
  context_.tasks.start([&judge = context_.judge, attempt] { return judge.run(attempt); },
                       [this, attempt](const AttemptResult& outcome, Seconds) {
                         --running_;
                         settle(attempt, outcome);
                       });
  return true;
}

void RandomWalk::start_proposing() {
  proposed_for_ = here_;
  is_proposing_ = true;
  const auto propose_all = [&context = context_, version = here_] {
    Moves moves;
    for (const PassGroup& group : context.proposer.groups()) {
      if (group.last_resort || group.needs == Pass::Needs::profile) continue;
      const GroupProposals result =
          with_retries(context.options.retry_pause, [&] { return context.proposer.run(group, version); });
      for (std::size_t i = 0; i < group.passes.size(); ++i) {
        for (const ProposalPtr& proposal : result.proposals[i]) {
          if (!group.sideways && proposal->worth < 1) continue;
          (group.sideways ? moves.sideways : moves.shrinking).push_back({group.passes[i], {proposal}});
        }
      }
    }
    return moves;
  };
  context_.tasks.start(propose_all, [this](const Moves& moves, Seconds) {
    moves_ = moves;
    is_proposing_ = false;
  });
}

std::optional<Chunk> RandomWalk::choose_move() {
  if (!overtaken_.empty()) {
    Chunk move = std::move(overtaken_.front());
    overtaken_.pop_front();
    return move;
  }
  const bool goes_sideways = std::bernoulli_distribution(share_of_sideways_moves)(random_);
  Chunks& moves =
      moves_.shrinking.empty() || (goes_sideways && !moves_.sideways.empty()) ? moves_.sideways : moves_.shrinking;
  if (moves.empty()) return {};
  std::swap(moves[random_() % moves.size()], moves.back());
  Chunk move = std::move(moves.back());
  moves.pop_back();
  return move;
}

void RandomWalk::settle(const Attempt& attempt, const AttemptResult& outcome) {
  context_.count(attempt, outcome);
  if (outcome.verdict || outcome.accepted) ++fruitless_tries_;
  if (!outcome.accepted || outcome.accepted->weight.tokens > attempt.base->weight.tokens) return;
  if (attempt.base != here_ || main_.current() != joined_) return overtaken_.push_back(attempt.chunks.front());
  here_ = outcome.accepted;
  if (here_->weight.tokens == joined_->weight.tokens) return;
  if (here_->weight.tokens < least_) fruitless_tries_ = 0;
  least_ = std::min(least_, here_->weight.tokens);
  joined_ = here_;
  on_win_(attempt.chunks.front().pass, here_);
}

}  // namespace cushrink
