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
};

// The checker's finding, in terms of the user's original files.
struct Finding {
  emulator::Finding::Kind kind{};
  std::string message;
  std::string kernel;
  Access access;                // For an uninitialised value: where it was first read.
  std::optional<Access> other;  // The other side of a race, or where an uninitialised value was used.
};

// Maps findings in `source`, compiled under the file name `name`. Those that touch none of its lines are dropped.
std::vector<Finding> locate(const std::vector<emulator::Finding>& findings, const Source& source,
                            const std::string& name);

bool is_race(emulator::Finding::Kind kind);

// Whether a candidate's finding is the original's, followed through the edits.
bool descends_from(const Finding& found, const Finding& original);

// Why a candidate with these findings does not have the original's bug: it lost `kept`, or it has one that descends
// from none of the `original` ones. Nothing if it is the same bug.
std::optional<std::string> drift(const std::vector<Finding>& found, const std::optional<Finding>& kept,
                                 const std::vector<Finding>& original);

void to_json(nlohmann::json& json, const Finding& finding);
void from_json(const nlohmann::json& json, Finding& finding);

}  // namespace cushrink
