#pragma once

#include <chrono>

namespace cushrink {

enum class StopReason { none, interrupt, time_limit };

// Makes SIGINT, SIGTERM, SIGHUP and SIGUSR1 request a stop.
void stop_on_signals();
// Requests a stop when this much time has passed.
void stop_after(std::chrono::duration<double> time);
// Every wait for a process or a worker then kills it and throws Stopped within 50 ms. `none` withdraws the request.
void request_stop(StopReason reason);
StopReason stop_reason();
void throw_if_stopped();

}  // namespace cushrink
