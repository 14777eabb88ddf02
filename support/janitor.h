#pragma once

#include <sys/types.h>

#include <filesystem>

namespace cushrink {

// A small process that waits for our end, however it comes, then kills our children's groups and removes our scratch
// space. The kernel's parent-death signal would not do: it follows the spawning thread, and spares grandchildren.
struct Janitor {
  std::filesystem::path scratch_root;
  int socket = -1;
};

// Started on first use. Throws EnvironmentError.
const Janitor& janitor();

// While it lives, the janitor knows to remove the file.
class RemovedIfKilled {
 public:
  explicit RemovedIfKilled(const std::filesystem::path& file);
  ~RemovedIfKilled();
  RemovedIfKilled(const RemovedIfKilled&) = delete;
  RemovedIfKilled& operator=(const RemovedIfKilled&) = delete;

 private:
  std::filesystem::path link_;
};

// Each command's environment holds its scratch folder in this variable. Descendants that have left its session are
// known by it. A command that gives it an empty value lets them live.
inline constexpr const char* owner_variable = "CUSHRINK_OWNER";

enum class GroupChange : char { started = '+', ended = '-' };

// Safe between vfork and exec.
void tell_janitor(int socket, GroupChange change, pid_t group);

}  // namespace cushrink
