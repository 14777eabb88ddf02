#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "emulator/finding.h"
#include "source/source.h"

namespace cushrink {

// One side of a finding.
struct Access {
  std::uint32_t offset = 0;    // In the source that was checked: the innermost frame that lies there.
  Origin origin;               // The original line at that offset.
  std::vector<Origin> nearby;  // Every original line that went into that line of the source.
  emulator::Dim3 block;
  emulator::Dim3 thread;
  bool writes = false;
  bool atomic = false;
  std::vector<std::uint32_t> callers;  // Offsets of the calls that led there, the innermost first.
  std::optional<Origin> wrapped_at;    // For inline PTX in another file than the kernel's: the call in that file.

  // The line that a user would look at.
  const Origin& shown() const { return wrapped_at ? *wrapped_at : origin; }
};

// Whose code a finding showed in, and to which tool.
enum class View { debug, release, clang, compute_sanitizer };

// The checker's finding, in terms of the user's original files.
struct Finding {
  emulator::Finding::Kind kind{};
  std::string message;
  std::string kernel;
  Access access;                // For an uninitialised value: where it was first read.
  std::optional<Access> other;  // The other side of a race, or where an uninitialised value was used.
  emulator::Finding::Relation relation{};
  bool same_value = false;  // Both sides only ever stored what was already there.
  emulator::Finding::Detail detail{};
  bool warning = false;                 // Undefined, but common in programs that work.
  View view = View::debug;              // The first in which it showed.
  std::optional<std::uint64_t> launch;  // Likewise.

  bool is_harmless() const { return same_value || warning; }
};

// Maps findings in `source`, compiled under the file name `name`. Those that touch none of its lines are dropped.
std::vector<Finding> locate(const std::vector<emulator::Finding>& findings, const Source& source,
                            const std::string& name);

bool is_race(emulator::Finding::Kind kind);

// Whether a candidate's finding has a line of the original's, followed through the edits, and is no worse.
bool descends_from(const Finding& found, const Finding& original);
// The same, and a race has both its statements, their kinds of access and the relation of its threads.
bool is_same_finding(const Finding& found, const Finding& original);
// Whether a repair has left the same two accesses at fault, however their threads are related now.
bool is_left_of(const Finding& found, Finding original);
// The first finding that descends from none of the original's.
const Finding* new_finding(const std::vector<Finding>& found, const std::vector<Finding>& original);

// "shared-race at minmax.cu:36".
std::string describe(const Finding& finding);
std::string describe(const Origin& origin);

void to_json(nlohmann::json& json, const Finding& finding);
void from_json(const nlohmann::json& json, Finding& finding);

}  // namespace cushrink
