#include "reducer/search/stroll.h"

#include <algorithm>

namespace cushrink {
namespace {

constexpr std::size_t kFruitlessTries = 600;
constexpr double kShareOfSidewaysMoves = 0.6;

}  // namespace

bool Stroll::begin() {
  const VersionPtr& start = main_.current();
  const bool has_moves = std::ranges::any_of(shop_.surveyor.surveys(), &Survey::sideways);
  if (!has_moves || start->weight.tokens >= least_ || !shop_.options.is_worth_a_stroll(*start)) return false;
  here_ = joined_ = start;
  least_ = start->weight.tokens;
  surveyed_ = nullptr;
  fruitless_tries_ = 0;
  random_.seed(start->id);
  return true;
}

bool Stroll::start_task() {
  if (main_.current() != joined_) here_ = joined_ = main_.current();  // The slow guards objected.
  const bool goes_on = fruitless_tries_ < kFruitlessTries && shop_.options.is_worth_a_stroll(*here_);
  if (goes_on && !is_surveying_ && surveyed_ != here_) {
    start_survey();
    return true;
  }
  std::optional<Chunk> move = goes_on ? choose_move() : std::nullopt;
  if (!move) {
    if (running_ > 0 || is_surveying_) return false;
    here_ = nullptr;
    return false;
  }
  const Attempt attempt{Attempt::Kind::growth, here_, {std::move(*move)}};
  ++running_;
  shop_.tasks.start([&judge = shop_.judge, attempt] { return judge.run(attempt); },
                    [this, attempt](const Outcome& outcome, Seconds) {
                      --running_;
                      settle(attempt, outcome);
                    });
  return true;
}

void Stroll::start_survey() {
  surveyed_ = here_;
  is_surveying_ = true;
  const auto survey_all = [&shop = shop_, version = here_] {
    Moves moves;
    for (const Survey& survey : shop.surveyor.surveys()) {
      if (survey.last_resort || survey.needs == Pass::Needs::profile) continue;
      const SurveyResult result =
          with_retries(shop.options.retry_pause, [&] { return shop.surveyor.run(survey, version); });
      for (std::size_t i = 0; i < survey.passes.size(); ++i) {
        for (const OfferPtr& offer : result.offers[i]) {
          if (!survey.sideways && offer->worth < 1) continue;
          (survey.sideways ? moves.sideways : moves.shrinking).push_back({survey.passes[i], {offer}});
        }
      }
    }
    return moves;
  };
  shop_.tasks.start(survey_all, [this](const Moves& moves, Seconds) {
    moves_ = moves;
    is_surveying_ = false;
  });
}

std::optional<Chunk> Stroll::choose_move() {
  if (!overtaken_.empty()) {
    Chunk move = std::move(overtaken_.front());
    overtaken_.pop_front();
    return move;
  }
  const bool goes_sideways = std::bernoulli_distribution(kShareOfSidewaysMoves)(random_);
  Chunks& moves =
      moves_.shrinking.empty() || (goes_sideways && !moves_.sideways.empty()) ? moves_.sideways : moves_.shrinking;
  if (moves.empty()) return {};
  std::swap(moves[random_() % moves.size()], moves.back());
  Chunk move = std::move(moves.back());
  moves.pop_back();
  return move;
}

void Stroll::settle(const Attempt& attempt, const Outcome& outcome) {
  shop_.count(attempt, outcome);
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
