#pragma once

#include <cerrno>
#include <string>
#include <system_error>

#include "support/errors.h"

namespace cushrink {

// Throws EnvironmentError: "cannot write FILE: No space left on device".
[[noreturn]] inline void throw_system_error(const std::string& what, int error = errno) {
  throw EnvironmentError(what + ": " + std::generic_category().message(error));
}

}  // namespace cushrink
