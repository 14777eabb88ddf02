#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "reducer/search/branch.h"
#include "reducer/search/pace.h"
#include "reducer/search/search.h"
#include "reducer/search/tasks.h"

namespace cushrink {

// What the parts of one search share.
struct Workshop {
  Workshop(Subject& subject, SearchState& search_state, const SearchOptions& search_options,
           const SearchObserver& search_observer);

  Tally::OfPass& tally_of(std::size_t pass);
  void count(const Attempt& attempt, const Outcome& outcome);

  SearchState& state;
  const SearchOptions& options;
  const SearchObserver& observer;
  Judge judge;
  Surveyor surveyor;
  Odds odds;
  std::string latest_pass;
  std::set<std::string> notes_given;
  Tasks tasks;  // Last, so that they end before what they use.
};

// Starts the tasks of one branch: the surveys that fill its agenda, and its attempts. Each `start_` function starts
// one task if there is one to start.
class Descent : public std::enable_shared_from_this<Descent> {
 public:
  // A clean-up tries only edits that are new, and only of the passes that are quick to ask.
  enum class Purpose { search, clean_up };
  using OnStep = std::function<void(const Attempt&, const Outcome&, const Version& previous)>;

  Descent(Workshop& shop, VersionPtr start, EditRecords records, Purpose purpose);

  bool start_merge();
  bool start_survey();
  bool start_chunk();

  // Nothing runs, and no survey is owed. It is at its fixed point if no task can start either.
  bool is_quiet() const;
  // The regular passes have seen the current version, and have nothing promising left.
  bool is_stuck();
  std::size_t judged() const { return judged_; }

  Branch branch;
  OnStep on_step = [](const Attempt&, const Outcome&, const Version&) {};
  std::vector<Offers> growing_steps;  // For each pass.

 private:
  struct Round {
    const Survey* survey = nullptr;
    Pace pace;
    std::optional<std::size_t> step;  // Of the branch, when it was last begun.
  };

  bool start(std::optional<Attempt> attempt);
  bool is_wanted(const Round& round);
  bool is_up_to_date(const Round& round) const {
    return round.step == branch.steps_taken() && !round.pace.is_running();
  }
  void install(const Survey& survey, const SurveyResult& result);

  Workshop& shop_;
  Purpose purpose_;
  std::vector<Round> rounds_;
  std::size_t judged_ = 0;
};

}  // namespace cushrink
