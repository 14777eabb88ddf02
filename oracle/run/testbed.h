#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "oracle/run/divergence.h"
#include "oracle/run/finding.h"
#include "source/source.h"

namespace cushrink {

// One way to build a program and run it.
struct Way {
  Side side = Side::debug;
  std::optional<Source> source;            // In place of the testbed's own.
  std::vector<std::string> flags;          // Added to the side's.
  std::vector<std::string> removed_flags;  // As oracle/toolchain/nvcc_options.h names them.
  bool by_clang = false;                   // Clang's instrumented PTX takes the place of nvcc's.
  bool assembled = false;                  // Through ptxas too, whose figures the device's limits are tested against.
  bool on_gpu = false;
  bool serialised = false;  // The host waits for each launch and each copy.
  bool roomy = false;       // With a far larger stack.

  // On the emulator only.
  bool checked = false;
  bool reversed = false;   // The threads run in another legal order.
  bool apart = false;      // They run in a third, in which warps and lanes drift far apart.
  bool patient = false;    // With a far larger budget.
  bool unlimited = false;  // No launch is refused for the registers that it needs.
  bool skimmed = false;    // Each kernel gets a share of the budget, and the rest of its launches is left out.
  bool hasty = false;      // Of RunRequest.

  // Equal for ways that give the same code, and for ways that give the same run.
  std::string build_key() const;
  std::string run_key() const;
};

// The settings under which a plain build of the way's side is this way's build.
Settings settings_for(const Way& way, Settings settings);

// How a run ended. `unknown` is no evidence: it did not build, a worker died, or the emulator gave up.
enum class RunEnd { finished, launch_failed, fault, hang, unknown };

// One program, or one kernel on one launch, that can be built and run in any way. What cannot change is done only once.
// Thread-safe.
class Testbed {
 public:
  struct Built {
    bool succeeded = false;
    std::string log;
    std::string ptx;
    std::set<std::string> warnings;  // About uninitialised use and missing returns.
    bool crashed = false;            // The compiler did, which says nothing about the program.
  };
  struct Checked {
    RunEnd end = RunEnd::unknown;
    std::vector<Finding> findings;  // As far as it ran.
    std::string gap;                // Why the end is unknown, as a clause.
    std::size_t launches = 0;       // That a whole program started.
  };

  virtual ~Testbed() = default;

  virtual const Settings& settings() const = 0;
  virtual const Source& source() const = 0;
  // The source with its repair, if it carries one.
  virtual const std::optional<Source>& twin() const = 0;
  // Otherwise there is no host code.
  virtual bool is_whole_program() const = 0;

  virtual Built built(const Way& way) = 0;
  virtual Checked check(const Way& way) = 0;
  // Nothing if either run's end is unknown. Each call is a new trial of what may vary.
  virtual std::optional<Divergence> compare(const Way& reference, const Way& other) = 0;
  // What compute-sanitizer finds in the debug build. Nothing if it did not run to the end.
  virtual std::optional<std::vector<Finding>> sanitize() = 0;
};

}  // namespace cushrink
