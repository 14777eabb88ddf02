#include "oracle/subjects/host_difference.h"

#include <fmt/ranges.h>

#include "oracle/subjects/investigation.h"

namespace cushrink {

std::optional<std::string> is_timing(const Examination& examination, Testbed& program) {
  if (!examination.divergence.only_timings) return {};
  const Builds builds = builds_of(examination, program);
  for (const Cure cure : {Cure::no_contraction, Cure::no_fast_math}) {
    const std::optional<Change> change = change_for(cure, builds);
    const std::optional<Divergence> seen = change ? divergence_under(*change, builds) : std::nullopt;
    if (seen && seen->exists() && seen->same_data)
      return "it looks like a timing, and differs even when the device's data is the same";
  }
  return {};
}

std::optional<std::string> varies_on_the_host(const Examination& examination, Testbed& program) {
  if (!examination.divergence.is_of_values()) return {};
  for (const Side side : both_sides) {
    if (examination.baseline.steady[side]) continue;
    // The emulator runs the threads in the same order every time.
    const Way emulated{.side = side};
    if (examination.divergence.same_data || is_emulated(examination.settings, side) ||
        program.compare(emulated, emulated).value_or(Divergence{}).exists()) {
      return fmt::format("the {} build does not give the same output twice, and the device is not the reason",
                         side_name(side));
    }
  }
  return {};
}

std::optional<std::string> spares_the_device(const Examination& examination,
                                             const std::function<bool()>& launches_agree) {
  const Both<Run>& runs = *examination.runs;
  const bool same_data = examination.divergence.same_data || (runs.debug.trace.data == runs.release.trace.data &&
                                                              examination.divergence.rate == 1 && launches_agree());
  return same_data ? std::optional("the device computes the same in both builds") : std::nullopt;
}

void leave_to_the_host(Examination& examination, const std::string& reason) {
  std::string note = fmt::format("{} That is the host's business: {}.", examination.divergence.summary, reason);
  const std::set<std::string>& sources = examination.runs->debug.trace.varying;
  note += sources.empty() ? " Look for a seed, a clock, an address or a query of the device."
                          : fmt::format(" The program uses {}.", fmt::join(sources, " and "));
  examination.notes.push_back(note + " --ignore leaves such lines out.");
  examination.divergence = {.summary = "The builds differ only in what the host makes up for itself."};
}

}  // namespace cushrink
