#include "oracle/diagnosis/doubts.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "emulator/ptx/listing.h"
#include "support/text.h"

namespace cushrink::diagnosis {
namespace {

constexpr const char* reduce_first = "Reduce the program: the reproducer may show more.";

bool mentions(const emulator::Operand& operand, const std::function<bool(std::string_view)>& is_meant) {
  return is_meant(operand.name) ||
         std::ranges::any_of(operand.items, [&](const emulator::Operand& item) { return mentions(item, is_meant); });
}

bool is_of_the_moment(std::string_view name) {
  return name.starts_with("%clock") || name.starts_with("%globaltimer") || name == "%smid" || name == "%warpid";
}

bool is_float_sum(const emulator::ListedStatement& atomic) {
  return atomic.has("add") && contains_any(atomic.word, {".f", ".bf"});
}

bool has_used_result(const emulator::ListedStatement& atomic, const emulator::ListedFunction& function) {
  if (atomic.operands.empty()) return false;
  const auto is_result = [&](std::string_view name) {
    return !name.empty() && mentions(atomic.operands.front(), [&](std::string_view own) { return own == name; });
  };
  return std::ranges::any_of(function.body, [&](const emulator::ListedStatement& other) {
    return &other != &atomic && other.kind == atomic.kind &&
           std::ranges::any_of(other.operands, [&](auto& operand) { return mentions(operand, is_result); });
  });
}

// An instruction or a register whose value depends on the order in which threads run, or on the time.
std::optional<std::string> order_dependence(const std::string& ptx) {
  for (const emulator::ListedFunction& function : emulator::list_ptx(ptx).functions) {
    for (const emulator::ListedStatement& statement : function.body) {
      if (statement.kind != emulator::ListedStatement::Kind::instruction) continue;
      for (const emulator::Operand& operand : statement.operands) {
        if (is_of_the_moment(operand.name)) return std::string(operand.name);
      }
      const std::string_view name = statement.name();
      if (name == "activemask" || ((name == "atom" || name == "red") && is_float_sum(statement)) ||
          (name == "atom" && has_used_result(statement, function))) {
        return std::string(statement.word);
      }
    }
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
