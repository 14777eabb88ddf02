#include "emulator/checker/undefined.h"
#include "emulator/instructions/table.h"
#include "emulator/machine/addresses.h"
#include "emulator/machine/launch.h"

// What `alloca` takes lies after the operands of a frame's calls. A row of its own counts each lane's bytes.
namespace cushrink::emulator {
namespace {

constexpr std::size_t most_alignment = 256;
constexpr std::size_t most_bytes = 512 << 10;

[[noreturn]] void overflow(const Context& context, unsigned lane) {
  context.launch.findings.report(Finding::Kind::stack_overflow, context.event(lane), {}, [&] {
    return "alloca needs more stack than the limit of " + std::to_string(context.launch.request.stack_limit) +
           " bytes.";
  });
  throw Halt{Status::stack_error};
}

void allocate(Context& context, const Instruction& instruction) {
  require_defined(context, instruction.sources[0], "decides how much stack is taken");
  Frame& frame = context.frame;
  const std::size_t base = frame.outgoing_begin + frame.body->outgoing_bytes;
  const std::size_t limit = std::min(context.launch.request.stack_limit, most_bytes);
  for (const unsigned lane : LanesOf{context.lanes}) {
    Word& taken = context.row(instruction.sources[1])[lane];
    const Word size = context.row(instruction.sources[0])[lane] & low_bits(instruction.mode.type.bits);
    if (size > limit || taken > limit - size || base > most_bytes) overflow(context, lane);
    const std::size_t begin = align_up(base + taken, instruction.offset);
    const std::size_t end = align_up(begin + size, 8);
    taken = end - base;
    frame.local_end = std::max(frame.local_end, align_up(end, 32));
    context.warp.local.forget(begin / 8, end / 8, lane_bit(lane));
    context.row(instruction.destinations[0])[lane] = LocalAddress::make(2 * frame.depth + 1, begin);
  }
}

void copy(Context& context, const Instruction& instruction) {
  for (const unsigned lane : LanesOf{context.lanes}) {
    context.row(instruction.destinations[0])[lane] = context.row(instruction.sources[0])[lane];
  }
}

void decode_alloca(Statement& s) {
  s.take("local");
  s.mode.type = s.take_type();
  s.instruction.run = allocate;
  s.instruction.offset = std::clamp<Word>(s.operand_count() > 2 ? s.operand(2).literal.bits : 0, 8, most_alignment);
  s.add_destination(0);
  s.add_source(1, s.mode.type);
  s.add_source_row(s.scopes.stack_top());
}

void decode_save(Statement& s) {
  s.take_type();
  s.instruction.run = copy;
  s.add_destination(0);
  s.add_source_row(s.scopes.stack_top());
}

void decode_restore(Statement& s) {
  s.instruction.run = copy;
  s.add_destination_row(s.scopes.stack_top());
  s.add_source(0, s.take_type());
}

constexpr Opcode opcodes[] = {{"alloca", decode_alloca}, {"stacksave", decode_save}, {"stackrestore", decode_restore}};

}  // namespace

std::span<const Opcode> stack_opcodes() { return opcodes; }

}  // namespace cushrink::emulator
