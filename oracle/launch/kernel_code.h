#pragma once

#include <future>
#include <optional>
#include <string>
#include <vector>

#include "oracle/launch/harness.h"
#include "oracle/launch/workers.h"
#include "source/source.h"
#include "support/memo.h"

namespace cushrink::launch {

// With this many cores, builds that may be wanted are made side by side rather than when they are.
inline constexpr unsigned cores_to_build_ahead = 6;

// One kernel's source with its builds, each made when it is first asked for. Thread-safe.
class KernelCode {
 public:
  // Device code alone.
  KernelCode(LaunchWorkers& workers, Compiler compiler, Source source, std::string kernel);
  // A candidate. Its unassembled debug build also holds the staged `main`.
  KernelCode(LaunchWorkers& workers, Compiler compiler, Source source, const Harness& harness);

  const Source& source() const { return source_; }
  const std::string& kernel() const { return kernel_; }
  Compiler compiler() const { return compiler_; }

  const Code& get(const Build& build);
  // Clang's PTX, with its sanitizer's checks.
  const Code& sanitized();
  // Begins these builds side by side. Destroying the result waits for them.
  using Building = std::vector<std::future<void>>;
  [[nodiscard]] Building begin(const std::vector<Build>& builds, bool with_sanitized);

 private:
  Code compile(const Build& build) const;
  Code compile_with_checks() const;

  LaunchWorkers& workers_;
  Compiler compiler_;
  Source source_;
  std::string kernel_;
  std::optional<Harness> harness_;
  Memo<std::optional<Build>, Code> builds_;  // The sanitized one has no key.
};

}  // namespace cushrink::launch
