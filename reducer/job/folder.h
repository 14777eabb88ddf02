#pragma once

#include <vector>

#include "reducer/job/ledger.h"
#include "support/descriptor.h"
#include "support/files.h"

namespace cushrink {

// A folder that is locked against other jobs. The kernel drops the lock however the process ends.
class LockedFolder {
 public:
  // Makes the folder if it is missing. Throws UsageError if that fails, or if a job is running there.
  explicit LockedFolder(fs::path path);

  static bool is_in_use(const fs::path& path);
  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
  Descriptor lock_;
};

// A job's folder. While this lives, the names of all results are the job's to write.
class JobFolder : public LockedFolder {
 public:
  static constexpr const char* checkpoint_name = "checkpoint";
  static constexpr const char* older_checkpoint_name = "checkpoint.old";
  static constexpr const char* history_name = "history.diff";

  // Also throws UsageError if a file of the user's has the name of a result.
  explicit JobFolder(fs::path path);
  ~JobFolder();

  // The files there that have the name of a result.
  static std::vector<fs::path> results_in(const fs::path& folder);
  // Removes those of them that we wrote, and the folder if nothing else is in it.
  static void discard(const fs::path& folder);

  // Sets aside what an earlier job has left. That comes back if this job fails before it has a result of its own.
  // Throws UsageError if it shows a fault or was edited and `force` is not set, or if it is one of the inputs.
  void start_afresh(bool force, const std::vector<fs::path>& inputs) const;

 private:
  void settle_earlier_results(bool may_go_on) const;

  Ledger ledger_;
  std::map<fs::path, fs::file_time_type> edited_;  // By the user, and when.
};

}  // namespace cushrink
