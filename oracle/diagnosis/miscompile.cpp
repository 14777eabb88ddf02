#include "oracle/diagnosis/miscompile.h"

#include <algorithm>

#include "oracle/diagnosis/doubts.h"
#include "oracle/diagnosis/remedy.h"
#include "oracle/run/builds.h"

namespace cushrink::cause {
namespace {

constexpr const char* plain_ptxas = "-Xptxas -O0";
constexpr unsigned cores_to_spare = 12;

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
  Remedy remedy{.label = "With each result hidden from the optimiser", .prelude = opaque_definition};
  for (const Node& node : syntax.nodes()) {
    if (!can_hide(node)) continue;
    remedy.sites.push_back(
        {node.range.begin, Edit::insert(node.range.begin, "cushrink_opaque(") + Edit::insert(node.range.end, ")")});
  }
  return remedy;
}

void find_line_in(Lab& lab, Cause& cause) {
  if (!lab.syntax()) return;
  Remedy remedy = hide_values(*lab.syntax());
  remedy.release_only = !lab.settings.emulator_is_reference && lab.examination.divergence.failing != Side::debug;
  locate(lab, std::move(remedy), false, cause);
}

void find_line(Lab& lab, Cause& cause) {
  if (!lab.specimen.valid() || !lab.specimen.get().subject) return find_line_in(lab, cause);
  Lab of_launch(lab.examination, lab.specimen.get());
  find_line_in(of_launch, cause);
  for (const std::string& fact : of_launch.evidence()) lab.note(fact);
}

bool tries_plain_ptxas(const Lab& lab) { return lab.settings.on_gpu() && lab.depth != Depth::device; }

// Empty if the experiments do not tell.
std::string stage_of(const Lab& lab, std::span<const ExperimentResult> results) {
  if (!lab.settings.on_gpu()) return "nvvm";
  if (lab.settings.emulator_is_reference || std::ranges::any_of(results, agree)) return "ptxas";
  return results.back().ran ? "nvvm" : "";
}

std::string explain(const std::string& stage) {
  const std::string clean = "The checker finds no race and no undefined behaviour. ";
  if (stage == "nvvm") return clean + "The two builds' PTX already computes different results, so NVVM is at fault.";
  if (stage == "ptxas") return clean + "The PTX is right, and the machine code that ptxas makes of it is wrong.";
  return clean + "The compiler is at fault, but the experiments do not tell in which stage.";
}

std::vector<Probe> other_flags(const Lab& lab, const std::string& stage) {
  std::vector<Probe> probes;
  const auto add = [&](std::initializer_list<const char*> choices) {
    for (const char* flags : choices) probes.push_back(with_flags(flags));
  };
  const bool crashes = lab.examination.divergence.kind == Divergence::Kind::compiler_crash;
  if (stage == "cudafe++" || stage == "host") return {};
  if (crashes && stage == "ptxas") add({plain_ptxas});
  if (stage != "nvvm" && (crashes || lab.settings.on_gpu())) add({"-Xptxas -O1", "-Xptxas -O2", "-maxrregcount=32"});
  add({"-Xcicc -O0", "-Xcicc -O1", "-Xcicc -O2"});
  return probes;
}

}  // namespace

std::vector<Probe> stage_probes(const Lab& lab) {
  std::vector<Probe> probes;
  if (tries_plain_ptxas(lab)) probes.push_back(with_flags(plain_ptxas));
  if (lab.settings.on_gpu() && !lab.settings.emulator_is_reference)
    probes.push_back({"On the emulator, which runs the PTX", {.device = DeviceChoice::emulator}});
  return probes;
}

Cause blame_compiler(Lab& lab, std::span<const ExperimentResult> stage_results) {
  Cause cause;
  if (tries_plain_ptxas(lab) && agree(stage_results[0])) cause.cures = {plain_ptxas};
  const std::string stage = stage_of(lab, stage_results);
  // What C++ leaves undefined is settled by the time of the PTX, so it cannot excuse ptxas.
  const bool is_well_defined = stage == "ptxas" || lab.examination.builds->sanitized;
  if (const std::optional<Doubt> doubt = reason_to_doubt(lab.examination, is_well_defined)) {
    cause.explanation =
        "No experiment names the cause, and the evidence does not convict the compiler: " + doubt->reason;
    cause.next_step = doubt->next_step;
    return cause;
  }
  cause.kind = "miscompile";
  cause.stage = stage;
  cause.explanation = explain(cause.stage);
  cause.next_step = "Send NVIDIA the report of the reduced program.";
  if (lab.depth == Depth::advice) find_line(lab, cause);
  return cause;
}

void try_other_flags(Lab& lab, Cause& cause) {
  const std::vector<Probe> probes = other_flags(lab, cause.stage);
  const std::vector<ExperimentResult> results = lab.run(probes);
  for (std::size_t i = 0; i < probes.size(); i++) {
    if (agree(results[i])) cause.cures.push_back(shell_join(probes[i].experiment.release_flags));
  }
}

std::future<void> try_other_flags_ahead(Lab& lab) {
  const Examination& examination = lab.examination;
  if (lab.settings.jobs < cores_to_spare || !examination.checked || !examination.findings.empty()) return {};
  return std::async(std::launch::async, [&lab] { lab.run_quietly(other_flags(lab, ""), false); });
}

}  // namespace cushrink::cause
