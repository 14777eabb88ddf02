#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reducer/batch/slurm.h"
#include "reducer/job/job.h"
#include "report/report.h"

namespace cushrink {

struct CorpusOptions {
  std::filesystem::path input;
  Seconds program_time_limit = std::chrono::minutes(20);
  bool cover = false;  // Keep a smallest subset with every PTX feature, in place of one reproducer for each bug.
};

// Programs are named by their paths in the input folder.
struct Corpus {
  struct Member {
    std::string program;
    std::filesystem::path folder;  // Of its own reports, in the output folder.
  };
  struct Group {
    std::filesystem::path folder;  // In the output folder: a copy of the first member's reproducer and reports.
    Report report;                 // The first member's.
    std::vector<Member> members;   // Smallest first.
  };
  struct Cover {
    std::size_t features = 0;
    std::vector<std::string> kept;  // Copied to cover/ in the output folder.
    std::vector<std::string> dropped;
  };

  Settings settings;  // As given, for a replay.
  std::vector<Group> groups;
  std::optional<Cover> cover;
  std::vector<std::string> clean;
  std::map<std::string, std::string> errors;  // With their messages.
  std::vector<std::string> pending;           // Left by a stop.
};

// Reduces each program as `job` says, groups the results by bug, and writes corpus.json and index.html in the job's
// folder. Takes over what an earlier run left there. After a stop, it returns what is done.
Corpus minimize(const CorpusOptions& options, const JobOptions& job, const std::optional<Slurm>& slurm,
                const Listener& listener = {});

}  // namespace cushrink
