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
  if (headline.starts_with("Invalid __")) return Kind::out_of_bounds;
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
  return findings;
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
    const Run run = pending.get();
    finished = finished && contains_any(run.process.out, {" SUMMARY: "}) && !run.trace.launches.empty();
    output += run.process.out;
  }
  const std::string file = file_name_for(source);
  std::vector<Finding> findings = locate(parse_compute_sanitizer(output, file), source, file);
  return finished || !findings.empty() ? std::optional(std::move(findings)) : std::nullopt;
}

}  // namespace cushrink
