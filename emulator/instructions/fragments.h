#pragma once

#include "emulator/machine/launch.h"
#include "emulator/ptx/statement.h"

// Moves matrices, with what is undefined about them, into and out of a warp's registers.
namespace cushrink::emulator {

struct Element {
  Word bits = 0;
  Taint taint;
};

struct Matrix {
  Matrix(unsigned row_count, unsigned column_count)
      : rows(row_count), columns(column_count), elements(rows * columns) {}

  Element& at(unsigned row, unsigned column) { return elements[row * columns + column]; }
  const Element& at(unsigned row, unsigned column) const { return elements[row * columns + column]; }

  unsigned rows;
  unsigned columns;
  std::vector<Element> elements;
};

// Some bits of a register.
struct Field {
  Row row = no_row;
  unsigned shift = 0;
  unsigned bits = 0;
};

Element read_field(const Context& context, Field field, unsigned lane);
// Write a register's fields from the lowest up: the one at bit 0 clears the others.
void write_field(const Context& context, Field field, unsigned lane, const Element& cell);

// Where the n-th element of every lane lies.
class ElementPlace {
 public:
  ElementPlace(const Fragment& fragment, unsigned element);

  unsigned row(unsigned lane) const { return row_ + lane / 4; }
  unsigned column(unsigned lane) const { return column_ + lane % 4 * per_lane_; }

  Field field;

 private:
  unsigned row_;
  unsigned column_;
  unsigned per_lane_;
};

Matrix read_fragment(const Context& context, const Fragment& fragment);
void write_fragment(const Context& context, const Fragment& fragment, const Matrix& matrix);

struct Shape {
  unsigned m = 0;
  unsigned n = 0;
  unsigned k = 0;
};

// Takes a modifier such as .m16n8k16.
Shape take_shape(Statement& statement);

// A product with its layouts, but no registers yet. A tensor core's rows come in sixteens, so of a shape with more
// columns than rows it computes the transpose: `is_transposed` says so, and A and B have then changed places.
Product lay_out_product(Shape shape, Type a, Type b, Type c, Type d);
inline bool is_transposed(Shape shape) { return shape.m == 8 && shape.n > 8; }

// Gives the fragment the registers of an operand, which must be enough for it.
void fill_fragment(Statement& statement, std::size_t operand, Fragment& fragment, bool is_written);

// Makes the instruction wait for the whole warp, and then run `handler` once. Call it after adding the sources.
void run_for_whole_warp(Statement& statement, Handler handler, Product operands);

inline const Product& operands_of(const Context& context, const Instruction& instruction) {
  return context.frame.body->products[instruction.target];
}

}  // namespace cushrink::emulator
