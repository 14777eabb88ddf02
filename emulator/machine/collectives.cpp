#include "emulator/machine/collectives.h"

#include "emulator/checker/undefined.h"
#include "emulator/machine/paths.h"

namespace cushrink::emulator {
namespace {

Lanes waiting_lanes(const Warp& warp) {
  Lanes lanes = 0;
  for (const Path& path : warp.paths) {
    if (path.wait == Path::Wait::collective) lanes |= path.lanes;
  }
  return lanes;
}

// Those of `lanes` that name the same members as its first lane.
Lanes first_group(const Warp& warp, Lanes lanes) {
  Lanes group = 0;
  const Lanes members = warp.members[first_lane(lanes)];
  for (const unsigned lane : LanesOf{lanes}) {
    if (warp.members[lane] == members) group |= lane_bit(lane);
  }
  return group;
}

// The waiting lanes whose members are all there. The lanes of one path go on together or not at all, and count as there
// for each other whatever members they name.
Lanes ready_lanes(const Warp& warp, Lanes ready) {
  for (Lanes before = 0; ready != before;) {
    before = ready;
    for (const Path& path : warp.paths) {
      if (path.wait != Path::Wait::collective) continue;
      for (const unsigned lane : LanesOf{path.lanes & ready}) {
        for (const unsigned member : LanesOf{warp.members[lane] & warp.alive & ~path.lanes}) {
          if (!has_lane(ready, member) || warp.members[member] != warp.members[lane]) ready &= ~path.lanes;
        }
      }
    }
  }
  return ready;
}

void complete(Launch& launch, Warp& warp, Lanes ready) {
  Lanes synchronising = 0;
  for (const Path& path : warp.paths) {
    if (path.wait == Path::Wait::collective && !path.instruction().only_exchanges) synchronising |= path.lanes;
  }
  for (Lanes rest = ready; rest != 0 && launch.check;) {
    const Lanes group = first_group(warp, rest);
    if ((group & synchronising) != 0) {
      launch.races.meet_in_warp(warp, group);
    } else {
      launch.races.exchange_in_warp(warp, group);
    }
    rest &= ~group;
  }
  for (const unsigned lane : LanesOf{ready}) warp.members[lane] &= ready;
  warp.exchanging = ready;
  for (Path& path : warp.paths) {
    if (path.wait != Path::Wait::collective || (path.lanes & ready) == 0) continue;
    Context context(launch, warp, path);
    path.instruction().run(context, path.instruction());
    path.wait = Path::Wait::none;
    ++path.pc;
  }
  merge_paths(warp);
}

}  // namespace

void reach_collective(const Context& context, const Instruction& instruction, Path& path) {
  Warp& warp = context.warp;
  const Row members = instruction.sources[instruction.source_count - 1];
  require_defined(context, members, "decides which lanes synchronise");
  for (const unsigned lane : LanesOf{context.lanes}) {
    const auto mask = static_cast<Lanes>(context.row(members)[lane]);
    if (!has_lane(mask, lane)) {
      context.launch.findings.report(
          Finding::Kind::barrier_divergence, context.event(lane), {},
          [] { return "A lane takes part in a warp-wide operation whose mask leaves it out."; },
          {Finding::Detail::lane_outside_mask});
    }
    warp.members[lane] = mask | lane_bit(lane);
    warp.offered[lane] = context.row(instruction.sources[0])[lane] ^ Word { instruction.mode.negate };
    if (context.check) warp.offered_taints[lane] = read_taint(context, instruction.sources[0], lane);
  }
  path.wait = Path::Wait::collective;
  complete_collectives(context.launch, warp);
}

bool complete_collectives(Launch& launch, Warp& warp) {
  const Lanes ready = ready_lanes(warp, waiting_lanes(warp));
  if (ready != 0) complete(launch, warp, ready);
  return ready != 0;
}

bool force_collective(Launch& launch, Warp& warp) {
  const auto path = std::ranges::find(warp.paths, Path::Wait::collective, &Path::wait);
  if (path == warp.paths.end()) return false;
  launch.findings.report(Finding::Kind::barrier_divergence, Context(launch, warp, *path).event(first_lane(path->lanes)),
                         {}, [] { return "A warp-wide operation names lanes in its mask that never reach it."; });
  complete(launch, warp, path->lanes);
  return true;
}

}  // namespace cushrink::emulator
