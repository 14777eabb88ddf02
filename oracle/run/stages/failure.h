#pragma once

#include <string>
#include <string_view>

#include "support/process.h"

namespace cushrink {

// How a build failed. Two failures are the same bug if they are equal.
struct CompilerFailure {
  enum class Kind { crash, hang, refusal };

  // Of a stage that did not succeed.
  static CompilerFailure of(const std::string& stage, const ProcessResult& result);

  Kind kind = Kind::crash;
  std::string stage;      // "cudafe++", "nvvm", "ptxas", "host", "preprocessor", "fatbinary" or "nvlink".
  std::string signature;  // The signal or the exit status, and the assertion or the error without its place.

  bool operator==(const CompilerFailure&) const = default;
};

std::string_view name(CompilerFailure::Kind kind);

}  // namespace cushrink
