#pragma once

#include <string>
#include <string_view>

#include "oracle/capture/capture.h"

namespace cushrink::ptx {

// The kernel's PTX without other kernels, comments and debug information. Each instruction's origin is the line that
// its .loc named, in the user's own files where there is one. PTX without such lines keeps its own.
Source bare_kernel(const capture::KernelText& text);

// The text with a .loc before each instruction that names the instruction's own place, under candidate_file_name.
std::string with_own_lines(const Source& source);

// Where a view of the source's text lies.
Range range_in(const Source& source, std::string_view part);

}  // namespace cushrink::ptx
