#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/finding.h"

namespace cushrink {

// What the recorder and the emulated runtime saw in one run. Launches are counted from 0.
struct Trace {
  struct Failure {
    int code = 0;
    std::uint64_t launch = 0;  // On a GPU, a fault's launch is the last one before it was noticed.
    std::string kernel;        // Empty if several were under way.
  };
  struct Found {
    emulator::Finding finding;
    std::uint64_t launch = 0;  // No launch need take part in a stream race, so this may not be one of `launches`.
  };
  // One launch, run alone.
  struct Step {
    int status = 0;
    std::uint64_t printed = 0;                    // A hash.
    std::map<std::string, std::uint64_t> memory;  // A hash for each allocation's number and variable's readable name.
  };
  struct SavedBuffer {
    std::uint64_t address = 0;
    std::size_t size = 0;
    bool written = false;
    std::string variable;
  };
  struct Snapshot {
    bool complete = false;
    emulator::Dim3 grid;
    emulator::Dim3 block;
    std::size_t dynamic_shared_bytes = 0;
    std::size_t stack_limit = 0;
    std::vector<std::size_t> parameter_sizes;
    std::vector<SavedBuffer> buffers;
    emulator::Dim3 cluster;  // In blocks, if the launch asks for one.
    bool cooperative = false;
    std::size_t cut_from = 0;  // Of Launch.
    std::uint64_t launch = 0;
  };

  std::vector<std::string> kernels;
  std::vector<std::uint32_t> launches;            // Indices of `kernels`.
  std::map<std::uint32_t, std::uint64_t> widest;  // For each kernel, its first launch with the largest block.
  std::optional<Failure> fault;
  std::optional<Failure> refusal;     // The first launch that did not start.
  std::optional<std::uint64_t> data;  // A hash of all that came back from the device.
  std::size_t device_bytes = 0;       // Peaks.
  std::size_t host_bytes = 0;
  bool out_of_memory = false;
  std::string lost_device;
  // What the program read that can change from run to run or from build to build, by name: "getpid",
  // "std::random_device". The recorder gave every run the same values for those in `pinned`.
  std::set<std::string> pinned;
  std::set<std::string> varying;

  // From the emulator.
  std::uint64_t instructions = 0;
  bool out_of_budget = false;
  bool deadlock = false;
  std::optional<std::uint64_t> skimmed;        // The first launch that was cut short. What follows it may differ.
  bool used_other_ptx = false;                 // A kernel was missing from the first file.
  std::string needs_gpu;                       // Why, as a clause: "it calls cublasCreate_v2".
  std::vector<emulator::Location> refused_at;  // The host's call that needs the GPU, then its callers.
  std::vector<Found> findings;

  std::map<std::uint64_t, Step> steps;
  Snapshot snapshot;  // The latest.

  const std::string& kernel_of(std::uint64_t launch) const { return kernels.at(launches.at(launch)); }
};

// Reads the lines of emulator/runtime/protocol.h. A mangled program may have damaged them: those are skipped.
Trace parse_trace(std::string_view text);

}  // namespace cushrink
