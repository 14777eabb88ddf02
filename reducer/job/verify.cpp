#include "reducer/job/verify.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "oracle/subjects/choose_subject.h"
#include "oracle/subjects/launch_subject.h"
#include "reducer/job/diagnosis.h"
#include "support/errors.h"

namespace cushrink {
namespace {

// A program may report a wrong value by its output or by its exit status, and a reproducer need not do as it did.
Divergence::Kind family_of(const Divergence& divergence) {
  return divergence.kind == Divergence::Kind::exit ? Divergence::Kind::output : divergence.kind;
}

}  // namespace

std::optional<Depth> depth_of_verification(std::string_view subject, const Cause& cause, bool in_time) {
  if (cause.kind == "unknown") return Depth::verdict;
  if (subject == "launch") return Depth::device;
  // A whole program's guards have tried its cure with nvcc already, so the experiments can give way to a time limit.
  if (subject == "program" && !in_time) return {};
  return Depth::verdict;
}

std::optional<Verification> examine_reproducer(const Source& reproducer, const Settings& settings, Extras extras,
                                               std::optional<Depth> depth) {
  Verification verification;
  try {
    verification.examination = examine(reproducer, settings, extras);
  } catch (const UsageError&) {
    return {};
  }
  const Examination& examination = verification.examination;
  if (!examination.has_fault()) return {};
  verification.cause = depth && examination.findings.empty() ? diagnose(examination, *depth) : first_guess(examination);
  return verification;
}

bool has_same_fault(const Verification& verification, const JobRecord& job) {
  const Divergence& before = job.report.divergence;
  const Divergence& after = verification.examination.divergence;
  const Cause& cause = job.report.cause;
  if (before.kind != Divergence::Kind::none && after.kind == Divergence::Kind::none) return false;
  const bool passes_for_clean = verification.examination.checked && verification.examination.findings.empty();
  const auto& objections = verification.examination.sanitizer_findings;
  if (passes_for_clean && objections && !objections->empty()) return false;
  if (cause.finding && verification.examination.checked) {
    return std::ranges::any_of(verification.examination.findings,
                               [&](const Finding& found) { return found.kind == cause.finding->kind; });
  }
  if (cause.kind == "unknown" || verification.cause.kind == "unknown") return family_of(before) == family_of(after);
  return cause.kind == verification.cause.kind;
}

std::string describe_sanitizer_findings(const std::vector<Finding>& findings) {
  std::set<std::string_view> kinds;
  for (const Finding& finding : findings) kinds.insert(name(finding.kind));
  if (kinds.empty()) kinds = {"nothing"};
  return fmt::format("On the reproducer, compute-sanitizer reports {}.", fmt::join(kinds, " and "));
}

void complete_cause(Cause& cause, const Cause& of_reproducer) {
  if (cause.kind == "unknown" && of_reproducer.kind != "unknown") {
    const std::vector<std::string> evidence = std::move(cause.evidence);
    cause = of_reproducer;
    for (std::string& line : cause.evidence) line.insert(0, "On the smaller program: ");
    cause.evidence.insert(cause.evidence.begin(), evidence.begin(), evidence.end());
  }
  if (cause.kind != of_reproducer.kind) return;
  if (!cause.where) cause.where = of_reproducer.where;
  if (cause.stage.empty()) cause.stage = of_reproducer.stage;
}

void complete_cause_by_launch(Cause& cause, const Examination& examination) {
  const Start start = isolate_launch(examination);
  if (!start.subject) return;
  const auto alone =
      examine_reproducer(start.subject->reproducer(start.source), launch::for_reproducer(examination.settings),
                         {.expected = examination.divergence.kind}, Depth::verdict);
  if (alone) complete_cause(cause, alone->cause);
}

}  // namespace cushrink
