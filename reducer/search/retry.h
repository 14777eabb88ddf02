#pragma once

#include <chrono>
#include <thread>

#include "support/process.h"
#include "support/refusal.h"
#include "support/stop.h"

namespace cushrink {

inline constexpr Seconds first_retry_pause{0.5};

// Calls `action` up to four times while it throws EnvironmentError. Each pause is four times the one before.
template <typename Action>
auto with_retries(Seconds pause, const Action& action) {
  constexpr int retries = 3;
  for (int retry = 0;; ++retry, pause *= 4) {
    try {
      return action();
    } catch (const Refusal&) {
      throw;
    } catch (const EnvironmentError&) {
      if (retry == retries) throw;
    }
    const auto end = std::chrono::steady_clock::now() + pause;
    while (std::chrono::steady_clock::now() < end) {
      throw_if_stopped();
      std::this_thread::sleep_for(std::min(pause, Seconds(0.02)));
    }
  }
}

}  // namespace cushrink
