// The cure for an asm statement that relies on something that it does not declare. Only a statement whose text shows
// such a thing is changed: making any other volatile could hide a fault of the compiler's.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "oracle/fault/changes.h"
#include "source/asm_statement.h"

namespace cushrink::changes {
namespace {

using Instruction = AsmStatement::Instruction;

bool is_one_of(const Instruction& instruction, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, instruction.opcode.substr(0, instruction.opcode.find('.'))) != names.end();
}

bool reads_carry(const Instruction& instruction) { return is_one_of(instruction, {"addc", "subc", "madc"}); }
bool sets_carry(const Instruction& instruction) { return instruction.opcode.find(".cc") != std::string::npos; }

bool takes_carry(const AsmStatement& statement) {
  const auto first =
      std::ranges::find_if(statement.code, [](auto& one) { return reads_carry(one) || sets_carry(one); });
  return first != statement.code.end() && reads_carry(*first);
}

bool touches_memory(const Instruction& instruction) {
  return is_one_of(instruction, {"ld", "ldu", "st", "atom", "red", "cp", "ldmatrix", "stmatrix", "wmma", "wgmma", "bar",
                                 "barrier", "mbarrier", "membar", "fence"});
}

// Its result depends on when it runs, or on which threads run it together.
bool depends_on_order(const Instruction& instruction) {
  return is_one_of(instruction, {"shfl", "vote", "match", "redux", "activemask", "elect", "mma", "movmatrix"}) ||
         instruction.uses_named_register;
}

// An operand that the statement may read, or leave as it is, before it has written it.
bool needs_old_value(const AsmStatement& statement, int operand) {
  for (const Instruction& instruction : statement.code) {
    if (std::ranges::count(instruction.reads, operand) > 0) return true;
    if (std::ranges::count(instruction.writes, operand) > 0 && !instruction.is_predicated) return false;
  }
  return std::ranges::count(statement.code, true, &Instruction::is_predicated) == 1;
}

// The statement gets a copy of the input to overwrite.
Edit shield_input(const AsmStatement& statement, int operand) {
  static const std::map<std::string_view, std::string_view> types = {
      {"h", "b16"}, {"r", "b32"}, {"l", "b64"}, {"f", "f32"}, {"d", "f64"}};
  const auto type = types.find(statement.operands[operand].constraint);
  if (type == types.end()) return {};
  Edit edit = Edit::insert(statement.text.begin,
                           fmt::format(R"("{{ .reg .{0} in{1}; mov.{0} in{1}, %{1}; " )", type->second, operand));
  for (const Range use : statement.operands[operand].uses) edit += Edit::replace(use, fmt::format("in{}", operand));
  return edit + Edit::insert(statement.text.end, R"( " }")");
}

Edit correct_operands(const AsmStatement& statement) {
  Edit edit;
  for (int i = 0; i < static_cast<int>(statement.operands.size()); i++) {
    const AsmStatement::Operand& operand = statement.operands[i];
    const auto writes_it = [&](const Instruction& one) { return std::ranges::count(one.writes, i) > 0; };
    if (operand.constraint.starts_with('=') && needs_old_value(statement, i)) {
      edit += Edit::replace({operand.range.begin + 1, operand.range.begin + 2}, "+");
    } else if (!operand.is_output && std::ranges::any_of(statement.code, writes_it)) {
      edit += shield_input(statement, i);
    }
  }
  return edit;
}

// A call does not keep the carry, and a debug build inlines only what it must.
Edit inline_function_around(const Source& source, const std::vector<Token>& tokens, const AsmStatement& statement) {
  const auto specifier = std::ranges::find_if(tokens.rbegin(), tokens.rend(), [&](const Token& token) {
    return token.range.begin < statement.keyword.begin && (token.text == "__device__" || token.text == "__global__");
  });
  if (specifier == tokens.rend() || specifier->text == "__global__") return {};
  const std::string_view line = source.text(source.line_range(source.line_at(specifier->range.begin)));
  const std::string_view before = source.text({specifier->range.end, statement.keyword.begin});
  if (line.find("inline") != std::string_view::npos || before.find(".cc") != std::string_view::npos) return {};
  return Edit::insert(specifier->range.end, " __forceinline__");
}

Edit declare_everything(const Source& source, const std::vector<Token>& tokens, const AsmStatement& statement,
                        bool any_takes_carry) {
  const bool passes_carry = any_takes_carry && std::ranges::any_of(statement.code, sets_carry);
  const bool uses_memory = std::ranges::any_of(statement.code, touches_memory);
  Edit edit;
  if (takes_carry(statement)) edit += inline_function_around(source, tokens, statement);
  const bool is_ordered =
      passes_carry || takes_carry(statement) || uses_memory || std::ranges::any_of(statement.code, depends_on_order);
  if (is_ordered && !statement.is_volatile) edit += Edit::insert(statement.keyword.end, " volatile");
  edit += correct_operands(statement);
  if (uses_memory && !statement.clobbers_memory) {
    std::string lists;
    for (int colons = statement.colons; colons < 3; colons++) lists += " :";
    edit += Edit::insert(statement.end, lists + R"( "memory")");
  }
  return edit;
}

}  // namespace

std::optional<Change> declared_asm(const Builds& builds) {
  const Source& source = builds.testbed.source();
  const std::vector<Token> tokens = code_tokens(source);
  const std::vector<AsmStatement> statements = read_asm_statements(tokens);
  const bool any_takes_carry = std::ranges::any_of(statements, takes_carry);
  Remedy remedy{.fix = "Declare what the asm statement uses", .is_due_everywhere = true};
  for (const AsmStatement& statement : statements) {
    Edit edit = declare_everything(source, tokens, statement, any_takes_carry);
    if (!edit.replacements.empty()) remedy.sites.push_back({statement.keyword.begin, std::move(edit)});
  }
  return remedy.sites.empty() ? std::nullopt : std::optional(Change{std::move(remedy)});
}

}  // namespace cushrink::changes
