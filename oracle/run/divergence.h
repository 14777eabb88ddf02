#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "oracle/toolchain/both.h"

namespace cushrink {

inline constexpr double rounding_tolerance = 1e-4;

// How two runs differ. The one that serves as the reference counts as the debug side.
struct Divergence {
  enum class Kind { none, output, exit, fault, hang, launch, compiler_crash };

  Kind kind = Kind::none;
  std::optional<Side> failing;  // The build that faults, hangs, exits badly or crashes the compiler.
  int cuda_error = 0;           // Of a fault or a failed launch.
  std::string kernel;           // Mangled: the one that faulted or failed to launch.
  std::string summary;          // One sentence. With `none`, it says what was compared.
  double rate = 1;              // The share of runs that show it.

  Both<std::string> bad_endings;  // Of a process that did not exit with 0.
  bool same_data = false;         // The device gave both runs the same results.
  bool only_timings = false;      // Every number that differs stands beside a word such as "ms" or "speed".
  bool only_rounding = false;     // Only floating-point numbers differ, and within rounding_tolerance.
  bool both_fail = false;         // Both hang or fault, so their agreement says nothing.

  bool exists() const { return kind != Kind::none; }
  // Of results that are wrong, as opposed to a run that goes wrong.
  bool is_of_values() const { return kind == Kind::output || kind == Kind::exit; }
  // The build that does not fail, or else the debug build.
  Side sound_side() const { return other(failing.value_or(Side::release)); }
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

void to_json(nlohmann::json& stored, const Divergence& record);
void from_json(const nlohmann::json& stored, Divergence& record);
void to_json(nlohmann::json& stored, const Behaviour& record);
void from_json(const nlohmann::json& stored, Behaviour& record);

}  // namespace cushrink
