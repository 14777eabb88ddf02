#include "oracle/run/stages/failure.h"

#include <fmt/format.h>

#include <cctype>

#include "oracle/run/executable.h"
#include "support/text.h"

namespace cushrink {
namespace {

using End = ProcessResult::End;

// From the first of the phrases on, which leaves out the place in the user's file. Echoed source lines are indented.
std::string_view first_message(std::string_view output, std::initializer_list<std::string_view> phrases) {
  for (const std::string_view line : lines_of(output)) {
    std::size_t start = std::string_view::npos;
    for (const std::string_view phrase : phrases) start = std::min(start, line.find(phrase));
    if (start != std::string_view::npos && !line.starts_with(' ')) return line.substr(start);
  }
  return {};
}

// Addresses change from run to run. An error's names and figures change as the program shrinks, while those of an
// assertion are the compiler's own, and tell one from another.
std::string masked(std::string_view message, bool is_assertion) {
  const auto is_digit = [](char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; };
  std::string text;
  while (!message.empty()) {
    const char first = message.front();
    std::size_t length = 0;
    if (message.starts_with("0x") || (!is_assertion && is_digit(first))) {
      length = message.find_first_not_of("0123456789abcdefx");
    } else if (!is_assertion && (first == '"' || first == '\'')) {
      length = message.find(first, 1) + 1;  // 0 for an apostrophe.
    }
    text += length == 0 ? first : '_';
    message.remove_prefix(std::clamp<std::size_t>(length, 1, message.size()));
  }
  return text;
}

}  // namespace

std::string_view name(CompilerFailure::Kind kind) {
  static constexpr std::string_view names[] = {"crash", "hang", "refusal"};
  return names[static_cast<int>(kind)];
}

CompilerFailure CompilerFailure::of(const std::string& stage, const ProcessResult& result) {
  if (result.end == End::time_limit) return {Kind::hang, stage, "it does not end"};
  if (result.end == End::memory_limit) return {Kind::hang, stage, "it takes ever more memory"};
  if (result.end == End::output_limit) return {Kind::hang, stage, "it prints without end"};
  const std::string output = result.err + result.out;
  if (!compiler_crashed(result))
    return {Kind::refusal, stage, masked(first_message(output, {"error", "fatal", "undefined"}), false)};

  std::string signature =
      result.end == End::signalled ? fmt::format("signal {}", result.code) : fmt::format("exit {}", result.code);
  const std::string_view assertion =
      first_message(output, {"internal error", "Internal error", "internal compiler error", "Internal Compiler Error",
                             "LLVM ERROR", "Assertion", "terminate called"});
  if (!assertion.empty()) signature += ", " + masked(assertion, true);
  // A crash while recovering from an error in the program is a lesser bug than one on a valid program.
  const std::string_view error = first_message(output, {": error", "; error"});
  if (!error.empty() && (assertion.empty() || error.end() < assertion.begin()))
    signature += ", after an ordinary error";
  return {Kind::crash, stage, signature};
}

}  // namespace cushrink
