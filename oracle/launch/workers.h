#pragma once

#include <atomic>
#include <compare>
#include <deque>
#include <mutex>
#include <string>
#include <vector>

#include "oracle/launch/messages.h"
#include "oracle/toolchain/settings.h"
#include "support/worker.h"

namespace cushrink::launch {

// From the fastest to the one that takes the most programs.
enum class Compiler {
  minimal_nvrtc,
  nvrtc,
  lenient_nvrtc,  // A function without a qualifier is a device function, as --expt-relaxed-constexpr needs.
  nvcc,
};

// One way to compile a candidate.
struct Build {
  Side side = Side::debug;
  bool assembled = false;          // Through ptxas too, as a GPU and the resource limits need.
  std::vector<std::string> flags;  // Added, as nvcc spells them.
  std::vector<std::string> removed_flags;

  auto operator<=>(const Build&) const = default;
};

// The text with a use of the kernel, so that a whole-file compiler instantiates it.
std::string with_use_of(const std::string& kernel, const std::string& text);

// The warm workers that compile and run launches. Thread-safe.
class LaunchWorkers {
 public:
  explicit LaunchWorkers(Settings settings);

  const Settings& settings() const { return settings_; }
  // Whether NVRTC is there and can stand in for both builds.
  bool has_nvrtc() const;

  Code compile(Compiler compiler, const std::string& text, const std::string& kernel, const Build& build);
  TypedLaunch stage(const Code& code, std::size_t most_bytes);
  Outcome emulate(const Code& code, const TypedLaunch& launch, std::uint64_t budget, bool check,
                  EmulatorOptions options = {});
  // A GPU process takes a third of a second to start, so this can be asked for ahead of the first run.
  void start_gpu();
  // A GPU runs one kernel at a time, so a hang is never another candidate's doing.
  Outcome run_on_gpu(const Code& code, const Launch& launch, Seconds time_limit);

  std::size_t lost_gpu_workers() const;

 private:
  std::vector<std::string> flags_of(const Build& build) const;
  Code compile_with_nvrtc(Compiler compiler, const std::string& text, const std::string& kernel, const Build& build);
  Code compile_with_nvcc(const std::string& text, const Build& build) const;

  Settings settings_;
  WorkerPool cpu_workers_;
  std::once_flag gpu_started_;
  std::deque<WorkerPool> gpu_workers_;
  std::atomic<std::size_t> gpu_runs_ = 0;
};

}  // namespace cushrink::launch
