#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>

namespace cushrink::runtime {

// Work that runs in order: a stream, or a branch of a graph.
using Strand = std::uint64_t;

// One piece of work. Serial numbers rise in the order in which the host asks for work.
struct Ticket {
  Strand strand = 0;
  std::uint64_t serial = 0;
};

// The work that is sure to be complete at some point: the latest serial number of each strand.
struct Clock {
  std::map<Strand, std::uint64_t> latest;

  bool covers(Ticket ticket) const;
  void join(const Clock& other);
};

// Runs work in an order that its dependencies allow. That is the order in which the host asks for it. When reversed,
// work is held back until the host waits, and then the latest that is ready goes first.
class Order {
 public:
  struct Task {
    Ticket ticket;
    Clock after;
    std::function<void()> run;
  };

  explicit Order(bool reversed) : reversed_(reversed) {}

  Strand new_strand() { return ++strands_; }

  // The work follows all that `clock` covers, and then `clock` covers it too.
  void submit(Strand strand, Clock& clock, std::function<void()> run);
  // Runs what `clock` covers, if it was held back.
  void run_until(const Clock& clock);
  // The same, when the host waits for it. Later clocks need not mention that work.
  void complete(const Clock& clock);

  // All the work that the host has not waited for.
  const Clock& outstanding() const { return outstanding_; }
  // Only for the work itself to ask.
  const Task& running() const { return *running_; }

 private:
  void run(const Task& task);
  bool is_ready(const Task& task) const;

  bool reversed_;
  Strand strands_ = 0;
  std::uint64_t serials_ = 0;
  Clock outstanding_;
  std::map<Strand, std::deque<Task>> held_;  // None is empty.
  const Task* running_ = nullptr;
};

}  // namespace cushrink::runtime
