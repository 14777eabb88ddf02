#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "oracle/run/finding.h"
#include "oracle/toolchain/settings.h"
#include "source/source.h"
#include "support/process.h"

namespace cushrink {

struct Divergence {
  enum class Kind { none, output, exit, fault, hang, launch, compiler_crash };

  Kind kind = Kind::none;
  std::optional<Side> failing;  // The build that faults, hangs, exits badly or crashes the compiler.
  int cuda_error = 0;           // Of a fault or a failed launch.
  std::string kernel;           // Mangled: the one that faulted or failed to launch.
  std::string summary;          // One sentence. With `none`, it says what was compared.
  double rate = 1;              // The share of runs that show it.
};

// As in report.json: "compiler-crash".
std::string_view name(Divergence::Kind kind);

// What one build of the program did.
struct Behaviour {
  std::vector<std::string> command;  // Builds it by hand.
  std::string output;                // The program's, or the compiler's if that failed.
  std::string ending;                // "exit 0", "signal 11", "no end after 10 s".
  std::string ptx;
  std::string sass;  // If it was asked for, and there is a cuobjdump.
};

class Builds;

// The first look at a program: both builds run and compared, and the checker's findings.
struct Examination {
  Settings settings;
  Source source;
  Divergence divergence;
  Behaviour debug;
  Behaviour release;
  std::vector<Finding> findings;   // The one that best explains the divergence comes first.
  bool checked = false;            // The checker saw the whole run, so that no finding means something.
  std::vector<std::string> notes;  // For the user: what was masked, what could not be checked and why.
  std::shared_ptr<Builds> builds;  // The executables and the noise mask, for experiments and recording.
  std::optional<std::vector<Finding>> sanitizer_findings;  // Of compute-sanitizer, if it ran to the end or found any.

  bool has_fault() const { return divergence.kind != Divergence::Kind::none || !findings.empty(); }
};

// What only an examination that ends up in a report needs.
struct Extras {
  bool sass = false;
  // For a reproducer. The runs end once they have shown as much, and compute-sanitizer checks it too.
  std::optional<Divergence::Kind> expected;
};

// A compiler that crashes, hangs, or refuses only one build is a divergence. Throws UsageError, with nvcc's message,
// if neither build compiles, and EnvironmentError if the program needs a GPU and there is none.
Examination examine(const Source& source, const Settings& settings, Extras extras = {});

// A change to the examined program or to its builds.
struct Experiment {
  std::optional<Source> source;
  std::vector<std::string> debug_flags;  // Added.
  std::vector<std::string> release_flags;
  std::optional<DeviceChoice> device;
  bool check = false;                      // Collect findings too.
  std::vector<std::string> removed_flags;  // Words taken out of both builds' flags and the common ones.
  bool release_only = false;               // The debug build keeps the examined source.
};

struct ExperimentResult {
  bool ran = false;  // Both builds compiled and ran. Of an examined compiler crash: the compilers did.
  Divergence divergence;
  std::vector<Finding> findings;
  bool checked = false;
  Behaviour debug;
  Behaviour release;
};

// Rebuilds only a side that changes, and compares under the examination's mask and limits. The builds of a flaky
// fault are run until it shows, or should have. Thread-safe.
ExperimentResult try_experiment(const Examination& examination, const Experiment& experiment);

}  // namespace cushrink
