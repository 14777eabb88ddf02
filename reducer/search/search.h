#pragma once

#include <functional>
#include <string>
#include <vector>

#include "oracle/interface/subject.h"
#include "passes/pass.h"
#include "reducer/search/proposer.h"
#include "reducer/search/retry.h"
#include "reducer/search/state.h"

namespace cushrink {

struct SearchOptions {
  std::vector<const Pass*> passes;
  Dialect dialect;
  Parser parser;  // Without one, only the passes that need no syntax run.
  unsigned jobs = 1;
  bool flaky = false;    // Measure the best program again before ending on it.
  std::size_t goal = 0;  // Pause once the best has fewer tokens than this.
  Seconds reserve{};     // Pause this long before the time limit.
  Seconds retry_pause = first_retry_pause;
  // Asked at a fixed point, and along the walk that may follow it.
  std::function<bool(const Version&)> is_worth_a_walk = [](const Version&) { return false; };
};

struct AcceptedStep {
  std::string pass;
  Source source;
  std::size_t tokens = 0;
};

struct SearchObserver {
  // About five times a second.
  std::function<void(const Version& current, const Tally&, const std::string& pass)> progress =
      [](const Version&, const Tally&, const std::string&) {};
  // Soon after each new best, every few seconds, and however the search ends. `steps` led from the best of the last
  // call to this one. Runs beside the search, one call at a time.
  std::function<void(const SearchState&, const std::vector<AcceptedStep>& steps)> save =
      [](const SearchState&, const std::vector<AcceptedStep>&) {};
  // Once for each best that has withstood so many candidates that it may well be the last.
  std::function<void(const Version& best)> stalled = [](const Version&) {};
  std::function<void(const std::string&)> note = [](const std::string&) {};
};

enum class SearchEnd { fixed_point, goal, out_of_time };

// Shrinks `state.best`, which the subject accepts, until no edit of any pass is accepted. Throws Stopped, and
// EnvironmentError if retries do not help. The state is then still good to go on from.
SearchEnd search(Subject& subject, SearchState& state, const SearchOptions& options,
                 const SearchObserver& observer = {});

}  // namespace cushrink
