// Asks the host compiler's sanitizer about builds that differ in their host code.

#include <fmt/format.h>

#include <regex>

#include "oracle/diagnosis/experiments.h"
#include "support/text.h"

namespace cushrink::diagnosis {
namespace {

CauseKind kind_of(std::string_view message) {
  if (message.starts_with("signed integer overflow")) return CauseKind::signed_overflow;
  if (message.starts_with("shift exponent")) return CauseKind::shift_out_of_range;
  return message.starts_with("index ") ? CauseKind::out_of_bounds : CauseKind::undefined_behaviour;
}

}  // namespace

void ask_host_sanitizer(ProgramTestbed& program, Cause& cause) {
  static const std::regex report(R"(program\.cu:(\d{1,9}):\d+: runtime error: (.*))");
  Way way = plain_way(program.settings(), Side::debug);
  way.flags = {"-Xcompiler", "-fsanitize=undefined"};
  const Run* run = program.first_run(way);
  for (std::string_view line : lines_of(run ? std::string_view(run->process.err) : "")) {
    line = line.substr(0, 1000);
    std::cmatch parts;
    if (!std::regex_search(line.begin(), line.end(), parts, report)) continue;
    const std::string message = parts[2];
    cause.evidence.push_back(fmt::format("The host compiler's sanitizer says: {}.", message));
    if (cause.kind == CauseKind::unknown) {
      cause.kind = kind_of(message);
      cause.explanation = fmt::format("Host code has undefined behaviour: {}.", message);
    }
    const Source& source = program.source();
    if (cause.kind == kind_of(message)) cause.where = line_at(source, source.line_range(std::stoi(parts[1])).begin);
    return;
  }
}

}  // namespace cushrink::diagnosis
