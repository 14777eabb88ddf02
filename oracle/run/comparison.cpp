#include "oracle/run/comparison.h"

#include <fmt/format.h>

#include "oracle/run/patterns.h"
#include "oracle/run/user_names.h"
#include "oracle/toolchain/cuda_errors.h"
#include "source/symbol_name.h"
#include "support/stored.h"
#include "support/text.h"

namespace cushrink {
namespace {

using Kind = Divergence::Kind;

CompareOptions options_for(const Run& a, const Run& b, const Settings& settings) {
  const bool threads_print = a.prints_on_device || b.prints_on_device;
  const bool saw_results = a.trace.launches.empty() || (a.trace.data && !threads_print);
  const bool same_data = saw_results && a.trace.data == b.trace.data;
  return {.same_data = same_data,
          .any_order = threads_print || same_data,
          .reads_clock = a.reads_clock || b.reads_clock,
          .tolerance = settings.tolerance};
}

// The side of which this is true, if it is true of only one.
template <typename T, typename Predicate>
std::optional<Side> only_side(const Both<T>& both, Predicate predicate) {
  if (predicate(both.debug) == predicate(both.release)) return {};
  return predicate(both.debug) ? Side::debug : Side::release;
}

std::optional<Divergence> compare_failures(const Both<Run>& runs, Kind kind,
                                           std::optional<Trace::Failure> Trace::* which) {
  const auto code = [&](const Run& run) { return (run.trace.*which) ? (run.trace.*which)->code : 0; };
  if (code(runs.debug) == code(runs.release)) return {};
  const std::optional<Side> failing = only_side(runs, [&](const Run& run) { return code(run) != 0; });
  const Side side = failing.value_or(Side::release);
  const Trace::Failure& failure = *(runs[side].trace.*which);
  return Divergence{
      kind, failing, failure.code, failure.kernel,
      fmt::format("In the {} build {} {} with CUDA error {} ({}).", side_name(side),
                  failure.kernel.empty() ? "a kernel" : name_without_parameters(failure.kernel),
                  kind == Kind::fault ? "faults" : "fails to launch", failure.code, cuda_error::text(failure.code))};
}

Divergence compare_by_pattern(const Both<Run>& runs, const std::string& pattern) {
  const auto fails = [&](const Run& run) { return shows_failure(run.output, pattern); };
  const std::optional<Side> failing = only_side(runs, fails);
  if (!failing) return {};
  return {.kind = Kind::output,
          .failing = failing,
          .summary = fmt::format("Only the {} build prints a line that matches --fails-with.", side_name(*failing))};
}

std::string excerpt_or_end(const std::optional<std::string>& line) { return line ? excerpt(*line) : "nothing more"; }

std::string endings(const Both<Run>& runs) {
  return fmt::format("The debug build ends with {} and the release build with {}.", runs.debug.ending(),
                     runs.release.ending());
}

std::string compiler_ending(const ProcessResult& compiler) {
  if (compiler.end == ProcessResult::End::time_limit)
    return fmt::format("nvcc: no end after {:.0f} s", compiler.time.count());
  return fmt::format("nvcc: {} {}", compiler.end == ProcessResult::End::exited ? "exit" : "signal", compiler.code);
}

}  // namespace

Comparison::Comparison(const Settings& settings, Both<Executable> executables, Baseline baseline)
    : settings_(settings), executables_(std::move(executables)), baseline_(std::move(baseline)) {}

Run Comparison::run(Side side, const Limits& limits, const std::function<bool()>& is_needless) const {
  return run_executable(executables_[side], settings_,
                        {.emulated = is_emulated(settings_, side), .limits = limits, .is_needless = is_needless});
}

bool Comparison::add(Both<Run> runs) {
  constexpr std::size_t teachers = 4;
  for (std::size_t i = 0; i < std::min(pairs_.size(), teachers); ++i) {
    for (const Side side : both_sides) {
      const Run& earlier = pairs_[i][side];
      if (earlier.hangs() || earlier.ending() != runs[side].ending()) continue;
      learn_noise(baseline_.noise, earlier.output, runs[side].output, options_for(earlier, runs[side], settings_));
    }
  }
  return judge(pairs_.emplace_back(std::move(runs))).kind != Kind::none;
}

bool Comparison::run_both() {
  return add(for_both([&](Side side) { return run(side); }));
}

Divergence Comparison::judge(const Both<Run>& runs) const {
  Divergence divergence = first_sign(runs);
  for (const Side side : both_sides) {
    if (!runs[side].process.succeeded()) divergence.bad_endings[side] = runs[side].ending();
  }
  divergence.same_data = options_for(runs.debug, runs.release, settings_).same_data;
  if (divergence.kind == Kind::output) {
    CompareOptions lenient = options_for(runs.debug, runs.release, settings_);
    lenient.tolerance = rounding_tolerance;
    divergence.only_rounding = !first_difference(runs.debug.output, runs.release.output, baseline_.noise, lenient);
  }
  const auto fails = [](const Run& run) { return run.hangs() || run.trace.fault; };
  divergence.both_fail = fails(runs.debug) && fails(runs.release);
  return divergence;
}

Divergence Comparison::first_sign(const Both<Run>& runs) const {
  if (!settings_.failure_pattern.empty()) return compare_by_pattern(runs, settings_.failure_pattern);
  if (const auto fault = compare_failures(runs, Kind::fault, &Trace::fault)) return *fault;
  if (const auto refusal = compare_failures(runs, Kind::launch, &Trace::refusal)) return *refusal;
  if (const auto hanging = only_side(runs, [](const Run& run) { return run.hangs(); })) {
    const Trace& trace = runs[*hanging].trace;
    return {Kind::hang, hanging, 0, trace.launches.empty() ? "" : trace.kernels[trace.launches.back()], endings(runs)};
  }
  if (runs.debug.hangs()) return {};
  const auto crashed = only_side(runs, [](const Run& run) { return run.process.end != ProcessResult::End::exited; });
  if (crashed) return {.kind = Kind::exit, .failing = crashed, .summary = endings(runs)};

  const std::optional<Side> failing = only_side(runs, [](const Run& run) { return !run.process.succeeded(); });
  if (const auto difference = first_difference(runs.debug.output, runs.release.output, baseline_.noise,
                                               options_for(runs.debug, runs.release, settings_))) {
    return {.kind = Kind::output,
            .failing = failing,
            .summary = fmt::format("The debug build prints {} where the release build prints {}.",
                                   excerpt_or_end(difference->first), excerpt_or_end(difference->second)),
            .only_timings = difference->only_timings && !failing};
  }
  if (runs.debug.ending() != runs.release.ending())
    return {.kind = Kind::exit, .failing = failing, .summary = endings(runs)};
  return {};
}

Divergence Comparison::divergence() const {
  std::map<Kind, std::vector<Divergence>> by_kind;
  for (const Both<Run>& runs : pairs_) {
    if (Divergence found = judge(runs); found.kind != Kind::none) by_kind[found.kind].push_back(std::move(found));
  }
  const auto commonest = std::ranges::max_element(by_kind, {}, [](const auto& entry) { return entry.second.size(); });
  if (commonest == by_kind.end()) return judge(pairs_.front());
  Divergence result = commonest->second.front();
  result.rate = static_cast<double>(commonest->second.size()) / static_cast<double>(pairs_.size());
  return result;
}

const Both<Run>& Comparison::example() const {
  const Kind kind = divergence().kind;
  return *std::ranges::find(pairs_, kind, [&](const Both<Run>& runs) { return judge(runs).kind; });
}

bool Comparison::agree(const Run& first, const Run& second) const { return judge({first, second}).kind == Kind::none; }

bool Comparison::varies(Side side) const {
  const Run& first = pairs_.front()[side];
  return std::ranges::any_of(pairs_, [&](const Both<Run>& runs) { return !agree(first, runs[side]); });
}

std::optional<std::string> Comparison::masked_line() const {
  if (!baseline_.noise.example.empty()) return baseline_.noise.example;
  const Both<Run>& runs = example();
  const CompareOptions strictly{.any_order = true, .tolerance = settings_.tolerance};
  const auto difference = first_difference(runs.debug.output, runs.release.output, {}, strictly);
  return difference && !judge(runs).exists() ? difference->first : std::nullopt;
}

std::optional<Divergence> compare_compilers(const Both<Executable>& executables) {
  if (executables.debug.compiled() && executables.release.compiled()) return {};
  std::optional<Side> failing = only_side(executables, [](const Executable& built) { return !built.compiled(); });
  const auto crashed = [](const Executable& built) { return compiler_crashed(built.compiler); };
  if (!failing) failing = only_side(executables, crashed);
  const ProcessResult& compiler = executables[failing.value_or(Side::release)].compiler;
  if (!failing && !compiler_crashed(compiler)) return Divergence{};
  const std::string builds = failing ? fmt::format("the {} build", side_name(*failing)) : "both builds";
  const bool hangs = compiler.end == ProcessResult::End::time_limit;
  const char* verb = hangs ? "hangs" : compiler_crashed(compiler) ? "crashes" : "refuses the program only";
  return Divergence{
      .kind = Kind::compiler_crash, .failing = failing, .summary = fmt::format("nvcc {} in {}.", verb, builds)};
}

Behaviour behaviour_of(const Executable& executable, const Source& source, const Run* run) {
  Behaviour behaviour{.command = executable.command, .ptx = executable.ptx.empty() ? "" : read_file(executable.ptx)};
  behaviour.output =
      run ? with_user_names(run->output, file_name_for(source), source) : compiler_message(executable, source);
  behaviour.ending = run ? run->ending() : compiler_ending(executable.compiler);
  return behaviour;
}

CUSHRINK_STORED(Limits, seconds, instructions, device_bytes, host_bytes)
CUSHRINK_STORED(Both<Limits>, debug, release)
CUSHRINK_STORED(Both<bool>, debug, release)
CUSHRINK_STORED(Noise, numbers, tails, guesses_timings)
CUSHRINK_STORED(Baseline, noise, limits, compile_seconds, steady)

}  // namespace cushrink
