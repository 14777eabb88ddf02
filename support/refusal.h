#pragma once

#include "support/errors.h"

namespace cushrink {

// This machine cannot run the program, and trying again will not help. Exit code 3.
struct Refusal : EnvironmentError {
  using EnvironmentError::EnvironmentError;
};

}  // namespace cushrink
