#include "emulator/machine/scheduler.h"

#include "emulator/machine/barriers.h"
#include "emulator/machine/blocking.h"
#include "emulator/machine/calls.h"
#include "emulator/machine/collectives.h"
#include "emulator/machine/copies.h"
#include "emulator/machine/interpreter.h"
#include "emulator/machine/paths.h"

namespace cushrink::emulator {
namespace {

constexpr std::uint64_t turn_instructions = 2048;
constexpr std::uint64_t turn_instructions_apart = 32 * turn_instructions;
// Not every wait is seen to spin: after this many turns, whoever runs makes way in any case.
constexpr unsigned patience_turns = 128;
// Lockstep is given up only after other warps have had the chance to end a spin.
constexpr unsigned stalls_before_release = 2;
constexpr unsigned idle_rounds_before_deadlock = 1024;
constexpr std::size_t most_resident_warps = 8192;

bool wake_yielded(Warp& warp) {
  bool any = false;
  for (Path& path : warp.paths) {
    if (path.wait != Path::Wait::yielded) continue;
    path.wait = Path::Wait::none;
    any = true;
  }
  return any;
}

// For a warp with no path to run. False if its turn is over.
bool unblock(Launch& launch, Warp& warp) {
  if (complete_collectives(launch, warp)) return true;
  const bool spins = std::ranges::find(warp.paths, Path::Wait::yielded, &Path::wait) != warp.paths.end();
  const unsigned stalls = is_blocked(warp) ? warp.block->cluster->idle_rounds : warp.stalled_turns;
  if ((!spins || stalls >= stalls_before_release) && release_early_lanes(warp)) return true;
  if (spins) return false;
  if (!force_collective(launch, warp)) arrive(launch, warp);
  // The last to reach a barrier would be the first to leave it, which would undo the reversal.
  return !warp.at_barrier && !launch.request.reversed;
}

void end_long_turn(Warp& warp, Path& path) {
  warp.diverged_turns = path.lanes == warp.alive ? 0 : warp.diverged_turns + 1;
  if (warp.diverged_turns % patience_turns == patience_turns - 1) {
    warp.stalled_turns = stalls_before_release;
    path.wait = Path::Wait::yielded;
  } else if (warp.diverged_turns % patience_turns == patience_turns / 2) {
    wake_yielded(warp);
  }
}

// False if the warp only spun.
bool take_turn(Launch& launch, Warp& warp) {
  const std::uint64_t& count = launch.result.warp_instructions;
  const bool apart = launch.request.apart;
  const std::uint64_t until =
      std::min(count + (apart ? turn_instructions_apart : turn_instructions), launch.request.budget);
  while (warp.alive != 0) {
    const std::ptrdiff_t path = runnable_path(warp);
    if (path < 0) {
      if (!unblock(launch, warp)) break;
    } else if (apart && send_ahead(warp, path, {1, 0})) {
      continue;
    } else if (count < until || warp.paths[path].pc == warp.paths[path].stop) {
      run_path(launch, warp, path, until);
    } else if (count >= launch.request.budget) {
      throw Halt{Status::out_of_budget};
    } else {
      end_long_turn(warp, warp.paths[path]);
      return true;
    }
  }
  const bool spun = wake_yielded(warp);
  warp.stalled_turns = spun ? warp.stalled_turns + 1 : 0;
  return !spun;
}

// A wild access may come of a race, which shows only once the block's other warps have done their part.
void let_others_catch_up(Launch& launch, const Warp& faulted) {
  const std::size_t printed = launch.result.printed.size();
  for (Warp& warp : faulted.block->warps) {
    try {
      for (unsigned turn = 0; &warp != &faulted && turn < patience_turns; ++turn) {
        if (warp.alive == 0 || warp.at_barrier || !take_turn(launch, warp)) break;
      }
    } catch (const Halt&) {
      continue;
    }
  }
  launch.result.printed.resize(printed);
}

bool take_checked_turn(Launch& launch, Warp& warp) {
  try {
    return take_turn(launch, warp);
  } catch (const Halt& halt) {
    const bool is_wild = halt.status == Status::illegal_address || halt.status == Status::misaligned_address;
    if (is_wild && launch.check) let_others_catch_up(launch, warp);
    throw;
  }
}

// False if its warps only spun, and may be waiting for another cluster.
bool take_turns(Launch& launch, Cluster& cluster) {
  const auto in_order = [&](auto& all, std::size_t i) -> auto& {
    return all[launch.request.reversed ? all.size() - 1 - i : i];
  };
  const std::uint64_t signals = launch.signals;
  bool progressed = false;
  bool all_blocked = true;
  ++cluster.rounds;
  for (std::size_t rank = 0; rank < cluster.blocks.size(); ++rank) {
    Block& block = in_order(cluster.blocks, rank);
    bool ran = false;
    for (std::size_t i = 0; i < block.warps.size(); ++i) {
      Warp& warp = in_order(block.warps, i);
      if (warp.alive == 0 || warp.at_barrier) continue;
      ran = true;
      progressed |= take_checked_turn(launch, warp);
      all_blocked &= is_blocked(warp);
      if (warp.alive != 0) continue;
      finish_copies(warp);
      block.alive &= ~lane_bit(warp.index);
      open_barriers(launch, block);
    }
    if (!ran && block.alive != 0) report_deadlock(launch, block);
  }
  cluster.idle_rounds = all_blocked && !progressed && launch.signals == signals ? cluster.idle_rounds + 1 : 0;
  if (cluster.idle_rounds > idle_rounds_before_deadlock) report_blockages(launch, cluster);
  return progressed || all_blocked;
}

void start(Launch& launch, Block& block) {
  const std::uint64_t number = launch.started_blocks++;
  if (number != 0 && number % numbered_blocks == 0) launch.races.forget_threads();
  const unsigned threads = launch.request.block.count();
  block.index = launch.grid.block(number);
  block.warps.resize((threads + warp_size - 1) / warp_size);
  block.alive = low_bits(block.warps.size());
  block.barriers = {};
  block.mismatch.reset();
  block.mbarriers.clear();
  block.warpgroups.clear();
  block.shared.reset();
  for (std::size_t i = 0; i < reserved_shared_bytes; i += 8) block.shared.write_taint(i, 8, {});
  for (unsigned index = 0; index < block.warps.size(); ++index) {
    Warp& warp = block.warps[index];
    Rows local = std::move(warp.local);
    launch.charge_rows(-std::int64_t{local.size()});
    local.clear(launch.width);
    warp = {.block = &block,
            .index = index,
            .first_thread = static_cast<ThreadId>(number * max_block_threads + index * warp_size),
            .alive = static_cast<Lanes>(low_bits(std::min(warp_size, threads - index * warp_size))),
            .local = std::move(local)};
    warp.paths.push_back(enter_kernel(launch, warp));
    // So that the budget also ends a huge grid of empty blocks.
    if (warp.paths[0].stop == 0 && ++launch.result.warp_instructions > launch.request.budget)
      throw Halt{Status::out_of_budget};
  }
}

void start(Launch& launch, Cluster& cluster) {
  launch.races.start(cluster);
  cluster.first_thread = static_cast<ThreadId>(launch.started_blocks * max_block_threads);
  for (Block& block : cluster.blocks) start(launch, block);
}

std::unique_ptr<Cluster> make_cluster(const Launch& launch) {
  auto cluster = std::make_unique<Cluster>();
  cluster->block_count = launch.grid.cluster.count();
  cluster->block_lanes = align_up(launch.request.block.count(), warp_size);
  cluster->first_thread = static_cast<ThreadId>(launch.started_blocks * max_block_threads);
  cluster->blocks.reserve(cluster->block_count);
  for (unsigned rank = 0; rank < cluster->block_count; ++rank) {
    Block& block = cluster->blocks.emplace_back(launch.shared_bytes, launch.check);
    block.cluster = cluster.get();
    block.rank = rank;
  }
  return cluster;
}

}  // namespace

void run_grid(Launch& launch) {
  const std::uint64_t cluster_warps =
      launch.grid.cluster.count() * align_up(launch.request.block.count(), warp_size) / warp_size;
  const auto any_left = [&] { return launch.started_blocks < launch.grid.block_count(); };
  std::vector<std::unique_ptr<Cluster>> resident;
  std::uint64_t rounds_since_start = 0;
  for (bool stuck = true; any_left() || !resident.empty();) {
    const bool waits = stuck || ++rounds_since_start > patience_turns * resident.size();
    if (waits && any_left() &&
        (resident.empty() ||
         (launch.has_room_for_more_blocks() && resident.size() * cluster_warps < most_resident_warps))) {
      start(launch, *resident.emplace_back(make_cluster(launch)));
      rounds_since_start = 0;
    }
    const std::uint64_t signals = launch.signals;
    stuck = true;
    for (const std::unique_ptr<Cluster>& cluster : resident) {
      if (take_turns(launch, *cluster)) stuck = false;
      if (cluster->is_alive() || !any_left()) continue;
      start(launch, *cluster);
      rounds_since_start = 0;
    }
    stuck &= launch.signals == signals;
    std::erase_if(resident, [](const auto& cluster) { return !cluster->is_alive(); });
  }
}

}  // namespace cushrink::emulator
