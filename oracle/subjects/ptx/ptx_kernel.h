#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "oracle/capture/capture.h"
#include "oracle/launch/workers.h"
#include "oracle/run/finding.h"
#include "support/memo.h"

namespace cushrink::ptx {

// The two builds of PTX: the application's ptxas with its flags, and the same at -O0.
struct Assembler {
  std::string ptxas;
  std::string version;
  std::string architecture;
  std::vector<std::string> flags;

  // Without the files. `unfused` keeps ptxas from fusing a product and a sum, which it may do.
  std::vector<std::string> command(Side side, bool unfused) const;
};

// The ptxas that the application used if it is here, and else the toolkit's.
Assembler assembler_for(const capture::KernelText& text, const Settings& settings);

// A launch whose arguments have names, so that it also fits a kernel that has lost some of its parameters.
struct NamedLaunch {
  Launch launch;
  std::vector<std::string> names;
};

// Nothing if the PTX has no such kernel, or other parameters.
std::optional<NamedLaunch> name_arguments(const Source& source, Launch launch);
std::optional<NamedLaunch> fitted_to(const Source& source, const NamedLaunch& named);

// One text of PTX with its builds, each made when it is first asked for. Thread-safe.
class PtxKernel {
 public:
  PtxKernel(launch::LaunchWorkers& workers, const Assembler& assembler, Source source);

  const Source& source() const { return source_; }
  launch::LaunchWorkers& workers() const { return workers_; }
  bool has_fusible_product() const { return has_fusible_product_; }

  const launch::Code& assembled(Side side, bool unfused);

  // `unsupported` if the build failed.
  launch::Outcome on_gpu(Side side, bool unfused, const Launch& launch, Seconds time_limit);

  // With the checker.
  launch::Outcome emulated(const Launch& launch, std::uint64_t budget, launch::EmulatorOptions options = {}) const;

  // Without those that change no result, such as the equal stores of a broadcast.
  std::vector<Finding> findings(const launch::Outcome& outcome) const;

 private:
  launch::LaunchWorkers& workers_;
  const Assembler& assembler_;
  Source source_;
  launch::Code with_lines_;
  bool has_fusible_product_ = false;
  Memo<std::pair<Side, bool>, launch::Code> builds_;
};

// The launch with every buffer as an array of words.
launch::TypedLaunch in_words(Launch launch);

}  // namespace cushrink::ptx
