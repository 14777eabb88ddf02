#include "emulator/checker/sanitizer.h"

#include "emulator/machine/externals.h"

namespace cushrink::emulator {
namespace {

// A handler's first argument points to a source location, followed by pointers to descriptions of the operands' types.
// The operands follow as arguments.
class Check {
 public:
  Check(const Caller& caller, std::span<const Word> arguments) : caller_(caller), arguments_(arguments) {}

  Location location() const {
    return {read_string(caller_, read_value(caller_, arguments_[0], 8)),
            static_cast<int>(read_value(caller_, arguments_[0] + 8, 4)),
            static_cast<int>(read_value(caller_, arguments_[0] + 12, 4))};
  }
  std::string type_name(unsigned type) const { return read_string(caller_, description(type) + 4); }
  unsigned bits(unsigned type) const { return 1U << (information(type) >> 1 & 7); }

  std::string value(unsigned operand, unsigned type) const {
    if (bits(type) > 64 || operand + 1 >= arguments_.size()) return "a wide value";
    const Word word = arguments_[operand + 1];
    return information(type) % 2 == 1 ? std::to_string(sign_extend(word, bits(type))) : std::to_string(word);
  }

 private:
  Address description(unsigned type) const { return read_value(caller_, arguments_[0] + 16 + 8 * type, 8); }
  // Twice the logarithm of the width, plus one if the type is signed.
  Word information(unsigned type) const { return read_value(caller_, description(type) + 2, 1); }

  const Caller& caller_;
  std::span<const Word> arguments_;
};

using enum Finding::Kind;
using Verdict = std::pair<Finding::Kind, std::string>;

Verdict overflow(const Check& check, const std::string& expression) {
  return {signed_overflow, "The result of " + expression + " does not fit in " + check.type_name(0) + "."};
}

template <char Operator>
Verdict arithmetic(const Check& check) {
  return overflow(check, check.value(0, 0) + ' ' + Operator + ' ' + check.value(1, 0));
}

Verdict negation(const Check& check) { return overflow(check, "-(" + check.value(0, 0) + ")"); }

Verdict division(const Check& check) {
  if (check.value(1, 0) != "0") return arithmetic<'/'>(check);
  return {division_by_zero, "A thread divides " + check.value(0, 0) + " by zero."};
}

Verdict shift(const Check& check) {
  return {shift_out_of_range, "A shift of " + check.value(0, 0) + " by " + check.value(1, 1) +
                                  " is out of range for the " + std::to_string(check.bits(0)) + " bits of " +
                                  check.type_name(0) + "."};
}

Verdict index(const Check& check) {
  return {out_of_bounds, "Index " + check.value(0, 1) + " is out of bounds for " + check.type_name(0) + "."};
}

Verdict conversion(const Check& check) {
  return {undefined_behaviour, "A value of " + check.type_name(0) + " is out of range for " + check.type_name(1) + "."};
}

Verdict invalid_value(const Check& check) {
  return {undefined_behaviour, "A thread loads a value that is not valid for " + check.type_name(0) + "."};
}

Verdict missing_return(const Check&) { return {undefined_behaviour, "A function ends without returning its value."}; }

Verdict unreachable(const Check&) { return {undefined_behaviour, "A thread reaches __builtin_unreachable."}; }

struct Known {
  std::string_view name;
  Verdict (*judge)(const Check&);
  bool returns = true;
};

constexpr Known handlers[] = {
    {"add_overflow", arithmetic<'+'>},
    {"sub_overflow", arithmetic<'-'>},
    {"mul_overflow", arithmetic<'*'>},
    {"negate_overflow", negation},
    {"divrem_overflow", division},
    {"shift_out_of_bounds", shift},
    {"out_of_bounds", index},
    {"float_cast_overflow", conversion},
    {"load_invalid_value", invalid_value},
    {"missing_return", missing_return, false},
    {"builtin_unreachable", unreachable, false},
};

void report(const Caller& caller, const Check& check, Verdict verdict) {
  Findings& findings = caller.context->launch.findings;
  const Event event = caller.context->event(caller.lane);
  if (!findings.is_new(verdict.first, event, {}, {})) return;
  Finding finding = findings.describe(verdict.first, event, {}, std::move(verdict.second), {});
  if (finding.site.stack.empty()) finding.site.stack.push_back(check.location());
  findings.add(std::move(finding));
}

}  // namespace

bool handle_sanitizer_call(const Caller& caller, std::string_view name, std::span<const Word> arguments) {
  constexpr std::string_view prefix = "__ubsan_handle_";
  constexpr std::string_view abort_suffix = "_abort";
  if (!name.starts_with(prefix) || arguments.empty()) return false;
  name.remove_prefix(prefix.size());
  const bool aborts = name.ends_with(abort_suffix);
  if (aborts) name.remove_suffix(abort_suffix.size());

  const Check check(caller, arguments);
  const Known* const handler = std::ranges::find(handlers, name, &Known::name);
  const bool known = handler != std::end(handlers);
  report(caller, check,
         known ? handler->judge(check)
               : Verdict{undefined_behaviour, "The sanitizer's check " + std::string(name) + " fails."});
  if (aborts || (known && !handler->returns)) throw Halt{Status::launch_failure};
  return true;
}

}  // namespace cushrink::emulator
