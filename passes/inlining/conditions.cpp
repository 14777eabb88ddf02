#include "passes/inlining/conditions.h"

#include <algorithm>

#include "passes/phrase.h"
#include "passes/variables.h"
#include "source/neighbours.h"

namespace cushrink {
namespace {

bool is_public(const Material& material, const Node& member) {
  const Node& record = scope_of(member);
  bool open = token_after(material.tokens, std::max(record.range.begin, record.template_range.end)).text != "class";
  for (const Node* earlier : record.children) {
    if (earlier > &member) break;
    if (earlier->is(Kind::access)) open = material.source.text(earlier->range).starts_with("public");
  }
  return open;
}

// A name in the body, of something that is declared outside it.
bool means_the_same(const Material& material, const Scopes& scopes, const Node& use, const Node& call) {
  const Node& function = *call.target;
  const Node* target = use.target;
  if (use.is(Kind::member)) {
    if (!target || !scope_of(*target).is(Kind::record) || scope_of(*target).contains(call)) return true;
    return is_public(material, *target) &&
           std::ranges::all_of(target->redeclarations, [&](const Node* other) { return is_public(material, *other); });
  }
  const bool is_qualified = use.range.begin < use.name_range.begin;
  if (!is_qualified && scopes.hides(use, call)) return false;
  if (!target) return true;
  const Node* first = target->redeclarations.empty() ? target : std::min(target, target->redeclarations.front());
  const Node& scope = scope_of(*first);
  const bool is_transparent = scope.is(Kind::name_space) && scope.name.empty();
  if ((!is_qualified && !is_transparent && !scope.contains(call)) || first > &call) return false;
  // A lambda may have copied the variable before it changed, or may change its copy.
  const std::string_view captures = material.source.text(function.name_range);
  return !is_local(*target) || captures == "[&]" || is_only_read(*target);
}

// `a`, `a.b` or `s.t.u`, which is the same object wherever it is written.
bool is_fixed_object(const Node& expression) {
  const Node& bare = expression.without_parentheses();
  const Node* object = bare.is(Kind::member) && !bare.flags.is_arrow ? bare.child(Role::object) : nullptr;
  return object ? is_fixed_object(*object) : bare.is(Kind::reference);
}

}  // namespace

bool can_copy_body(const Material& material, const Scopes& scopes, const Node& call) {
  const Node& function = *call.target;
  const Flags& flags = function.flags;
  const Node* body = function.child(Role::body);
  if (!body || !body->is(Kind::block) || flags.is_special || flags.is_virtual || flags.is_variadic || flags.is_kernel ||
      flags.has_hidden_return)
    return false;
  if (function.contains(call) || call.flags.unevaluated || (flags.in_template && function.is(Kind::function)))
    return false;
  const bool declares_captures =
      function.is(Kind::lambda) && material.source.text(function.name_range).find('=', 2) != std::string_view::npos;
  if (declares_captures) return false;
  return std::ranges::all_of(function.subtree().subspan(1), [&](const Node& part) {
    if (part.is_declaration()) {
      const bool is_shared_by_calls = part.is(Kind::variable) && part.flags.is_static && function.uses.size() > 1;
      return !part.flags.has_hidden_uses && !part.flags.is_variadic && !is_shared_by_calls &&
             part.is({Kind::parameter, Kind::declaration, Kind::variable, Kind::alias});
    }
    if (part.is(Kind::lambda) && flags.is_method) return false;
    if (part.target == &function) return part.is(Kind::return_statement);
    const bool is_free = body->contains(part) && part.is({Kind::reference, Kind::type_name, Kind::member}) &&
                         !(part.target && function.contains(*part.target));
    return !is_free || means_the_same(material, scopes, part, call);
  });
}

const Node* statement_to_precede(const Node& call) {
  const Node* part = &call;
  for (; part->parent->is_expression(); part = part->parent) {
    const Node& parent = *part->parent;
    const bool is_sequenced =
        parent.is(Kind::conditional) ||
        (parent.is(Kind::binary) && (parent.name == "&&" || parent.name == "||" || parent.name == ","));
    const bool is_first = parent.children.front() == part;
    if (parent.is({Kind::macro, Kind::other_expression, Kind::lambda}) || (is_sequenced && !is_first)) return nullptr;
    const bool is_affected = std::ranges::any_of(
        parent.children, [&](const Node* other) { return other != part && other->flags.has_effects; });
    if (is_affected && !is_sequenced) return nullptr;
  }
  const Node* statement = part->parent;
  if (statement->is(Kind::variable)) {
    const bool is_first = statement->parent->child(Kind::variable) == statement;
    return is_first && is_local(*statement) && statement->parent->role == Role::statement ? statement->parent : nullptr;
  }
  const bool is_choice = statement->is({Kind::if_statement, Kind::switch_statement}) && !statement->child(Role::init);
  const bool runs_it_once = is_choice || statement->is({Kind::expression_statement, Kind::return_statement});
  return runs_it_once && statement->role != Role::init ? statement : nullptr;
}

bool can_substitute(const Node& argument, const Node& parameter, const Node& function) {
  if (argument.flags.has_effects || argument.is(Kind::braces)) return false;
  if (parameter.type.is_reference && argument.flags.is_lvalue && argument.type.spelling == parameter.type.spelling) {
    return is_fixed_object(argument) || !function.flags.has_effects;
  }
  const auto is_read = [](const Node* use) {
    return !use->flags.unevaluated && (use->usage == Usage::read || use->usage == Usage::other);
  };
  if (!is_only_read(parameter) || !std::ranges::all_of(parameter.uses, is_read)) return false;
  if (!parameter.type.is_scalar() && argument.type.spelling != parameter.type.spelling) return false;
  const Node& bare = argument.without_parentheses();
  const bool is_private =
      bare.is(Kind::reference) && bare.target && is_local(*bare.target) && !is_aliased(*bare.target);
  return !function.flags.has_effects || is_private || is_stable(bare);
}

}  // namespace cushrink
