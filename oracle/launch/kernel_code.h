#pragma once

#include "oracle/launch/harness.h"
#include "oracle/launch/workers.h"
#include "oracle/run/testbed.h"
#include "support/memo.h"
#include "support/parallel.h"

namespace cushrink::launch {

// One kernel's source with its builds, each made when it is first asked for. Thread-safe.
//
// A text that can be undone is the twin, and the source is that text without its repair.
class KernelCode {
 public:
  // Device code alone.
  KernelCode(LaunchWorkers& workers, Compiler compiler, const Source& text, std::string kernel);
  // A candidate, and the harness of its source. Its plain debug build also holds the staged `main`.
  KernelCode(LaunchWorkers& workers, Compiler compiler, const Source& text, const Harness& harness);

  LaunchWorkers& workers() const { return workers_; }
  const Source& source() const { return source_; }
  const std::optional<Source>& twin() const { return twin_; }

  const Code& get(const Way& way);

  // The guards ask for one build after another. This starts, on idle cores, those that they asked of a like kernel.
  [[nodiscard]] std::vector<Task<void>> build_like(KernelCode& model);

 private:
  Code compile(const std::optional<Source>& other_source, const Build& build) const;
  Code compile_by_clang(const Way& way) const;

  LaunchWorkers& workers_;
  Compiler compiler_;
  Source source_;
  std::optional<Source> twin_;
  std::string kernel_;
  std::optional<Harness> harness_;
  Memo<std::pair<std::string, Build>, Code> builds_;
  std::mutex mutex_;
  std::vector<Way> built_ways_;  // Of the source or the twin.
};

}  // namespace cushrink::launch
