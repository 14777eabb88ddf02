#pragma once

#include "emulator/machine/launch.h"

namespace cushrink::emulator {

// The path on which a warp starts.
Path enter_kernel(Launch& launch, Warp& warp);

// Calls a function with the context's lanes. A function with a body gets a new path; an external one has run on return.
void call(const Context& context, const Call& operands, std::uint32_t callee);

}  // namespace cushrink::emulator
