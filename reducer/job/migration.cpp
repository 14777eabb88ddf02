#include "reducer/job/migration.h"

#include "oracle/fault/fault.h"
#include "oracle/run/comparison.h"
#include "support/stored.h"

namespace cushrink {
namespace {

using nlohmann::json;
using Words = std::vector<std::string>;

Divergence symptom_in(const json& old, const char* error) {
  return {.kind = old.at("kind"), .failing = old.value("failing", std::optional<Side>()), .cuda_error = old.at(error)};
}

Cure cure_named(const Words& flags) {
  static const std::map<Words, Cure> cures{{{"-fmad=false"}, Cure::no_contraction},
                                           {{"-Xptxas", "-O0"}, Cure::plain_ptxas},
                                           {{"-Xcompiler", "-fwrapv"}, Cure::host_wraps},
                                           {{"-Xcompiler", "-fno-strict-aliasing"}, Cure::host_aliases}};
  return cures.contains(flags) ? cures.at(flags) : Cure::none;
}

// Format 1 pinned no cure but those above, so any other may explain its difference.
void leave_other_cures_open(Fault& fault) {
  for (const Cure cure : cures_in_order()) {
    if (cure != Cure::no_contraction && cure != fault.cure) fault.trials.push_back({cure, CureResult::inconclusive});
  }
}

json launch_in(const json& old, bool on_gpu) {
  const bool emulated = old.at("emulated");
  Fault fault{.symptom = symptom_in(old.at("symptom"), "error"),
              .finding = old.value("kept", std::optional<Finding>()),
              .findings = old.at("findings"),
              .ignores_warnings = !old.at("warnings").empty(),
              .recursion_ends = old.value("recursion_ends", false),
              .ending = emulated ? old.at("debug_end").get<RunEnd>() : RunEnd::unknown,
              .checked = emulated,
              .sanitized = old.at("sanitized")};
  if (fault.finding) fault.finding->view = emulated ? old.at("kept_in").get<View>() : View::compute_sanitizer;
  const Divergence in_ptx = symptom_in(old.at("ptx_symptom"), "error");
  if (fault.symptom.exists()) {
    const bool shows_in_ptx = emulated && fault.has_symptom(in_ptx);
    fault.contrast = shows_in_ptx ? Contrast::builds_on_emulator : Contrast::builds_on_gpu;
    fault.gpu_shows_it = shows_in_ptx && on_gpu && !fault.finding;
    fault.ptx_agrees = emulated && !in_ptx.exists() && !fault.finding;
    if (!shows_in_ptx && old.at("witness") && !fault.finding) fault.witnessed = Side::debug;
    if (!shows_in_ptx) fault.symptom.rate = old.at("rate");
  }
  if (fault.symptom.kind == Divergence::Kind::launch) fault.refused = fault.symptom.failing;
  for (const json& cure : old.at("cures")) {
    if (cure.at("works") && fault.cure == Cure::none) fault.cure = cure_named(cure.at("flags"));
  }
  leave_other_cures_open(fault);
  return {{"fault", fault},
          {"compiler", old.at("compiler")},
          {"limits", {{"budget", old.at("budget")}, {"fits", emulated}, {"gpu_seconds", old.at("gpu_seconds")}}},
          {"surroundings", {{"stack_limit", old.at("stack_limit")}}}};
}

Fault program_fault_in(const json& old, bool on_gpu) {
  Fault fault{.symptom = symptom_in(old, "cuda_error"),
              .gpu_shows_it = old.contains("emulator_limits"),
              .findings = old.at("findings"),
              .warnings = old.at("warnings"),
              .cure = cure_named(old.at("cure")),
              .ending = old.at("checked") ? RunEnd::finished : RunEnd::unknown,
              .checked = old.at("checked"),
              .sanitized = old.at("sanitized")};
  fault.symptom.rate = old.at("rate");
  fault.symptom.same_data = !old.at("data_differs");
  for (const Side side : both_sides) {
    const std::string ending = old.at(std::string(side_name(side)) + "_ending");
    if (ending != "exit 0") fault.symptom.bad_endings[side] = ending;
  }
  if (fault.symptom.exists())
    fault.contrast = on_gpu && !fault.gpu_shows_it ? Contrast::builds_on_gpu : Contrast::builds_on_emulator;
  if (fault.symptom.kind == Divergence::Kind::fault && fault.symptom.failing == Side::debug && fault.checked)
    fault.ending = RunEnd::fault;
  if (!fault.findings.empty()) {
    using enum emulator::Finding::Kind;
    Finding& kept = fault.finding.emplace(fault.findings.front());
    const bool by_clang =
        kept.kind == signed_overflow || kept.kind == shift_out_of_range || kept.kind == undefined_behaviour;
    kept.view = old.at("by_compute_sanitizer") ? View::compute_sanitizer : by_clang ? View::clang : View::debug;
  }
  leave_other_cures_open(fault);
  return fault;
}

Baseline baseline_in(const json& old) {
  const auto text_of = [](const std::vector<unsigned char>& bytes) { return std::string(bytes.begin(), bytes.end()); };
  Baseline baseline{.compile_seconds = old.at("compile_seconds")};
  for (const Side side : both_sides) {
    const auto limit = [&](const char* name) { return old.at(std::string(side_name(side)) + name); };
    baseline.limits[side] = {limit("_seconds"), limit("_instructions"), limit("_device_bytes"), limit("_host_bytes")};
    baseline.steady[side] = old.at("rate") == 1;
  }
  for (const json& number : old.at("noisy_numbers"))
    baseline.noise.numbers.emplace(text_of(number.at("shape")), number.at("word").get<std::size_t>());
  for (const json& tail : old.at("noisy_tails")) baseline.noise.tails.insert(text_of(tail));
  return baseline;
}

}  // namespace

void migrate_from_format_1(json& checkpoint) {
  json& subject = checkpoint.at("subject");
  if (subject.is_null()) return;
  const bool on_gpu = checkpoint.at("settings").get<Settings>().on_gpu();
  const json old = subject.at("fault");
  if (old.contains("compiler")) subject["launch"] = launch_in(old, on_gpu);
  if (!old.contains("data_differs")) return;
  subject["fault"] = program_fault_in(old, on_gpu);
  subject["baseline"] = baseline_in(old);
}

}  // namespace cushrink
