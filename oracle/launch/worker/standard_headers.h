#pragma once

#include <map>
#include <string>

namespace cushrink::launch {

// NVRTC has no standard library. These stand in, by name, for the parts of it that device code commonly uses.
const std::map<std::string, std::string>& standard_headers();

}  // namespace cushrink::launch
