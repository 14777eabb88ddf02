#include "reducer/search/descent.h"

#include <algorithm>

namespace cushrink {
namespace {

// Of all cores, while there is other work to do.
double share_of(const Survey& survey) {
  if (survey.needs == Pass::Needs::syntax && !survey.last_resort) return 0.15;
  return survey.needs == Pass::Needs::profile ? 0.025 : 0.05;
}

}  // namespace

Workshop::Workshop(Subject& subject, SearchState& search_state, const SearchOptions& search_options,
                   const SearchObserver& search_observer)
    : state(search_state),
      options(search_options),
      observer(search_observer),
      judge(subject, *state.cache, options.retry_pause),
      surveyor(options.passes, options.dialect, options.parser, subject),
      odds(options.passes),
      tasks(options.jobs + 1) {
  odds.set_parsed(
      std::ranges::any_of(surveyor.surveys(), [](const Survey& one) { return one.needs != Pass::Needs::tokens; }));
}

Tally::OfPass& Workshop::tally_of(std::size_t pass) {
  return state.tally.passes[std::string(options.passes[pass]->name())];
}

void Workshop::count(const Attempt& attempt, const Outcome& outcome) {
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

Descent::Descent(Workshop& shop, VersionPtr start, EditRecords records, Purpose purpose)
    : branch(std::move(start), shop.odds, std::move(records),
             purpose == Purpose::search ? Agenda::Scope::all_edits : Agenda::Scope::fresh_edits),
      growing_steps(shop.options.passes.size()),
      shop_(shop),
      purpose_(purpose) {
  for (const Survey& survey : shop.surveyor.surveys()) {
    const bool quick = !survey.last_resort && survey.needs != Pass::Needs::profile;
    if (!survey.sideways && (quick || purpose == Purpose::search)) rounds_.push_back({&survey});
  }
}

bool Descent::start_merge() { return start(branch.next_merge()); }

bool Descent::start_chunk() { return start(branch.next_chunk()); }

bool Descent::start(std::optional<Attempt> next) {
  if (!next) return false;
  const auto attempt = std::make_shared<const Attempt>(std::move(*next));
  shop_.tasks.start([&judge = shop_.judge, attempt] { return judge.run(*attempt); },
                    [this, alive = shared_from_this(), attempt](const Outcome& outcome, Seconds) {
                      shop_.count(*attempt, outcome);
                      if (outcome.verdict) ++judged_;
                      const VersionPtr previous = branch.current();
                      if (branch.settle(*attempt, outcome)) on_step(*attempt, outcome, *previous);
                    });
  return true;
}

bool Descent::is_wanted(const Round& round) {
  if (round.pace.is_running() || round.step == branch.steps_taken()) return false;
  const bool regular = !round.survey->last_resort || !shop_.odds.is_parsed();
  return (regular && round.pace.is_due()) || !branch.agenda().is_promising();
}

bool Descent::start_survey() {
  const auto round = std::ranges::find_if(rounds_, [&](const Round& one) { return is_wanted(one); });
  if (round == rounds_.end()) return false;
  round->step = branch.steps_taken();
  round->pace.begin();
  shop_.tasks.start(
      [&shop = shop_, survey = round->survey, version = branch.current()] {
        return with_retries(shop.options.retry_pause, [&] { return shop.surveyor.run(*survey, version); });
      },
      [this, alive = shared_from_this(), round](const SurveyResult& result, Seconds time) {
        round->pace.end(time, share_of(*round->survey) * shop_.options.jobs);
        install(*round->survey, result);
      });
  return true;
}

void Descent::install(const Survey& survey, const SurveyResult& result) {
  if (result.parsed_cleanly && purpose_ == Purpose::search) shop_.odds.set_parsed(*result.parsed_cleanly);
  for (const std::string& failure : result.failures) {
    if (shop_.notes_given.insert(failure).second) shop_.observer.note(failure);
  }
  for (std::size_t i = 0; i < survey.passes.size(); ++i) {
    const std::size_t pass = survey.passes[i];
    branch.agenda().replace(pass, result.offers[i], *branch.current());
    if (!shop_.options.passes[pass]->traits().grows) continue;
    growing_steps[pass] = result.offers[i];
    std::erase_if(growing_steps[pass], [](const OfferPtr& offer) { return offer->worth > 0; });
  }
}

bool Descent::is_quiet() const {
  return !branch.is_waiting() && std::ranges::all_of(rounds_, [&](const Round& one) { return is_up_to_date(one); });
}

bool Descent::is_stuck() {
  return !branch.has_successes_to_merge() && !branch.agenda().is_promising() &&
         std::ranges::all_of(rounds_, [&](const Round& one) { return one.survey->last_resort || is_up_to_date(one); });
}

}  // namespace cushrink
