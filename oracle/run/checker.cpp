#include "oracle/run/checker.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "emulator/runtime/protocol.h"
#include "source/sanitize.h"

namespace cushrink {
namespace {

using Kind = emulator::Finding::Kind;

// Beside a GPU the checker gets some seconds, and a longer program is checked that far.
constexpr Limits beside_gpu{.seconds = 30, .instructions = 8'000'000, .host_bytes = std::size_t{16} << 30};
// Clang's unoptimised, instrumented code takes this many instructions for one of nvcc's debug build, at most.
constexpr int sanitizer_cost = 4;

std::optional<std::string> gap_in(const Run& run) {
  if (!run.trace.needs_gpu.empty()) return "the emulator cannot run the program: " + run.trace.needs_gpu;
  if (run.out_of_memory() || (run.hangs() && !run.trace.deadlock))
    return fmt::format("it stopped in launch {}, with {}", run.trace.launches.size(), run.ending());
  return {};
}

template <typename Predicate>
Check findings_of(const Run& run, const Source& source, Predicate wanted) {
  Check check;
  for (const auto& [finding, launch] : run.trace.findings) {
    if (!wanted(finding.kind)) continue;
    check.merge({locate({finding}, source, file_name_for(source)), {launch}});
  }
  return check;
}

bool is_same(const Finding& a, const Finding& b) {
  const auto lines = [](const Finding& finding) {
    return std::minmax({finding.access.origin, finding.other.value_or(finding.access).origin});
  };
  return a.kind == b.kind && lines(a) == lines(b);
}

// nvcc's PTX shows an overrun of an array only where it leaves the allocation or the frame.
bool needs_sanitizer(Kind kind) {
  static constexpr Kind shown_by_ptx[] = {Kind::shared_race,        Kind::global_race, Kind::barrier_divergence,
                                          Kind::uninitialised_read, Kind::misaligned,  Kind::stack_overflow};
  return std::ranges::find(shown_by_ptx, kind) == std::end(shown_by_ptx);
}

Check check_builds(const Source& source, const Settings& settings, const Both<Executable>& executables,
                   const Both<Limits>& limits) {
  Both<Run> runs = for_both(settings, [&](Side side) {
    return run_executable(executables[side], settings, {true, limits[side], {{protocol::check_variable, "1"}}});
  });
  Check check = findings_of(runs.debug, source, [](Kind) { return true; });
  // Optimised code may compute with values that were never set and throw the result away.
  check.merge(findings_of(runs.release, source, [](Kind kind) { return kind != Kind::uninitialised_read; }));
  for (const Side side : both_sides) {
    if (const auto gap = gap_in(runs[side]); gap && std::exchange(check.complete, false))
      check.gaps.push_back(fmt::format("The checker did not see the whole {} build: {}.", side_name(side), *gap));
    check.runs[side] = std::move(runs[side]);
  }
  return check;
}

bool computes_differently(const Both<std::optional<Run>>& runs) {
  return runs.debug->trace.data != runs.release->trace.data || runs.debug->ending() != runs.release->ending() ||
         (runs.debug->prints_on_device && runs.debug->output != runs.release->output);
}

struct SanitizedCheck {
  Check check;
  // NVVM folds some uninitialised reads away even under -G, and Clang keeps them all. But its own checks also branch on
  // values that the program never uses, so these count only where nothing else explains a difference.
  Check unset_reads;
};

SanitizedCheck check_sanitized(const Source& source, const Settings& settings, const Executable& debug,
                               const std::optional<std::string>& ptx, Limits limits) {
  const auto unchecked = [](const std::string& why) {
    return fmt::format("Signed overflow, shifts and array bounds were not fully checked: {}.", why);
  };
  if (!ptx) return {{.gaps = {unchecked("Clang does not compile the program")}}};
  const ScratchFolder folder;
  write_file(folder / "sanitized.ptx", *ptx);
  limits.instructions *= sanitizer_cost;
  const Run run =
      run_executable(debug, settings,
                     {true,
                      limits,
                      {{protocol::check_variable, "1"},
                       {protocol::ptx_variable, (folder / "sanitized.ptx").string() + ":" + debug.ptx.string()},
                       {protocol::resources_variable, ""}}});
  Check check = findings_of(run, source, needs_sanitizer);
  if (const auto gap = gap_in(run)) {
    check.gaps.push_back(unchecked(*gap));
  } else if (run.trace.used_other_ptx) {
    check.gaps.push_back(unchecked("Clang names some kernels differently"));
  }
  check.sanitized = check.gaps.empty();
  return {std::move(check), findings_of(run, source, [](Kind kind) { return kind == Kind::uninitialised_read; })};
}

}  // namespace

void Check::merge(Check more) {
  for (std::size_t i = 0; i < more.findings.size(); ++i) {
    if (std::ranges::any_of(findings, [&](const Finding& known) { return is_same(known, more.findings[i]); })) continue;
    findings.push_back(std::move(more.findings[i]));
    launches.push_back(more.launches[i]);
  }
  complete = complete && more.complete;
  sanitized = sanitized || more.sanitized;
  for (std::string& gap : more.gaps)
    if (std::ranges::find(gaps, gap) == gaps.end()) gaps.push_back(std::move(gap));
}

SanitizedPtx start_sanitizing(const Source& source, const Settings& settings) {
  // Its PTX stands in for the debug build's, so it needs that build's definitions.
  return start(settings, [source, dialect = dialect_of(settings, Side::debug)] {
    const std::string name = file_name_for(source);
    return name.ends_with(".cu") ? compile_sanitized(source.text(), name, dialect) : std::nullopt;
  });
}

Check check_program(const Source& source, const Settings& settings, const Both<Executable>& executables,
                    const Both<Limits>& limits, const SanitizedPtx& sanitized) {
  auto instrumented = start(
      settings, [&] { return check_sanitized(source, settings, executables.debug, sanitized.get(), limits.debug); });
  Check check = check_builds(source, settings, executables, limits);
  SanitizedCheck more = instrumented.get();
  if (!check.complete) more.check.gaps.clear();
  check.merge(std::move(more.check));
  if (check.complete && check.findings.empty() && computes_differently(check.runs))
    check.merge(std::move(more.unset_reads));
  return check;
}

Both<Limits> checker_limits(const Settings& settings, const Both<Limits>& plain) {
  constexpr int slowdown = 4;
  Both<Limits> limits = plain;
  for (const Side side : both_sides) {
    limits[side].seconds *= slowdown;
    limits[side].host_bytes += 32 * plain[side].device_bytes;
    if (settings.on_gpu()) limits[side] = beside_gpu;
    limits[side].device_bytes = plain[side].device_bytes;
  }
  return limits;
}

}  // namespace cushrink
