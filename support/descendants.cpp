#include "support/descendants.h"

#include <dirent.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <memory>
#include <string>

namespace cushrink {
namespace {

bool is_our_child(pid_t id) {
  siginfo_t info{};
  return ::waitid(P_PID, id, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

bool has_in_environment(pid_t id, std::string_view wanted) {
  std::ifstream environment(fmt::format("/proc/{}/environ", id));
  for (std::string entry; std::getline(environment, entry, '\0');)
    if (entry == wanted) return true;
  return false;
}

// The number that the kernel gave out last.
pid_t newest_process() {
  std::string line;
  std::getline(std::ifstream("/proc/loadavg"), line);
  return static_cast<pid_t>(std::strtol(line.c_str() + (line.rfind(' ') + 1), nullptr, 10));
}

}  // namespace

std::vector<pid_t> descendants(pid_t leader, std::string_view mark) {
  const bool numbers_wrapped = newest_process() < leader;
  std::vector<pid_t> found;
  const std::unique_ptr<DIR, int (*)(DIR*)> processes(::opendir("/proc"), ::closedir);
  while (const dirent* entry = processes ? ::readdir(processes.get()) : nullptr) {
    const auto id = static_cast<pid_t>(std::strtol(entry->d_name, nullptr, 10));
    if (id == 0 || (id < leader && !numbers_wrapped)) continue;
    const pid_t session = ::getsid(id);
    // Reading an environment waits for a process that is busy mapping memory, so other commands are left alone.
    if (session == leader || (!is_our_child(session) && has_in_environment(id, mark))) found.push_back(id);
  }
  return found;
}

long memory_kills() {
  std::ifstream counters("/proc/vmstat");
  std::string name;
  for (long count = 0; counters >> name >> count;)
    if (name == "oom_kill") return count;
  return 0;
}

}  // namespace cushrink
