#include "oracle/diagnosis/doubts.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <sstream>
#include <vector>

namespace cushrink::cause {
namespace {

constexpr const char* reduce_first = "Reduce the program: the reproducer may show more.";

std::vector<std::string> words_of(std::string text) {
  std::ranges::replace_if(
      text, [](char letter) { return std::string_view(",;[]+").find(letter) != std::string::npos; }, ' ');
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

bool is_float_sum(std::string_view opcode) {
  return opcode.find(".add.") != std::string::npos &&
         (opcode.find(".f") != std::string::npos || opcode.find(".bf") != std::string::npos);
}

// An instruction or a register whose value depends on the order in which threads run, or on the time.
std::optional<std::string> order_dependence(const std::string& ptx) {
  const std::vector<std::string> words = words_of(ptx);
  for (auto word = words.begin(); word != words.end(); ++word) {
    for (const char* start : {"%clock", "%globaltimer", "%smid", "%warpid", "activemask"}) {
      if (word->starts_with(start)) return *word;
    }
    const bool is_atomic = word->starts_with("atom.") && word + 1 != words.end();
    if ((is_atomic || word->starts_with("red.")) && is_float_sum(*word)) return *word;
    if (!is_atomic) continue;
    // Registers are numbered anew where the next function declares its own.
    const auto end = std::find_if(word, words.end(), [](auto& next) { return next == ".entry" || next == ".func"; });
    if (std::find(word + 2, end, word[1]) != end) return *word;
  }
  return {};
}

// The outputs differ, and only in the last digits of numbers with a fraction.
bool differ_by_rounding(const std::string& one, const std::string& other) {
  const std::vector<std::string> left = words_of(one);
  const std::vector<std::string> right = words_of(other);
  return left != right && std::ranges::equal(left, right, [](const std::string& a, const std::string& b) {
           const double x = std::strtod(a.c_str(), nullptr);
           const double y = std::strtod(b.c_str(), nullptr);
           return a == b || (a.find('.') != std::string::npos && x != y && std::abs(x - y) <= 1e-4 * std::abs(x));
         });
}

}  // namespace

std::optional<Doubt> reason_to_doubt(const Examination& examination, bool is_well_defined) {
  const Divergence& divergence = examination.divergence;
  if (!examination.checked) {
    return Doubt{"the checker could not see the whole run, so the program may have a fault of its own.", reduce_first};
  }
  if (!is_well_defined) return Doubt{"the program could not be checked for overflows and shifts.", reduce_first};
  if (divergence.rate < 1) return Doubt{"the builds differ only in some runs, which points to a race.", reduce_first};
  if (divergence.kind == Divergence::Kind::hang && divergence.failing == Side::debug) {
    return Doubt{"only the debug build hangs, and the optimiser may delete an endless loop that has no effect.",
                 "Look for a loop that never ends."};
  }
  if (const auto word = order_dependence(examination.release.ptx)) {
    return Doubt{"the program uses " + *word + ", whose result may depend on when each thread runs.", reduce_first};
  }
  if (differ_by_rounding(examination.debug.output, examination.release.output)) {
    return Doubt{"the outputs differ only by rounding, and the compiler may fold a function with other precision.",
                 "Use --tolerance to look for a larger difference."};
  }
  return {};
}

}  // namespace cushrink::cause
