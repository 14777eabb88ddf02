#include "emulator/instructions/fragments.h"

#include <algorithm>
#include <charconv>

#include "emulator/checker/undefined.h"

namespace cushrink::emulator {
namespace {

// Lanes that arrived on different paths are served with the first of them.
void once_for_warp(Context& context, const Instruction& instruction) {
  const Lanes lanes = context.warp.exchanging;
  if (!has_lane(context.lanes, first_lane(lanes))) return;
  if (lanes != all_lanes && context.check) {
    context.launch.findings.report(Finding::Kind::barrier_divergence, context.event(first_lane(lanes)), {}, [] {
      return "A matrix operation needs all 32 lanes of a warp, and some are missing.";
    });
  }
  context.lanes = lanes;
  instruction.inner(context, instruction);
  // No lane goes on before the others have made their accesses.
  if (context.check) context.launch.races.meet_in_warp(context.warp, lanes);
}

unsigned take_extent(std::string_view& text, char letter) {
  unsigned extent = 0;
  if (!text.starts_with(letter)) return 0;
  text.remove_prefix(std::from_chars(text.data() + 1, text.data() + text.size(), extent).ptr - text.data());
  if (extent == 0 || extent > 256) throw Refusal{"its shape is unknown"};
  return extent;
}

Fragment factor(Type type, unsigned rows, unsigned columns, unsigned band) {
  Fragment fragment{type, rows, columns, std::min(rows, band)};
  fragment.per_lane = fragment.per_register();
  return fragment;
}

}  // namespace

Element read_field(const Context& context, Field field, unsigned lane) {
  Element cell{context.row(field.row)[lane] >> field.shift & low_bits(field.bits)};
  if (!context.check || !has_lane(context.registers->undefined(field.row), lane)) return cell;
  cell.taint = read_taint(context, field.row, lane);
  cell.taint.bits = cell.taint.bits >> field.shift & low_bits(field.bits);
  return cell;
}

void write_field(const Context& context, Field field, unsigned lane, const Element& cell) {
  Word& word = context.row(field.row)[lane];
  word = (field.shift == 0 ? 0 : word) | (cell.bits & low_bits(field.bits)) << field.shift;
  if (!context.check) return;
  if (field.shift == 0) context.registers->define(field.row, lane_bit(lane));
  if (!cell.taint) return;
  Taint taint = context.registers->taint(field.row, lane);
  taint.add({(cell.taint.bits & low_bits(field.bits)) << field.shift, cell.taint.origin, cell.taint.computed});
  write_taint(context, field.row, lane, taint);
}

ElementPlace::ElementPlace(const Fragment& fragment, unsigned element)
    : field{fragment.registers[element / fragment.per_register()],
            element % fragment.per_register() * fragment.type.bits, fragment.type.bits},
      per_lane_(fragment.per_lane) {
  const unsigned tile = element % fragment.lane_elements() / per_lane_;
  const unsigned down = fragment.band / 8;
  const unsigned across = fragment.columns / (4 * per_lane_);
  row_ = tile / (down * across) * fragment.band + tile % down * 8;
  column_ = tile / down % across * 4 * per_lane_ + element % per_lane_;
}

Matrix read_fragment(const Context& context, const Fragment& fragment) {
  Matrix matrix(fragment.rows, fragment.columns);
  for (unsigned element = 0; element < fragment.lane_elements(); ++element) {
    const ElementPlace place(fragment, element);
    for (const unsigned lane : LanesOf{context.lanes}) {
      matrix.at(place.row(lane), place.column(lane)) = read_field(context, place.field, lane);
    }
  }
  return matrix;
}

void write_fragment(const Context& context, const Fragment& fragment, const Matrix& matrix) {
  for (unsigned element = 0; element < fragment.lane_elements(); ++element) {
    const ElementPlace place(fragment, element);
    for (const unsigned lane : LanesOf{context.lanes}) {
      write_field(context, place.field, lane, matrix.at(place.row(lane), place.column(lane)));
    }
  }
}

Shape take_shape(Statement& statement) {
  std::string_view text = statement.take_starting_with("m");
  const Shape shape{take_extent(text, 'm'), take_extent(text, 'n'), take_extent(text, 'k')};
  if (!text.empty() || shape.n == 0 || !std::has_single_bit(shape.m) || shape.m < 8 || shape.n % 8 != 0) {
    throw Refusal{"its shape is unknown"};
  }
  return shape;
}

Product lay_out_product(Shape shape, Type a, Type b, Type c, Type d) {
  if (is_transposed(shape)) return lay_out_product({shape.n, shape.m, shape.k}, b, a, c, d);
  const unsigned band = std::min(shape.m, 16U);
  return {.a = factor(a, shape.m, shape.k, band),
          .b = factor(b, shape.n, shape.k, 8),
          .c = {c, shape.m, shape.n, band, 2},
          .d = {d, shape.m, shape.n, band, 2}};
}

void fill_fragment(Statement& statement, std::size_t operand, Fragment& fragment, bool is_written) {
  fragment.registers = is_written ? statement.destination_rows(operand) : statement.source_rows(operand, fragment.type);
  if (fragment.columns == 0 || fragment.columns % (4 * fragment.per_lane) != 0 || fragment.rows % fragment.band != 0 ||
      fragment.registers.size() * fragment.per_register() < fragment.lane_elements()) {
    throw Refusal{"its operands do not match a shape that the emulator knows"};
  }
}

void run_for_whole_warp(Statement& statement, Handler handler, Product operands) {
  statement.take("sync");
  statement.take("aligned");
  statement.add_source_row(statement.scopes.row_of({.value = all_lanes}));
  Instruction& instruction = statement.instruction;
  instruction.flow = Flow::collective;
  instruction.run = once_for_warp;
  instruction.inner = handler;
  instruction.target = statement.body.products.size();
  statement.body.products.push_back(std::move(operands));
}

}  // namespace cushrink::emulator
