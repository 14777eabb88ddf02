#pragma once

#include "oracle/fault/cures.h"

namespace cushrink {

// Which two runs show a fault by differing.
enum class Contrast {
  none,  // Only the finding shows it.
  builds_on_gpu,
  builds_on_emulator,
  twin,           // The debug build with its repair and without.
  twin_reversed,  // The same, with the threads in another legal order.
  orders,         // The debug build in both orders.
  twin_apart,     // As `twin`, with the threads far apart.
};

// What makes a fault this fault and no other: its symptom, its finding and its cure. Fixed before the search starts.
struct Fault {
  Contrast contrast = Contrast::none;
  Divergence symptom;
  bool gpu_shows_it = false;  // As the emulator does.
  bool ptx_agrees = false;    // On the emulator, though the builds differ on the GPU.
  // The build whose result a third party confirms: the emulator for the GPU's runs, and Clang's code for the
  // emulator's.
  std::optional<Side> witnessed;

  std::optional<Finding> finding;
  std::vector<Finding> findings;   // All that a candidate may have.
  std::set<std::string> warnings;  // Likewise.
  bool ignores_warnings = false;   // They were learnt from another compiler.

  Cure cure = Cure::none;
  std::vector<CureTrial> trials;  // The experiments that led to it.
  bool recursion_ends = false;    // The stack overflows, and a larger one would do.

  // The summary of the change that removes the finding. A candidate carries a race's repair in its text, to be undone.
  // Any other is made anew for each candidate.
  std::string repair;
  bool carries_repair = false;
  std::vector<Finding> twin_findings;

  // As in oracle/run/checker.h.
  RunEnd ending = RunEnd::unknown;
  std::optional<Side> refused;
  bool checked = false;
  bool sanitized = false;

  bool exists() const { return finding || contrast != Contrast::none; }
  bool is_between_builds() const {
    return contrast == Contrast::builds_on_gpu || contrast == Contrast::builds_on_emulator;
  }
  bool is_seen_in(View view) const { return finding && finding->view == view; }
  // Nothing speaks of a fault in the program.
  bool is_unexplained() const { return !finding && (cure == Cure::none || cure == Cure::plain_ptxas); }
  // Every run of the release build on the GPU differs from what its own PTX says.
  bool lies_in_ptxas() const { return is_unexplained() && ptx_agrees && witnessed == Side::debug && symptom.rate == 1; }
  // A run on the GPU that shows it costs a process.
  bool spoils_gpu() const { return symptom.kind == Divergence::Kind::fault || symptom.kind == Divergence::Kind::hang; }
  bool has_symptom(const Divergence& seen) const;

  // The cheapest way in which the checker gets this view.
  Way way(View view) const;
  // The two runs of the contrast.
  Both<Way> ways(const Testbed& testbed) const;
  // The two builds, on the device where they differ.
  Builds builds(Testbed& testbed) const;
};

void to_json(nlohmann::json& stored, const Fault& record);
void from_json(const nlohmann::json& stored, Fault& record);

}  // namespace cushrink
