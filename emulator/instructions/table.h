#pragma once

#include <span>
#include <string_view>

#include "emulator/ptx/statement.h"

namespace cushrink::emulator {

// Builds the statement's instruction, or throws Refusal.
void decode(Statement& statement);

struct Opcode {
  std::string_view name;
  void (*decode)(Statement&);
};

// The families. A name may be in the floating-point family and in one other: the statement's type decides.
std::span<const Opcode> integer_opcodes();
std::span<const Opcode> bit_opcodes();
std::span<const Opcode> packed_opcodes();
std::span<const Opcode> floating_opcodes();
std::span<const Opcode> comparison_opcodes();
std::span<const Opcode> conversion_opcodes();
std::span<const Opcode> move_opcodes();
std::span<const Opcode> memory_opcodes();
std::span<const Opcode> stack_opcodes();
std::span<const Opcode> texture_opcodes();
std::span<const Opcode> matrix_move_opcodes();
std::span<const Opcode> matrix_product_opcodes();
std::span<const Opcode> copy_opcodes();
std::span<const Opcode> tensor_map_opcodes();
std::span<const Opcode> mbarrier_opcodes();
std::span<const Opcode> cluster_opcodes();
std::span<const Opcode> warp_opcodes();
std::span<const Opcode> control_opcodes();

}  // namespace cushrink::emulator
