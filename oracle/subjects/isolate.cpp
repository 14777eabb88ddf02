#include "oracle/subjects/isolate.h"

#include <fmt/format.h>

#include "oracle/fault/guards.h"
#include "oracle/launch/isolate/front_parts.h"
#include "oracle/launch/isolate/functor.h"
#include "oracle/launch/isolate/slice_edit.h"
#include "oracle/launch/isolate/strip_includes.h"
#include "oracle/launch/isolate/thread_window.h"
#include "oracle/launch/isolate/trim.h"
#include "oracle/launch/isolate/typing.h"
#include "oracle/launch/sampling.h"
#include "source/symbol_name.h"

namespace cushrink::launch {
namespace {

using FindingKind = emulator::Finding::Kind;

// Warp instructions. A launch that takes the emulator seconds is better shrunk first, by the GPU or by its finding.
constexpr std::uint64_t short_budget = 2'000'000;
constexpr std::uint64_t long_budget = 2'000'000'000;

enum class Isolating { by_any_means, without_nvcc };

bool overruns(const std::vector<Finding>& findings) {
  return std::ranges::count(findings, FindingKind::out_of_bounds, &Finding::kind) > 0;
}

class Isolator {
 public:
  Isolator(const std::shared_ptr<LaunchWorkers>& workers, const Source& program, const Lead& lead,
           const std::function<bool(const Fault&)>& is_wanted, Isolating how)
      : workers_(workers),
        settings_(workers->settings()),
        program_(program),
        lead_(lead),
        is_wanted_(is_wanted),
        how_(how) {}

  Isolation run(Launch recorded) {
    const std::string kernel = name_without_parameters(recorded.kernel);
    const std::string shown = kernel.substr(0, kernel.find('<'));
    for (const Finding& finding : lead_.findings) {
      if (!own_ && readable_name(finding.kernel) == readable_name(recorded.kernel)) own_ = finding;
    }
    const std::vector<Slice> slices = slices_of(recorded.kernel);
    const char* reason = slices.empty() ? try_functors(recorded) : try_kernel(slices, std::move(recorded));
    if (reason) {
      return {.failure = fmt::format("The launch of {} could not be isolated: {}.", shown, reason),
              .doubt = doubt_.value_or(reason)};
    }
    result_.isolated->note =
        slices.empty() ? "Isolated the functor from the library's kernel." : "Isolated a launch of " + shown + ".";
    return std::move(result_);
  }

 private:
  // A definition such as NDEBUG can hide from one build a function that the other calls.
  std::vector<Slice> slices_of(const std::string& kernel) const {
    const Dialect debug = dialect_of(settings_, Side::debug);
    const Dialect release = dialect_of(settings_, Side::release);
    std::vector<Slice> slices;
    const auto add = [&](const Dialect& dialect) {
      std::optional<Slice> slice = slice_kernel(program_, dialect, kernel);
      if (slice && (slices.empty() || slice->source.text() != slices.front().source.text()))
        slices.push_back(std::move(*slice));
    };
    add(debug);
    if (release.flags != debug.flags) add(release);
    return slices;
  }

  // These two give the reason if they fail.
  const char* try_kernel(const std::vector<Slice>& slices, Launch recorded) {
    if (slices.front().parameters.size() != recorded.parameters.size()) return "its arguments were not recorded";
    const TypedLaunch launch = type_launch(slices.front(), std::move(recorded));
    for (const Slice& slice : slices) {
      const std::optional<StrippedSlice> light = strip_includes(*workers_, slice);
      if (light && try_parts(*light, launch)) return nullptr;
      if (how_ == Isolating::by_any_means && try_parts({slice, Compiler::nvcc}, launch)) return nullptr;
    }
    return "it does not show the fault on its own";
  }

  const char* try_functors(const Launch& recorded) {
    for (const Slice& functor : slice_functors(program_, dialect_of(settings_))) {
      const std::optional<Slice> kernel = kernel_around(functor);
      if (!kernel || !may_hold_the_fault(functor)) continue;
      const StrippedSlice light = strip_includes(*workers_, *kernel).value_or(StrippedSlice{*kernel});
      for (Launch& guess : guess_launches(*kernel, recorded)) {
        if (try_launch(light, type_launch(*kernel, std::move(guess)))) return nullptr;
      }
    }
    return "Clang does not find its kernel in the source, and no functor shows the fault on its own";
  }

  bool may_hold_the_fault(const Slice& slice) const {
    const auto size = static_cast<std::uint32_t>(slice.source.text().size());
    return !own_ || std::ranges::count(slice.source.origins({0, size}), own_->access.origin) > 0;
  }

  // Nothing is known yet of a launch that an application made.
  std::optional<Finding> race_in_sample(const StrippedSlice& light, TypedLaunch launch) {
    launch.launch.only_blocks = sample_of_blocks(launch.launch);
    if (launch.launch.only_blocks.empty()) return {};
    LaunchTestbed testbed(code_of(light), std::move(launch), {.budget = short_budget});
    for (const Finding& finding : testbed.check(checked_way(View::debug)).findings) {
      if (is_race(finding.kind) && !finding.is_harmless()) return finding;
    }
    return {};
  }

  // A race needs only its own blocks. Any other fault may need more to show in the result.
  bool try_parts(const StrippedSlice& light, const TypedLaunch& whole) {
    if (lead_.findings.empty() && !lead_.divergence.exists() && !own_) own_ = race_in_sample(light, whole);
    const bool has_race = own_ && is_race(own_->kind);
    if (has_race && try_blocks(light, whole)) return true;
    // The user's overrun could not be told from that of a wrong guess.
    for (const TypedLaunch& part :
         overruns(lead_.findings) ? std::vector<TypedLaunch>() : front_parts(light.slice, whole)) {
      if (try_launch(light, part, true)) return true;
    }
    if (try_launch(light, whole)) return true;
    if (!doubt_ || !doubt_->empty()) doubt_ = gap_;
    return try_with_fresh_buffers(light, whole) || (own_ && !has_race && try_blocks(light, whole));
  }

  bool try_blocks(StrippedSlice light, TypedLaunch launch) {
    if (launch.launch.grid.count() == 1 || launch.launch.cooperative || launch.launch.cluster.count() > 1) return false;
    narrow_to_blocks(own_->access.block, own_->other.value_or(own_->access).block, light.slice, launch.launch);
    if (!overruns(lead_.findings)) trim_buffers(*code_of(light), light.slice, launch, short_budget);
    return try_launch(light, std::move(launch));
  }

  // A recording does not say which bytes were never written.
  bool try_with_fresh_buffers(const StrippedSlice& light, const TypedLaunch& launch) {
    for (std::size_t i = 0; own_ && own_->kind == FindingKind::uninitialised_read && i < launch.elements.size(); i++) {
      TypedLaunch changed = launch;
      changed.launch.buffers[i].unwritten = true;
      if (launch.launch.buffers[i].variable.empty() && try_launch(light, std::move(changed))) return true;
    }
    return false;
  }

  std::shared_ptr<KernelCode> code_of(const StrippedSlice& light) {
    std::shared_ptr<KernelCode>& code = codes_[{light.compiler, light.slice.source.text()}];
    if (!code) code = std::make_shared<KernelCode>(*workers_, light.compiler, light.slice.source, light.slice.name);
    return code;
  }

  // Every repair and every candidate costs a run. One that will not end anyway need only get well past the race.
  std::uint64_t budget_for_race(const StrippedSlice& light, const TypedLaunch& launch) {
    const auto check = [&](std::uint64_t budget) {
      return LaunchTestbed(code_of(light), launch, {.budget = budget}).check(checked_way(View::debug));
    };
    const auto is_own = [&](const Finding& found) { return is_same_finding(found, *own_); };
    for (std::uint64_t budget = short_budget / 64; budget < short_budget / 2; budget *= 2) {
      const Testbed::Checked checked = check(budget);
      if (checked.end != RunEnd::unknown) break;
      if (std::ranges::any_of(checked.findings, is_own))
        return check(short_budget).end == RunEnd::unknown ? 2 * budget : short_budget;
    }
    return short_budget;
  }

  // Sets the result.
  void learn_on(const StrippedSlice& light, TypedLaunch launch) {
    const bool has_race = own_ && is_race(own_->kind) && !own_->is_harmless();
    const std::uint64_t usual = settings_.on_gpu() || own_ ? short_budget : long_budget;
    LaunchTestbed testbed(code_of(light), launch, {.budget = has_race ? budget_for_race(light, launch) : usual});
    testbed.calibrate(lead_.divergence.sound_side(), settings_.on_gpu() && !has_race);
    const Check check = check_every_view(testbed);
    gap_ = check.gap;
    const Learnt learnt = learn(testbed, check, lead_);
    const Source& source = light.slice.source;
    Slice slice = learnt.fault.carries_repair
                      ? edited(light.slice, learnt.repair->edit, repaired(source, *learnt.repair))
                      : light.slice;
    result_ = {
        Isolated{workers_, light.compiler, std::move(slice), std::move(launch), testbed.limits(), code_of(light)},
        {learnt, source}};
  }

  bool try_launch(const StrippedSlice& light, TypedLaunch launch, bool is_guess = false) {
    is_guess |= std::exchange(launch.launch.cut_from, 0) != 0;
    learn_on(light, std::move(launch));
    const Fault& fault = result_.learnt.fault;
    if (!fault.exists() || (is_guess && (!fault.checked || overruns(fault.findings)))) return false;
    if (!fault.checked) bring_within_reach(light);
    return is_wanted_(fault);
  }

  // The smaller launch may be within the emulator's reach for the first time.
  void bring_within_reach(const StrippedSlice& light) {
    const Isolation large = result_;
    const Guards guards(large.learnt.fault);
    const std::shared_ptr<KernelCode> code = large.isolated->code_of(large.isolated->slice);
    const auto keeps_fault = [&](const TypedLaunch& changed) {
      LaunchTestbed testbed(code, changed, large.isolated->limits);
      return guards.on_data(testbed).interesting();
    };
    TypedLaunch launch = large.isolated->launch;
    Shrinker(keeps_fault, launch, settings_.jobs).shrink_work(light.slice);
    learn_on(light, launch);
    const Fault& before = guards.fault();
    const Fault& after = result_.learnt.fault;
    const bool is_same = before.finding ? after.finding && is_same_finding(*after.finding, *before.finding)
                                        : after.finding || before.has_symptom(after.symptom);
    if (is_same) return;
    result_ = large;
    result_.isolated->launch = std::move(launch);
  }

  const std::shared_ptr<LaunchWorkers>& workers_;
  const Settings& settings_;
  const Source& program_;
  const Lead& lead_;
  const std::function<bool(const Fault&)>& is_wanted_;
  Isolating how_;
  std::optional<Finding> own_;  // The lead's first finding in this kernel.
  std::map<std::pair<Compiler, std::string>, std::shared_ptr<KernelCode>> codes_;
  Isolation result_;
  std::string gap_;                   // Why the checker did not see all of the latest launch.
  std::optional<std::string> doubt_;  // The same for the whole launch, once that was tried.
};

}  // namespace

std::shared_ptr<KernelCode> Isolated::code_of(const Slice& changed) const {
  if (built->source().text() == changed.source.text()) return built;
  return std::make_shared<KernelCode>(*workers, compiler, changed.source, changed.name);
}

std::shared_ptr<LaunchTestbed> Isolated::testbed() const {
  return std::make_shared<LaunchTestbed>(code_of(slice), launch, limits);
}

Isolation isolate(const std::shared_ptr<LaunchWorkers>& workers, const Source& program, Launch recorded,
                  const Lead& lead, const std::function<bool(const Fault&)>& is_wanted) {
  return Isolator(workers, program, lead, is_wanted, Isolating::by_any_means).run(std::move(recorded));
}

Isolation isolate_same_finding(const std::shared_ptr<LaunchWorkers>& workers, const Source& program, Launch launch,
                               const Fault& fault) {
  Lead lead{.findings = {*fault.finding}, .insists = true};
  Finding& own = lead.findings.front();
  own.kernel = launch.kernel;
  const std::function<bool(const Fault&)> is_same = [&](const Fault& found) {
    return found.finding && is_same_finding(*found.finding, own) && found.carries_repair >= fault.carries_repair &&
           (found.contrast != Contrast::none || fault.contrast == Contrast::none);
  };
  return Isolator(workers, program, lead, is_same, Isolating::without_nvcc).run(std::move(launch));
}

}  // namespace cushrink::launch
