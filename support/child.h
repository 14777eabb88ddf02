#pragma once

#include <poll.h>

#include <optional>
#include <string>
#include <vector>

#include "support/descriptor.h"
#include "support/files.h"
#include "support/process.h"
#include "support/spawn.h"

namespace cushrink {

// A running command, with a TMPDIR of its own. That and every process that it started are gone with their owner.
class Child {
 public:
  using Clock = std::chrono::steady_clock;

  // `channel` is as in support/spawn.h.
  explicit Child(const Command& command, int channel = -1);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  // Returns when one of these is ready or the leader ends, and after a moment at the latest. Throws Stopped.
  void wait(std::vector<pollfd> events) const;
  bool has_ended() const;
  bool exceeds_memory_limit();

  pid_t id() const { return process_->id(); }
  Descriptor& out() { return process_->out; }
  Descriptor& err() { return process_->err; }
  void kill() const;
  // Kills what is left, and returns the leader's wait status.
  int finish();

 private:
  ScratchFolder temporary_;
  std::string mark_;
  std::optional<Spawned> process_;
  Descriptor end_event_;
  std::optional<int> status_;
  std::optional<std::size_t> memory_limit_;
  Clock::time_point memory_checked_ = Clock::now();
};

// Appends what can be read without waiting, until `text` passes `limit`. Closes `source` at its end.
void read_available(Descriptor& source, std::string& text, std::size_t limit = std::string::npos);

}  // namespace cushrink
