#pragma once

#include <cstdint>
#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "reducer/job/job.h"
#include "reducer/search/state.h"
#include "report/report.h"

namespace cushrink {

// A job apart from its search.
struct JobRecord {
  static constexpr const char* finished = "finished";  // The stage, once the reports are written.

  JobOptions options;  // With resolved settings.
  Progress progress;
  Report report;

  // The rest is there once a subject was chosen.
  nlohmann::json subject;  // Its identity.
  Settings settings;       // With what the project's build adds.
  Source original;
  bool diagnosed = false;               // The report's cause is final.
  std::optional<Source> with_includes;  // The best before its headers were inlined.
  double examination_seconds = 0;
  std::uintmax_t history_bytes = 0;
};

struct Checkpoint {
  JobRecord job;
  SearchState search;
};

// Atomic. The checkpoint before it is kept too. Throws EnvironmentError.
void save_checkpoint(const std::filesystem::path& folder, const JobRecord& job, const SearchState& search);

// Takes the one before if the last is damaged, and says so. Throws UsageError if there is none that we can read.
Checkpoint load_checkpoint(const std::filesystem::path& folder, const std::function<void(const std::string&)>& note);

}  // namespace cushrink
