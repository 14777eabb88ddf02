#pragma once

#include <span>

#include "oracle/fault/remedy.h"
#include "oracle/run/testbed.h"

namespace cushrink {

// A change under which the builds may agree. Stored by number.
enum class Cure {
  none,
  same_macros,
  large_stack,
  launch_bounds,
  no_contraction,
  no_fast_math,
  declared_asm,
  no_assumption,
  no_restrict,
  writable_symbol,
  same_flags,
  serialised,
  plain_host,
  host_wraps,
  host_initialises,
  host_aliases,
  host_no_contraction,
  host_no_fast_math,
  plain_ptxas,
};

enum class CureResult { cures, does_not_cure, inconclusive };

struct CureTrial {
  Cure cure = Cure::none;
  CureResult result = CureResult::inconclusive;
};

// Two builds that differ.
struct Builds {
  Testbed& testbed;
  Both<Way> ways;
  const Divergence& symptom;
  bool ptx_is_sound = false;  // The checker saw all of both builds' PTX, and it agrees.
};

// What an experiment changes.
struct Change {
  Remedy remedy;
  Both<std::vector<std::string>> flags;
  std::vector<std::string> removed_flags;
  bool roomy = false;
  bool serialised = false;
  bool release_flags_in_both = false;
};

// For the evidence: "with -fmad=false".
std::string_view label(Cure cure);
bool is_for_host(Cure cure);

// Nothing if the program, its flags or the symptom already rule the cure out.
std::optional<Change> change_for(Cure cure, const Builds& builds);

// Nothing if it is inconclusive. The builds of a flaky fault are run until it shows, or should have.
std::optional<Divergence> divergence_under(const Change& change, const Builds& builds);
CureResult try_change(const Change& change, const Builds& builds);
// Only builds what trying the cure would run.
void build_for(Cure cure, const Builds& builds);

// The cures in the order of their claims: a program's fault comes before the compiler's.
std::vector<Cure> cures_in_order();

// Tries those that are not ruled out, side by side, as far as the first that cures. That one is then the last trial.
std::vector<CureTrial> try_cures(std::span<const Cure> cures, const Builds& builds);

}  // namespace cushrink
