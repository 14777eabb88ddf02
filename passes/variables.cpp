#include "passes/variables.h"

#include <algorithm>
#include <map>

#include "passes/phrase.h"
#include "passes/rewrite.h"

namespace cushrink {
namespace {

bool selects_from(const Node& parent, const Node& child, bool through_pointers) {
  if (parent.is(Kind::parentheses)) return true;
  if (parent.flags.is_overloaded || (!through_pointers && child.type.kind == Type::Kind::pointer)) return false;
  return (parent.is(Kind::subscript) && child.role == Role::left) || (parent.is(Kind::unary) && parent.name == "*") ||
         (parent.is(Kind::member) && parent.role != Role::callee);
}

const Node& selection_of(const Node& use, bool through_pointers) {
  const Node* access = &use;
  while (selects_from(*access->parent, *access, through_pointers)) access = access->parent;
  return *access;
}

bool is_read(const Node& use) {
  const Node& part = selection_of(use, false);
  const bool is_followed = part.type.kind == Type::Kind::pointer && part.usage == Usage::other;
  return use.flags.unevaluated || part.usage == Usage::read || part.usage == Usage::discarded || is_followed;
}

// `cudaMalloc(&p, n);`, `CHECK(cudaFree(p));`, `v.resize(n);`, `(void)v;`
bool is_housekeeping(const Node& statement, const Node& use) {
  if (!statement.is({Kind::expression_statement, Kind::other_statement})) return false;
  const Node* call = use.enclosing({Kind::call});
  if (!call || !statement.contains(*call)) return with_parentheses(use).usage == Usage::discarded;
  const Node* first = call->child(Role::argument);
  const Node* callee = call->child(Role::callee);
  const bool is_subject =
      (first && first->contains(use) && (use.usage != Usage::read || use.type.kind == Type::Kind::pointer)) ||
      (callee && callee->is(Kind::member) && callee->contains(use));
  const bool is_whole =
      call->usage == Usage::discarded || call->flags.in_macro ||
      (call->role == Role::argument && call->parent->usage == Usage::discarded && !call->type.is_arithmetic());
  return is_subject && is_whole && !call->target;
}

class UseRemover {
 public:
  explicit UseRemover(Range gone) : gone_(gone) {}

  bool remove(const Node& use, const std::string& value) {
    if (gone_.contains(use.range) || done_.contains(use.range)) return true;
    const Node& access = access_of(use);
    const Node& statement = statement_of(use);
    if (const Node* write = statement_that_writes(access)) {
      const Node* right = access.parent->child(Role::right);
      if (right && right->flags.has_effects && !right->without_parentheses().is(Kind::braces)) {
        done_ = {access.parent->range.begin, right->range.begin};
        result.edit += Edit::remove(done_);
      } else {
        remove_whole(*write);
      }
      return true;
    }
    if (is_housekeeping(statement, use)) {
      remove_whole(statement);
      return true;
    }
    result.was_read = true;
    const bool is_plain_pointer = access.type.kind == Type::Kind::pointer && !access.parent->is_expression();
    if (access.usage == Usage::read && (access.type.is_arithmetic() || is_plain_pointer)) {
      const bool is_whole = &access.without_parentheses() == &use;
      const bool no_zero = is_divisor(access) || access.flags.needs_constant || access.role == Role::configuration;
      const std::string constant = is_whole ? value : "0";
      result.edit += replace_expression(access, Phrase::word(no_zero && constant == "0" ? "1" : constant));
      done_ = access.range;
      return true;
    }
    if (!statement.is({Kind::expression_statement, Kind::other_statement, Kind::asm_statement})) return false;
    remove_whole(statement);
    return true;
  }

  VariableRemoval result;

 private:
  void remove_whole(const Node& statement) {
    const Node& parent = *statement.parent;
    const bool was_last = parent.is(Kind::block) && ++removed_[&parent] == parent.children.size();
    const Node& body = was_last ? parent : statement;
    if (body.role == Role::body && body.parent->is({Kind::for_loop, Kind::range_loop}))
      return remove_whole(*body.parent);
    result.edit += remove_statement(statement);
    done_ = statement.range;
  }

  Range gone_;
  Range done_;
  std::map<const Node*, std::size_t> removed_;  // From each block.
};

}  // namespace

const Node& access_of(const Node& use) { return selection_of(use, true); }

const Node* statement_that_writes(const Node& expression) {
  if (expression.usage != Usage::assigned && expression.usage != Usage::updated) return nullptr;
  const Node& write = *with_parentheses(expression).parent;
  if (!write.is({Kind::assignment, Kind::unary})) return nullptr;
  const Node* statement = with_parentheses(write).parent;
  return statement->is(Kind::expression_statement) ? statement : nullptr;
}

const Node& statement_of(const Node& node) {
  const Node* around = node.parent;
  while (around->parent && !around->is_statement() && !around->is(Kind::declaration)) around = around->parent;
  return *around;
}

bool is_local(const Node& variable) {
  return variable.is({Kind::variable, Kind::parameter}) && !variable.flags.is_static && variable.enclosing_function();
}

bool is_only_read(const Node& variable) {
  if (variable.type.is_volatile) return false;
  if (variable.type.is_const) return true;
  return !variable.flags.has_hidden_uses &&
         std::ranges::all_of(variable.uses, [](const Node* use) { return is_read(*use); });
}

bool is_aliased(const Node& variable) {
  return variable.type.is_reference || variable.flags.has_hidden_uses ||
         std::ranges::any_of(variable.uses, [&](const Node* use) {
           const Usage usage = selection_of(*use, false).usage;
           return use->enclosing_function() != variable.enclosing_function() ||
                  (!is_read(*use) && usage != Usage::assigned && usage != Usage::updated);
         });
}

bool has_destructor(const Node& variable) {
  const Node* record =
      variable.type.kind == Type::Kind::pointer || variable.type.is_reference ? nullptr : variable.type_target;
  return record &&
         std::ranges::any_of(record->children, [](const Node* member) { return member->name.starts_with('~'); });
}

bool is_stable(const Node& expression) {
  return !expression.flags.has_effects && std::ranges::all_of(expression.subtree(), [](const Node& part) {
    if (!part.value.empty() || part.flags.unevaluated || !part.is_expression()) return true;
    if (part.is(Kind::call)) return !part.target;
    if (part.is(Kind::reference)) {
      const Node* target = part.target;
      return !target ||
             (!target->type.is_reference && (is_local(*target) || target->type.is_const) && is_only_read(*target));
    }
    if (part.is(Kind::member)) return !part.flags.is_arrow && part.child(Role::object);
    if (part.is(Kind::unary)) return part.name != "*";
    return part.is({Kind::literal, Kind::binary, Kind::conditional, Kind::cast, Kind::parentheses, Kind::this_pointer});
  });
}

std::optional<VariableRemoval> remove_uses(const Node& variable, const std::string& value, Range gone) {
  if (variable.flags.has_hidden_uses) return {};
  UseRemover remover(gone);
  for (const Node* use : variable.uses) {
    if (variable.contains(*use) || use->is(Kind::member_initialiser)) continue;
    if (!remover.remove(*use, value)) return {};
  }
  return std::move(remover.result);
}

const Node* call_of(const Node& use) {
  if (use.is({Kind::call, Kind::construct})) return &use;
  const Node& whole = with_parentheses(use);
  return whole.role == Role::callee ? whole.parent : nullptr;
}

std::optional<Nodes> calls_of(const Node& function) {
  const Flags& flags = function.flags;
  const bool is_operator = function.name.starts_with("operator") && function.name != "operator()";
  if (function.target || flags.has_hidden_uses || flags.is_virtual || is_operator) return {};
  Nodes calls;
  for (const Node* use : function.uses) {
    const Node* call = call_of(*use);
    if (!call) return {};
    calls.push_back(call);
  }
  return calls;
}

}  // namespace cushrink
