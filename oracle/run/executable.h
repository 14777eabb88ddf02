#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "oracle/toolchain/settings.h"
#include "source/source.h"
#include "support/files.h"
#include "support/process.h"

namespace cushrink {

// One build of a program, in a scratch folder that its copies share.
struct Executable {
  std::shared_ptr<const ScratchFolder> folder;
  std::vector<std::string> command;  // Builds it by hand.
  ProcessResult compiler;
  fs::path program;       // Empty if there is nothing to run: the build failed, or the input or the flags stop short.
  fs::path ptx;           // Empty if the build made none.
  fs::path ptxas_log;     // For emulator/resources.h.
  fs::path stand_in_ptx;  // Of oracle/toolchain/gpu_stand_in.h.
  bool prints_on_device = false;
  bool reads_clock = false;
  bool has_one_stream = false;  // It cannot reach any but the default stream.

  bool compiled() const { return compiler.succeeded(); }
};

// The name under which nvcc gets the source: program.cu, or program.ptx or program.cup if it came from such a file.
std::string file_name_for(const Source& source);

// Links against the shared CUDA runtime, so that the recorder and the emulator can stand in for it.
// Throws EnvironmentError if the compiler fails for want of memory or disk space.
Executable build_executable(const Source& source, const Settings& settings, Side side, Seconds time_limit,
                            const std::function<bool(Seconds so_far)>& is_overdue = {});

// A likeness of that build by the warm Clang, in a fraction of nvcc's time. It runs only on the emulator, and of the
// flags only those for the preprocessor and the linker count.
Executable build_likeness(const Source& source, const Settings& settings, Side side, Seconds time_limit);

// What the compiler says in its own name. The text of an ordinary diagnostic is left out, as the source can supply it.
std::vector<std::string_view> own_words(std::string_view compiler_output);

// Throws that EnvironmentError.
void refuse_broken_machine(const ProcessResult& compiler);

// Whether a stage of nvcc died or failed an assertion of its own, as opposed to refusing the program.
bool compiler_crashed(const ProcessResult& compiler);

// What nvcc said, with the user's files and lines in place of the scratch file's.
std::string compiler_message(const Executable& executable, const Source& source);

// The warnings about uninitialised use and missing returns, without their places.
std::set<std::string> alarming_warnings(std::string_view compiler_output);

// Empty without a cuobjdump.
std::string disassemble(const Executable& executable, const Settings& settings, Side side);

}  // namespace cushrink
