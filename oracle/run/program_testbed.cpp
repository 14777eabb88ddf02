#include "oracle/run/program_testbed.h"

#include <fmt/format.h>

#include "emulator/runtime/protocol.h"
#include "oracle/run/compute_sanitizer.h"
#include "oracle/run/refusal.h"
#include "source/clang_builds.h"
#include "support/parallel.h"
#include "support/text.h"

namespace cushrink {
namespace {

// Beside a GPU the emulator gets about a second. The kernels that it does not reach are sampled.
constexpr Limits beside_gpu{.seconds = 30, .instructions = 3'000'000, .host_bytes = std::size_t{16} << 30};
constexpr int checker_slowdown = 4;
// Of every limit, this much is for a busy machine to get the process going.
constexpr double seconds_to_start = 4;
// Clang's unoptimised, instrumented code takes this many instructions for one of nvcc's debug build, at most.
constexpr int clang_cost = 4;
constexpr int patience = 50;
// On top of what a plain run may take. racecheck can need a hundred times as long, and is not waited for.
constexpr double sanitizer_seconds = 8;

// The driver reserves the stack for every thread that the GPU can hold: 32 KB come to 8 GB on a large one.
Source with_large_stack(const Source& source, bool on_gpu) {
  const Source call(fmt::format("\nstatic int cushrink_stack = cudaDeviceSetLimit(cudaLimitStackSize, {} << 10);\n",
                                on_gpu ? 32 : 512));
  return Source::join(std::vector{source, call});
}

std::vector<std::string> flags_to_skip_the_device(const Source& source) {
  if (contains_any(source.text(), {"__global__", "__device__", "__constant__", "__managed__", "<thrust/", "<cub/"}))
    return {};
  if (contains_any(source.text(), {"cuda", "dim3", "__host__"})) return {"-x", "c++", "-include", "cuda_runtime.h"};
  return {"-x", "c++"};
}

std::string gap_in(const Run& run, const Source& source) {
  if (!run.trace.needs_gpu.empty()) return "the emulator cannot run the program: " + why_refused(run.trace, source);
  if (run.trace.used_other_ptx) return "Clang names some kernels differently";
  if (run.trace.skimmed) return "it ran only the start of each kernel";
  if (run.out_of_memory() || (run.hangs() && !run.trace.deadlock))
    return fmt::format("it stopped in launch {}, with {}", run.trace.launches.size(), run.ending());
  return {};
}

RunEnd end_of(const Run& run) {
  if (run.trace.deadlock) return RunEnd::hang;
  if (run.trace.fault) return RunEnd::fault;
  return run.trace.refusal ? RunEnd::launch_failed : RunEnd::finished;
}

// What follows a launch that was cut short runs on wrong data. A race in shared memory hardly depends on that.
bool survives_skimming(const Finding& finding, const Trace& trace) {
  return !trace.skimmed || finding.launch <= trace.skimmed ||
         (finding.kind == emulator::Finding::Kind::shared_race && finding.other &&
          finding.other->origin != finding.access.origin);
}

}  // namespace

ProgramTestbed::ProgramTestbed(Source source, std::optional<Source> twin, Settings settings, Baseline baseline,
                               Likeness likeness)
    : source_(std::move(source)),
      twin_(std::move(twin)),
      settings_(std::move(settings)),
      baseline_(std::move(baseline)),
      likeness_(likeness) {}

void ProgramTestbed::adopt(const Both<Executable>& executables) {
  for (const Side side : both_sides) executables_.get(Way{side}.build_key(), [&] { return executables[side]; });
}

void ProgramTestbed::adopt(const Both<Run>& runs) {
  for (const Side side : both_sides) runs_.get(plain_way(settings_, side).run_key(), [&] { return runs[side]; });
}

bool ProgramTestbed::takes_likeness(const Way& way) const {
  const bool is_allowed = likeness_ == Likeness::all || (likeness_ == Likeness::unoptimised && way.side == Side::debug);
  return is_allowed && !way.on_gpu && way.flags.empty() && way.removed_flags.empty();
}

const Executable& ProgramTestbed::executable(const Way& way) {
  Way build = way;
  build.by_clang = false;
  if (likeness_ == Likeness::unoptimised && !takes_likeness(way))
    std::ranges::copy(flags_to_skip_the_device(source_of(way)), std::back_inserter(build.flags));
  if (way.roomy) build.source = with_large_stack(source_of(way), way.on_gpu);
  return executables_.get(build.build_key() + (takes_likeness(way) ? " likeness" : ""), [&] {
    const Settings settings = settings_for(build, settings_);
    const Seconds limit(baseline_.compile_seconds);
    return takes_likeness(way) ? build_likeness(source_of(build), settings, way.side, limit)
                               : build_executable(source_of(build), settings, way.side, limit);
  });
}

const std::optional<std::string>& ProgramTestbed::ptx_by_clang(const Way& way) {
  return clang_builds_.get(way.build_key(), [&] {
    const std::string name = file_name_for(source_);
    const Dialect dialect = dialect_of(settings_for(way, settings_), way.side);
    return name.ends_with(".cu") ? compile_sanitized(source_of(way).text(), name, dialect) : std::nullopt;
  });
}

Testbed::Built ProgramTestbed::built(const Way& way) {
  if (way.by_clang) return {.succeeded = ptx_by_clang(way).has_value(), .log = "Clang refuses it"};
  const Executable& made = executable(way);
  return {!made.program.empty(), compiler_message(made, source_of(way)), made.ptx.empty() ? "" : read_file(made.ptx),
          alarming_warnings(made.compiler.err), compiler_crashed(made.compiler)};
}

Limits ProgramTestbed::limits_for(const Way& way) const {
  Limits limits = baseline_.limits[way.side];
  // Flags can make the release build as slow as the debug build.
  limits.seconds = std::max(limits.seconds, baseline_.limits.debug.seconds);
  if (way.on_gpu) return limits;
  if (!is_emulated(settings_, way.side) || (way.checked && settings_.on_gpu())) {
    // Host code that spins is stopped by time alone, and the original has shown how much that needs.
    const double seconds =
        limits.instructions == 0 ? beside_gpu.seconds : std::min(beside_gpu.seconds, limits.seconds + seconds_to_start);
    limits = {seconds, std::max(beside_gpu.instructions, limits.instructions), limits.device_bytes,
              beside_gpu.host_bytes};
  } else if (way.checked) {
    limits.seconds += (checker_slowdown - 1) * std::max(0.0, limits.seconds - seconds_to_start);
    limits.host_bytes += 32 * limits.device_bytes;
  }
  limits.instructions *= (way.by_clang || takes_likeness(way) ? clang_cost : 1) * (way.patient ? patience : 1);
  return limits;
}

std::optional<Run> ProgramTestbed::run(const Way& way) {
  if (way.by_clang && !ptx_by_clang(way)) return {};
  const Executable& program = executable(way);
  if (program.program.empty()) return {};
  RunRequest request{!way.on_gpu, limits_for(way)};
  if (way.checked) request.environment[protocol::check_variable] = "1";
  if (way.reversed) request.environment[protocol::reversed_variable] = "1";
  if (way.apart) request.environment[protocol::apart_variable] = "1";
  if (way.serialised) request.environment[protocol::serial_variable] = "1";
  if (way.unlimited || way.by_clang) request.environment[protocol::resources_variable] = "";
  if (way.skimmed) skim(request);
  request.hasty = way.hasty;
  const ScratchFolder folder;
  if (way.by_clang) {
    write_file(folder / "clang.ptx", *ptx_by_clang(way));
    request.environment[protocol::ptx_variable] = (folder / "clang.ptx").string() + ":" + program.ptx.string();
  }
  return run_executable(program, settings_, request);
}

const Run* ProgramTestbed::first_run(const Way& way) {
  const std::optional<Run>& made = runs_.get(way.run_key(), [&] { return run(way); });
  return made ? &*made : nullptr;
}

std::optional<Run> ProgramTestbed::next_run(const Way& way) {
  if (!baseline_.steady[way.side]) return run(way);
  const Run* first = first_run(way);
  return first ? std::optional(*first) : std::nullopt;
}

Testbed::Checked ProgramTestbed::check(const Way& way) {
  const Run* made = first_run(way);
  if (!made) return {.gap = way.by_clang ? "Clang does not compile the program" : "it does not build"};
  Checked checked{.gap = gap_in(*made, source_of(way)), .launches = made->trace.launches.size()};
  if (checked.gap.empty()) checked.end = end_of(*made);
  for (const auto& [seen, launch] : made->trace.findings) {
    for (Finding& finding : locate({seen}, source_of(way), file_name_for(source_))) {
      finding.launch = launch;
      if (survives_skimming(finding, made->trace)) checked.findings.push_back(std::move(finding));
    }
  }
  return checked;
}

std::optional<Divergence> ProgramTestbed::compare(const Way& reference, const Way& other) {
  const Both<const Way*> ways{&reference, &other};
  Comparison comparison(settings_, {}, baseline_);
  const auto add = [&](std::optional<Run> (ProgramTestbed::*make)(const Way&)) {
    const auto runs = for_both([&](Side side) { return (this->*make)(*ways[side]); });
    for (const Side side : both_sides) {
      if (!runs[side] || !runs[side]->trace.needs_gpu.empty() || runs[side]->out_of_memory()) return false;
      // A budget that was not made for this program says nothing about a hang.
      if (runs[side]->trace.out_of_budget && !is_emulated(settings_, ways[side]->side)) return false;
    }
    comparison.add({*runs.debug, *runs.release});
    return true;
  };
  if (!add(&ProgramTestbed::next_run)) return {};
  // Noise that the original did not have must not pass for a difference.
  const bool may_be_noisy = !baseline_.noise.empty() || executable(other).reads_clock;
  if (may_be_noisy && comparison.divergence().kind == Divergence::Kind::output && !add(&ProgramTestbed::run)) return {};
  return comparison.divergence();
}

std::optional<std::vector<Finding>> ProgramTestbed::sanitize() {
  return sanitized_.get(true, [&]() -> std::optional<std::vector<Finding>> {
    if (!has_compute_sanitizer(settings_) || executable({}).program.empty()) return {};
    Limits limits = baseline_.limits.debug;
    limits.seconds += sanitizer_seconds;
    auto findings = run_compute_sanitizer(source_, settings_, executable({}), limits);
    if (!findings) return {};
    for (Finding& finding : *findings) finding.view = View::compute_sanitizer;
    return findings;
  });
}

Behaviour ProgramTestbed::behaviour(const Way& way) {
  return behaviour_of(executable(way), source_of(way), first_run(way));
}

}  // namespace cushrink
