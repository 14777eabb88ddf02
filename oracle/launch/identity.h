#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "oracle/launch/kernel_code.h"
#include "oracle/launch/symptom.h"
#include "oracle/run/finding.h"

namespace cushrink::launch {

// Flags for the release build, and whether they make the builds agree.
struct Cure {
  std::vector<std::string> flags;
  bool works = false;
};

// What makes a launch's fault this fault and no other, and how it can be seen.
struct Identity {
  enum class View { debug, release, sanitizer };

  Compiler compiler = Compiler::nvcc;
  Symptom symptom;
  double rate = 1;
  std::vector<Cure> cures;
  std::vector<std::string> warnings;  // Those of suspect_warnings that the original has.

  std::optional<Finding> kept;
  View kept_in = View::debug;     // The first build in which the checker sees it.
  std::vector<Finding> findings;  // All that a candidate may have.

  bool emulated = false;   // The emulator runs both builds.
  bool sanitized = false;  // And Clang's.
  bool witness = false;    // Its debug run leaves what the GPU's does.
  Symptom ptx_symptom;     // What it sees.
  Outcome::End debug_end = Outcome::End::finished;

  std::uint64_t budget = 0;  // Warp instructions.
  double gpu_seconds = 0;
  std::size_t stack_limit = 0;
  bool recursion_ends = false;  // The stack overflows, and a larger one would do.

  bool diverges() const { return symptom.kind != Divergence::Kind::none; }
  // The hardware names a wild access or an overflowing stack by where it happens to land. So beside a finding, which
  // says what went wrong, those errors count as one.
  bool has_symptom(const Symptom& seen) const;
  bool shows_in_ptx() const { return emulated && has_symptom(ptx_symptom); }
  bool reads_leftovers() const { return kept && kept->kind == emulator::Finding::Kind::uninitialised_read; }
  // A GPU run that shows it costs a worker.
  bool spoils_workers() const {
    return symptom.kind == Divergence::Kind::fault || symptom.kind == Divergence::Kind::hang;
  }
  // The emulator needs ptxas's register counts and frame sizes to see it.
  bool needs_resources() const {
    return symptom.kind == Divergence::Kind::launch || (kept && kept->kind == emulator::Finding::Kind::stack_overflow);
  }
};

// The numbers of the compiler's warnings about an uninitialised use or a missing return.
std::vector<std::string> suspect_warnings(const Code& code);

// Runs the launch in every way that there is, and keeps the finding of the examination's that shows in it.
Identity learn(LaunchWorkers& workers, KernelCode& code, const TypedLaunch& launch, const Examination& examination);

void to_json(nlohmann::json& json, const Identity& identity);
void from_json(const nlohmann::json& json, Identity& identity);

}  // namespace cushrink::launch
