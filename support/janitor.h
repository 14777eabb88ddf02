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

enum class GroupChange : char { started = '+', ended = '-' };

// Safe between vfork and exec.
void tell_janitor(int socket, GroupChange change, pid_t group);

}  // namespace cushrink
