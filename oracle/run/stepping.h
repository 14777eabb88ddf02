#pragma once

#include <cstdint>
#include <vector>

#include "oracle/run/examination.h"

namespace cushrink {

// Runs both builds one launch at a time. Returns the earliest launch after which their memory, status or printed text
// differ, and then the first such launch of each other kernel that spoils memory which had agreed.
std::vector<std::uint64_t> differing_launches(const Examination& examination);

}  // namespace cushrink
