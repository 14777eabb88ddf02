#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "oracle/run/comparison.h"

namespace cushrink {

// The identity of a whole program's fault, fixed before the search starts.
struct Fault {
  Divergence divergence;
  Both<std::string> endings;
  bool data_differs = false;          // Between the builds, in what came back from the device.
  std::set<std::string> warnings;     // Of alarming_warnings().
  std::vector<std::string> cure;      // Flags for the release build that make the builds agree, if any do.
  bool cured_by_fmad = false;         // If not, no candidate may be.
  std::vector<Finding> findings;      // The first must stay.
  bool checked = false;               // The checker saw the whole original, and must see each candidate.
  bool sanitized = false;             // The same for Clang's sanitizer.
  bool emulator_agrees = false;       // With the GPU, on the sound build.
  bool by_compute_sanitizer = false;  // The findings are its, not the checker's.
  Baseline baseline;
  // Set on a GPU's machine if the emulator shows the fault too, and sooner than a GPU process does.
  std::optional<Both<Limits>> emulator_limits;
};

// The settings of a GPU's machine, with the runs moved to the emulator.
Settings on_emulator(Settings settings);

// Runs the experiments that find the cure.
Fault identify(const Examination& examination);

// Whether the builds agree once the release build gets these flags.
bool is_cured_by(const Examination& examination, const std::vector<std::string>& flags);

void to_json(nlohmann::json& json, const Fault& fault);
void from_json(const nlohmann::json& json, Fault& fault);

}  // namespace cushrink
