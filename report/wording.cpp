#include "report/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "oracle/toolchain/both.h"
#include "report/text.h"
#include "source/diff.h"
#include "support/installation.h"

namespace cushrink {
namespace {

bool fails_alike(const Report& report) {
  const std::string& ending = report.release.ending;
  const bool ends_badly = ending != "exit 0" && (ending.starts_with("exit") || ending.starts_with("signal"));
  return !report.has_fault() && (ends_badly || report.divergence.both_fail);
}

std::string headline(const Report& report) {
  const Cause& cause = report.cause;
  const std::string what = cause.failure.empty() ? std::string(title(cause.kind)) : "a " + cause.failure;
  if (!report.has_fault() && !report.finished) return "Stopped before a verdict";
  if (!report.has_fault()) return fails_alike(report) ? "Both builds fail alike" : "No fault found";
  if (cause.kind == CauseKind::unknown) return "The builds differ, and the cause is unknown";
  switch (blame(report)) {
    case Blame::compiler:
      return "Bug in the compiler: " + what + (cause.stage.empty() ? "" : " in " + cause.stage);
    case Blame::program:
      return "Bug in the program: " + what;
    case Blame::unknown:
      return fmt::format("Only the {} build compiles and links", side_name(report.divergence.sound_side()));
    default:
      return "Legal difference: " + what;
  }
}

// The examination's command, with the user's sources in place of the one file that they were joined into.
std::string original_command(const Report& report, std::vector<std::string> words) {
  const auto is_source = [](const std::filesystem::path& file) {
    constexpr std::array suffixes = {".cu", ".c", ".cc", ".cpp", ".cxx", ".ptx", ".cup", ".i", ".ii"};
    return std::ranges::find(suffixes, file.extension().string()) != suffixes.end();
  };
  std::vector<std::string> sources;
  std::ranges::copy_if(report.inputs, std::back_inserter(sources), is_source);
  for (const auto& original : report.originals) {
    if (std::ranges::none_of(report.inputs, is_source) && is_source(original.first)) sources.push_back(original.first);
  }
  const auto joined = std::ranges::find_if(words, [](const std::string& word) { return word.starts_with("repro."); });
  if (joined != words.end() && !sources.empty()) words.insert(words.erase(joined), sources.begin(), sources.end());
  return shell_join(words);
}

bool has_host_program(const Report& report) { return report.files.contains("repro.cu"); }

std::string reproducer_command(const Report& report, Side side) {
  std::vector<std::string> words = reproducer_compiler(report, side);
  words.push_back(report.reproducer_name);
  if (report.divergence.kind == Divergence::Kind::compiler_crash) return shell_join(words);
  if (has_host_program(report))
    return fmt::format("{0} -o {1}.cubin && nvcc repro.cu -lcuda -o repro && ./repro {1}.cubin", shell_join(words),
                       side_name(side));
  words.insert(words.end(), {"-o", std::string(side_name(side))});
  const bool takes_input = report.reproducer_takes_input && !report.run_arguments.empty();
  return fmt::format("{} && ./{}{}", shell_join(words), side_name(side), takes_input ? " " + report.run_arguments : "");
}

}  // namespace

Blame blame(const Report& report) { return report.has_fault() ? blame(report.cause.kind) : Blame::nobody; }

std::string next_step(const Report& report) {
  if (!fails_alike(report)) return report.has_fault() ? report.cause.next_step : "";
  return "The fault is probably in the program's logic or its input. To shrink it, give a test that knows the failure: "
         "cushrink TEST FILE";
}

std::string twin_diff(const Report& report) {
  return report.twin ? unified_diff(report.reproducer->text(), report.twin->text(), report.reproducer_name, twin_name)
                     : "";
}

std::vector<std::string> other_findings(const Report& report) {
  std::vector<std::string> lines;
  for (std::size_t i = report.cause.finding ? 1 : 0; i < report.findings.size(); i++) {
    const Finding& finding = report.findings[i];
    const bool has_two_lines = finding.other && finding.other->shown() != finding.access.shown();
    lines.push_back(describe(finding) + (has_two_lines ? " and " + describe(finding.other->shown()) : "") +
                    (finding.is_harmless() ? ", probably harmless" : ""));
  }
  return lines;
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
  return fmt::format("{} ({}).{}", summary, fix.removes_fault ? "removes the fault" : "only hides the fault",
                     fix.folder.empty() ? "" : fmt::format(" Apply the patch in {}.", fix.folder));
}

std::vector<std::string> reproducer_compiler(const Report& report, Side side) {
  std::vector<std::string> words = (side == Side::debug ? report.reproducer_debug : report.reproducer_release).command;
  const bool has_main = report.reproducer && report.reproducer->text().find(" main(") != std::string::npos;
  if (has_host_program(report)) return words;
  if (!report.reproducer_name.ends_with(".cu")) {
    words.emplace_back("-cubin");
  } else if (report.divergence.kind == Divergence::Kind::compiler_crash && !has_main &&
             std::ranges::count(words, "-c") == 0) {
    words.emplace_back("-c");
  }
  return words;
}

std::vector<std::string> ShownBuild::output(std::size_t lines) const {
  return excerpt(behaviour.output, other.output, lines);
}

std::vector<ShownBuild> original_builds(const Report& report) {
  return {{Side::debug, original_command(report, report.debug.command), report.debug, report.release},
          {Side::release, original_command(report, report.release.command), report.release, report.debug}};
}

std::vector<ShownBuild> reproducer_builds(const Report& report) {
  const Behaviour& debug = report.reproducer_debug;
  const Behaviour& release = report.reproducer_release;
  return {{Side::debug, reproducer_command(report, Side::debug), debug, release},
          {Side::release, reproducer_command(report, Side::release), release, debug}};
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
