#include "emulator/runtime/order.h"

#include <algorithm>
#include <utility>

namespace cushrink::runtime {
namespace {

// A GPU's queues are not endless either.
constexpr std::size_t most_held = 1024;

}  // namespace

bool Clock::covers(Ticket ticket) const {
  const auto found = latest.find(ticket.strand);
  return found != latest.end() && found->second >= ticket.serial;
}

void Clock::join(const Clock& other) {
  for (const auto& [strand, serial] : other.latest) latest[strand] = std::max(latest[strand], serial);
}

void Order::submit(Strand strand, Clock& clock, std::function<void()> run) {
  std::erase_if(clock.latest, [&](const auto& entry) { return !outstanding_.latest.contains(entry.first); });
  Task task{{strand, ++serials_}, clock, std::move(run)};
  clock.latest[strand] = outstanding_.latest[strand] = task.ticket.serial;
  if (!reversed_) return this->run(task);
  held_[strand].push_back(std::move(task));
  if (held_[strand].size() > most_held) run_until(clock);
}

void Order::run(const Task& task) {
  const Task* const outer = std::exchange(running_, &task);
  task.run();
  running_ = outer;
}

bool Order::is_ready(const Task& task) const {
  return std::ranges::none_of(held_, [&](const auto& entry) { return task.after.covers(entry.second.front().ticket); });
}

void Order::run_until(const Clock& clock) {
  std::uint64_t earliest = UINT64_MAX;
  for (const auto& [strand, tasks] : held_) {
    if (clock.covers(tasks.front().ticket)) earliest = std::min(earliest, tasks.front().ticket.serial);
  }
  // Later work runs too, so that it can overtake. Earlier work that nothing needs stays behind.
  Clock due = clock;
  for (const auto& [strand, tasks] : held_) {
    if (tasks.back().ticket.serial < earliest) continue;
    due.join(tasks.back().after);
    due.latest[strand] = tasks.back().ticket.serial;
  }
  for (;;) {
    std::deque<Task>* next = nullptr;
    for (auto& [strand, tasks] : held_) {
      const bool is_later = !next || tasks.front().ticket.serial > next->front().ticket.serial;
      if (is_later && due.covers(tasks.front().ticket) && is_ready(tasks.front())) next = &tasks;
    }
    if (!next) return;
    const Task task = std::move(next->front());
    next->pop_front();
    if (next->empty()) held_.erase(task.ticket.strand);
    run(task);
  }
}

void Order::complete(const Clock& clock) {
  run_until(clock);
  std::erase_if(outstanding_.latest, [&](const auto& entry) { return clock.covers({entry.first, entry.second}); });
}

}  // namespace cushrink::runtime
