#include "passes/ptx/function.h"

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "emulator/ptx/types.h"
#include "passes/ptx/opcodes.h"
#include "passes/text/remove_with_line.h"

namespace cushrink::ptx {
namespace {

using Kind = Statement::Kind;

// Finds the declaration of a word, from the innermost braces outwards.
class Resolver {
 public:
  Resolver(const std::vector<Statement>& body, std::vector<Name>& names) : body_(body), names_(names) {
    std::size_t current = 0;
    for (std::size_t index = 0; index < body.size(); ++index) {
      if (body[index].kind == Kind::open) {
        scopes_.push_back({.parent = current});
        current = scopes_.size() - 1;
      }
      scope_of_.push_back(current);
      if (body[index].kind == Kind::close) current = scopes_[current].parent;
      declare(index, current);
    }
  }

  std::optional<std::size_t> find(std::string_view word, std::size_t statement) {
    word = word.substr(0, word.find('.'));  // An element of a vector register.
    for (std::size_t scope = scope_of_[statement]; scope != 0; scope = scopes_[scope].parent) {
      if (const auto known = scopes_[scope].names.find(word); known != scopes_[scope].names.end()) return known->second;
      for (const auto& [declaration, family] : scopes_[scope].families) {
        if (is_member(word, *family)) return add(word, declaration, family, scope);
      }
    }
    return std::nullopt;
  }

 private:
  struct Scope {
    std::size_t parent = 0;
    std::unordered_map<std::string_view, std::size_t> names;
    std::vector<std::pair<std::size_t, const Operand*>> families;
  };

  static bool is_member(std::string_view word, const Operand& family) {
    if (!word.starts_with(family.name)) return false;
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(word.data() + family.name.size(), word.data() + word.size(), number);
    return error == std::errc{} && end == word.data() + word.size() && number < family.literal.bits;
  }

  void declare(std::size_t index, std::size_t scope) {
    const Statement& statement = body_[index];
    if (statement.kind == Kind::label) add(statement.word, index, nullptr, scope);
    if (statement.kind != Kind::declaration) return;
    for (const Operand& declarator : statement.operands) {
      if (declarator.literal.bits == 0) {
        add(declarator.name, index, &declarator, scope);
      } else {
        scopes_[scope].families.emplace_back(index, &declarator);
      }
    }
  }

  std::size_t add(std::string_view word, std::size_t declaration, const Operand* declarator, std::size_t scope) {
    Name name{.text = word, .declaration = declaration, .declarator = declarator, .is_outermost = scope == 1};
    const Statement& statement = body_[declaration];
    if (statement.word == ".reg" && statement.qualifiers.size() == 1) {
      name.type = statement.qualifiers[0];
      name.bits = emulator::type_named(name.type.substr(1)).value_or(emulator::Type{}).total_bits();
    }
    names_.push_back(name);
    return scopes_[scope].names[word] = names_.size() - 1;
  }

  const std::vector<Statement>& body_;
  std::vector<Name>& names_;
  std::vector<Scope> scopes_{1};  // Scope 0 lies outside the function's braces.
  std::vector<std::size_t> scope_of_;
};

std::vector<Mention> mentions_in(const Statement& statement, std::size_t index, Resolver& resolver) {
  std::vector<Mention> found;
  const auto note = [&](const Operand& operand, Mention::Role role) {
    if (operand.name.empty()) return;
    if (const auto name = resolver.find(operand.name, index)) found.push_back({&operand, *name, role});
  };
  if (statement.kind == Kind::declaration) return found;
  note(statement.guard, Mention::Role::guard);
  for (const Operand& operand : statement.operands) {
    const bool is_result = &operand == statement.operands.data() && has_result(statement);
    const auto role = is_result ? Mention::Role::result : Mention::Role::source;
    note(operand, operand.kind == Operand::Kind::address ? Mention::Role::address : role);
    for (const Operand& item : operand.items) note(item, role);
  }
  return found;
}

}  // namespace

Range range_of(const Source& source, std::string_view part) {
  const auto begin = static_cast<std::uint32_t>(part.data() - source.text().data());
  return {begin, static_cast<std::uint32_t>(begin + part.size())};
}

Edit removal_of(const Source& source, std::string_view part) {
  return remove_with_line(source, range_of(source, part));
}

Edit removal_from_list(const Source& source, const std::vector<std::string_view>& parts, std::size_t index,
                       std::size_t kept) {
  Range range = range_of(source, parts[index]);
  if (index <= kept && index + 1 < parts.size()) {
    range.end = range_of(source, parts[index + 1]).begin;
  } else if (index > 0) {
    range.begin = range_of(source, parts[index - 1]).end;
  }
  return Edit::remove(range);
}

Function::Function(const Source& of, const emulator::ListedFunction& written)
    : source(of), listed(written), partners_(size()), is_pure_(size()) {
  Resolver resolver(listed.body, names_);
  for (std::size_t name = 0; name < names_.size(); ++name) partners_[names_[name].declaration] = name;
  std::vector<std::size_t> open;
  for (std::size_t index = 0; index < size(); ++index) {
    const Statement& statement = listed.body[index];
    if (statement.kind == Kind::instruction) instructions_.push_back(index);
    if (statement.kind == Kind::open) open.push_back(index);
    if (statement.kind == Kind::close) {
      partners_[open.back()] = index;
      open.pop_back();
    }
    is_pure_[index] = has_result(statement) && !has_effect(statement);
    for (const Mention& mention : mentions_.emplace_back(mentions_in(statement, index, resolver))) {
      Name& name = names_[mention.name];
      if (mention.role == Mention::Role::result) {
        name.writers.push_back(index);
      } else if (!is_pure_[index] || name.writers.empty() || name.writers.back() != index) {
        name.readers.push_back(index);
      }
    }
  }
}

std::optional<std::size_t> Function::name_in(std::size_t index, const Operand& operand) const {
  const auto found = std::ranges::find(mentions_[index], &operand, &Mention::operand);
  return found == mentions_[index].end() ? std::nullopt : std::optional(found->name);
}

}  // namespace cushrink::ptx
