#pragma once

#include <optional>

#include "oracle/diagnosis/diagnose.h"
#include "reducer/job/checkpoint.h"

namespace cushrink {

// A reproducer, built from scratch with the real nvcc.
struct Verification {
  Examination examination;
  Cause cause;
};

// How far the experiments on a reproducer must go, given what is known of the original's cause.
std::optional<Depth> depth_of_verification(std::string_view subject, const Cause& cause, bool in_time);

// Nothing if it does not build, or shows no fault at all. With no depth, no experiment is made for its cause.
std::optional<Verification> examine_reproducer(const Source& reproducer, const Settings& settings, Extras extras,
                                               std::optional<Depth> depth);

// Whether it has the fault of the job's original.
bool has_same_fault(const Verification& verification, const JobRecord& job);

// For the report.
std::string describe_sanitizer_findings(const std::vector<Finding>& findings);

// A small program often tells what the original could not: the line, the stage, or the very kind.
void complete_cause(Cause& cause, const Cause& of_reproducer);
// The same without a search: the checker can often see one launch of a program that it cannot see whole.
void complete_cause_by_launch(Cause& cause, const Examination& examination);

}  // namespace cushrink
