#include "support/stop.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <limits>

#include "support/deadline.h"
#include "support/errors.h"

namespace cushrink {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

std::atomic<StopReason> requested = StopReason::none;
std::atomic<double> deadline = never;
std::atomic<double> first_interrupt = never;

double now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

void on_signal(int signal) {
  requested = StopReason::interrupt;
  if (signal != SIGINT) return;
  // A second Ctrl-C ends us at once. One that follows closely is the same, sent to both us and our group.
  if (now() - first_interrupt > 1) ::_exit(128 + SIGINT);
  if (first_interrupt == never) first_interrupt = now();
}

}  // namespace

void stop_on_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) std::signal(signal, on_signal);
  if (std::signal(SIGHUP, on_signal) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // Under nohup.
}

void stop_after(std::chrono::duration<double> time) { deadline = now() + time.count(); }

std::chrono::duration<double> time_left() { return std::chrono::duration<double>(deadline - now()); }

void request_stop(StopReason reason) {
  if (reason == StopReason::none) deadline = first_interrupt = never;
  requested = reason;
}

StopReason stop_reason() {
  const StopReason reason = requested;
  return reason == StopReason::none && now() >= deadline ? StopReason::time_limit : reason;
}

void throw_if_stopped() {
  if (stop_reason() != StopReason::none) throw Stopped();
}

}  // namespace cushrink
