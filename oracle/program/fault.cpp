#include "oracle/program/fault.h"

#include <nlohmann/json.hpp>

#include "oracle/program/builds.h"

namespace cushrink {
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
  visit("compile_seconds", fault.yardstick.compile_seconds);
  for (const Side side : kSides) {
    const std::string name(side_name(side));
    visit(name + "_ending", fault.endings[side]);
    visit(name + "_seconds", fault.yardstick.limits[side].seconds);
    visit(name + "_instructions", fault.yardstick.limits[side].instructions);
    visit(name + "_device_bytes", fault.yardstick.limits[side].device_bytes);
    visit(name + "_host_bytes", fault.yardstick.limits[side].host_bytes);
  }
}

}  // namespace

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
      .yardstick = builds.yardstick};
  fault.warnings.merge(alarming_warnings(builds.executables.release));

  const std::vector<Flags> cures = cures_to_try(examination);
  std::vector<std::future<bool>> results;
  results.reserve(cures.size());
  for (const Flags& cure : cures)
    results.push_back(start(examination.settings, [&] { return is_cured_by(examination, cure); }));
  for (std::size_t i = 0; i < cures.size() && fault.cure.empty(); ++i) {
    if (results[i].get()) fault.cure = cures[i];
  }
  fault.cured_by_fmad = fault.cure == Flags{"-fmad=false"};
  return fault;
}

void to_json(nlohmann::json& json, const Fault& fault) {
  for_each_field(fault, [&](const std::string& name, const auto& field) { json[name] = field; });
  if (fault.divergence.failing) json["failing"] = *fault.divergence.failing;
  json["noisy_numbers"] = json["noisy_tails"] = nlohmann::json::array();
  for (const auto& [shape, word] : fault.yardstick.noise.numbers)
    json["noisy_numbers"].push_back({{"shape", as_bytes(shape)}, {"word", word}});
  for (const std::string& tail : fault.yardstick.noise.tails) json["noisy_tails"].push_back(as_bytes(tail));
}

void from_json(const nlohmann::json& json, Fault& fault) {
  for_each_field(fault, [&](const std::string& name, auto& field) { json.at(name).get_to(field); });
  if (json.contains("failing")) fault.divergence.failing = json["failing"].get<Side>();
  for (const auto& number : json.at("noisy_numbers"))
    fault.yardstick.noise.numbers.emplace(as_text(number.at("shape")), number.at("word").get<std::size_t>());
  for (const auto& tail : json.at("noisy_tails")) fault.yardstick.noise.tails.insert(as_text(tail));
}

}  // namespace cushrink
