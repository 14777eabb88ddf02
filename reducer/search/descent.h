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
struct SearchContext {
  SearchContext(Subject& subject, SearchState& search_state, const SearchOptions& search_options,
                const SearchObserver& search_observer);

  Tally::OfPass& tally_of(std::size_t pass);
  void count(const Attempt& attempt, const AttemptResult& outcome);

  SearchState& state;
  const SearchOptions& options;
  const SearchObserver& observer;
  CandidateTester judge;
  Proposer proposer;
  PassStats stats;
  std::string latest_pass;
  std::set<std::string> notes_given;
  Tasks tasks;  // Last, so that they end before what they use.
};

// Starts the tasks of one branch: the groups that fill its queue, and its attempts. Each `start_` function starts
// one task if there is one to start.
class Descent : public std::enable_shared_from_this<Descent> {
 public:
  // A clean-up tries only edits that are new, and only of the passes that are quick to ask.
  enum class Purpose { search, clean_up };
  using OnStep = std::function<void(const Attempt&, const AttemptResult&, const Version& previous)>;

  Descent(SearchContext& context, VersionPtr start, EditRecords records, Purpose purpose);

  bool start_merge();
  bool start_proposing();
  bool start_chunk();

  // Nothing runs, and no group of passes is still to be asked. It is at its fixed point if no task can start either.
  bool is_quiet() const;
  // The regular passes have seen the current version, and have nothing promising left.
  bool is_stuck();
  std::size_t judged() const { return judged_; }

  Branch branch;
  OnStep on_step = [](const Attempt&, const AttemptResult&, const Version&) {};
  std::vector<ProposalList> growing_steps;  // For each pass.

 private:
  struct Round {
    const PassGroup* group = nullptr;
    Pace pace;
    std::optional<std::size_t> step;  // Of the branch, when it was last begun.
  };

  bool start(std::optional<Attempt> attempt);
  bool is_wanted(const Round& round);
  bool is_up_to_date(const Round& round) const {
    return round.step == branch.steps_taken() && !round.pace.is_running();
  }
  void install(const PassGroup& group, const GroupProposals& result);

  SearchContext& context_;
  Purpose purpose_;
  std::vector<Round> rounds_;
  std::size_t judged_ = 0;
};

}  // namespace cushrink
