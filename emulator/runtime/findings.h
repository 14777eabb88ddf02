#pragma once

#include <cstdint>

#include "emulator/finding.h"
#include "emulator/runtime/host_stack.h"

namespace cushrink::runtime {

// Traces a finding, unless one of its kind was traced at these lines before.
void report(const emulator::Finding& finding, std::uint64_t launch);

// A side of a finding that is a call or an access of the host.
emulator::Site host_site(const HostStack& caller, bool writes);

}  // namespace cushrink::runtime
