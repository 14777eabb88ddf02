#pragma once

#include <stdexcept>

namespace cushrink {

// The user's options or input are wrong. Exit code 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The machine let us down: a missing tool, a full disk, a lost GPU. Never a verdict, never cached. Exit code 3.
struct EnvironmentError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Thrown out of any wait once a stop was requested (support/stop.h).
struct Stopped : std::runtime_error {
  Stopped() : std::runtime_error("stopped") {}
};

}  // namespace cushrink
