#include <sched.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <thread>

#include "support/files.h"
#include "support/process.h"

namespace cushrink {
namespace {

// In cores. Version 2 keeps "quota period" in one file, and version 1 in two. No limit reads "max" or -1.
std::optional<unsigned> quota_of(const fs::path& group) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return {};
  return static_cast<unsigned>(std::ceil(quota / period));
}

}  // namespace

unsigned usable_cores() {
  cpu_set_t allowed;
  unsigned cores =
      ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : std::thread::hardware_concurrency();
  std::ifstream memberships("/proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(memberships, id, ':') &&
                                          std::getline(memberships, controllers, ':') &&
                                          std::getline(memberships, path);) {
    fs::path group = fs::path("/sys/fs/cgroup") / controllers;
    cores = std::min(cores, quota_of(group).value_or(cores));
    for (const fs::path& part : fs::path(path).relative_path()) {
      group /= part;
      cores = std::min(cores, quota_of(group).value_or(cores));
    }
  }
  return std::max(cores, 1U);
}

}  // namespace cushrink
