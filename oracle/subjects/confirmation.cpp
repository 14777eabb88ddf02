#include "oracle/subjects/confirmation.h"

#include <fmt/format.h>

#include "emulator/module.h"
#include "oracle/run/noise.h"
#include "source/symbol_name.h"
#include "support/text.h"

namespace cushrink {
namespace {

std::optional<launch::Code> cured_code(const CapturedCase& captured) {
  if (const auto& it = captured.ptx) {
    if (it->fault.finding) return {};
    return ptx::PtxKernel(*it->workers, it->assembler, it->source).assembled(Side::debug, false);
  }
  const Case& found = captured.found;
  if (found.fault.finding && !found.repair) return {};
  const Source& source = found.examination.source;
  const Settings& settings = found.examination.settings;
  const ScratchFolder folder;
  write_file(folder / "kernel.cu", (found.repair ? repaired(source, *found.repair) : source).text());
  const Side side = found.repair ? Side::release : Side::debug;
  std::vector<std::string> words = device_code_flags(settings, side);
  words.insert(words.begin(), {settings.build(side).nvcc, "-cubin", "--keep", "kernel.cu"});
  if (!run({.arguments = words, .folder = folder.path()}).succeeded()) return launch::Code{};
  const std::string cubin = read_file(folder / "kernel.cubin");
  const auto bytes = std::as_bytes(std::span(cubin));
  return launch::Code{.built = true, .ptx = read_file(folder / "kernel.ptx"), .cubin = {bytes.begin(), bytes.end()}};
}

std::string change_of_output(const std::string& before, const std::string& after) {
  const std::optional<DifferingLines> lines = first_difference(before, after, {}, {.reads_clock = true});
  if (!lines) return "prints the same";
  if (lines->only_timings) return "prints the same, but for numbers that look like timings";
  const auto shown = [](const std::optional<std::string>& line) { return line ? excerpt(*line) : "nothing"; };
  return fmt::format("prints {} in place of {}", shown(lines->second), shown(lines->first));
}

}  // namespace

Confirmation confirm(capture::Application& application, const capture::Capture& capture,
                     const capture::CapturedKernel& kernel, const CapturedCase& captured) {
  const std::optional<launch::Code> code = cured_code(captured);
  if (!code) return {};
  const std::string experiment =
      fmt::format("With only that kernel replaced by its {}", captured.found.repair ? "fixed version" : "debug build");
  std::optional<capture::CommandRun> ran;
  if (code->built) {
    capture::Replacement replacement{code->cubin, kernel.text().entry};
    const emulator::Module module(code->ptx);
    const Launch recorded = kernel.launches.front().load();
    for (const Buffer& buffer : recorded.buffers) {
      for (const emulator::Variable& variable : module.variables()) {
        if (!buffer.variable.empty() && readable_name(variable.name) == readable_name(buffer.variable))
          replacement.variables[buffer.variable] = variable.name;
      }
    }
    ran = application.run_with(kernel.name, std::move(replacement), code->ptx);
  }
  if (!ran)
    return {.evidence = "The kernel could not be replaced in the command, so the fault is not confirmed there."};
  Confirmation result{.behaviour = {shell_split(capture.command), ran->output, ran->ending}};
  std::string outcome;
  if (capture.failed) {
    result.cures_command = !ran->failed;
    outcome = ran->failed ? "still fails, so it may have another fault too" : "no longer fails";
  } else {
    outcome = change_of_output(capture.output, ran->output);
  }
  result.evidence = fmt::format("{}, `{}` {}.", experiment, capture.command, outcome);
  return result;
}

}  // namespace cushrink
