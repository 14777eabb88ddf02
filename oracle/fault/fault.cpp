#include "oracle/fault/fault.h"

#include <nlohmann/json.hpp>

#include "oracle/run/builds.h"
#include "oracle/run/first_runs.h"

namespace cushrink {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Limits, seconds, instructions, device_bytes, host_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Both<Limits>, debug, release)

namespace {

using Flags = std::vector<std::string>;

// The most telling first. -G only tells the device's fault from the host's.
std::vector<Flags> cures_to_try(const Examination& examination) {
  if (examination.divergence.kind == Divergence::Kind::none) return {};
  std::vector<Flags> cures{{"-fmad=false"}};
  if (examination.settings.on_gpu()) cures.push_back({"-Xptxas", "-O0"});
  if (examination.findings.empty()) cures.push_back({"-G"});
  return cures;
}

// None if the builds differ under each of them.
Flags first_cure(const Examination& examination, const std::vector<Flags>& cures) {
  std::vector<std::future<bool>> results;
  results.reserve(cures.size());
  for (const Flags& cure : cures)
    results.push_back(start(examination.settings, [&] { return is_cured_by(examination, cure); }));
  for (std::size_t i = 0; i < cures.size(); ++i) {
    if (results[i].get()) return cures[i];
  }
  return {};
}

std::optional<Both<Limits>> limits_on_emulator(const Examination& examination) {
  const Builds& builds = *examination.builds;
  const Divergence& original = examination.divergence;
  if (!examination.settings.on_gpu() || examination.settings.emulator_is_reference || !examination.checked ||
      original.kind == Divergence::Kind::none || original.rate < 1)
    return {};
  Comparison comparison(on_emulator(examination.settings), builds.executables, builds.baseline);
  run_original(comparison, on_emulator(examination.settings));
  const Divergence found = comparison.divergence();
  if (found.kind != original.kind || found.cuda_error != original.cuda_error) return {};
  for (const Side side : both_sides) {
    const Run& emulated = comparison.example()[side];
    const Run& real = builds.runs[side];
    if (!comparison.agree(real, emulated) || emulated.process.time > real.process.time) return {};
  }
  return comparison.baseline().limits;
}

// Shapes hold whatever bytes the program printed, and JSON holds only UTF-8.
std::vector<unsigned char> as_bytes(const std::string& text) { return {text.begin(), text.end()}; }

std::string as_text(const nlohmann::json& json) {
  const std::vector<unsigned char> bytes = json;
  return {bytes.begin(), bytes.end()};
}

// Names each field that is stored as it is once, for both directions.
template <typename AnyFault, typename Visit>
void for_each_field(AnyFault& fault, Visit visit) {
  visit("kind", fault.divergence.kind);
  visit("cuda_error", fault.divergence.cuda_error);
  visit("rate", fault.divergence.rate);
  visit("data_differs", fault.data_differs);
  visit("warnings", fault.warnings);
  visit("cure", fault.cure);
  visit("cured_by_fmad", fault.cured_by_fmad);
  visit("findings", fault.findings);
  visit("checked", fault.checked);
  visit("sanitized", fault.sanitized);
  visit("emulator_agrees", fault.emulator_agrees);
  visit("by_compute_sanitizer", fault.by_compute_sanitizer);
  visit("compile_seconds", fault.baseline.compile_seconds);
  for (const Side side : both_sides) {
    const std::string name(side_name(side));
    visit(name + "_ending", fault.endings[side]);
    visit(name + "_seconds", fault.baseline.limits[side].seconds);
    visit(name + "_instructions", fault.baseline.limits[side].instructions);
    visit(name + "_device_bytes", fault.baseline.limits[side].device_bytes);
    visit(name + "_host_bytes", fault.baseline.limits[side].host_bytes);
  }
}

}  // namespace

Settings on_emulator(Settings settings) {
  settings.device = DeviceChoice::emulator;
  return settings;
}

bool is_cured_by(const Examination& examination, const Flags& flags) {
  const ExperimentResult result = try_experiment(examination, {.release_flags = flags});
  return result.ran && result.divergence.kind == Divergence::Kind::none;
}

Fault identify(const Examination& examination) {
  const Builds& builds = *examination.builds;
  Fault fault{
      .divergence = examination.divergence,
      .endings = {builds.runs.debug.ending(), builds.runs.release.ending()},
      .data_differs = builds.runs.debug.trace.data != builds.runs.release.trace.data,
      .warnings = alarming_warnings(builds.executables.debug),
      .findings = examination.findings,
      .checked = examination.checked,
      .sanitized = builds.sanitized,
      .emulator_agrees = builds.emulator_agrees && examination.settings.on_gpu() && examination.findings.empty(),
      .by_compute_sanitizer = !examination.findings.empty() && !builds.finding_launch,
      .baseline = builds.baseline};
  fault.warnings.merge(alarming_warnings(builds.executables.release));

  fault.emulator_limits = limits_on_emulator(examination);
  fault.cure = first_cure(examination, cures_to_try(examination));
  fault.cured_by_fmad = fault.cure == Flags{"-fmad=false"};
  if (fault.cure.empty() && fault.findings.empty() && fault.divergence.kind != Divergence::Kind::none) {
    fault.cure = first_cure(examination, {{"-Xcompiler", "-fwrapv"}, {"-Xcompiler", "-fno-strict-aliasing"}});
    // Such a cure pins the fault to host code, so the kernels that only pass its result on may go.
    fault.data_differs = fault.data_differs && fault.cure.empty();
  }
  return fault;
}

void to_json(nlohmann::json& json, const Fault& fault) {
  for_each_field(fault, [&](const std::string& name, const auto& field) { json[name] = field; });
  if (fault.divergence.failing) json["failing"] = *fault.divergence.failing;
  if (fault.emulator_limits) json["emulator_limits"] = *fault.emulator_limits;
  json["noisy_numbers"] = json["noisy_tails"] = nlohmann::json::array();
  for (const auto& [shape, word] : fault.baseline.noise.numbers)
    json["noisy_numbers"].push_back({{"shape", as_bytes(shape)}, {"word", word}});
  for (const std::string& tail : fault.baseline.noise.tails) json["noisy_tails"].push_back(as_bytes(tail));
}

void from_json(const nlohmann::json& json, Fault& fault) {
  for_each_field(fault, [&](const std::string& name, auto& field) { json.at(name).get_to(field); });
  if (json.contains("failing")) fault.divergence.failing = json["failing"].get<Side>();
  if (json.contains("emulator_limits")) fault.emulator_limits = json["emulator_limits"].get<Both<Limits>>();
  for (const auto& number : json.at("noisy_numbers"))
    fault.baseline.noise.numbers.emplace(as_text(number.at("shape")), number.at("word").get<std::size_t>());
  for (const auto& tail : json.at("noisy_tails")) fault.baseline.noise.tails.insert(as_text(tail));
}

}  // namespace cushrink
