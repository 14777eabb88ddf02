#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "oracle/run/finding.h"
#include "oracle/run/run.h"

namespace cushrink {

bool has_compute_sanitizer(const Settings& settings);

// The findings of NVIDIA's four tools in one build, on the GPU. `limits` are those of a plain run.
// Nothing if there is no GPU or no compute-sanitizer, or if a tool did not get to the program's end.
std::optional<std::vector<Finding>> run_compute_sanitizer(const Source& source, const Settings& settings,
                                                          const Executable& executable, Limits limits);

// Whether the tool that printed this watched the program. One that cannot attach still prints a summary.
bool has_checked(std::string_view output);

// Reads what the tools print about a program that was compiled under this file name. A race's threads are known, and it
// has a relation, only if the output also has a hazard between its lines.
std::vector<emulator::Finding> parse_compute_sanitizer(std::string_view output, const std::string& file);

}  // namespace cushrink
