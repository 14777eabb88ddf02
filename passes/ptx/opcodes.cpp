#include "passes/ptx/opcodes.h"

#include <fmt/format.h>

#include <algorithm>

namespace cushrink::ptx {
namespace {

bool has_any(const Statement& statement, std::initializer_list<std::string_view> modifiers) {
  return std::ranges::any_of(modifiers, [&](std::string_view modifier) { return statement.has(modifier); });
}

}  // namespace

bool is(const Statement& statement, std::initializer_list<std::string_view> names) {
  return statement.kind == Statement::Kind::instruction && std::ranges::find(names, statement.name()) != names.end();
}

bool has_result(const Statement& statement) {
  if (statement.kind != Statement::Kind::instruction || statement.operands.empty()) return false;
  const Operand& first = statement.operands[0];
  if (first.kind == Operand::Kind::address || (first.name.empty() && first.items.empty())) return false;
  if (is(statement, {"bar", "barrier"})) return statement.has("red");
  return !is(statement, {"bra", "brx", "call", "nanosleep", "stackrestore", "pmevent", "tcgen05"});
}

bool has_effect(const Statement& statement) {
  return is(statement, {"atom", "bar", "barrier", "mbarrier", "multimem"}) || statement.has("cc");
}

bool steers(const Statement& statement) { return is(statement, {"bra", "brx", "ret", "exit", "trap"}); }

std::optional<std::size_t> branch_target(const Function& function, std::size_t index) {
  const Statement& branch = function[index];
  const auto label =
      is(branch, {"bra"}) && !branch.operands.empty() ? function.name_in(index, branch.operands[0]) : std::nullopt;
  return label ? std::optional(function.names()[*label].declaration) : std::nullopt;
}

bool reads_scratch_memory(const Statement& statement) {
  if (is(statement, {"ldmatrix", "wgmma", "call", "mbarrier", "tcgen05", "addc", "subc", "madc"})) return true;
  if (is(statement, {"ld"}) && statement.has("param")) return false;
  const bool loads = is(statement, {"ld", "atom"}) || (is(statement, {"wmma"}) && statement.has("load"));
  return loads && !has_any(statement, {"global", "const"});
}

std::optional<emulator::Type> source_type(const Statement& statement) {
  std::optional<emulator::Type> type;
  for (const std::string_view modifier : statement.modifiers()) {
    if (const auto named = emulator::type_named(modifier)) type = named;
  }
  return type;
}

std::optional<GlobalAccess> global_access(const Statement& statement) {
  const std::vector<Operand>& operands = statement.operands;
  GlobalAccess access;
  if (is(statement, {"cp"}) && has_any(statement, {"ca", "cg"}) && operands.size() > 2) {
    access = {&operands[1], static_cast<unsigned>(operands[2].literal.bits)};
  } else if (is(statement, {"ld", "st"}) && !has_any(statement, {"shared", "local", "param", "const"}) &&
             operands.size() > 1) {
    const bool writes = statement.name() == "st";
    const auto elements = static_cast<unsigned>(items_of(operands[writes ? 1 : 0]).size());
    access = {&operands[writes ? 0 : 1], elements * source_type(statement).value_or(emulator::Type{}).bytes(), writes};
  }
  if (access.bytes == 0 || access.address->kind != Operand::Kind::address) return std::nullopt;
  return access;
}

std::string without_modifier(const Statement& statement, std::string_view modifier) {
  std::string opcode(statement.name());
  for (const std::string_view own : statement.modifiers()) {
    if (own != modifier) opcode += fmt::format(".{}", own);
  }
  return opcode;
}

std::string address_text(std::string_view name, std::int64_t offset) {
  return offset == 0 ? fmt::format("[{}]", name) : fmt::format("[{}+{}]", name, offset);
}

std::string move_opcode(const Name& name) { return name.bits == 1 ? "mov.pred" : fmt::format("mov.b{}", name.bits); }

}  // namespace cushrink::ptx
