#include "oracle/diagnosis/diagnose.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "oracle/diagnosis/crash.h"
#include "oracle/diagnosis/findings.h"
#include "oracle/diagnosis/hypotheses.h"
#include "oracle/diagnosis/limits.h"
#include "oracle/diagnosis/miscompile.h"

namespace cushrink {
namespace {

using namespace cause;
using Hypotheses = std::vector<Hypothesis>;

constexpr int out_of_resources = 701;  // cudaErrorLaunchOutOfResources

Hypotheses plausible(Lab& lab, std::initializer_list<std::optional<Hypothesis> (*)(Lab&)> makers) {
  Hypotheses hypotheses;
  for (const auto make : makers) {
    if (auto hypothesis = make(lab)) hypotheses.push_back(std::move(*hypothesis));
  }
  return hypotheses;
}

std::vector<Probe> probes_of(const Hypotheses& hypotheses) {
  std::vector<Probe> probes;
  for (const Hypothesis& hypothesis : hypotheses) probes.push_back(hypothesis.probe);
  return probes;
}

std::optional<Cause> first_that_holds(const Hypotheses& hypotheses, std::span<const ExperimentResult> results) {
  for (std::size_t i = 0; i < hypotheses.size(); i++) {
    if (!agree(results[i])) continue;
    Cause cause = hypotheses[i].cause;
    if (hypotheses[i].refine) hypotheses[i].refine(cause);
    return cause;
  }
  return {};
}

Cause with_findings(Lab& lab) {
  const Examination& examination = lab.examination;
  const Finding& first = examination.findings.front();
  // Many a program has a race that does no harm, and faulty inline PTX can look like an uninitialised value. A cure
  // that comes by chance proves nothing, though.
  Hypotheses rivals;
  const Divergence::Kind kind = examination.divergence.kind;
  if ((kind == Divergence::Kind::output || kind == Divergence::Kind::exit) && examination.divergence.rate >= 1) {
    const bool is_unset = first.kind == emulator::Finding::Kind::uninitialised_read;
    rivals = is_unset ? plausible(lab, {inline_ptx, contraction, fast_math}) : plausible(lab, {contraction, fast_math});
  }
  std::optional<Cause> rival = first_that_holds(rivals, lab.run(probes_of(rivals), true));
  if (!rival) return cause_of(lab, first);
  rival->explanation +=
      " The checker also reports " + std::string(name(first.kind)) + " at " + describe(first.access.origin) + ".";
  return *rival;
}

Cause without_findings(Lab& lab) {
  const Hypotheses hypotheses = plausible(lab, {conditional_code, small_stack, contraction, fast_math, inline_ptx,
                                                false_assumption, restrict_aliasing, host_optimisation});
  std::vector<Probe> probes = probes_of(hypotheses);
  for (Probe& probe : stage_probes(lab)) probes.push_back(std::move(probe));
  // A GPU's machine has the cores to run them all at once.
  const std::vector<ExperimentResult> results = lab.run(probes, !lab.settings.on_gpu());
  if (auto cause = first_that_holds(hypotheses, results)) return *cause;
  if (lab.examination.divergence.kind == Divergence::Kind::launch) return refused_launch(lab);
  Cause cause = blame_compiler(lab, std::span(results).subspan(hypotheses.size()));
  if (lab.depth == Depth::advice) try_other_flags(lab, cause);
  return cause;
}

Cause name_cause(Lab& lab) {
  const Divergence& divergence = lab.examination.divergence;
  if (!lab.examination.has_fault()) return {};
  if (divergence.kind == Divergence::Kind::compiler_crash) return crashed_compiler(lab);
  if (divergence.cuda_error == out_of_resources) return refused_launch(lab);
  return lab.examination.findings.empty() ? without_findings(lab) : with_findings(lab);
}

Cause diagnose_in(Lab& lab, Depth depth) {
  const Examination& examination = lab.examination;
  lab.begin(depth);
  for (const Finding& finding : examination.findings) {
    const std::string fact =
        "The checker reports " + std::string(name(finding.kind)) + " at " + describe(finding.access.origin) + ".";
    if (std::ranges::count(lab.evidence(), fact) == 0) lab.note(fact);
  }
  if (examination.checked && examination.findings.empty())
    lab.note("The checker saw the whole run and reports nothing.");
  Cause cause = name_cause(lab);
  cause.evidence = lab.evidence();
  std::erase_if(cause.fixes, [](const Fix& fix) { return fix.patch.empty(); });
  return cause;
}

nlohmann::json text_or_null(const std::string& text) { return text.empty() ? nullptr : nlohmann::json(text); }

std::string text_in(const nlohmann::json& json, const char* member) {
  return json.contains(member) && json[member].is_string() ? json[member] : "";
}

}  // namespace

Cause diagnose(const Examination& examination, Depth depth, const Partner& partner) {
  Lab lab(examination, partner.specimen);
  [[maybe_unused]] const std::future<void> ahead =
      depth == Depth::advice ? try_other_flags_ahead(lab) : std::future<void>();
  if (partner.on_verdict) partner.on_verdict(diagnose_in(lab, Depth::verdict));
  return diagnose_in(lab, depth);
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Fix, summary, patch, removes_fault)

void to_json(nlohmann::json& json, const Cause& cause) {
  json = {{"kind", cause.kind},
          {"file", cause.where ? nlohmann::json(cause.where->file) : nullptr},
          {"line", cause.where ? nlohmann::json(cause.where->line) : nullptr},
          {"stage", text_or_null(cause.stage)},
          {"explanation", cause.explanation},
          {"next_step", cause.next_step},
          {"finding", cause.finding ? nlohmann::json(*cause.finding) : nullptr},
          {"cures", cause.cures},
          {"evidence", cause.evidence},
          {"fixes", cause.fixes},
          {"failure", text_or_null(cause.failure)},
          {"signature", text_or_null(cause.signature)}};
}

void from_json(const nlohmann::json& json, Cause& cause) {
  cause = {.kind = json.at("kind"), .explanation = json.at("explanation"), .next_step = json.at("next_step")};
  if (!json.at("file").is_null()) cause.where = Origin{json.at("file"), json.at("line")};
  cause.stage = text_in(json, "stage");
  cause.failure = text_in(json, "failure");
  cause.signature = text_in(json, "signature");
  if (!json.at("finding").is_null()) cause.finding = json.at("finding").get<Finding>();
  json.at("cures").get_to(cause.cures);
  json.at("evidence").get_to(cause.evidence);
  json.at("fixes").get_to(cause.fixes);
}

}  // namespace cushrink
