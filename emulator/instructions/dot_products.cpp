#include "emulator/instructions/dot_products.h"

#include <algorithm>
#include <cfenv>
#include <span>

#include "emulator/instructions/formats.h"

namespace cushrink::emulator {
namespace {

using Elements = std::span<const Element>;

constexpr Type half{Type::Kind::ieee, 16};
constexpr Type single{Type::Kind::ieee, 32};

Elements row_of(const Matrix& matrix, unsigned row) { return {&matrix.at(row, 0), matrix.columns}; }

Word integer_sum(const Product& product, const Mode& mode, Elements a, Elements b, Word c) {
  std::int64_t sum = sign_extend(c, 32);
  for (std::size_t k = 0; k < a.size(); ++k) {
    sum += static_cast<std::int64_t>(product.method == Product::Method::count_xor
                                         ? a[k].bits ^ b[k].bits
                                         : extend(a[k].bits, product.a.type) * extend(b[k].bits, product.b.type));
  }
  return mode.saturate ? std::clamp<std::int64_t>(sum, INT32_MIN, INT32_MAX) : sum;
}

Word double_sum(const Mode& mode, Elements a, Elements b, Word c) {
  constexpr int directions[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  std::fesetround(directions[static_cast<int>(mode.rounding)]);
  volatile double sum = as_double(c);  // Keeps the arithmetic between the two changes of direction.
  for (std::size_t k = 0; k < a.size(); ++k) {
    const std::array operands{b[k].bits, bits_of(double{sum}), a[k].bits};
    const auto nan = std::ranges::find_if(operands, [](Word bits) { return std::isnan(as_double(bits)); });
    sum = nan != operands.end() ? as_double(*nan | Word{1} << 51)
                                : std::fma(as_double(a[k].bits), as_double(b[k].bits), sum);
  }
  std::fesetround(FE_TONEAREST);
  return bits_of(double{sum});
}

// A number with the exponent that its format gives it, which for a subnormal one is that of the smallest normal one.
struct Term {
  double value = 0;
  int exponent = 0;
};

// A product's exponent is the sum of its factors', so these two stay beyond all others.
constexpr int zero_exponent = -1000;
constexpr int infinite_exponent = 4000;
constexpr int lowest_sum_exponent = -133;

Term term_of(double value, Type type) {
  const int exponent = static_cast<int>(bits_of(value) >> 52 & 0x7ff) - 1023;
  if (value == 0) return {value, zero_exponent};
  return {value, std::isfinite(value) ? std::max(exponent, lowest_exponent_of(type)) : infinite_exponent};
}

// Through halves, each lane's first two elements are multiplied before its other two.
std::vector<Term> terms_of(const Matrix& matrix, Type type, bool through_halves) {
  const Word kept = type.kind == Type::Kind::tensor_float ? ~low_bits(13) : ~Word{0};
  std::vector<Term> terms(matrix.elements.size());
  for (unsigned row = 0; row < matrix.rows; ++row) {
    for (unsigned k = 0; k < matrix.columns; ++k) {
      const unsigned place = through_halves ? k / 2 % 2 * matrix.columns / 2 + k / 4 * 2 + k % 2 : k;
      terms[row * matrix.columns + place] =
          term_of(value_of(matrix.at(row, k).bits & kept, type), through_halves ? half : type);
    }
  }
  return terms;
}

double power_of_two(int exponent) { return as_double(static_cast<Word>(exponent + 1023) << 52); }

// A half is rounded to the nearest. A float is cut, to no more bits than the terms had.
double rounded_sum(double sum, Type type, int kept_bits) {
  if (type.bits == 16) return value_of(round_to(type, sum, Rounding::nearest), type);
  if (std::fabs(sum) >= 0x1p128) return sum * HUGE_VAL;
  if (std::fabs(sum) < 0x1p-126) return std::trunc(sum * 0x1p149) * 0x1p-149;
  return as_double(bits_of(sum) & ~low_bits(52 - std::min(kept_bits, 23)));
}

double aligned_sum(const Product& product, const Term* a, const Term* b, Term c, Type type) {
  int exponent = std::max(c.exponent, lowest_sum_exponent);
  for (unsigned k = 0; k < product.step; ++k) exponent = std::max(exponent, a[k].exponent + b[k].exponent);
  if (exponent > infinite_exponent / 2) {
    for (unsigned k = 0; k < product.step; ++k) c.value += a[k].value * b[k].value;
    return c.value;
  }
  const double scale = power_of_two(product.kept_bits - exponent);
  auto sum = static_cast<std::int64_t>(c.value * scale);
  for (unsigned k = 0; k < product.step; ++k) sum += static_cast<std::int64_t>(a[k].value * b[k].value * scale);
  // Adding zero takes the sign from a result that is too small.
  return rounded_sum(static_cast<double>(sum) / scale, type, product.kept_bits) + 0.0;
}

Word float_sum(const Product& product, const Term* a, const Term* b, Word c) {
  const Type type = product.c.type.bits == 16 ? product.d.type : single;
  const bool adds_last = product.method == Product::Method::through_halves;
  double sum = adds_last ? 0 : value_of(c, product.c.type);
  for (unsigned k = 0; k < product.a.columns; k += product.step) {
    sum = aligned_sum(product, a + k, b + k, term_of(sum, type), type);
  }
  if (adds_last) sum += value_of(c, product.c.type);
  return product.d.type.bits == 32 ? bits_of(static_cast<float>(sum)) : round_to(half, sum, Rounding::nearest);
}

void accumulate_floats(const Product& product, const Matrix& a, const Matrix& b, Matrix& c) {
  const bool through_halves = product.method == Product::Method::through_halves;
  std::vector<Term> left = terms_of(a, product.a.type, through_halves);
  const std::vector<Term> right = terms_of(b, product.b.type, through_halves);
  for (Term& term : left) term.value *= product.negated ? -1 : 1;
  for (unsigned m = 0; m < c.rows; ++m) {
    for (unsigned n = 0; n < c.columns; ++n) {
      c.at(m, n).bits = float_sum(product, &left[m * a.columns], &right[n * b.columns], c.at(m, n).bits);
    }
  }
}

std::vector<Taint> row_taints(const Matrix& matrix) {
  std::vector<Taint> taints(matrix.rows);
  for (unsigned row = 0; row < matrix.rows; ++row) {
    for (const Element& cell : row_of(matrix, row)) taints[row].add(cell.taint);
  }
  return taints;
}

void spread_taints(const Matrix& a, const Matrix& b, Matrix& c) {
  const std::vector<Taint> left = row_taints(a);
  const std::vector<Taint> right = row_taints(b);
  for (unsigned m = 0; m < c.rows; ++m) {
    for (unsigned n = 0; n < c.columns; ++n) {
      Taint taint;
      for (const Taint& part : {c.at(m, n).taint, left[m], right[n]}) taint.add(part);
      if (taint) c.at(m, n).taint = {~Word{0}, taint.origin, true};
    }
  }
}

}  // namespace

void accumulate(const Product& product, const Mode& mode, const Matrix& a, const Matrix& b, Matrix& c) {
  spread_taints(a, b, c);
  if (product.step != 0) return accumulate_floats(product, a, b, c);
  for (unsigned m = 0; m < c.rows; ++m) {
    for (unsigned n = 0; n < c.columns; ++n) {
      Word& sum = c.at(m, n).bits;
      sum = product.method == Product::Method::doubles ? double_sum(mode, row_of(a, m), row_of(b, n), sum)
                                                       : integer_sum(product, mode, row_of(a, m), row_of(b, n), sum);
    }
  }
}

}  // namespace cushrink::emulator
