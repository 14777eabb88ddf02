// The hypothesis that the builds differ in their host code.

#include <array>

#include "oracle/diagnosis/hypotheses.h"

namespace cushrink::cause {
namespace {

// Something that the host compiler exploits, and the flag that stops it.
struct Liberty {
  const char* flag;
  const char* kind;
  const char* explanation;
};

constexpr std::array<Liberty, 5> liberties{{
    {"-fwrapv", "signed-overflow",
     "A signed integer overflows in host code, and the optimiser assumes that none does."},
    {"-ftrivial-auto-var-init=zero", "uninitialised-read", "Host code reads a local variable that was never set."},
    {"-fno-strict-aliasing", "strict-aliasing", "Host code reads an object through a pointer to another type."},
    {"-ffp-contract=off", "fp-contraction", "Host code fuses a multiplication and an addition, which is legal."},
    {"-fno-fast-math", "fast-math", "Host code is built with -ffast-math, and the result depends on it."},
}};

// Reads the first "program.cu:8:50: runtime error: signed integer overflow..." of the host's sanitizer.
void read_sanitizer(Lab& lab, std::string_view output, Cause& cause) {
  constexpr std::string_view file = "program.cu:";
  constexpr std::string_view mark = ": runtime error: ";
  const std::size_t at = output.find(mark);
  const std::size_t start = output.rfind(file, at);
  if (at == std::string_view::npos || start == std::string_view::npos || output.find('\n', start) < at) return;
  const std::string message(output.substr(at + mark.size(), output.find('\n', at) - at - mark.size()));
  const std::string kind = message.starts_with("signed integer overflow") ? "signed-overflow"
                           : message.starts_with("shift exponent")        ? "shift-out-of-range"
                           : message.starts_with("index ")                ? "out-of-bounds"
                                                                          : "undefined-behaviour";
  lab.note("The host compiler's sanitizer says: " + message + ".");
  if (cause.kind == "unknown") {
    cause.kind = kind;
    cause.explanation = "Host code has undefined behaviour: " + message + ".";
  }
  const int line = std::stoi(std::string(output.substr(start + file.size(), at - start)));
  if (cause.kind == kind) cause.where = lab.origin_at(lab.source.line_range(line).begin);
}

void name_liberty(Lab& lab, Cause& cause) {
  std::vector<Probe> probes;
  for (const Liberty& liberty : liberties) {
    probes.push_back(with_flags(std::string("-Xcompiler ") + liberty.flag));
    probes.back().experiment.debug_flags = probes.back().experiment.release_flags;
  }
  const std::vector<ExperimentResult> results = lab.run(probes, true);
  for (std::size_t i = 0; i < liberties.size() && cause.kind == "unknown"; i++) {
    if (!agree(results[i])) continue;
    cause.kind = liberties[i].kind;
    cause.explanation = liberties[i].explanation;
    cause.cures.push_back(shell_join(probes[i].experiment.release_flags));
  }
  const Probe sanitized{.experiment = {.debug_flags = {"-Xcompiler", "-fsanitize=undefined"}}};
  read_sanitizer(lab, lab.run_quietly({&sanitized, 1}, false).front().debug.output, cause);
}

}  // namespace

std::optional<Hypothesis> host_optimisation(Lab& lab) {
  if (lab.settings.emulator_is_reference || lab.depth == Depth::device) return {};
  return Hypothesis{{.stage = "host",
                     .explanation = "The builds differ in their host code, not on the device. Undefined behaviour "
                                    "there is far more likely than a fault of the host compiler.",
                     .next_step = "Correct the host code. -Xcompiler -fsanitize=address,undefined helps to find it.",
                     .cures = {"-O0"}},
                    {"With the host code unoptimised", {.release_flags = {"-O0", "-Xcompiler", "-O0"}}},
                    [&lab](Cause& cause) { name_liberty(lab, cause); }};
}

}  // namespace cushrink::cause
