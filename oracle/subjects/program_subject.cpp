#include "oracle/subjects/program_subject.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "oracle/fault/fault.h"
#include "oracle/run/builds.h"
#include "oracle/run/checker.h"
#include "oracle/run/compute_sanitizer.h"
#include "oracle/toolchain/toolkit.h"
#include "support/flaky.h"
#include "support/text.h"

namespace cushrink {
namespace {

// Why a candidate does not have the original's bug. Nothing if it has.
using Objection = std::optional<std::string>;

class ProgramSubject final : public Subject {
 public:
  ProgramSubject(const Settings& settings, Fault fault)
      : settings_(settings), guard_settings_(settings), fault_(std::move(fault)) {
    settings_.jobs = 1;  // The search keeps the cores busy.
  }

  std::string name() const override { return "program"; }

  Verdict judge(const Source& candidate) override {
    Both<Executable> executables;
    for (const Side side : {Side::release, Side::debug}) {
      executables[side] = build(candidate, side);
      if (executables[side].program.empty())
        return {Verdict::Kind::not_built, fmt::format("the {} build fails", side_name(side))};
      for (const std::string& warning : alarming_warnings(executables[side])) {
        if (!fault_.warnings.contains(warning))
          return {Verdict::Kind::other_fault, "it has a new warning about " + warning};
      }
    }
    Comparison comparison = quick_comparison(executables);
    if (diverges() && !shows_fault(fault_.divergence.rate, [&] { return comparison.trial(); }))
      return {Verdict::Kind::no_fault, "the builds agree"};

    Objection objection = diverges() ? other_divergence(comparison) : std::nullopt;
    if (!objection) objection = other_findings(candidate, comparison);
    if (!objection && diverges()) objection = other_cure(candidate, comparison);
    return verdict(objection);
  }

  Verdict guard(const Source& candidate) override {
    if (!is_flaky() && !uses_compute_sanitizer() && !fault_.emulator_limits) return verdict({});
    const Both<Executable> executables = for_both(guard_settings_, [&](Side side) { return build(candidate, side); });
    if (executables.debug.program.empty() || executables.release.program.empty()) return {Verdict::Kind::not_built};
    Comparison comparison(guard_settings_, executables, fault_.baseline);
    if (fault_.emulator_limits) return verdict(other_result_on_gpu(comparison));
    if (is_flaky() && !keeps_rate(fault_.divergence.rate, [&] { return comparison.run_both(); }))
      return verdict("the fault has become rare");
    if (!uses_compute_sanitizer()) return verdict({});
    Limits limits = fault_.baseline.limits.debug;
    limits.seconds = 30 + 2 * limits.seconds;
    const auto findings = run_compute_sanitizer(candidate, settings_, executables.debug, limits);
    if (!findings)
      return verdict(fault_.by_compute_sanitizer ? Objection("compute-sanitizer did not finish") : std::nullopt);
    return verdict(drift(*findings, kept(fault_.by_compute_sanitizer), fault_.findings));
  }

  std::vector<std::string> guards() const override {
    std::vector<std::string> phrases{"no new warning about uninitialised use or a missing return"};
    if (diverges()) phrases.insert(phrases.begin(), "the same kind of divergence, in the same build");
    if (!fault_.findings.empty())
      phrases.push_back(fmt::format("the {} stays", emulator::name(fault_.findings.front().kind)));
    phrases.emplace_back(fault_.checked ? "no new finding by the checker"
                                        : "no new finding by the checker, as far as it can run");
    if (fault_.sanitized) phrases.emplace_back("no new finding by Clang's sanitizer");
    if (uses_compute_sanitizer()) phrases.emplace_back("no new finding by compute-sanitizer");
    if (fault_.emulator_limits) {
      phrases.emplace_back("the GPU and the emulator give the same results");
    } else if (fault_.emulator_agrees) {
      phrases.emplace_back("the emulator confirms the sound build's result");
    }
    if (!fault_.cure.empty()) phrases.push_back("still cured by " + shell_join(fault_.cure));
    if (diverges() && !fault_.cured_by_fmad) phrases.emplace_back("not cured by -fmad=false");
    if (is_flaky())
      phrases.push_back(
          fmt::format("about as frequent as the original's {:.0f}% of runs, by a sequential test with {:.0f}% error",
                      100 * fault_.divergence.rate, 100 * flaky_error));
    return phrases;
  }

  nlohmann::json identity() const override { return {{"subject", name()}, {"fault", fault_}}; }

 private:
  static Verdict verdict(const Objection& objection) {
    return objection ? Verdict{Verdict::Kind::other_fault, *objection} : Verdict{Verdict::Kind::same_fault};
  }

  bool diverges() const { return fault_.divergence.kind != Divergence::Kind::none; }
  bool is_flaky() const { return diverges() && fault_.divergence.rate < 1; }
  bool uses_compute_sanitizer() const {
    return !fault_.checked && settings_.on_gpu() && toolkit(settings_.release.nvcc).tool("compute-sanitizer");
  }
  std::optional<Finding> kept(bool by_this_tool) const {
    return by_this_tool && !fault_.findings.empty() ? std::optional(fault_.findings.front()) : std::nullopt;
  }
  Executable build(const Source& candidate, Side side) const {
    return build_executable(candidate, settings_, side, Seconds(fault_.baseline.compile_seconds));
  }

  // A GPU starts only a few processes a second, so where the emulator shows the fault it runs the candidates.
  Settings quick_settings() const { return fault_.emulator_limits ? on_emulator(settings_) : settings_; }
  Comparison quick_comparison(const Both<Executable>& executables) const {
    Baseline baseline = fault_.baseline;
    baseline.limits = fault_.emulator_limits.value_or(baseline.limits);
    return {quick_settings(), executables, std::move(baseline)};
  }

  Objection other_result_on_gpu(Comparison& on_gpu) const {
    if (!on_gpu.trial()) return "the builds agree on the GPU";
    const Comparison emulated = quick_comparison(on_gpu.executables());
    for (const Side side : both_sides) {
      if (!on_gpu.agree(on_gpu.example()[side], emulated.run(side))) return "the GPU and the emulator disagree";
    }
    return {};
  }

  Objection other_divergence(const Comparison& comparison) const {
    const Divergence found = comparison.divergence();
    const Divergence& original = fault_.divergence;
    if (found.kind != original.kind || found.cuda_error != original.cuda_error)
      return "it diverges in another way: " + found.summary;
    const Both<Run>& runs = comparison.example();
    for (const Side side : both_sides) {
      if (original.kind != Divergence::Kind::output && side == original.failing) {
        // The program's own check of a CUDA error may go. The way in which its host code dies may not change.
        if (found.failing != side) return "the other build fails";
        if (original.kind == Divergence::Kind::exit && runs[side].ending() != fault_.endings[side])
          return "it ends with " + runs[side].ending();
      } else if (!runs[side].process.succeeded() && runs[side].ending() != fault_.endings[side]) {
        return fmt::format("the {} build ends with {}", side_name(side), runs[side].ending());
      }
    }
    const bool same_data = runs.debug.trace.data == runs.release.trace.data && !runs.release.prints_on_device;
    if (original.kind == Divergence::Kind::output && fault_.data_differs && same_data)
      return "the difference no longer comes from the device";
    return {};
  }

  Objection other_findings(const Source& candidate, const Comparison& comparison) const {
    const Check check =
        check_program(candidate, settings_, comparison.executables(), checker_limits(settings_, fault_.baseline.limits),
                      start_sanitizing(candidate, settings_));
    if (Objection objection = drift(check.findings, kept(!fault_.by_compute_sanitizer), fault_.findings))
      return objection;
    if ((fault_.checked && !check.complete) || (fault_.sanitized && !check.sanitized)) return "it cannot be checked";
    const Side sound = sound_side(fault_.divergence);
    if (diverges() && fault_.emulator_agrees && !comparison.agree(comparison.example()[sound], *check.runs[sound]))
      return "the emulator does not confirm the sound build's result";
    return {};
  }

  Objection other_cure(const Source& candidate, const Comparison& comparison) const {
    const Examination examination{
        .settings = quick_settings(),
        .source = candidate,
        .divergence = fault_.divergence,
        .builds = std::make_shared<Builds>(Builds{comparison.executables(), comparison.baseline()})};
    if (!fault_.cure.empty() && !is_cured_by(examination, fault_.cure))
      return shell_join(fault_.cure) + " no longer cures it";
    const fs::path& ptx = comparison.executables().release.ptx;
    const bool can_fuse = ptx.empty() || contains_any(read_file(ptx), {"fma.", "mul.f", "mul.ftz"});
    if (!fault_.cured_by_fmad && can_fuse && is_cured_by(examination, {"-fmad=false"}))
      return "-fmad=false now cures it";
    return {};
  }

  Settings settings_;
  Settings guard_settings_;  // With all the jobs, since the end of a search waits for its last guard.
  Fault fault_;
};

}  // namespace

std::unique_ptr<Subject> make_program_subject(const Examination& examination) {
  return std::make_unique<ProgramSubject>(examination.settings, identify(examination));
}

std::unique_ptr<Subject> restore_program_subject(const Settings& settings, const nlohmann::json& identity) {
  return std::make_unique<ProgramSubject>(settings, identity.at("fault").get<Fault>());
}

}  // namespace cushrink
