#pragma once

#include "oracle/fault/fault.h"
#include "source/syntax.h"

namespace cushrink::diagnosis {

struct Doubt {
  std::string reason;
  std::string next_step;
};

// Why a launch's builds may differ though the compiler is right. Nothing if only the compiler is left.
// `original` is how the user's program diverges, and `ptx` is the release build's.
std::optional<Doubt> reason_to_doubt(const Fault& fault, const Divergence& original, const std::string& ptx);

// The same for a source that asks for something which C++ leaves to the compiler.
std::optional<Doubt> unspecified_in(const Syntax& syntax);

}  // namespace cushrink::diagnosis
