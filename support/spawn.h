#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "support/descriptor.h"

namespace cushrink {

struct Spawn {
  std::filesystem::path program;
  std::vector<std::string> arguments;              // Those after the program's name.
  std::map<std::string, std::string> environment;  // Added to ours.
  std::filesystem::path folder;
  int input = -1;        // /dev/null for -1.
  int channel = -1;      // Becomes descriptor 3. All above it are closed.
  int write_rules = -1;  // From support/confinement.h.
  int janitor = -1;      // Told of the new group before the program starts.
};

// A program that runs as the leader of a new session, without core dumps.
class Spawned {
 public:
  // Throws EnvironmentError.
  explicit Spawned(const Spawn& request);
  ~Spawned();

  pid_t id() const;
  // Gives the wait status, however often it is called.
  int wait();

  // Pipes from its standard output and error. Reading them never blocks.
  Descriptor out;
  Descriptor err;

 private:
  struct Handle;
  std::unique_ptr<Handle> handle_;
};

}  // namespace cushrink
