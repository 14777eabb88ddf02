#pragma once

#include <vector>

#include "emulator/runtime/stream_races.h"

// Sees the host touch managed or pinned memory that the device may still be using. Between calls of the runtime, such
// pages are protected, and the fault names the instruction.
namespace cushrink::runtime {

class Runtime;

// The pages of a footprint that the host can reach, as far as they hold nothing but CUDA's memory.
std::vector<Effect::Pages> host_pages_of(const Runtime& runtime, const emulator::Footprint& footprint);

void raise_guard(const Runtime& runtime);
void lower_guard();

}  // namespace cushrink::runtime
