#pragma once

#include <memory>

#include "oracle/fault/fault.h"
#include "oracle/interface/subject.h"
#include "support/process.h"

namespace cushrink {

// What the user gets for an accepted candidate.
struct Reproducer {
  Source source;
  std::optional<Source> twin;                // The same with the fault cured.
  std::map<std::string, std::string> files;  // That lie beside it, by name.
};

// What came of building a reproducer from scratch.
struct Verification {
  std::optional<std::string> objection;  // Why it does not have the fault.
  Both<Behaviour> builds;
  std::optional<Source> twin;  // If it has been seen to be free of the fault.
  std::string contrast;        // How a race shows, where its builds may agree.
  std::vector<std::string> notes;
};

class CudaSubject;

// Where a search starts.
struct Start {
  std::shared_ptr<CudaSubject> subject;  // Null to go on with the same one.
  Source source;                         // The subject accepts it.
  std::vector<std::string> notes;
  bool may_grow = false;  // The source was made larger, in the hope of ending smaller.
};

// A subject that a job can take from its first candidate to a verified reproducer.
class CudaSubject : public Subject {
 public:
  // Works after a stop for a candidate that `guard` has seen.
  virtual Reproducer reproducer_of(const Source& candidate) { return {candidate}; }
  // How the reproducer is built and run.
  virtual Settings settings_for(const Source& reproducer) const = 0;
  // The user's arguments and standard input.
  virtual bool takes_input() const { return false; }
  virtual bool is_flaky() const { return false; }
  virtual Verification verify(const Reproducer& reproducer) = 0;
  // The same subject with `verify` among its slow guards, for when its quicker builds have misled a search. Null if
  // there is none.
  virtual std::shared_ptr<CudaSubject> stricter() const { return nullptr; }

  // The search pauses below this many tokens, and at its end, to ask `next` for a better way to go on.
  virtual std::size_t goal(std::size_t /*tokens*/) const { return 0; }
  virtual std::optional<Start> next(const Source& /*best*/) { return {}; }

  // Whether a random walk may get a search past its end at this many tokens.
  virtual bool is_worth_a_walk(std::size_t /*tokens*/) const { return false; }
  // To end a search and verify its result, given what the first look at the original took.
  virtual Seconds time_to_end(Seconds examination) const { return 2 * examination + Seconds(2); }
  // For experiments on a launch, which may tell more of a small candidate than of the original. Null if it is none.
  virtual std::shared_ptr<Testbed> launch_of(const Source& /*candidate*/) { return nullptr; }
};

}  // namespace cushrink
