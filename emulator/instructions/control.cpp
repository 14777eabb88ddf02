#include "emulator/instructions/asynchronous.h"
#include "emulator/instructions/table.h"
#include "emulator/machine/barriers.h"

namespace cushrink::emulator {
namespace {

constexpr Type word32{.bits = 32};

void jump(Statement& s, Flow flow, std::string_view label) {
  if (label.empty()) throw Refusal{"it needs a label"};
  s.take("uni");
  s.instruction.flow = flow;
  s.label = label;
}

void decode_indexed_branch(Statement& s) {
  s.take_one({"idx"});
  s.add_source(0, word32);
  jump(s, Flow::indexed_branch, s.operand(1).name);
}

// call (result), callee, (arguments), prototype: all but the callee may be absent.
void decode_call(Statement& s) {
  s.take("uni");
  Call call;
  std::size_t next = 0;
  if (s.operand(0).kind == Operand::Kind::group) {
    for (const Operand& result : s.operand(next++).items) call.result = s.scopes.outgoing(result.name);
  }
  const std::string_view callee = s.operand(next++).name;
  if (const auto pointer = s.scopes.find_register(callee)) {
    s.add_source_row(*pointer);
  } else if (const Preset symbol = s.scopes.symbol(callee); symbol.kind == Preset::Kind::function) {
    call.callee = symbol.index;
  } else {
    throw Refusal{"`" + std::string(callee) + "` is no function"};
  }
  if (next < s.operand_count()) {
    for (const Operand& argument : s.operand(next).items) call.arguments.push_back(s.scopes.outgoing(argument.name));
  }
  s.instruction.flow = Flow::call;
  s.instruction.target = s.body.calls.size();
  s.body.calls.push_back(std::move(call));
}

void decode_barrier(Statement& s) {
  if (s.take("cluster")) return decode_cluster_barrier(s);
  if (s.take("warp")) {
    s.take_one({"sync"});
    s.instruction.flow = Flow::collective;
    s.instruction.run = [](Context&, const Instruction&) {};
    return s.add_source(0, word32);
  }
  s.take("cta");
  s.instruction.flow = Flow::barrier;
  s.instruction.aligned = s.take("aligned") || s.name() == "bar";
  s.mode.variant = s.take_one({"sync", "arrive", "popc", "and", "or"});
  const bool reduces = static_cast<BarrierKind>(s.mode.variant) >= BarrierKind::count && s.take("red");
  const std::size_t number = reduces ? 1 : 0;
  s.add_source(number, word32);
  if (s.operand_count() > 2 * number + 1) {
    s.add_source(number + 1, word32);
  } else {
    s.add_source_row(s.scopes.row_of({}));
  }
  if (!reduces) return;
  s.take_type();
  s.add_destination(0);
  s.add_source(s.operand_count() - 1, {.bits = 1});
}

// A thread that sleeps waits for another one.
void sleep(Context& context, const Instruction&) { context.warp.spin.spinning = true; }

void decode_sleep(Statement& s) {
  s.take_type();
  s.instruction.run = sleep;
}

// Every warp has all the registers that it names.
void decode_register_limit(Statement& s) {
  s.take_one({"inc", "dec"});
  s.take("sync");
  s.take("aligned");
  s.take_type();
  s.instruction.run = [](Context&, const Instruction&) {};
}

constexpr Opcode opcodes[] = {
    {"bra", [](Statement& s) { jump(s, Flow::branch, s.operand(0).name); }},
    {"ret", [](Statement& s) { jump(s, Flow::branch, return_label); }},
    {"brx", decode_indexed_branch},
    {"call", decode_call},
    {"exit", [](Statement& s) { s.instruction.flow = Flow::exit; }},
    {"trap", [](Statement& s) { s.instruction.flow = Flow::trap; }},
    {"brkpt", [](Statement& s) { s.instruction.flow = Flow::trap; }},
    {"bar", decode_barrier},
    {"barrier", decode_barrier},
    {"setmaxnreg", decode_register_limit},
    {"nanosleep", decode_sleep},
};

}  // namespace

std::span<const Opcode> control_opcodes() { return opcodes; }

}  // namespace cushrink::emulator
