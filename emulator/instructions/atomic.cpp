#include "emulator/instructions/atomic.h"

#include "emulator/instructions/formats.h"
#include "emulator/instructions/integer.h"

namespace cushrink::emulator {
namespace {

enum class Operation : std::uint8_t {
  add,
  bit_and,
  bit_or,
  bit_xor,
  min,
  max,
  increment,
  decrement,
  exchange,
  compare
};

// Floats are flushed to zero in global memory, but not in shared memory. The two also pass on different NaNs.
Word add_floats(Type type, bool in_shared, Word a, Word b) {
  if (type.bits == 64) {
    for (const Word operand : {in_shared ? a : b, in_shared ? b : a}) {
      if (std::isnan(as_double(operand))) return operand | Word{in_shared} << 51;
    }
    return bits_of(as_double(a) + as_double(b));
  }
  if (type.bits == 32 && in_shared) return bits_of(as_float(a) + as_float(b));
  if (type.bits == 32) return flushed(bits_of(as_float(flushed(a, type)) + as_float(flushed(b, type))), type);
  const auto half = [&](unsigned shift) {
    return round_to(type, value_of(a >> shift, type) + value_of(b >> shift, type), Rounding::nearest) << shift;
  };
  return half(0) | half(16);
}

}  // namespace

unsigned take_atomic_operation(Statement& statement) {
  statement.take("noftz");
  statement.mode.variant = statement.take_one({"add", "and", "or", "xor", "min", "max", "inc", "dec", "exch", "cas"});
  const auto operation = static_cast<Operation>(statement.mode.variant);
  if (statement.mode.type.is_float() && operation != Operation::add) throw Refusal{"this form of it is unknown"};
  if (operation == Operation::compare && statement.instruction.elements > 2)
    throw Refusal{"this form of it is unknown"};
  statement.instruction.update = operation == Operation::compare    ? Update::compare
                                 : operation == Operation::exchange ? Update::exchange
                                                                    : Update::combine;
  return operation == Operation::compare ? 2 : 1;
}

bool is_exchange(const Mode& mode) { return static_cast<Operation>(mode.variant) == Operation::exchange; }

bool is_comparison(const Mode& mode) { return static_cast<Operation>(mode.variant) == Operation::compare; }

Word atomic_result(const Mode& mode, bool in_shared, Word old, Word b, Word c) {
  b &= low_bits(mode.type.total_bits());
  switch (static_cast<Operation>(mode.variant)) {
    case Operation::add:
      return mode.type.is_float() ? add_floats(mode.type, in_shared, old, b) : old + b;
    case Operation::bit_and:
      return old & b;
    case Operation::bit_or:
      return old | b;
    case Operation::bit_xor:
      return old ^ b;
    case Operation::min:
      return integer_min(mode, old, b);
    case Operation::max:
      return integer_max(mode, old, b);
    case Operation::increment:
      return old >= b ? 0 : old + 1;
    case Operation::decrement:
      return old == 0 || old > b ? b : old - 1;
    case Operation::compare:
      return c;
    default:
      return b;
  }
}

}  // namespace cushrink::emulator
