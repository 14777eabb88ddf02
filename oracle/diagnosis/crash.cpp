#include "oracle/diagnosis/crash.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "oracle/diagnosis/miscompile.h"
#include "oracle/subjects/compilation/compilation_subject.h"

namespace cushrink::cause {
namespace {

// The user's line that the first error names, as in "a.cu(12): internal error: ...".
std::optional<Origin> line_of_error(const Lab& lab, const std::string& messages) {
  const std::vector<Origin> origins = lab.source.origins({0, static_cast<std::uint32_t>(lab.source.text().size())});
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

Cause crashed_compiler(Lab& lab) {
  const Examination& examination = lab.examination;
  const bool in_debug = examination.divergence.failing == Side::debug;
  Cause cause{.kind = "compiler-crash",
              .where = line_of_error(lab, (in_debug ? examination.debug : examination.release).output),
              .explanation = "nvcc fails, though each of its stages succeeds when it is run alone.",
              .next_step = "Send NVIDIA the report of the reduced program."};
  const std::optional<CompilerFailure> failure = find_compiler_failure(examination);
  if (!failure) return cause;
  lab.note(fmt::format("Run alone, the {} stage fails: {}", failure->stage, failure->signature));
  cause.stage = failure->stage == "preprocessor" ? "host" : failure->stage;
  cause.failure = name(failure->kind);
  cause.signature = failure->signature;
  if (failure->kind == CompilerFailure::Kind::refusal) {
    cause.explanation = fmt::format("The {} stage refuses one build only: {}", failure->stage, failure->signature);
    cause.next_step = "If the message names no limit or mistake of the program's, send NVIDIA the report.";
  } else {
    const char* verb = failure->kind == CompilerFailure::Kind::hang ? "hangs" : "crashes";
    cause.explanation = fmt::format("The {} stage {} ({}). No program should make it do that.", failure->stage, verb,
                                    failure->signature);
  }
  if (lab.depth == Depth::advice && !in_debug && failure->kind != CompilerFailure::Kind::hang)
    try_other_flags(lab, cause);
  return cause;
}

}  // namespace cushrink::cause
