#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "oracle/launch/recording.h"
#include "source/source.h"
#include "support/files.h"

// What is known of a command that was watched: its kernels' code, and some of their launches.
namespace cushrink::capture {

// One kernel as text that needs only the CUDA Toolkit.
struct KernelText {
  bool is_ptx = false;
  Source source;
  std::string entry;                                      // The kernel's symbol there. A lambda changes it.
  std::vector<std::pair<std::string, Source>> originals;  // The user's files that origins or .loc lines name.
  std::string architecture;
  std::vector<std::string> flags;  // Of nvcc, or for PTX of ptxas, as the application compiled it.
  std::string ptxas;               // The application's own, for PTX.
  std::string ptxas_version;
  std::string note;  // Why a kernel that has CUDA source is here as PTX.
  std::string ptx;   // Of a source, as it was last compiled. It is not stored.
};

struct LaunchRecord {
  std::size_t process = 0;   // Counted from 0, in the order of their first kernels.
  std::uint64_t number = 0;  // Among that process's launches of the kernel, from 1.
  int error = 0;             // CUDA's, if it crashed.
  bool clipped = false;      // It could reach more memory than was recorded.
  std::function<Launch()> load;
};

struct CapturedKernel {
  std::string name;  // Mangled.
  std::vector<LaunchRecord> launches;
  std::function<KernelText()> text;  // May take a compiler's time. Empty text means that none could be made.
};

struct Capture {
  std::string command;
  std::string output;
  std::string ending;
  bool failed = false;
  std::string gpu;                      // Empty for the emulator.
  std::vector<CapturedKernel> kernels;  // The likeliest to be at fault come first.
  std::vector<std::string> notes;
};

}  // namespace cushrink::capture
