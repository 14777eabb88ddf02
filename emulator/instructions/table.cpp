#include "emulator/instructions/table.h"

#include <unordered_map>

namespace cushrink::emulator {
namespace {

struct Decoders {
  decltype(Opcode::decode) usual = nullptr;
  decltype(Opcode::decode) floating = nullptr;
};

std::unordered_map<std::string_view, Decoders> index_families() {
  std::unordered_map<std::string_view, Decoders> table;
  for (const auto family : {integer_opcodes(), bit_opcodes(), packed_opcodes(), comparison_opcodes(),
                            conversion_opcodes(), move_opcodes(), memory_opcodes(), stack_opcodes(), texture_opcodes(),
                            matrix_move_opcodes(), matrix_product_opcodes(), copy_opcodes(), tensor_map_opcodes(),
                            mbarrier_opcodes(), cluster_opcodes(), warp_opcodes(), control_opcodes()}) {
    for (const Opcode& opcode : family) table[opcode.name].usual = opcode.decode;
  }
  for (const Opcode& opcode : floating_opcodes()) table[opcode.name].floating = opcode.decode;
  return table;
}

}  // namespace

void decode(Statement& statement) {
  static const auto table = index_families();
  const auto found = table.find(statement.name());
  if (found == table.end()) throw Refusal{"the instruction is unknown"};
  const auto [usual, floating] = found->second;
  (usual == nullptr || (floating != nullptr && statement.has_float_type()) ? floating : usual)(statement);
  statement.finish();
}

}  // namespace cushrink::emulator
