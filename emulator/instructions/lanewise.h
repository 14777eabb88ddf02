#pragma once

#include <algorithm>
#include <type_traits>

#include "emulator/machine/launch.h"

// Handlers made of a function of one lane's values: `Word f(const Mode&, Word a, Word b, ...)`.
namespace cushrink::emulator {

// What such a function returns if its instruction has two results.
struct TwoWords {
  Word first;
  Word second;
};

class Operands {
 public:
  Operands(const Context& context, const Instruction& instruction)
      : mode_(instruction.mode),
        a_(context.row(instruction.sources[0])),
        b_(context.row(instruction.sources[1])),
        c_(context.row(instruction.sources[2])),
        d_(context.row(instruction.sources[3])) {}

  template <auto Function>
  [[gnu::always_inline]] auto apply(unsigned lane) const {
    using F = decltype(Function);
    if constexpr (std::is_invocable_v<F, Mode, Word>) {
      return Function(mode_, a_[lane]);
    } else if constexpr (std::is_invocable_v<F, Mode, Word, Word>) {
      return Function(mode_, a_[lane], b_[lane]);
    } else if constexpr (std::is_invocable_v<F, Mode, Word, Word, Word>) {
      return Function(mode_, a_[lane], b_[lane], c_[lane]);
    } else {
      return Function(mode_, a_[lane], b_[lane], c_[lane], d_[lane]);
    }
  }

 private:
  const Mode mode_;
  const Word* a_;
  const Word* b_;
  const Word* c_;
  const Word* d_;
};

template <auto Function>
void scalar(Context& context, const Instruction& instruction) {
  const Operands operands(context, instruction);
  Word* const first = context.row(instruction.destinations[0]);
  for (const unsigned lane : LanesOf{context.lanes}) {
    const auto result = operands.apply<Function>(lane);
    if constexpr (std::is_same_v<decltype(result), const TwoWords>) {
      first[lane] = result.first;
      context.row(instruction.destinations[1])[lane] = result.second;
    } else {
      first[lane] = result;
    }
  }
}

// For the common instructions: adds a loop over a full warp that the compiler can vectorise.
template <auto Function>
void vectorised(Context& context, const Instruction& instruction) {
  if (context.lanes != all_lanes) return scalar<Function>(context, instruction);
  const Operands operands(context, instruction);
  PerLane<Word> results;
  for (unsigned lane = 0; lane < warp_size; ++lane) results[lane] = operands.apply<Function>(lane);
  std::ranges::copy(results, context.row(instruction.destinations[0]));
}

// Applies a function to both halves of a register.
template <auto Function, typename... Words>
Word on_halves(const Mode& mode, Words... words) {
  return (Function(mode, words...) & 0xffff) | Function(mode, words >> 16 ...) << 16;
}

}  // namespace cushrink::emulator
