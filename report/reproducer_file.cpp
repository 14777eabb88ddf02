#include <fmt/format.h>

#include "report/text.h"
#include "report/wording.h"

namespace cushrink {
namespace {

constexpr std::size_t output_lines = 6;

std::string describe(const ShownBuild& build, bool has_run) {
  std::string text = fmt::format("$ {}\n", build.command);
  if (!has_run) return text;
  for (const std::string& line : build.output(output_lines)) text += fmt::format("  {}\n", line);
  return text + fmt::format("  ({})\n", build.behaviour.ending);
}

}  // namespace

std::string reproducer_file(const Report& report) {
  std::string header;
  for (const ShownBuild& build : reproducer_builds(report)) header += describe(build, reproducer_described(report));
  if (report.cause.kind != CauseKind::unknown) header += fmt::format("\n{}.\n", verdict(report));
  if (report.verified && !report.contrast.empty()) header += report.contrast + '\n';
  const Report::Machine& machine = report.machine;
  header += "Reduced by cushrink with nvcc " + machine.release_nvcc;
  const bool ran = report.divergence.kind != Divergence::Kind::compiler_crash;
  header += ran ? fmt::format(" on {}.", machine.gpu.empty() ? "its PTX emulator" : machine.gpu) : ".";

  const std::string safe = printable(header);
  std::string file;
  for (const std::string_view line : lines_of(safe)) file += fmt::format("//{}{}\n", line.empty() ? "" : " ", line);
  return file + '\n' + report.reproducer.value().text();
}

}  // namespace cushrink
