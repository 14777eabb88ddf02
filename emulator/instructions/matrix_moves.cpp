#include "emulator/instructions/matrix_moves.h"

#include "emulator/checker/undefined.h"
#include "emulator/instructions/fragments.h"
#include "emulator/instructions/table.h"
#include "emulator/instructions/temporaries.h"

namespace cushrink::emulator {
namespace {

constexpr Type word32{.bits = 32};

// Mode::variant of these instructions: the matrix in memory is the transpose of that in the registers.
constexpr std::uint8_t transposes = 1;

// The matrix is a stack of 8 by 8 squares, each of which is transposed by itself.
Matrix oriented(Matrix matrix, const Mode& mode) {
  for (unsigned row = 0; row < matrix.rows && mode.variant == transposes; ++row) {
    for (unsigned column = 0; column < row % 8; ++column) {
      std::swap(matrix.at(row, column), matrix.at(row / 8 * 8 + column, row % 8));
    }
  }
  return matrix;
}

// Lane n has the address of row n. Returns the lanes that have one.
Lanes address_rows(const Context& context, const Instruction& instruction, const Temporaries& memory, unsigned rows) {
  Context addressing = context;
  addressing.lanes &= low_bits(rows);
  require_defined(addressing, instruction.sources[0], "decides an address");
  for (const unsigned lane : LanesOf{addressing.lanes}) {
    memory.address(lane) = context.row(instruction.sources[0])[lane] + instruction.offset;
  }
  return addressing.lanes;
}

Field half_of_row(const Temporaries& memory, unsigned column) {
  return {memory.value(column / 2), column % 2 * 16, 16};
}

void load_matrices(Context& context, const Instruction& instruction) {
  const Fragment& fragment = operands_of(context, instruction).d;
  const Temporaries memory(context, instruction.space);
  const Lanes lanes = address_rows(context, instruction, memory, fragment.rows);
  memory.load(lanes, word32, 4);
  Matrix matrix(fragment.rows, 8);
  for (const unsigned lane : LanesOf{lanes}) {
    for (unsigned column = 0; column < 8; ++column) {
      matrix.at(lane, column) = read_field(context, half_of_row(memory, column), lane);
    }
  }
  write_fragment(context, fragment, oriented(std::move(matrix), instruction.mode));
}

void store_matrices(Context& context, const Instruction& instruction) {
  const Matrix matrix = oriented(read_fragment(context, operands_of(context, instruction).a), instruction.mode);
  const Temporaries memory(context, instruction.space);
  const Lanes lanes = address_rows(context, instruction, memory, matrix.rows);
  for (const unsigned lane : LanesOf{lanes}) {
    for (unsigned column = 0; column < 8; ++column) {
      write_field(context, half_of_row(memory, column), lane, matrix.at(lane, column));
    }
  }
  memory.store(lanes, word32, 4);
}

void move_matrix(Context& context, const Instruction& instruction) {
  const Product& operands = operands_of(context, instruction);
  write_fragment(context, operands.d, oriented(read_fragment(context, operands.a), instruction.mode));
}

Product take_squares(Statement& s) {
  s.take_one({"m8n8"});
  s.take_one({"b16"});
  s.mode.variant = s.take("trans") ? transposes : 0;
  s.instruction.space = s.take_space();
  s.scopes.reserve_temporaries();
  const Fragment squares{{.bits = 16}, 8U << s.take_any({"x1", "x2", "x4"}).value_or(0), 8, 8, 2};
  return {.a = squares, .d = squares};
}

void decode_load_matrices(Statement& s) {
  Product operands = take_squares(s);
  fill_fragment(s, 0, operands.d, true);
  s.add_address(1);
  run_for_whole_warp(s, load_matrices, std::move(operands));
}

void decode_store_matrices(Statement& s) {
  Product operands = take_squares(s);
  s.instruction.writes = true;
  s.add_address(0);
  fill_fragment(s, 1, operands.a, false);
  run_for_whole_warp(s, store_matrices, std::move(operands));
}

void decode_move_matrix(Statement& s) {
  Product operands = take_squares(s);
  fill_fragment(s, 0, operands.d, true);
  fill_fragment(s, 1, operands.a, false);
  run_for_whole_warp(s, move_matrix, std::move(operands));
}

// Calls `transfer` for each part of a register that is contiguous in memory, with the lanes' addresses set.
template <typename Transfer>
void for_each_part(const Context& context, const Instruction& instruction, Transfer transfer) {
  const Fragment& fragment = operands_of(context, instruction).d;
  const Temporaries memory(context, instruction.space);
  require_defined(context, instruction.sources[0], "decides an address");
  require_defined(context, instruction.sources[1], "decides an address");
  const unsigned first = first_lane(context.lanes);
  const Address base = context.row(instruction.sources[0])[first] + instruction.offset;
  const std::int64_t stride = sign_extend(context.row(instruction.sources[1])[first], 32);
  const bool by_columns = instruction.mode.variant == transposes;
  const unsigned together = by_columns ? 1 : fragment.per_register();
  for (unsigned element = 0; element < fragment.registers.size() * fragment.per_register(); element += together) {
    const ElementPlace place(fragment, element);
    for (const unsigned lane : LanesOf{context.lanes}) {
      const auto index =
          by_columns ? place.column(lane) * stride + place.row(lane) : place.row(lane) * stride + place.column(lane);
      memory.address(lane) = base + index * fragment.type.bits / 8;
    }
    const Type part{.bits = static_cast<std::uint8_t>(together * fragment.type.bits)};
    transfer(memory, part, Field{place.field.row, place.field.shift, part.bits}, Field{memory.value(0), 0, part.bits});
  }
}

void copy_field(const Context& context, Field to, Field from) {
  for (const unsigned lane : LanesOf{context.lanes}) write_field(context, to, lane, read_field(context, from, lane));
}

void load_fragment(Context& context, const Instruction& instruction) {
  for_each_part(context, instruction, [&](const Temporaries& memory, Type part, Field own, Field temporary) {
    memory.load(context.lanes, part, 1);
    copy_field(context, own, temporary);
  });
}

void store_fragment(Context& context, const Instruction& instruction) {
  for_each_part(context, instruction, [&](const Temporaries& memory, Type part, Field own, Field temporary) {
    copy_field(context, temporary, own);
    memory.store(context.lanes, part, 1);
  });
}

constexpr Opcode opcodes[] = {
    {"ldmatrix", decode_load_matrices}, {"stmatrix", decode_store_matrices}, {"movmatrix", decode_move_matrix}};

}  // namespace

void decode_fragment_transfer(Statement& s, bool stores) {
  enum Role { a, b, accumulator };
  const auto role = static_cast<Role>(std::min(s.take_one({"a", "b", "c", "d"}), 2U));
  const Shape shape = take_shape(s);
  const Type type = s.take_type();
  const Product layouts = lay_out_product(shape, type, type, type, type);
  Fragment fragment = role == accumulator ? layouts.d : (role == a) != is_transposed(shape) ? layouts.a : layouts.b;
  fill_fragment(s, stores ? 1 : 0, fragment, !stores);

  const bool held_transposed = role == b || (role == accumulator && is_transposed(shape));
  const bool by_columns = (s.take_one({"row", "col"}) == 1) != held_transposed;
  if (by_columns && type.bits < 8) throw Refusal{"this form of it is unknown"};
  s.mode.variant = by_columns ? transposes : 0;
  s.instruction.space = s.take_space();
  s.instruction.writes = stores;
  s.add_address(stores ? 0 : 1);
  if (s.operand_count() > 2) {
    s.add_source(2, word32);
  } else {
    s.add_source_row(s.scopes.row_of({.value = by_columns ? fragment.rows : fragment.columns}));
  }
  s.scopes.reserve_temporaries();
  run_for_whole_warp(s, stores ? store_fragment : load_fragment, {.d = std::move(fragment)});
}

std::span<const Opcode> matrix_move_opcodes() { return opcodes; }

}  // namespace cushrink::emulator
