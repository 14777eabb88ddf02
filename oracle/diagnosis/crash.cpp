#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "oracle/diagnosis/experiments.h"
#include "support/parallel.h"
#include "support/text.h"

namespace cushrink::diagnosis {
namespace {

// The user's line that the first error names, as in "a.cu(12): internal error: ...".
std::optional<Origin> line_of_error(const Source& source, const std::string& messages) {
  const std::vector<Origin> origins = source.origins({0, static_cast<std::uint32_t>(source.text().size())});
  std::istringstream lines(messages);
  for (std::string line; std::getline(lines, line);) {
    if (line.find(" error") == std::string::npos) continue;
    const auto named = std::ranges::find_if(origins, [&](const Origin& origin) {
      return line.starts_with(fmt::format("{}({})", origin.file, origin.line)) ||
             line.starts_with(describe(origin) + ":");
    });
    return named == origins.end() ? std::nullopt : std::optional(*named);
  }
  return {};
}

}  // namespace

Cause failed_build(const Case& investigated) {
  const Examination& examination = investigated.examination;
  const Side side = other(examination.divergence.sound_side());
  const std::string& messages = (side == Side::debug ? examination.debug : examination.release).output;
  const bool crashed = compiler_crashed(examination.executables[side].compiler);
  Cause cause = cause_of(crashed ? CauseKind::compiler_crash : CauseKind::build_error);
  cause.where = line_of_error(examination.source, messages);
  if (!crashed) {
    std::vector<std::string_view> lines = lines_of(messages);
    std::erase_if(lines, [](std::string_view line) { return !contains_any(line, {"error", "fatal", "undefined"}); });
    cause.explanation =
        fmt::format("The {} build fails{}{}. {}", side_name(side),
                    lines.empty() ? "" : " with: ", lines.empty() ? "" : lines.front(), cause.explanation);
  }
  if (!investigated.failed_build) {
    if (crashed) cause.explanation = "nvcc fails, though each of its stages succeeds when it is run alone.";
    return cause;
  }
  const CompilerFailure& failure = investigated.failed_build->failure;
  cause.evidence = {fmt::format("Run alone, the {} stage fails: {}", failure.stage, failure.signature)};
  cause.stage = failure.stage == "preprocessor" ? "host" : failure.stage;
  cause.failure = name(failure.kind);
  cause.signature = failure.signature;
  if (crashed) {
    cause.explanation = fmt::format("The {} stage {} ({}). {}", failure.stage,
                                    failure.kind == CompilerFailure::Kind::hang ? "hangs" : "crashes",
                                    failure.signature, cause.explanation);
  }
  return cause;
}

void find_flags_that_compile(const Case& investigated, Cause& cause) {
  const Examination& examination = investigated.examination;
  if (!investigated.failed_build || investigated.failed_build->failure.kind == CompilerFailure::Kind::hang ||
      examination.divergence.failing == Side::debug) {
    return;
  }
  const std::unique_ptr<ProgramTestbed> program = testbed_of(examination);
  const std::vector<std::string> choices = flags_to_try(cause.stage);
  const auto results = start_each(choices, [&](const std::string& flags) {
    return program->executable({.side = Side::release, .flags = shell_split(flags)}).compiled();
  });
  for (std::size_t i = 0; i < choices.size(); i++) {
    cause.evidence.push_back(
        fmt::format("With {}, the release build {}.", choices[i], results[i].get() ? "compiles" : "still fails"));
    if (results[i].get()) cause.cures.push_back(choices[i]);
  }
}

}  // namespace cushrink::diagnosis
