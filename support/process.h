#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cushrink {

using Seconds = std::chrono::duration<double>;

struct Command {
  std::vector<std::string> arguments;              // The first is the program. PATH is searched, and no shell is used.
  std::filesystem::path folder;                    // Ours if empty.
  std::map<std::string, std::string> environment;  // Added to ours. TMPDIR is a scratch folder unless given.
  std::optional<std::filesystem::path> input;      // Standard input is empty otherwise.
  std::optional<Seconds> time_limit;
  std::function<bool(Seconds so_far)> is_overdue;  // For a time limit that is not known at the start.
  std::optional<std::size_t> memory_limit;         // Resident bytes: a CUDA process reserves far more than it touches.
  std::size_t output_limit = 16 << 20;
  bool confine_writes = false;  // To `folder`, TMPDIR and /dev, where the kernel offers Landlock.
  // Gets the output piece by piece, in place of the result.
  std::function<void(std::string_view out, std::string_view err)> take_output;
};

struct ProcessResult {
  enum class End { exited, signalled, time_limit, memory_limit, output_limit };

  End end = End::exited;
  int code = 0;  // The exit status or the signal.
  std::string out;
  std::string err;
  Seconds time{};

  bool succeeded() const { return end == End::exited && code == 0; }
};

// Runs the command in a session of its own. All that it starts is gone on return, and dies with us. Thread-safe.
// Throws EnvironmentError if it cannot start, and Stopped.
ProcessResult run(const Command& command);

std::optional<std::filesystem::path> find_program(std::string_view name);

// The words as one line that a POSIX shell reads back as the same words.
std::string shell_join(const std::vector<std::string>& words);
// The words of a flag list such as `-O3 -DNAME="a b"`.
std::vector<std::string> shell_split(std::string_view line);

// The cores that affinity and cgroup limits leave to this process.
unsigned usable_cores();

}  // namespace cushrink
