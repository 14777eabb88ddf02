#include "emulator/checker/undefined.h"
#include "emulator/instructions/dot_products.h"
#include "emulator/instructions/matrix_moves.h"
#include "emulator/instructions/shared_tiles.h"
#include "emulator/instructions/table.h"
#include "emulator/machine/product_groups.h"

namespace cushrink::emulator {
namespace {

using Method = Product::Method;

constexpr Type half{Type::Kind::ieee, 16};

// Each generation of tensor cores rounds in its own way, and each ptxas may expand 8-bit floats in its own.
void note_exactness(const Context& context, const Product& product) {
  const bool on_hopper = context.launch.code.target.starts_with("sm_90");
  if (product.method == Method::through_halves || (product.method == Method::aligned && !on_hopper)) {
    context.launch.result.inexact = true;
  }
}

void finish_product(const Context& context, const Instruction& instruction, const Matrix& a, const Matrix& b,
                    Matrix c) {
  const Product& product = operands_of(context, instruction);
  note_exactness(context, product);
  accumulate(product, instruction.mode, a, b, c);
  write_fragment(context, product.d, c);
}

void multiply(Context& context, const Instruction& instruction) {
  const Product& product = operands_of(context, instruction);
  finish_product(context, instruction, read_fragment(context, product.a), read_fragment(context, product.b),
                 read_fragment(context, product.c));
}

// The sources are the flag that keeps C, the descriptor of B, and that of A unless A is in registers.
void multiply_in_warpgroup(Context& context, const Instruction& instruction) {
  const Product& product = operands_of(context, instruction);
  require_defined(context, instruction.sources[0], "decides whether a product is accumulated");
  const bool keeps = (context.row(instruction.sources[0])[first_lane(context.lanes)] & 1) != instruction.mode.negate;
  const unsigned first_row = context.warp.index % warpgroup_warps * product.a.rows;
  const Time operation = begin_product(context, product.d.registers);
  const Matrix a = product.a.registers.empty() ? read_shared_tile(context, instruction.sources[2], product.a, first_row,
                                                                  product.a_by_columns, operation)
                                               : read_fragment(context, product.a);
  const Matrix b = read_shared_tile(context, instruction.sources[1], product.b, 0, product.b_by_columns, operation);
  finish_product(context, instruction, a, b,
                 keeps ? read_fragment(context, product.d) : Matrix(product.d.rows, product.d.columns));
}

void take_method(Statement& s, Product& product) {
  const Type type = product.a.type;
  const unsigned sum_bits = type.bits == 64 ? 64 : type.is_float() && product.d.type.bits == 16 ? 16 : 32;
  if (product.b.type.bits != type.bits || product.d.type.bits != sum_bits || product.c.type.bits < 16) {
    throw Refusal{"its types are unknown"};
  }
  s.mode.saturate = !type.is_float() && s.take("satfinite");
  if (type.bits == 1) {
    s.take_one({"popc"});
    product.method = s.take_one({"and", "xor"}) == 0 ? Method::count_and : Method::count_xor;
  } else if (type.bits == 64) {
    s.mode.rounding = static_cast<Rounding>(s.take_any({"rn", "rz", "rm", "rp"}).value_or(0));
    product.method = Method::doubles;
  } else if (type.is_float()) {
    product.method = Method::aligned;
    product.step = product.a.columns;
    product.kept_bits = 25;
  }
}

void take_registers(Statement& s, Product& product, Shape shape) {
  fill_fragment(s, 0, product.d, true);
  fill_fragment(s, is_transposed(shape) ? 2 : 1, product.a, false);
  fill_fragment(s, is_transposed(shape) ? 1 : 2, product.b, false);
  fill_fragment(s, 3, product.c, false);
}

void decode_mma(Statement& s) {
  if (s.take_any({"sp", "sp::ordered_metadata"})) throw Refusal{"sparse products are not emulated"};
  const Shape shape = take_shape(s);
  s.take_one({"row"});
  s.take_one({"col"});
  const std::array types{s.take_type(), s.take_type(), s.take_type(), s.take_type()};
  Product product = lay_out_product(shape, types[1], types[2], types[3], types[0]);
  take_registers(s, product, shape);
  take_method(s, product);
  if (product.method == Method::aligned && product.a.type.bits == 8) {
    product.method = Method::through_halves;
    product.step /= 2;
  }
  run_for_whole_warp(s, multiply, std::move(product));
}

// The layouts in memory were dealt with when the fragments were loaded. Factors that are halves have no type.
void decode_wmma(Statement& s) {
  if (const unsigned action = s.take_one({"load", "store", "mma"}); action != 2) {
    return decode_fragment_transfer(s, action == 1);
  }
  const Shape shape = take_shape(s);
  for (int factor = 0; factor < 2; ++factor) s.take_one({"row", "col"});
  const Type d = s.take_type();
  const Type second = s.take_type();
  const bool of_halves = second.kind == Type::Kind::ieee && second.bits < 64;
  const Type b = of_halves ? half : s.take_type();
  const Type c = of_halves ? second : s.take_type();
  Product product = lay_out_product(shape, of_halves ? half : second, b, c, d);
  take_registers(s, product, shape);
  take_method(s, product);
  if (b.kind == Type::Kind::tensor_float) product.step /= 2;
  run_for_whole_warp(s, multiply, std::move(product));
}

// Floats are followed by the signs of A and B, and 16-bit ones by a flag for each factor that is in shared memory.
void take_signs_and_orders(const Statement& s, Product& product) {
  if (!product.a.type.is_float()) return;
  product.negated = s.operand(4).literal.bits != s.operand(5).literal.bits;
  if (product.a.type.bits != 16) return;
  const bool a_is_shared = product.a.registers.empty();
  product.a_by_columns = a_is_shared && s.operand(6).literal.bits != 0;
  product.b_by_columns = s.operand(a_is_shared ? 7 : 6).literal.bits != 0;
}

void decode_warpgroup_product(Statement& s) {
  if (s.take("sp")) throw Refusal{"sparse products are not emulated"};
  const Shape shape = take_shape(s);
  const std::array types{s.take_type(), s.take_type(), s.take_type()};
  if (shape.m != 64 || shape.k * types[1].bits != 256) throw Refusal{"its shape is unknown"};
  Product product =
      lay_out_product({shape.m / warpgroup_warps, shape.n, shape.k}, types[1], types[2], types[0], types[0]);
  take_method(s, product);
  if (product.a.type.bits == 8) product.kept_bits = 13;
  fill_fragment(s, 0, product.d, true);
  s.add_source(3, {.bits = 1});
  s.add_source(2, {.bits = 64});
  if (s.operand(1).kind == Operand::Kind::group) {
    fill_fragment(s, 1, product.a, false);
  } else {
    s.add_source(1, {.bits = 64});
  }
  take_signs_and_orders(s, product);
  run_for_whole_warp(s, multiply_in_warpgroup, std::move(product));
}

void decode_wgmma(Statement& s) {
  if (s.take("mma_async")) return decode_warpgroup_product(s);
  if (s.take("commit_group")) return run_for_whole_warp(s, commit_products, {});
  if (s.take("fence")) return run_for_whole_warp(s, [](Context&, const Instruction&) {}, {});
  s.take_one({"wait_group"});
  s.take("sync");
  s.take("aligned");
  s.instruction.run = wait_for_products;
  s.instruction.target = s.operand(0).literal.bits;
}

constexpr Opcode opcodes[] = {
    {"mma", decode_mma},
    {"wmma", decode_wmma},
    {"wgmma", decode_wgmma},
    {"tcgen05", [](Statement&) { throw Refusal{"Blackwell's tensor memory is not emulated"}; }},
};

}  // namespace

std::span<const Opcode> matrix_product_opcodes() { return opcodes; }

}  // namespace cushrink::emulator
