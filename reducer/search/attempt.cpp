#include "reducer/search/attempt.h"

#include <utility>

#include "reducer/search/retry.h"
#include "support/flaky.h"

namespace cushrink {
namespace {

// Sorts the attempt's proposals into the outcome. Null if none is left.
VersionPtr make_candidate(const Attempt& attempt, AttemptResult& outcome) {
  std::vector<Edit> edits;
  Chunks alive = attempt.chunks;
  for (Chunk& chunk : alive) {
    for (const ProposalPtr& proposal : std::exchange(chunk.proposals, {})) {
      if (std::optional<Edit> edit = rebase(proposal->edit, *proposal->version, *attempt.base)) {
        edits.push_back(std::move(*edit));
        chunk.proposals.push_back(proposal);
      }
    }
  }
  if (edits.empty()) return nullptr;

  const Splice spliced = splice(attempt.base->source.text(), edits);
  auto was_made = spliced.made.begin();
  for (Chunk& made : alive) {
    const ProposalList proposals = std::exchange(made.proposals, {});
    Chunk left_out = made;
    for (const ProposalPtr& proposal : proposals) (*was_made++ ? made : left_out).proposals.push_back(proposal);
    if (!made.proposals.empty()) outcome.made.push_back(std::move(made));
    if (!left_out.proposals.empty()) outcome.left_out.push_back(std::move(left_out));
  }
  return std::make_shared<const Version>(*attempt.base, spliced);
}

}  // namespace

AttemptResult CandidateTester::run(const Attempt& attempt) {
  throw_if_stopped();
  const auto start = std::chrono::steady_clock::now();
  AttemptResult outcome;
  const VersionPtr candidate = make_candidate(attempt, outcome);
  if (!candidate || candidate->id == attempt.base->id) return outcome;
  if (attempt.kind != Attempt::Kind::growth && candidate->weight >= attempt.base->weight) return outcome;
  if (is_interesting(*candidate, *attempt.base, outcome)) {
    outcome.objected = attempt.guard_first && !guard(*candidate);
    if (!outcome.objected) outcome.accepted = candidate;
  }
  outcome.seconds = Seconds(std::chrono::steady_clock::now() - start).count();
  return outcome;
}

// A candidate that another thread is judging counts as rejected here: that thread reports its success.
bool CandidateTester::is_interesting(const Version& candidate, const Version& base, AttemptResult& outcome) const {
  const VerdictCache::Known known = cache_.claim(candidate);
  if (known != VerdictCache::Known::nothing) return known == VerdictCache::Known::accepted;
  try {
    outcome.verdict = ask(candidate).kind;
  } catch (const EnvironmentError&) {
    // If the machine can still judge the base, it is this candidate that breaks it, and the search can go on.
    cache_.abandon(candidate);
    subject_.judge(base.source);
    return false;
  } catch (...) {
    cache_.abandon(candidate);
    throw;
  }
  if (outcome.verdict == Verdict::Kind::inconclusive) {
    cache_.abandon(candidate);
    return false;
  }
  const bool interesting = outcome.verdict == Verdict::Kind::same_fault;
  interesting ? cache_.accept(candidate) : cache_.reject(candidate, *outcome.verdict);
  return interesting;
}

Verdict CandidateTester::ask(const Version& version) const {
  return with_retries(retry_pause_, [&] { return subject_.judge(version.source); });
}

bool CandidateTester::guard(const Version& version) {
  const Verdict verdict = with_retries(retry_pause_, [&] { return subject_.guard(version.source); });
  const bool passes = verdict.interesting();
  if (!passes && verdict.kind != Verdict::Kind::inconclusive) cache_.reject(version, Verdict::Kind::other_fault);
  return passes && (!has_collapsed_ || still_reliable(version));
}

bool CandidateTester::still_reliable(const Version& version) {
  const bool reliable = keeps_rate(1 - flaky_error, [&] { return ask(version).interesting(); });
  if (reliable) return true;
  cache_.reject(version, Verdict::Kind::no_fault);
  has_collapsed_ = true;
  return false;
}

}  // namespace cushrink
