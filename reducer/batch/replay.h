#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "oracle/toolchain/settings.h"

namespace cushrink {

// What became of one bug of a corpus.
struct Replay {
  enum class State { present, gone, skipped, error };

  std::string name;
  std::string reproducer;
  State state = State::error;
  std::string message;
  double seconds = 0;
};

// Builds and runs each group's reproducer as `minimize` did, but with the compilers, the device and the jobs of
// `machine`. Needs only corpus.json and bugs/. Throws UsageError if the folder holds no corpus.
std::vector<Replay> replay(const std::filesystem::path& folder, const Settings& machine);

std::size_t count(const std::vector<Replay>& replays, Replay::State state);

std::string replay_summary(const std::vector<Replay>& replays);
std::string replay_json(const std::vector<Replay>& replays);
// A bug that is present is a failed test.
std::string replay_junit(const std::vector<Replay>& replays);

}  // namespace cushrink
