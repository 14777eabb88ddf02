#include "report/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "report/text.h"
#include "support/installation.h"

namespace cushrink {
namespace {

std::string headline(const Report& report) {
  const Cause& cause = report.cause;
  const std::string title = cause_title(cause.kind);
  if (!report.has_fault()) return report.finished ? "No fault found" : "Stopped before a verdict";
  if (cause.kind == "unknown") return "The builds differ, and the cause is unknown";
  switch (blame(report)) {
    case Blame::compiler:
      return "Bug in the compiler: " + title + (cause.stage.empty() ? "" : " in " + cause.stage);
    case Blame::program:
      return "Bug in the program: " + title;
    default:
      return "Legal difference: " + title;
  }
}

std::string reproducer_command(const Report& report, Side side, std::vector<std::string> words) {
  if (report.divergence.kind == Divergence::Kind::compiler_crash) {
    words.insert(words.end(), {report.reproducer_name.ends_with(".ptx") ? "-cubin" : "-c", report.reproducer_name});
    return shell_join(words);
  }
  words.insert(words.end(), {report.reproducer_name, "-o", std::string(name(side))});
  const bool takes_input = report.subject != "launch" && !report.run_arguments.empty();
  return fmt::format("{} && ./{}{}", shell_join(words), name(side), takes_input ? " " + report.run_arguments : "");
}

}  // namespace

Blame blame(const Report& report) {
  const std::string& kind = report.cause.kind;
  if (!report.has_fault() || kind == "fp-contraction" || kind == "fast-math") return Blame::nobody;
  if (kind == "miscompile" || kind == "compiler-crash") return Blame::compiler;
  return kind == "unknown" ? Blame::unknown : Blame::program;
}

std::string cause_title(const std::string& kind) {
  static const std::map<std::string, std::string> titles = {
      {"shared-race", "a race in shared memory"},
      {"global-race", "a race in global memory"},
      {"barrier-divergence", "a barrier that not every thread reaches"},
      {"uninitialised-read", "a read of an uninitialised value"},
      {"out-of-bounds", "an access out of bounds"},
      {"misaligned", "a misaligned access"},
      {"signed-overflow", "a signed overflow"},
      {"shift-out-of-range", "a shift out of range"},
      {"fp-contraction", "floating-point contraction"},
      {"fast-math", "approximate floating-point arithmetic"},
      {"launch-resources", "a launch that asks for more than the device has"},
      {"stack-overflow", "a stack overflow"},
      {"inline-asm", "inline PTX that relies on what it does not declare"},
      {"miscompile", "a miscompile"},
      {"compiler-crash", "a crash"},
      {"unknown", "an unknown cause"},
  };
  const auto found = titles.find(kind);
  return found == titles.end() ? kind : found->second;
}

std::string verdict(const Report& report) {
  const std::optional<Origin>& where = report.cause.where;
  if (!where || where->line == 0) return headline(report);
  const char* link = blame(report) == Blame::compiler || blame(report) == Blame::unknown ? ", near" : " at";
  return fmt::format("{}{} {}:{}", headline(report), link, where->file, where->line);
}

std::string_view faulty_line(const Report& report) {
  for (const auto& [file, source] : report.originals) {
    if (!report.cause.where || report.cause.where->file != file) continue;
    const std::string_view line = source.text(source.line_range(report.cause.where->line));
    return line.substr(std::min(line.size(), line.find_first_not_of(" \t")));
  }
  return {};
}

std::string size_sentence(const Report& report) {
  return fmt::format("Reduced from {} ({}) to {} ({}) in {}.", counted(report.before.tokens, "token"),
                     counted(report.before.lines, "line"), report.after.tokens, counted(report.after.lines, "line"),
                     duration_text(report.seconds));
}

std::string state_sentence(const Report& report) {
  if (!report.finished) return "The reduction has not finished: this is the best result so far.";
  return report.verified ? "Built from scratch with nvcc, the reproducer shows the fault again."
                         : "Built from scratch with nvcc, the reproducer did not show the fault again.";
}

std::string fix_sentence(const Fix& fix) {
  std::string_view summary = fix.summary;
  if (summary.ends_with('.')) summary.remove_suffix(1);
  return fmt::format("{} ({}).", summary, fix.removes_fault ? "removes the fault" : "only hides the fault");
}

std::string_view name(Side side) { return side == Side::debug ? "debug" : "release"; }

std::vector<std::string> ShownBuild::output(std::size_t lines) const {
  return excerpt(behaviour.output, other.output, lines);
}

std::vector<ShownBuild> original_builds(const Report& report) {
  return {{Side::debug, shell_join(report.debug.command), report.debug, report.release},
          {Side::release, shell_join(report.release.command), report.release, report.debug}};
}

std::vector<ShownBuild> reproducer_builds(const Report& report) {
  const Behaviour& debug = report.reproducer_debug;
  const Behaviour& release = report.reproducer_release;
  return {{Side::debug, reproducer_command(report, Side::debug, debug.command), debug, release},
          {Side::release, reproducer_command(report, Side::release, release.command), release, debug}};
}

bool reproducer_described(const Report& report) {
  return report.reproducer && !(report.reproducer_debug.ending.empty() && report.reproducer_release.ending.empty());
}

std::vector<std::pair<std::string, std::string>> environment(const Report& report) {
  const Report::Machine& machine = report.machine;
  const bool one_nvcc = machine.debug_nvcc == machine.release_nvcc;
  std::vector<std::pair<std::string, std::string>> rows = {
      {"nvcc", one_nvcc ? machine.debug_nvcc
                        : fmt::format("{} (debug), {} (release)", machine.debug_nvcc, machine.release_nvcc)},
      {"Architecture", machine.architecture},
      {"Device", machine.device == "gpu" ? machine.gpu : "cushrink's PTX emulator"},
      {"Driver", machine.driver},
      {"System", machine.system},
      {"cushrink", std::string(version())},
  };
  std::erase_if(rows, [](const auto& row) { return row.second.empty(); });
  return rows;
}

}  // namespace cushrink
