#pragma once

#include <span>

#include "emulator/machine/threads.h"

// How a warp's lanes part and meet again.
namespace cushrink::emulator {

struct Way {
  std::uint32_t pc = 0;
  Lanes lanes = 0;
};

// Sends the lanes of a path different ways until they all reach `join`. The last way runs first.
void diverge(Warp& warp, std::size_t path, std::span<const Way> ways, std::uint32_t join);

void retire(Warp& warp, Lanes lanes);

// The index of the latest path that waits for nothing, or -1.
std::ptrdiff_t runnable_path(const Warp& warp);

// Lets some lanes that wait for others at a join go on alone, since those others may be waiting for them. False if
// there are none.
bool release_early_lanes(Warp& warp);

// Parts the first of these lanes that the path has from the others, and lets it run first. False if there is nothing to
// part. A race between lanes shows only if they leave lockstep.
bool send_ahead(Warp& warp, std::size_t path, std::initializer_list<unsigned> lanes);

// Makes one path of those that stand at the same instruction.
void merge_paths(Warp& warp);

}  // namespace cushrink::emulator
