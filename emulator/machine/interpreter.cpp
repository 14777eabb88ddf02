#include "emulator/machine/interpreter.h"

#include "emulator/checker/undefined.h"
#include "emulator/machine/access.h"
#include "emulator/machine/barriers.h"
#include "emulator/machine/calls.h"
#include "emulator/machine/collectives.h"
#include "emulator/machine/paths.h"
#include "emulator/machine/product_groups.h"

namespace cushrink::emulator {
namespace {

Lanes guarded_lanes(const Context& context, const Instruction& instruction) {
  require_defined(context, instruction.guard, "decides a branch");
  const Word* const guard = context.row(instruction.guard);
  Lanes set = 0;
  for (unsigned lane = context.launch.width; lane-- > 0;) set = set << 1 | static_cast<Lanes>(guard[lane] & 1);
  return context.lanes & (instruction.guard_negated ? ~set : set);
}

// The active lanes by the value that they hold in a row, which is taken within `mask`.
std::vector<std::pair<Word, Lanes>> group_by_value(const Context& context, Row row, Word mask) {
  require_defined(context, row, "decides a branch");
  std::vector<std::pair<Word, Lanes>> groups;
  for (const unsigned lane : LanesOf{context.lanes}) {
    const Word value = context.row(row)[lane] & mask;
    auto group = std::ranges::find(groups, value, &std::pair<Word, Lanes>::first);
    if (group == groups.end()) group = groups.insert(group, {value, 0});
    group->second |= lane_bit(lane);
  }
  return groups;
}

void branch_through_table(const Context& context, const Instruction& instruction, std::size_t path) {
  const std::vector<std::uint32_t>& table = context.frame.body->branch_tables[instruction.target];
  std::vector<Way> ways;
  for (const auto& [index, lanes] : group_by_value(context, instruction.sources[0], low_bits(32))) {
    if (index >= table.size()) throw Halt{Status::launch_failure};
    ways.push_back({table[index], lanes});
  }
  if (context.launch.request.reversed) std::ranges::reverse(ways);
  diverge(context.warp, path, ways, instruction.join);
}

void call_targets(Context context, const Instruction& instruction) {
  const Call& operands = context.frame.body->calls[instruction.target];
  if (instruction.source_count == 0) return call(context, operands, operands.callee);
  for (const auto& [address, lanes] : group_by_value(context, instruction.sources[0], low_bits(64))) {
    const Word callee = (address - code_window) / (function_address(1) - code_window);
    if (callee >= context.launch.code.functions.size() || function_address(callee) != address) {
      context.launch.findings.report(Finding::Kind::out_of_bounds, context.event(first_lane(lanes)), {},
                                     [] { return "A thread calls through a pointer that leads to no function."; },
                                     {stray_pointer(address)});
      throw Halt{Status::illegal_address};
    }
    context.lanes = lanes;
    call(context, operands, callee);
  }
}

// For an instruction that changes the warp's paths.
void transfer(const Context& context, const Instruction& instruction, std::size_t index) {
  Warp& warp = context.warp;
  Path& path = warp.paths[index];
  if (instruction.flow == Flow::exit) return retire(warp, context.lanes);
  if (context.lanes != path.lanes) {
    const bool branches = instruction.flow == Flow::branch;
    Way ways[] = {{branches ? instruction.target : context.pc, context.lanes},
                  {context.pc + 1, path.lanes & ~context.lanes}};
    if (context.launch.request.reversed) std::ranges::reverse(ways);
    return diverge(warp, index, ways, instruction.join);
  }
  switch (instruction.flow) {
    case Flow::indexed_branch:
      return branch_through_table(context, instruction, index);
    case Flow::call:
      ++path.pc;
      return call_targets(context, instruction);
    case Flow::barrier:
      return reach_barrier(context, instruction, path);
    case Flow::collective:
      return reach_collective(context, instruction, path);
    case Flow::refuse:
      refuse(context, context.frame.body->refusals[instruction.target]);
    default:
      throw Halt{Status::launch_failure};
  }
}

}  // namespace

void run_path(Launch& launch, Warp& warp, std::size_t path, std::uint64_t until) {
  Context context(launch, warp, warp.paths[path]);
  const Instruction* const instructions = context.frame.body->instructions.data();
  const Lanes lanes = context.lanes;
  const unsigned threads = std::popcount(lanes);
  const std::uint32_t stop = warp.paths[path].stop;
  LaunchResult& counts = launch.result;

  while (context.pc != stop && counts.warp_instructions < until && !warp.spin.spinning) {
    const Instruction& instruction = instructions[context.pc];
    ++counts.warp_instructions;
    counts.thread_instructions += threads;
    context.lanes = lanes;
    if (instruction.guard != no_row) context.lanes = guarded_lanes(context, instruction);
    if (context.lanes == 0) {
      ++context.pc;
    } else if (instruction.flow == Flow::next) {
      if (context.check) {
        propagate(context, instruction);
        if (warp.awaits_products) [[unlikely]]
          watch_accumulators(context, instruction);
      }
      instruction.run(context, instruction);
      ++context.pc;
    } else if (instruction.flow == Flow::branch && context.lanes == lanes) {
      context.pc = instruction.target;
    } else {
      warp.paths[path].pc = context.pc;
      return transfer(context, instruction, path);
    }
  }

  if (context.pc != stop) {
    warp.paths[path].pc = context.pc;
    if (warp.spin.spinning) warp.paths[path].wait = Path::Wait::yielded;
  } else if (context.frame.caller == nullptr && stop == context.frame.body->instructions.size()) {
    retire(warp, lanes);
  } else {
    warp.paths.erase(warp.paths.begin() + path);
  }
  warp.spin.spinning = false;
}

}  // namespace cushrink::emulator
