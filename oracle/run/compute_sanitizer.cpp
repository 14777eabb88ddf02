#include "oracle/run/compute_sanitizer.h"

#include <cstdio>

#include "oracle/toolchain/both.h"
#include "oracle/toolchain/gpu_stand_in.h"
#include "oracle/toolchain/toolkit.h"
#include "support/text.h"

namespace cushrink {
namespace {

using Kind = emulator::Finding::Kind;

constexpr std::string_view prefix = "========= ";

std::optional<Kind> kind_of(std::string_view headline) {
  if (contains_any(headline, {"Race reported"})) return Kind::shared_race;
  if (headline.starts_with("Uninitialized")) return Kind::uninitialised_read;
  if (headline.starts_with("Barrier error")) return Kind::barrier_divergence;
  if (headline.starts_with("Stack overflow")) return Kind::stack_overflow;
  if (headline.starts_with("Misaligned")) return Kind::misaligned;
  if (headline.starts_with("Invalid __") || headline.starts_with("Out-of-range")) return Kind::out_of_bounds;
  return {};
}

void read_detail(std::string_view line, const std::string& file, emulator::Finding& finding) {
  if (contains_any(line, {"is misaligned"})) finding.kind = Kind::misaligned;
  emulator::Site& site = finding.site;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): any other line leaves them as they are.
  std::sscanf(std::string(line).c_str(), " by thread (%u,%u,%u) in block (%u,%u,%u)", &site.thread.x, &site.thread.y,
              &site.thread.z, &site.block.x, &site.block.y, &site.block.z);
  const std::optional<int> number = line_named(line, file);
  if (!number || contains_any(line, {"Host Frame"})) return;
  if (contains_any(line, {" and Read access", " and Write access"})) {
    if (!finding.other) finding.other = {{{file, *number}}, {0, 0, 0}, {0, 0, 0}, contains_any(line, {"Write access"})};
  } else {
    site.stack.push_back({file, *number});
  }
}

// The three numbers after the marker, as in "Thread (3,0,0)".
emulator::Dim3 index_after(std::string_view line, std::string_view marker) {
  emulator::Dim3 index{0, 0, 0};
  const std::string rest(line.substr(std::min(line.find(marker), line.size())));
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): without the marker they stay 0.
  std::sscanf(rest.c_str(), "%*[^(](%u,%u,%u)", &index.x, &index.y, &index.z);
  return index;
}

// A hazard is one instance of a race: a headline with the block, and below it a line for each thread.
void name_threads(std::string_view output, const std::string& file, emulator::Finding& race) {
  if (race.site.stack.empty() || !race.other) return;
  std::string_view headline;
  std::vector<std::string_view> sides;
  const auto is_at = [&](std::string_view line, const emulator::Site& site) {
    return line_named(line, file) == site.stack.front().line && contains_any(line, {"Write Thread"}) == site.writes;
  };
  for (const std::string_view line : lines_of(output)) {
    if (contains_any(line, {" hazard detected "})) headline = line, sides.clear();
    if (!contains_any(line, {" Read Thread (", " Write Thread ("})) continue;
    sides.push_back(line);
    if (sides.size() != 2) continue;
    if (!is_at(sides[0], race.site)) std::swap(sides[0], sides[1]);
    if (!is_at(sides[0], race.site) || !is_at(sides[1], *race.other)) continue;
    race.site.block = race.other->block = index_after(headline, " block (");
    race.site.thread = index_after(sides[0], "Thread (");
    race.other->thread = index_after(sides[1], "Thread (");
    const bool in_one_warp = contains_any(headline, {"Warp Level Programming"});
    race.relation = in_one_warp ? emulator::Finding::Relation::lanes : emulator::Finding::Relation::warps;
    return;
  }
}

// Each costs a GPU process, and two have nothing to look at in code without shared memory or synchronisation.
std::vector<const char*> tools_for(const Executable& executable) {
  const std::string ptx = executable.ptx.empty() ? "" : read_file(executable.ptx);
  std::vector<const char*> tools{"memcheck", "initcheck"};
  if (ptx.empty() || contains_any(ptx, {".shared"})) tools.push_back("racecheck");
  if (ptx.empty() || contains_any(ptx, {"bar.", "barrier", ".sync"})) tools.push_back("synccheck");
  return tools;
}

}  // namespace

std::vector<emulator::Finding> parse_compute_sanitizer(std::string_view output, const std::string& file) {
  std::vector<emulator::Finding> findings;
  bool in_finding = false;
  for (std::string_view line : lines_of(output)) {
    if (!line.starts_with(prefix)) continue;
    line.remove_prefix(prefix.size());
    if (!line.starts_with(' ')) {
      const std::optional<Kind> kind = kind_of(line);
      in_finding = kind.has_value();
      if (!kind) continue;
      const std::string_view headline = kind == Kind::shared_race ? "Race in shared memory" : line;
      findings.push_back(
          {.kind = *kind,
           .message = "compute-sanitizer reports: " + std::string(headline) + (headline.ends_with('.') ? "" : "."),
           .site = {{}, {0, 0, 0}, {0, 0, 0}, contains_any(line, {" write ", "Write access"})}});
    }
    if (in_finding) read_detail(line, file, findings.back());
  }
  for (emulator::Finding& finding : findings) name_threads(output, file, finding);
  return findings;
}

bool has_checked(std::string_view output) {
  bool has_summary = false;
  for (std::string_view line : lines_of(output)) {
    if (!line.starts_with(prefix)) continue;
    line.remove_prefix(prefix.size());
    has_summary = has_summary || contains_any(line, {" SUMMARY: "});
    const bool is_about_program =
        contains_any(line, {"Race reported", " hazard detected ", "didn't terminate successfully"});
    if (line.starts_with("Internal Sanitizer Error") || (line.starts_with("Error: ") && !is_about_program))
      return false;
  }
  return has_summary;
}

bool has_compute_sanitizer(const Settings& settings) {
  return settings.on_gpu() && !has_gpu_stand_in() && toolkit(settings.release.nvcc).tool("compute-sanitizer");
}

std::optional<std::vector<Finding>> run_compute_sanitizer(const Source& source, const Settings& settings,
                                                          const Executable& executable, Limits limits) {
  const auto program = toolkit(settings.release.nvcc).tool("compute-sanitizer");
  if (!program || !settings.on_gpu()) return {};
  limits = {.seconds = limits.seconds, .device_bytes = limits.device_bytes};
  std::vector<Task<Run>> runs;
  for (const char* tool : tools_for(executable)) {
    runs.push_back(start([&, tool] {
      return run_executable(
          executable, settings,
          {.limits = limits, .tool = {*program, "--tool", tool, "--print-limit", "20", "--target-processes", "all"}});
    }));
  }
  std::string output;
  bool finished = true;
  for (Task<Run>& pending : runs) {
    const Run& run = pending.get();
    finished = finished && has_checked(run.process.out) && !run.trace.launches.empty();
    output += run.process.out;
  }
  // The summary of races names no threads. The list of hazards does, but may fill up with one race's.
  if (contains_any(output, {"Race reported"})) {
    const std::vector<std::string> hazards{*program,
                                           "--tool=racecheck",
                                           "--racecheck-report=hazard",
                                           "--print-limit=2000",
                                           "--show-backtrace=no",
                                           "--target-processes=all"};
    output += run_executable(executable, settings, {.limits = limits, .tool = hazards}).process.out;
  }
  const std::string file = file_name_for(source);
  std::vector<Finding> findings = locate(parse_compute_sanitizer(output, file), source, file);
  return finished || !findings.empty() ? std::optional(std::move(findings)) : std::nullopt;
}

}  // namespace cushrink
