#include <fmt/format.h>

#include <algorithm>

#include "oracle/diagnosis/doubts.h"
#include "oracle/diagnosis/experiments.h"
#include "source/tokens.h"

namespace cushrink::diagnosis {
namespace {

// Finding the line takes some thirty builds, so a larger kernel is reduced first.
constexpr std::size_t most_tokens = 8000;

// No stage can know that the variable stays zero.
constexpr const char* opaque_definition = R"(__constant__ int cushrink_zero;
template <class T> __device__ T cushrink_opaque(T value) { return value ^ T(cushrink_zero); }
__device__ float cushrink_opaque(float value) { return value - cushrink_zero; }
__device__ double cushrink_opaque(double value) { return value - cushrink_zero; }
)";

bool can_hide(const Node& node) {
  const Flags flags = node.flags;
  if (!flags.on_device || flags.on_host || flags.needs_constant || flags.unevaluated || flags.in_macro) return false;
  const Node* function = node.enclosing_function();
  return node.is({Kind::unary, Kind::binary, Kind::conditional, Kind::cast, Kind::call}) && node.usage == Usage::read &&
         node.type.is_arithmetic() && node.name != "," && node.value.empty() && function &&
         !function->flags.is_constexpr;
}

// An optimisation that spans two operations cannot happen once the value between them is opaque.
Remedy hide_values(const Syntax& syntax) {
  Remedy remedy{.prelude = opaque_definition};
  for (const Node& node : syntax.nodes()) {
    if (!can_hide(node)) continue;
    remedy.sites.push_back(
        {node.range.begin, Edit::insert(node.range.begin, "cushrink_opaque(") + Edit::insert(node.range.end, ")")});
  }
  return remedy;
}

Cause undecided(const Doubt& doubt) {
  return {
      .explanation = "No experiment names the cause, and the evidence does not convict the compiler: " + doubt.reason,
      .next_step = doubt.next_step};
}

}  // namespace

Cause judge_compiler(const Fault& fault, Testbed& launch, const Divergence& original) {
  if (launch.is_whole_program()) {
    return undecided({"no launch shows the difference when it is run alone on its recorded inputs.",
                      "Look for what differs before the launch: host code, a copy, or memory that was never written."});
  }
  const std::string ptx = launch.built(fault.ways(launch).release).ptx;
  if (const std::optional<Doubt> doubt = reason_to_doubt(fault, original, ptx)) return undecided(*doubt);
  const bool on_gpu = fault.contrast == Contrast::builds_on_gpu;
  // The PTX has settled all that.
  const std::optional<Syntax> syntax = on_gpu ? std::nullopt : syntax_of(launch);
  if (const std::optional<Doubt> doubt = syntax ? unspecified_in(*syntax) : std::nullopt) return undecided(*doubt);
  Cause cause = cause_of(CauseKind::miscompile);
  cause.stage = on_gpu ? "ptxas" : "nvvm";
  cause.explanation += on_gpu ? " The PTX is right, and the machine code that ptxas makes of it is wrong."
                              : " The two builds' PTX already computes different results, so NVVM is at fault.";
  cause.evidence = {fmt::format("{} gives the {} build's result.",
                                on_gpu ? "On the emulator, the PTX of both builds" : "Clang's build of the kernel",
                                side_name(*fault.witnessed))};
  return cause;
}

void find_miscompiled_line(const Fault& fault, Testbed& launch, Cause& cause) {
  const std::optional<Syntax> syntax =
      measure(launch.source().text()).tokens <= most_tokens ? syntax_of(launch) : std::nullopt;
  if (!syntax) return;
  Remedy remedy = hide_values(*syntax);
  remedy.release_only = fault.witnessed == Side::debug;
  locate(std::move(remedy), "with each result hidden from the optimiser", fault.builds(launch), cause);
}

std::vector<std::string> flags_to_try(const std::string& stage) {
  std::vector<std::string> flags;
  if (stage == "ptxas") flags = {"-Xptxas -O0", "-Xptxas -O1", "-Xptxas -O2", "-maxrregcount=32"};
  if (stage == "ptxas" || stage == "nvvm") flags.insert(flags.end(), {"-Xcicc -O0", "-Xcicc -O1", "-Xcicc -O2"});
  return flags;
}

}  // namespace cushrink::diagnosis
