#pragma once

#include "support/errors.h"

namespace cushrink {

// The sources do not make one program in one file. A project that has a build of its own can still be watched.
struct CannotJoin : UsageError {
  using UsageError::UsageError;
};

}  // namespace cushrink
