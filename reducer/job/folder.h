#pragma once

#include <vector>

#include "support/descriptor.h"
#include "support/files.h"

namespace cushrink {

// A job's folder, locked against other jobs. The kernel drops the lock however the process ends.
class JobFolder {
 public:
  static constexpr const char* checkpoint_name = "checkpoint";
  static constexpr const char* older_checkpoint_name = "checkpoint.old";
  static constexpr const char* history_name = "history.diff";

  // Makes the folder if it is missing. Throws UsageError if that fails, or if a job is running there.
  explicit JobFolder(fs::path path);
  static bool is_in_use(const fs::path& path);

  const fs::path& path() const { return path_; }
  // Removes what an earlier job has left. Throws UsageError if that shows a fault and `force` is not set, or if it is
  // one of the inputs.
  void start_afresh(bool force, const std::vector<fs::path>& inputs) const;

 private:
  fs::path path_;
  Descriptor lock_;
};

}  // namespace cushrink
