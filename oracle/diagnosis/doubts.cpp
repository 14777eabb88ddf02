#include "oracle/diagnosis/doubts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <sstream>
#include <vector>

#include "support/text.h"

namespace cushrink::diagnosis {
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

bool is_address(const Node* node) {
  while (node && node->is({Kind::parentheses, Kind::cast})) node = node->child(Role::operand);
  if (!node) return false;
  if (node->is(Kind::unary) && node->name == "&")
    return node->child(Role::operand)->without_parentheses().is(Kind::reference);
  return node->type.kind == Type::Kind::array;
}

const char* what_is_unspecified(const Node& node) {
  const Node* operand = node.child(Role::operand);
  if (node.is(Kind::cast) && node.type.is_integer() && operand &&
      (operand->type.kind == Type::Kind::pointer || operand->type.kind == Type::Kind::array)) {
    return "takes an address for a number";
  }
  if (node.is(Kind::binary) && is_address(node.child(Role::left)) && is_address(node.child(Role::right)))
    return "compares the addresses of two objects";
  if (node.is(Kind::call) &&
      contains_any(node.name, {"__builtin_constant_p", "_object_size", "__isLocal", "__isConstant"}))
    return "asks what the optimiser knows";
  if (node.is(Kind::call) && contains_any(node.name, {"float_as_", "double_as_", "bit_cast"}))
    return "looks at the bits of a floating-point number, whose last place and whose NaNs are not fixed";
  return nullptr;
}

}  // namespace

std::optional<Doubt> unspecified_in(const Syntax& syntax) {
  for (const Node& node : syntax.nodes()) {
    if (const char* what = node.flags.on_device ? what_is_unspecified(node) : nullptr) {
      return Doubt{fmt::format("the kernel {} at {}, and builds may differ in that.", what,
                               describe(syntax.source().origin_at(node.range.begin))),
                   reduce_first};
    }
  }
  return {};
}

std::optional<Doubt> reason_to_doubt(const Fault& fault, const Divergence& original, const std::string& ptx) {
  const Divergence& symptom = fault.symptom;
  const bool on_gpu = fault.contrast == Contrast::builds_on_gpu;
  for (const auto& [cure, result] : fault.trials) {
    if (result == CureResult::inconclusive)
      return Doubt{fmt::format("it could not be built or run {}.", label(cure)), "Try that change by hand."};
  }
  if (!fault.checked) {
    return Doubt{"the checker could not see the whole launch, so the kernel may have a fault of its own.",
                 reduce_first};
  }
  if (const auto found = std::ranges::find(fault.findings, false, &Finding::is_harmless); found != fault.findings.end())
    return Doubt{fmt::format("the checker reports {}.", describe(*found)), "Remove that finding first."};
  // What C++ leaves undefined is settled by the time of the PTX, so it cannot excuse ptxas.
  if (!on_gpu && !fault.sanitized)
    return Doubt{"the kernel could not be checked for overflows and shifts.", reduce_first};
  if (symptom.rate < 1) return Doubt{"the builds differ only in some runs, which points to a race.", reduce_first};
  if (symptom.kind == Divergence::Kind::hang && symptom.failing == Side::debug) {
    return Doubt{"only the debug build hangs, and the optimiser may delete an endless loop that has no effect.",
                 "Look for a loop that never ends."};
  }
  if (const auto word = order_dependence(ptx))
    return Doubt{"the kernel uses " + *word + ", whose result may depend on when each thread runs.", reduce_first};
  if (symptom.only_rounding || original.only_rounding) {
    return Doubt{"the results differ only by rounding, and the compiler may fold a function with other precision.",
                 "Use --tolerance to look for a larger difference."};
  }
  if (!fault.witnessed || (on_gpu && !fault.ptx_agrees)) {
    return Doubt{
        fmt::format("{} does not say which of the two results is right.", on_gpu ? "the emulator" : "Clang's build"),
        reduce_first};
  }
  return {};
}

}  // namespace cushrink::diagnosis
