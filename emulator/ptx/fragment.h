#pragma once

#include <vector>

#include "emulator/ptx/instruction.h"

namespace cushrink::emulator {

// A matrix that is spread over the registers of a warp.
//
// It is cut into tiles of 8 rows. Four lanes share a row of a tile, and each holds `per_lane` neighbours. The tiles go
// down a band of rows, then across, then on to the next band. Registers beyond the last tile repeat the first ones.
struct Fragment {
  Type type;  // Of one element.
  unsigned rows = 0;
  unsigned columns = 0;
  unsigned band = 0;
  unsigned per_lane = 0;
  std::vector<Row> registers;  // None if the matrix is in shared memory.

  unsigned per_register() const { return type.bits < 32 ? 32 / type.bits : 1; }
  unsigned lane_elements() const { return rows * columns / warp_size; }
};

// The operands of D = A * B + C, for one warp. B is held transposed, so a row of A meets a row of B.
struct Product {
  enum class Method : std::uint8_t {
    integers,
    count_and,
    count_xor,
    doubles,         // A chain of fused multiplications and additions.
    aligned,         // Sums of `step` products, each cut to `kept_bits` below the largest one's exponent.
    through_halves,  // What ptxas makes of 8-bit floats where the GPU has no instruction for them.
  };

  Fragment a;
  Fragment b;
  Fragment c;
  Fragment d;
  Method method = Method::integers;
  unsigned step = 0;
  int kept_bits = 0;
  bool negated = false;  // It computes C - A * B.
  // Of a matrix in shared memory: its neighbours there are those of a column.
  bool a_by_columns = false;
  bool b_by_columns = false;
};

}  // namespace cushrink::emulator
