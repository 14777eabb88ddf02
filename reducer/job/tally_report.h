#pragma once

#include "reducer/search/state.h"
#include "report/report.h"

namespace cushrink {

// Replaces the report's candidates and passes.
void report_tally(Report& report, const Tally& tally);

// Adds a point to the curve of size over time, which is thinned so that it never holds more than a thousand.
void report_step(Report& report, double seconds, std::size_t tokens);

}  // namespace cushrink
