#include "reducer/search/excursions.h"

#include <algorithm>

namespace cushrink {
namespace {

constexpr std::size_t tries_for_one_clean_up = 60;
constexpr std::size_t fruitless_tries = 400;
constexpr double shrinkage_before_retry = 0.1;

}  // namespace

bool Excursions::start_task() {
  for (auto next = open_.begin(); next != open_.end();) {
    const Handle excursion = next++;
    if (!excursion->clean_up) continue;
    Descent& clean_up = *excursion->clean_up;
    const bool won = clean_up.branch.current()->weight < main_.branch.current()->weight;
    const bool goes_on = !won && clean_up.judged() < tries_for_one_clean_up;
    if (goes_on && (clean_up.start_merge() || clean_up.start_proposing() || clean_up.start_chunk())) return true;
    if (!goes_on || clean_up.is_quiet()) end(excursion);
  }
  if (open_.size() > context_.options.jobs / 2 || fruitless_tries_ >= fruitless_tries || !main_.is_stuck())
    return false;
  std::optional<Chunk> step = choose_step();
  if (step) begin(std::move(*step));
  return step.has_value();
}

bool Excursions::is_worth_trying(const Proposal& proposal) const {
  const EditRecords::Record record = main_.branch.queue().records().get(proposal.key);
  const auto tokens = static_cast<double>(main_.branch.current()->weight.tokens);
  if (record.failures > 0 && tokens >= (1 - shrinkage_before_retry) * static_cast<double>(record.tokens)) return false;
  return std::ranges::none_of(
      open_, [&](const Excursion& one) { return one.step.proposals[0]->key.hash == proposal.key.hash; });
}

// Passes take turns, and those that have gained get more of them.
std::optional<Chunk> Excursions::choose_step() const {
  std::optional<Chunk> best;
  double best_promise = 0;
  for (std::size_t pass = 0; pass < main_.growing_steps.size(); ++pass) {
    const ProposalList& proposals = main_.growing_steps[pass];
    const auto first =
        std::ranges::find_if(proposals, [&](const ProposalPtr& proposal) { return is_worth_trying(*proposal); });
    if (first == proposals.end()) continue;
    const Tally::OfPass& tally = context_.tally_of(pass);
    const double promise = (std::max(tally.tokens_gained, 0.0) + 2) / static_cast<double>(tally.tries + 1);
    if (promise <= best_promise) continue;
    best = Chunk{pass, {*first}};
    best_promise = promise;
  }
  return best;
}

void Excursions::begin(Chunk step) {
  const Attempt attempt{Attempt::Kind::growth, main_.branch.current(), {step}};
  const auto excursion = open_.insert(open_.end(), {std::move(step), attempt.base});
  context_.tasks.start([&judge = context_.judge, attempt] { return judge.run(attempt); },
                       [this, attempt, excursion](const AttemptResult& outcome, Seconds) {
                         context_.count(attempt, outcome);
                         if (outcome.verdict) ++fruitless_tries_;
                         if (!outcome.accepted) return end(excursion);
                         excursion->clean_up = std::make_shared<Descent>(
                             context_, outcome.accepted, main_.branch.queue().records(), Descent::Purpose::clean_up);
                       });
}

void Excursions::end(Handle excursion) {
  const Excursion ended = std::move(*excursion);
  open_.erase(excursion);
  EditRecords& records = main_.branch.queue().records();
  const VersionPtr result = ended.clean_up ? ended.clean_up->branch.current() : ended.from;
  const bool won = ended.clean_up && result->weight < main_.branch.current()->weight;
  // One that gained, but was overtaken by the main branch, gets another turn.
  if (won || result->weight >= ended.from->weight) records.add_failure(ended.step.proposals[0]->key, *ended.from);
  if (ended.clean_up) fruitless_tries_ += ended.clean_up->judged();
  if (!won) return;
  fruitless_tries_ = 0;
  records.absorb(ended.clean_up->branch.queue().records());
  on_win_(ended.step.pass, result);
}

}  // namespace cushrink
