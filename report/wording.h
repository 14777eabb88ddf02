#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "report/report.h"

// What every form of the report says in the same words.

namespace cushrink {

Blame blame(const Report& report);

// "Bug in the program: a race in shared memory at minmax.cu:36".
std::string verdict(const Report& report);

// The original's line that the cause names, without its indentation. Empty if there is none.
std::string_view faulty_line(const Report& report);

// "Reduced from 1200 tokens (130 lines) to 160 (24 lines) in 21.5 s."
std::string size_sentence(const Report& report);
// Whether the reduction ran to its end and its result was confirmed.
std::string state_sentence(const Report& report);

// "A barrier after line 36 removes the fault."
std::string fix_sentence(const Fix& fix);

// What fixed.cu changes in the reproducer, as a unified diff. Empty if there is none.
std::string twin_diff(const Report& report);
// What to do now. Empty if there is nothing to say.
std::string next_step(const Report& report);
// Each finding but the cause's, in a line.
std::vector<std::string> other_findings(const Report& report);

// The compiler and its flags, without the file. They stop before linking if a compiler's failure needs no main.
std::vector<std::string> reproducer_compiler(const Report& report, Side side);

// One build, of the reproducer or of the original.
struct ShownBuild {
  Side side;
  std::string command;  // For a shell: builds the program, and runs it unless the compiler is what fails.
  const Behaviour& behaviour;
  const Behaviour& other;

  std::vector<std::string> output(std::size_t lines) const;
};

std::vector<ShownBuild> original_builds(const Report& report);
std::vector<ShownBuild> reproducer_builds(const Report& report);
// Whether the reproducer has been built and run, so that its builds have an output and an ending.
bool reproducer_described(const Report& report);

// Labelled values: the device, the versions and the system.
std::vector<std::pair<std::string, std::string>> environment(const Report& report);

}  // namespace cushrink
