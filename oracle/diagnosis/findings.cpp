#include "oracle/diagnosis/findings.h"

#include <fmt/format.h>

#include <map>

#include "oracle/diagnosis/fixes.h"

namespace cushrink::cause {
namespace {

using Fault = emulator::Finding::Kind;

std::string describe(emulator::Dim3 index) {
  return index.y + index.z == 0 ? std::to_string(index.x) : fmt::format("({},{},{})", index.x, index.y, index.z);
}

std::string thread_of(const Access& access) {
  return fmt::format("thread {} of block {}", describe(access.thread), describe(access.block));
}

std::string both_sides(const Finding& finding) {
  if (!finding.other) return {};
  const Access& one = finding.access;
  const Access& other = *finding.other;
  const std::string here = cause::describe(one.origin);
  const std::string there = cause::describe(other.origin);
  if (is_race(finding.kind)) {
    const auto verb = [](const Access& access) { return access.writes ? "writes" : "reads"; };
    return fmt::format(" At {} {} {} it, and at {} {} {} it.", there, thread_of(other), verb(other), here,
                       thread_of(one), verb(one));
  }
  if (here == there) return {};
  if (finding.kind == Fault::uninitialised_read) return fmt::format(" It is read at {} and used at {}.", here, there);
  return fmt::format(" At {} is {}, and at {} is {}.", here, thread_of(one), there, thread_of(other));
}

}  // namespace

Cause advice_for(Fault kind) {
  static const std::map<Fault, std::pair<const char*, const char*>> advice = {
      {Fault::shared_race,
       {"A debug build loads and stores at every statement, while the optimiser may keep the value in a register.",
        "Put __syncthreads() between the two accesses, or __syncwarp() if both are in one warp."}},
      {Fault::global_race,
       {"The result depends on the order of the threads and on what the optimiser keeps in registers.",
        "Use an atomic, or order the accesses with a barrier or by a second kernel."}},
      {Fault::barrier_divergence,
       {"That is undefined: the block may hang, or run on before its data is there.",
        "Move the barrier to where every thread of the block reaches it equally often."}},
      {Fault::uninitialised_read,
       {"A debug build sees whatever was there, while the optimiser may assume any value.",
        "Set it on every path before it is read."}},
      {Fault::out_of_bounds,
       {"What lies there differs between builds, and the optimiser assumes that it is never reached.",
        "Correct the index or the size."}},
      {Fault::misaligned,
       {"Whether it faults depends on where a build puts the object, and on whether it keeps it in registers.",
        "Give the object the alignment of the type that it is accessed as, or access it by its own type."}},
      {Fault::signed_overflow,
       {"A debug build wraps around, while the optimiser assumes that no signed integer overflows.",
        "Use an unsigned or a wider type, or test before the operation."}},
      {Fault::shift_out_of_range,
       {"The hardware clamps the amount, while the optimiser may assume any result.",
        "Shift a wider type, or treat this amount separately."}},
      {Fault::stack_overflow,
       {"A debug build has larger frames, and turns no recursion into a loop.",
        "Raise the limit with cudaDeviceSetLimit(cudaLimitStackSize, ...), or use a loop."}},
  };
  const auto found = advice.find(kind);
  const auto [explanation, next_step] =
      found != advice.end() ? found->second
                            : std::pair("That is undefined, and the optimiser assumes that it never happens.",
                                        "Keep the program from getting there with such a value.");
  return {.kind = std::string(name(kind)), .explanation = explanation, .next_step = next_step};
}

Cause cause_of(Lab& lab, const Finding& finding) {
  Cause cause = advice_for(finding.kind);
  cause.finding = finding;
  if (finding.access.origin.line > 0) cause.where = finding.access.origin;
  const char* full_stop = finding.message.ends_with('.') ? "" : ".";
  cause.explanation = finding.message + full_stop + both_sides(finding) + " " + cause.explanation;
  cause.explanation.front() = static_cast<char>(std::toupper(cause.explanation.front()));
  if (lab.depth == Depth::advice) cause.fixes = try_fixes(lab, attempts_for(lab, finding), &finding);
  return cause;
}

}  // namespace cushrink::cause
