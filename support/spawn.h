#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace cushrink {

struct Spawn {
  std::filesystem::path program;
  std::vector<std::string> arguments;
  std::map<std::string, std::string> environment;  // Added to ours.
  std::filesystem::path folder;
  std::vector<int> descriptors;  // They become 0, 1, 2 and so on, with /dev/null for -1. All others are closed.
  int write_rules = -1;          // From support/confinement.h.
  int janitor = -1;              // Told of the new group before the program starts.
};

// Starts the program as the leader of a new session, without core dumps. Throws EnvironmentError.
pid_t spawn(const Spawn& request);

}  // namespace cushrink
