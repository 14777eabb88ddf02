#include <cfenv>

#include "emulator/instructions/formats.h"
#include "emulator/instructions/lanewise.h"
#include "emulator/instructions/table.h"

namespace cushrink::emulator {
namespace {

// The operations are written once for floats and doubles. Each takes three operands and uses those it needs.
constexpr auto add = [](auto a, auto b, auto) { return a + b; };
constexpr auto subtract = [](auto a, auto b, auto) { return a - b; };
constexpr auto multiply = [](auto a, auto b, auto) { return a * b; };
constexpr auto divide = [](auto a, auto b, auto) { return a / b; };
constexpr auto fuse = [](auto a, auto b, auto c) { return std::fma(a, b, c); };
constexpr auto reciprocal = [](auto a, auto, auto) { return 1 / a; };
constexpr auto root = [](auto a, auto, auto) { return std::sqrt(a); };

template <auto Operation>
Word on_floats(const Mode&, Word a, Word b, Word c) {
  return bits_of(Operation(as_float(a), as_float(b), as_float(c)));
}

constexpr Word quiet_bit = Word{1} << 51;

// Of several NaNs a GPU passes on the second operand's, then the third's. A division prefers the first.
template <auto Operation>
Word on_doubles(const Mode&, Word a, Word b, Word c) {
  const double result = Operation(as_double(a), as_double(b), as_double(c));
  if (!std::isnan(result)) return bits_of(result);
  const bool divides = std::is_same_v<decltype(Operation), std::remove_const_t<decltype(divide)>>;
  for (const Word operand : {divides ? a : b, c, divides ? b : a}) {
    if (std::isnan(as_double(operand))) return operand | quiet_bit;
  }
  return bits_of(result);
}

// With .ftz, a result that only the coarser rounding of subnormal numbers lifts to the least normal one is flushed.
template <auto Operation>
Word finish_arithmetic(const Mode& mode, Word result, Word a, Word b, Word c) {
  const Word magnitude = result & ~sign_bit(mode.type);
  if (mode.flush && flushed(magnitude, mode.type) != 0 && flushed(magnitude - 1, mode.type) == 0) {
    const double exact =
        Operation(value_of(a, mode.type, true), value_of(b, mode.type, true), value_of(c, mode.type, true));
    if ((round_to(mode.type, 2 * exact, mode.rounding) & ~sign_bit(mode.type)) < 2 * magnitude) result -= magnitude;
  }
  return finished(mode, result);
}

template <auto Operation>
Word on_modified_floats(const Mode& mode, Word a, Word b, Word c) {
  const auto in = [&](Word bits) { return mode.flush ? flushed(bits, mode.type) : bits; };
  return finish_arithmetic<Operation>(mode, on_floats<Operation>(mode, in(a), in(b), in(c)), a, b, c);
}

// A double holds the sum or product of two halves exactly, or so nearly that rounding it again does no harm.
template <auto Operation>
Word through_double(const Mode& mode, Word a, Word b, Word c) {
  const auto in = [&](Word bits) { return value_of(bits, mode.type, mode.flush); };
  return finish_arithmetic<Operation>(mode, round_to(mode.type, Operation(in(a), in(b), in(c)), Rounding::nearest), a,
                                      b, c);
}

// A fused result can lie a hair beside a tie. Moving an inexact sum to an odd last bit keeps it on its side.
constexpr auto fuse_to_odd = [](double a, double b, double c) {
  const double product = a * b;
  const double sum = product + c;
  const double error = std::fabs(product) > std::fabs(c) ? (product - sum) + c : (c - sum) + product;
  if (!std::isfinite(sum) || error == 0 || bits_of(sum) % 2 == 1) return sum;
  return std::nextafter(sum, error * HUGE_VAL);
};

// The host rounds as the instruction says while the inner handler runs.
void with_rounding(Context& context, const Instruction& instruction) {
  constexpr int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD, FE_TONEAREST};
  std::fesetround(modes[static_cast<int>(instruction.mode.rounding)]);
  instruction.inner(context, instruction);
  std::fesetround(FE_TONEAREST);
}

template <auto Function>
Handler for_each_element(Type type) {
  return type.pair ? scalar<on_halves<Function, Word, Word, Word>> : scalar<Function>;
}

template <auto Operation, std::size_t SourceCount, auto OnHalves = Operation>
void decode_exact(Statement& s) {
  take_float_modifiers(s);
  const Type type = s.mode.type = s.take_type(true);
  Handler handler = vectorised<on_floats<Operation>>;
  if (s.mode.flush || s.mode.saturate) handler = scalar<on_modified_floats<Operation>>;
  if (type.bits == 64) handler = scalar<on_doubles<Operation>>;
  if (type.bits == 16) handler = for_each_element<through_double<OnHalves>>(type);
  s.instruction.inner = handler;
  s.compute(s.mode.rounding == Rounding::nearest ? handler : with_rounding, SourceCount);
  for (std::size_t i = SourceCount; i < 3; ++i) s.instruction.sources[i] = s.scopes.row_of({});
}

// An approximate instruction gives the correctly rounded result, which is within any error that the ISA allows.
template <double (*Function)(double)>
Word approximate(const Mode& mode, Word a, Word, Word) {
  // With .ftz a double has only its upper word.
  const Word kept = mode.flush && mode.type.bits == 64 ? ~low_bits(32) : ~Word{0};
  const double value = Function(value_of(a & kept, mode.type, mode.flush));
  if (mode.type.bits == 16) return finished(mode, round_to(mode.type, value, Rounding::nearest));
  if (mode.type.bits == 32) return finished(mode, bits_of(static_cast<float>(value)));
  return finished(mode, mode.flush && std::isnan(value) ? canonical_nan(mode.type) : bits_of(value)) & kept;
}

double inverse(double a) { return 1 / a; }
double inverse_root(double a) { return 1 / std::sqrt(a); }

// A GPU computes these from tables that are not documented.
void mark_inexact(Instruction& instruction) {
  instruction.inner = instruction.run;
  instruction.run = [](Context& context, const Instruction& self) {
    context.launch.result.inexact = true;
    self.inner(context, self);
  };
}

template <double (*Function)(double)>
void decode_approximate(Statement& s) {
  s.take("approx");
  s.mode.flush = s.take("ftz");
  s.mode.type = s.take_type(true);
  s.compute(for_each_element<approximate<Function>>(s.mode.type), 1);
  mark_inexact(s.instruction);
}

// It multiplies by a reciprocal that is flushed to zero.
Word divide_approximately(const Mode& mode, Word a, Word b) {
  const float divisor = as_float(b);
  if (std::fabs(divisor) > 0x1p126F) b = bits_of(std::copysign(HUGE_VALF, divisor));
  return on_modified_floats<divide>(mode, a, b, 0);
}

void decode_divide(Statement& s) {
  const auto approximation = s.take_any({"approx", "full"});
  if (approximation == 0) {
    s.mode.flush = s.take("ftz");
    s.compute(scalar<divide_approximately>, 2);
  } else {
    decode_exact<divide, 2>(s);
  }
  if (approximation) mark_inexact(s.instruction);
}

void decode_reciprocal(Statement& s) {
  s.take("approx") ? decode_approximate<inverse>(s) : decode_exact<reciprocal, 1>(s);
}

void decode_root(Statement& s) {
  const bool is_approximate = s.take("approx");
  decode_exact<root, 1>(s);
  if (is_approximate) mark_inexact(s.instruction);
}

template <bool Negate>
Word change_sign(const Mode& mode, Word a, Word, Word) {
  if (std::isnan(value_of(a, mode.type))) return mode.type.bits == 64 ? a | quiet_bit : canonical_nan(mode.type);
  return finished(mode, Negate ? a ^ sign_bit(mode.type) : a & ~sign_bit(mode.type));
}

enum ExtremumFlags : std::uint8_t { keeps_nan = 1, by_magnitude = 2 };

template <bool Greatest>
Word extremum(const Mode& mode, Word a, Word b, Word) {
  const Word signs = mode.variant & by_magnitude ? sign_bit(mode.type) : 0;
  const double x = value_of(a & ~signs, mode.type, mode.flush);
  const double y = value_of(b & ~signs, mode.type, mode.flush);
  if (mode.variant & keeps_nan ? std::isunordered(x, y) : std::isnan(x) && std::isnan(y)) {
    return mode.type.bits == 64 ? b | quiet_bit : canonical_nan(mode.type);
  }
  const bool first_is_less = x == y ? std::signbit(x) : x < y;
  const Word chosen = std::isnan(y) || (!std::isnan(x) && first_is_less != Greatest) ? a : b;
  return finished(mode, (chosen & ~signs) | ((a ^ b) & signs));
}

template <auto Function, std::size_t SourceCount>
void decode_unrounded(Statement& s) {
  s.mode.flush = s.take("ftz");
  if (s.take("NaN")) s.mode.variant |= keeps_nan;
  if (s.take("xorsign") && s.take("abs")) s.mode.variant |= by_magnitude;
  s.mode.type = s.take_type(true);
  s.compute(for_each_element<Function>(s.mode.type), SourceCount);
}

Word copy_sign(const Mode& mode, Word a, Word b) { return (a & sign_bit(mode.type)) | (b & ~sign_bit(mode.type)); }

Word test_class(const Mode& mode, Word a) {
  const double value = value_of(a, mode.type);
  const bool subnormal = value != 0 && value_of(a, mode.type, true) == 0;
  const bool answers[] = {std::isfinite(value),
                          std::isinf(value),
                          !std::isnan(value),
                          std::isnan(value),
                          std::isfinite(value) && !subnormal,
                          subnormal};
  return answers[mode.variant];
}

void decode_test(Statement& s) {
  s.mode.variant = s.take_one({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  s.compute(scalar<test_class>, 1);
}

constexpr Opcode opcodes[] = {
    {"add", decode_exact<add, 2>},
    {"sub", decode_exact<subtract, 2>},
    {"mul", decode_exact<multiply, 2>},
    {"fma", decode_exact<fuse, 3, fuse_to_odd>},
    {"mad", decode_exact<fuse, 3, fuse_to_odd>},
    {"div", decode_divide},
    {"rcp", decode_reciprocal},
    {"sqrt", decode_root},
    {"rsqrt", decode_approximate<inverse_root>},
    {"sin", decode_approximate<::sin>},
    {"cos", decode_approximate<::cos>},
    {"lg2", decode_approximate<::log2>},
    {"ex2", decode_approximate<::exp2>},
    {"tanh", decode_approximate<::tanh>},
    {"neg", decode_unrounded<change_sign<true>, 1>},
    {"abs", decode_unrounded<change_sign<false>, 1>},
    {"min", decode_unrounded<extremum<false>, 2>},
    {"max", decode_unrounded<extremum<true>, 2>},
    {"copysign", [](Statement& s) { s.select(scalar<copy_sign>, 2); }},
    {"testp", decode_test},
};

}  // namespace

std::span<const Opcode> floating_opcodes() { return opcodes; }

}  // namespace cushrink::emulator
