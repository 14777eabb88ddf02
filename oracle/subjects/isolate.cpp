#include "oracle/subjects/isolate.h"

#include <fmt/core.h>

#include <algorithm>

#include "oracle/launch/isolate/front_parts.h"
#include "oracle/launch/isolate/functor.h"
#include "oracle/launch/isolate/shrinker.h"
#include "oracle/launch/isolate/strip_includes.h"
#include "oracle/launch/isolate/thread_window.h"
#include "oracle/launch/isolate/typing.h"
#include "oracle/launch/isolate/write_candidate.h"
#include "oracle/subjects/launch_subject.h"
#include "source/symbol_name.h"

namespace cushrink::launch {
namespace {

// Why a launch will not do.
struct Unfit {
  std::string reason;
};

bool overruns(const std::vector<Finding>& findings) {
  return std::ranges::count(findings, emulator::Finding::Kind::out_of_bounds, &Finding::kind) > 0;
}

class Isolation {
 public:
  explicit Isolation(const Examination& examination)
      : examination_(examination), workers_(std::make_shared<LaunchWorkers>(examination.settings)) {}

  Start run() {
    record_suspects(examination_, [this](Launch launch) { return take(std::move(launch)); });
    if (!start_.subject && start_.notes.empty()) start_.notes.emplace_back("No single launch shows the fault.");
    return std::move(start_);
  }

 private:
  enum class Extent { whole, front_part };

  bool take(Launch recorded) {
    const std::string kernel = name_without_parameters(recorded.kernel);
    const std::string shown = kernel.substr(0, kernel.find('<'));
    try {
      const std::vector<Slice> slices = slices_of(recorded.kernel);
      if (slices.empty()) {
        isolate_functor(recorded);
      } else {
        isolate_kernel(slices, std::move(recorded));
      }
      start_.notes = {!slices.empty() ? "Isolated a launch of " + shown + "."
                                      : "Isolated the functor from the library's kernel."};
      return true;
    } catch (const Unfit& unfit) {
      const std::string note = fmt::format("The launch of {} could not be isolated: {}.", shown, unfit.reason);
      if (std::ranges::count(start_.notes, note) == 0) start_.notes.push_back(note);
      is_first_suspect_ = false;
      return false;
    }
  }

  // A definition such as NDEBUG can hide from one build a function that the other calls.
  std::vector<Slice> slices_of(const std::string& kernel) const {
    const Dialect debug = dialect_of(workers_->settings(), Side::debug);
    const Dialect release = dialect_of(workers_->settings(), Side::release);
    std::vector<Slice> slices;
    const auto add = [&](const Dialect& dialect) {
      std::optional<Slice> slice = slice_kernel(examination_.source, dialect, kernel);
      if (slice && (slices.empty() || slice->source.text() != slices.front().source.text()))
        slices.push_back(std::move(*slice));
    };
    add(debug);
    if (release.flags != debug.flags) add(release);
    return slices;
  }

  void isolate_kernel(const std::vector<Slice>& slices, Launch recorded) {
    if (slices.front().parameters.size() != recorded.parameters.size()) throw Unfit{"its arguments were not recorded"};
    const TypedLaunch launch = type_launch(slices.front(), std::move(recorded));
    for (const Slice& slice : slices) {
      if (const std::optional<StrippedSlice> light = strip_includes(*workers_, slice);
          light && try_kernel(*light, launch))
        return;
      if (try_kernel({slice, Compiler::nvcc}, launch)) return;
    }
    throw Unfit{"it does not show the fault on its own"};
  }

  void isolate_functor(const Launch& recorded) {
    if (!functors_) functors_ = slice_functors(examination_.source, dialect_of(workers_->settings()));
    for (const Slice& functor : *functors_) {
      const std::optional<Slice> kernel = kernel_around(functor);
      if (!kernel || !may_hold_the_fault(functor)) continue;
      std::vector<TypedLaunch> guesses;
      for (Launch& guess : guess_launches(*kernel, recorded)) guesses.push_back(type_launch(*kernel, std::move(guess)));
      const StrippedSlice light = strip_includes(*workers_, *kernel).value_or(StrippedSlice{*kernel});
      KernelCode code(*workers_, light.compiler, light.slice.source, light.slice.name);
      if (try_launches(light.slice, code, std::move(guesses), Extent::whole)) return;
    }
    throw Unfit{"its kernel is not in the source, and no functor shows the fault on its own"};
  }

  bool may_hold_the_fault(const Slice& slice) const {
    if (examination_.findings.empty()) return true;
    const auto size = static_cast<std::uint32_t>(slice.source.text().size());
    return std::ranges::count(slice.source.origins({0, size}), examination_.findings.front().access.origin) > 0;
  }

  // A recording does not say which bytes were never written.
  std::vector<TypedLaunch> variants_of(const TypedLaunch& launch) const {
    std::vector<TypedLaunch> variants{launch};
    const std::vector<Finding>& findings = examination_.findings;
    if (findings.empty() || findings.front().kind != emulator::Finding::Kind::uninitialised_read) return variants;
    for (std::size_t i = 0; i < launch.launch.buffers.size(); i++) {
      if (launch.launch.buffers[i].variable.empty()) variants.emplace_back(launch).launch.buffers[i].unwritten = true;
    }
    return variants;
  }

  bool is_the_users_fault(const Identity& found) const {
    if (examination_.divergence.kind != Divergence::Kind::none && !found.diverges()) return false;
    if (!found.diverges() && !found.emulated) return false;
    if (examination_.checked && drift(found.findings, std::nullopt, examination_.findings)) return false;
    // The earliest launch that differs is the fault even if the program has a finding somewhere else.
    return found.kept || (found.diverges() && (examination_.findings.empty() || is_first_suspect_));
  }

  bool try_kernel(const StrippedSlice& light, const TypedLaunch& whole) {
    KernelCode code(*workers_, light.compiler, light.slice.source, light.slice.name);
    // The user's overrun could not be told from that of a wrong guess.
    if (!overruns(examination_.findings)) {
      for (const TypedLaunch& part : front_parts(light.slice, whole)) {
        if (try_launches(light.slice, code, variants_of(part), Extent::front_part)) return true;
      }
    }
    return try_launches(light.slice, code, variants_of(whole), Extent::whole);
  }

  bool try_launches(const Slice& slice, KernelCode& code, std::vector<TypedLaunch> launches, Extent extent) {
    for (TypedLaunch& launch : launches) {
      Identity found = learn(*workers_, code, launch, examination_);
      if (extent == Extent::front_part && (!found.emulated || overruns(found.findings))) continue;
      if (!is_the_users_fault(found)) continue;
      shrink_and_write(slice, code, std::move(launch), std::move(found));
      return true;
    }
    return false;
  }

  void shrink_and_write(Slice slice, KernelCode& recorded_code, TypedLaunch launch, Identity identity) {
    const unsigned jobs = workers_->settings().jobs;
    const Judge first(*workers_, identity);
    first.build_ahead(recorded_code);
    Shrinker(first, recorded_code, launch, jobs).shrink_work(slice);
    std::optional<KernelCode> narrowed;
    if (narrow_to_faulty_threads(*workers_, first, slice, launch)) {
      narrowed.emplace(*workers_, identity.compiler, slice.source, slice.name);
    }
    KernelCode& code = narrowed ? *narrowed : recorded_code;

    // The smaller launch has tighter limits, and may be within the emulator's reach for the first time.
    Identity smaller = learn(*workers_, code, launch, examination_);
    if (identity.has_symptom(smaller.symptom) && is_the_users_fault(smaller)) identity = std::move(smaller);
    const Judge second(*workers_, identity);
    Shrinker shrinker(second, code, launch, jobs);
    shrinker.shrink_work(slice);
    shrinker.shrink_memory(slice);

    const std::optional<Source> candidate = write_candidate(slice, launch.launch, examination_.source);
    if (!candidate) throw Unfit{"it needs more data than a reproducer can spell out"};
    identity.stack_limit = launch.launch.stack_limit;
    std::unique_ptr<Subject> subject = make_launch_subject(workers_, std::move(identity));
    Verdict verdict = subject->judge(*candidate);
    if (verdict.interesting()) verdict = subject->guard(*candidate);
    if (!verdict.interesting()) {
      const std::string reason = verdict.reason.substr(0, verdict.reason.find('\n'));
      throw Unfit{"a main of its own loses the fault" + (reason.empty() ? "" : " (" + reason + ")")};
    }
    start_.subject = std::move(subject);
    start_.source = *candidate;
  }

  const Examination& examination_;
  std::shared_ptr<LaunchWorkers> workers_;
  std::optional<std::vector<Slice>> functors_;
  bool is_first_suspect_ = true;
  Start start_;
};

}  // namespace

Start isolate(const Examination& examination) { return Isolation(examination).run(); }

}  // namespace cushrink::launch
