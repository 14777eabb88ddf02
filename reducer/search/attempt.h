#pragma once

#include <atomic>
#include <optional>

#include "oracle/interface/subject.h"
#include "reducer/search/proposal.h"
#include "reducer/search/verdict_cache.h"
#include "support/process.h"

namespace cushrink {

// Chunks to be made on a version and judged as one candidate.
struct Attempt {
  enum class Kind {
    chunk,
    merge,   // Each chunk has succeeded on another version.
    growth,  // One growing step.
  };

  Kind kind = Kind::chunk;
  VersionPtr base;
  Chunks chunks;
  bool guard_first = false;  // The slow guards are part of the verdict.
  std::size_t step = 0;      // How many steps its branch had taken.
};

struct AttemptResult {
  VersionPtr accepted;
  Chunks made;                           // ProposalList that are in neither list have lost their place.
  Chunks left_out;                       // They conflict with those that were made.
  std::optional<Verdict::Kind> verdict;  // If the subject was asked.
  bool objected = false;                 // By a slow guard.
  double seconds = 0;
};

// Asks the subject, through the cache, and tries again when the machine fails. Thread-safe.
class CandidateTester {
 public:
  CandidateTester(Subject& subject, VerdictCache& cache, Seconds retry_pause)
      : subject_(subject), cache_(cache), retry_pause_(retry_pause) {}

  AttemptResult run(const Attempt& attempt);
  bool guard(const Version& version);
  void settle_on(const Version& best) { subject_.settle_on(best.source); }
  // Whether a flaky fault still shows about as reliably as it did at the start. Once it has not, that is one of the
  // guards.
  bool still_reliable(const Version& version);

 private:
  bool is_interesting(const Version& candidate, const Version& base, AttemptResult& outcome) const;
  Verdict ask(const Version& version) const;

  Subject& subject_;
  VerdictCache& cache_;
  Seconds retry_pause_;
  std::atomic<bool> has_collapsed_ = false;
};

}  // namespace cushrink
