#pragma once

#include <optional>
#include <string>

#include "oracle/run/examination.h"

namespace cushrink::cause {

struct Doubt {
  std::string reason;
  std::string next_step;
};

// Why the builds of a program without a finding may differ though the compiler is right.
std::optional<Doubt> reason_to_doubt(const Examination& examination, bool is_well_defined);

}  // namespace cushrink::cause
