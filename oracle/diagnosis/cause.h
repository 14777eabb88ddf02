#pragma once

#include "oracle/run/finding.h"

namespace cushrink {

enum class CauseKind {
  unknown,
  shared_race,
  global_race,
  async_race,
  stream_race,
  barrier_divergence,
  uninitialised_read,
  out_of_bounds,
  misaligned,
  signed_overflow,
  shift_out_of_range,
  stack_overflow,
  division_by_zero,
  undefined_behaviour,
  launch_resources,
  inline_asm,
  restrict_aliasing,
  strict_aliasing,
  false_assumption,
  conditional_code,
  fp_contraction,
  fast_math,
  build_error,
  miscompile,
  compiler_crash,
};

enum class Blame { nobody, program, compiler, unknown };

// As in report.json: "shared-race".
std::string_view name(CauseKind kind);
// "a race in shared memory".
std::string_view title(CauseKind kind);
Blame blame(CauseKind kind);

// A change to the source that was tried.
struct Fix {
  std::string summary;
  std::string patch;           // A unified diff against the user's files.
  bool removes_fault = false;  // Otherwise it only hides it: the checker still has the finding.
  std::string folder;          // Where the patch applies.
};

struct Cause {
  CauseKind kind = CauseKind::unknown;
  std::optional<Origin> where;
  std::string stage;        // "cudafe++", "nvvm", "ptxas", "host", or empty.
  std::string explanation;  // A sentence or two, for the user.
  std::string next_step;
  std::optional<Finding> finding;
  std::vector<std::string> cures;     // Flags that made the builds agree, such as "-Xptxas -O0".
  std::vector<std::string> evidence;  // Each experiment and its result, in a line.
  std::vector<Fix> fixes;
  std::string failure;    // How the compiler fails: "crash", "hang", "refusal", or empty.
  std::string signature;  // Of that failure, without its place in the program.
};

// With the kind's own explanation and next step.
Cause cause_of(CauseKind kind);
Cause cause_of(const Finding& finding);

void to_json(nlohmann::json& json, const Cause& cause);
void from_json(const nlohmann::json& json, Cause& cause);

}  // namespace cushrink
