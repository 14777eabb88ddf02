#include "reducer/search/descent.h"

#include <algorithm>

namespace cushrink {
namespace {

// Of all cores, while there is other work to do.
double share_of(const PassGroup& group) {
  if (group.needs == Pass::Needs::syntax && !group.last_resort) return 0.15;
  return group.needs == Pass::Needs::profile ? 0.025 : 0.05;
}

}  // namespace

SearchContext::SearchContext(Subject& subject, SearchState& search_state, const SearchOptions& search_options,
                             const SearchObserver& search_observer)
    : state(search_state),
      options(search_options),
      observer(search_observer),
      judge(subject, *state.cache, options.retry_pause),
      proposer(options.passes, options.dialect, options.parser, subject),
      stats(options.passes) {
  // The PTX passes read the text themselves.
  stats.set_parsed(
      options.dialect.language == Language::ptx ||
      std::ranges::any_of(proposer.groups(), [](const PassGroup& one) { return one.needs != Pass::Needs::tokens; }));
}

Tally::OfPass& SearchContext::tally_of(std::size_t pass) {
  return state.tally.passes[std::string(options.passes[pass]->name())];
}

void SearchContext::count(const Attempt& attempt, const AttemptResult& outcome) {
  if (!outcome.made.empty()) ++state.tally.proposed;
  if (!outcome.verdict) return;
  ++state.tally.judged;
  if (outcome.verdict != Verdict::Kind::not_built) ++state.tally.built;
  if (attempt.kind == Attempt::Kind::merge) return;
  latest_pass = options.passes[outcome.made.front().pass]->name();
  Tally::OfPass& pass = tally_of(outcome.made.front().pass);
  ++pass.tries;
  if (outcome.accepted) ++pass.successes;
  pass.seconds += outcome.seconds;
}

Descent::Descent(SearchContext& context, VersionPtr start, EditRecords records, Purpose purpose)
    : branch(std::move(start), context.stats, std::move(records),
             purpose == Purpose::search ? WorkQueue::Scope::all_edits : WorkQueue::Scope::fresh_edits),
      growing_steps(context.options.passes.size()),
      context_(context),
      purpose_(purpose) {
  for (const PassGroup& group : context.proposer.groups()) {
    const bool quick = !group.last_resort && group.needs != Pass::Needs::profile;
    if (!group.sideways && (quick || purpose == Purpose::search)) rounds_.push_back({&group});
  }
}

bool Descent::start_merge() { return start(branch.next_merge()); }

bool Descent::start_chunk() { return start(branch.next_chunk()); }

bool Descent::start(std::optional<Attempt> next) {
  if (!next) return false;
  const auto attempt = std::make_shared<const Attempt>(std::move(*next));
  context_.tasks.start([&judge = context_.judge, attempt] { return judge.run(*attempt); },
                       [this, alive = shared_from_this(), attempt](const AttemptResult& outcome, Seconds) {
                         context_.count(*attempt, outcome);
                         if (outcome.verdict) ++judged_;
                         const VersionPtr previous = branch.current();
                         if (branch.settle(*attempt, outcome)) on_step(*attempt, outcome, *previous);
                       });
  return true;
}

bool Descent::is_wanted(const Round& round) {
  if (round.pace.is_running() || round.step == branch.steps_taken()) return false;
  const bool regular = !round.group->last_resort || !context_.stats.is_parsed();
  return (regular && round.pace.is_due()) || !branch.queue().is_promising();
}

bool Descent::start_proposing() {
  const auto round = std::ranges::find_if(rounds_, [&](const Round& one) { return is_wanted(one); });
  if (round == rounds_.end()) return false;
  round->step = branch.steps_taken();
  round->pace.begin();
  context_.tasks.start(
      [&context = context_, group = round->group, version = branch.current()] {
        return with_retries(context.options.retry_pause, [&] { return context.proposer.run(*group, version); });
      },
      [this, alive = shared_from_this(), round](const GroupProposals& result, Seconds time) {
        round->pace.end(time, share_of(*round->group) * context_.options.jobs);
        install(*round->group, result);
      });
  return true;
}

void Descent::install(const PassGroup& group, const GroupProposals& result) {
  if (result.parsed_cleanly && purpose_ == Purpose::search) context_.stats.set_parsed(*result.parsed_cleanly);
  for (const std::string& failure : result.failures) {
    if (context_.notes_given.insert(failure).second) context_.observer.note(failure);
  }
  for (std::size_t i = 0; i < group.passes.size(); ++i) {
    const std::size_t pass = group.passes[i];
    branch.queue().replace(pass, result.proposals[i], *branch.current());
    if (!context_.options.passes[pass]->traits().grows) continue;
    growing_steps[pass] = result.proposals[i];
    std::erase_if(growing_steps[pass], [](const ProposalPtr& proposal) { return proposal->worth > 0; });
  }
}

bool Descent::is_quiet() const {
  return !branch.is_waiting() && std::ranges::all_of(rounds_, [&](const Round& one) { return is_up_to_date(one); });
}

bool Descent::is_stuck() {
  return !branch.has_successes_to_merge() && !branch.queue().is_promising() &&
         std::ranges::all_of(rounds_, [&](const Round& one) { return one.group->last_resort || is_up_to_date(one); });
}

}  // namespace cushrink
