#include "emulator/instructions/shared_tiles.h"

#include "emulator/checker/undefined.h"
#include "emulator/machine/addresses.h"

namespace cushrink::emulator {
namespace {

// A tile is made of pieces that no swizzle splits.
constexpr unsigned piece_bytes = 16;

class Descriptor {
 public:
  explicit Descriptor(Word bits)
      : start_(field(bits, 0)),
        leading_(field(bits, 16)),
        stride_(field(bits, 32)),
        base_(bits >> 49 & 7),
        width_(bits >> 62 == 0 ? piece_bytes : 256 >> (bits >> 62)) {}

  std::size_t piece_of_row(unsigned row, unsigned piece) const {
    return swizzled(row % 8 * width_ + row / 8 * stride_ + piece * (width_ == piece_bytes ? leading_ : piece_bytes));
  }

  std::size_t piece_of_column(unsigned column, unsigned piece) const {
    if (width_ == piece_bytes) return swizzled(column % 8 * width_ + column / 8 * leading_ + piece * stride_);
    const unsigned byte = piece * piece_bytes;
    return swizzled(column % 8 * width_ + column / 8 * stride_ + byte / width_ * leading_ + byte % width_);
  }

 private:
  static unsigned field(Word bits, unsigned shift) { return (bits >> shift & low_bits(14)) * piece_bytes; }

  std::size_t swizzled(unsigned offset) const {
    const unsigned place = start_ + offset;
    return place ^ (place / 128 - base_) % (width_ / piece_bytes) * piece_bytes;
  }

  unsigned start_;
  unsigned leading_;
  unsigned stride_;
  unsigned base_;
  unsigned width_;  // Of the swizzle, in bytes.
};

// A descriptor has no room for the slot of an address, so only the end of all shared memory is known.
void read_piece(const Context& context, std::size_t place, unsigned bits, Element* elements, std::size_t step,
                Time operation) {
  if (place + piece_bytes > context.launch.shared_bytes) {
    context.launch.findings.report(Finding::Kind::out_of_bounds, context.event(first_lane(context.lanes)), {},
                                   [] { return "A matrix descriptor leads outside the block's shared memory."; });
    return;
  }
  Region& shared = context.warp.block->shared;
  if (context.check)
    context.launch.races.access(context, first_lane(context.lanes), {&shared, place, piece_bytes},
                                {.operation = operation});
  for (std::size_t at = place; at < place + piece_bytes; at += 4) {
    const Word word = load_word(shared.data + at, 4);
    Taint taint = context.check ? shared.taint(at, 4) : Taint{};
    if (taint && taint.origin == no_site) taint.origin = context.site();
    for (unsigned shift = 0; shift < 32; shift += bits, elements += step) {
      *elements = {word >> shift & low_bits(bits),
                   {taint.bits >> shift & low_bits(bits), taint.origin, taint.computed}};
    }
  }
}

}  // namespace

Matrix read_shared_tile(const Context& context, Row descriptor, const Fragment& shape, unsigned first_row,
                        bool by_columns, Time operation) {
  require_defined(context, descriptor, "decides an address");
  const Descriptor layout(context.row(descriptor)[first_lane(context.lanes)]);
  const unsigned bits = shape.type.bits;
  const unsigned per_piece = 8 * piece_bytes / bits;
  Matrix matrix(shape.rows, shape.columns);
  for (unsigned row = 0; row < matrix.rows; row += by_columns ? per_piece : 1) {
    for (unsigned column = 0; column < matrix.columns; column += by_columns ? 1 : per_piece) {
      const std::size_t place = by_columns ? layout.piece_of_column(column, (first_row + row) / per_piece)
                                           : layout.piece_of_row(first_row + row, column / per_piece);
      read_piece(context, place, bits, &matrix.at(row, column), by_columns ? matrix.columns : 1, operation);
    }
  }
  return matrix;
}

}  // namespace cushrink::emulator
