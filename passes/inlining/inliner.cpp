#include "passes/inlining/inliner.h"

#include <algorithm>

#include "passes/inlining/conditions.h"
#include "passes/phrase.h"
#include "passes/rewrite.h"
#include "passes/variables.h"

namespace cushrink {
namespace {

std::string declaration_of(const Type& type, const std::string& name) {
  const std::string qualifiers = std::string(type.is_const ? " const" : "") + (type.is_volatile ? " volatile" : "");
  return (type.spelling.empty() ? "auto" : type.spelling) + qualifiers + (type.is_reference ? " &" : " ") + name;
}

// The text that takes the place of one call.
class Expansion {
 public:
  Expansion(const Material& material, Scopes& scopes, const Node& call)
      : material_(material),
        scopes_(scopes),
        call_(call),
        function_(*call.target),
        body_(*function_.child(Role::body)),
        statement_(statement_to_precede(call)),
        scope_(*statement_of(call).parent) {
    for (const Node& part : body_.subtree()) {
      if (part.is(Kind::return_statement) && part.target == &function_) returns_.push_back(&part);
    }
  }

  std::optional<Edit> edit() {
    if (!bind_object() || !bind_parameters()) return {};
    if (Inliner::is_one_expression(function_) && setup_.pieces.empty()) {
      return replace_expression(call_, result_of(*returns_.front()));
    }
    if (!statement_ || call_.flags.needs_constant) return {};
    rename_locals();
    const bool is_straight = returns_.empty() || (returns_.size() == 1 && returns_.front() == body_.children.back());
    return is_straight && !has_destructors() ? straight() : with_jumps();
  }

 private:
  bool is_whole_statement() const { return with_parentheses(call_).parent->is(Kind::expression_statement); }

  bool has_destructors() const {
    return std::ranges::any_of(body_.subtree(),
                               [](const Node& part) { return part.is(Kind::variable) && has_destructor(part); });
  }

  std::string declare(const std::string& wanted, const Type& type, const Node& value) {
    const std::string name = scopes_.claim(wanted, scope_);
    setup_ += declaration_of(type, name) + " = " + Phrase::of(value).within(Precedence::assignment) + "; ";
    return name;
  }

  // Members that the body names alone become members of the call's object.
  bool bind_object() {
    const Node& callee = call_.child(Role::callee)->without_parentheses();
    if (function_.is(Kind::lambda)) return !callee.flags.has_effects;
    const Node* object = call_.flags.is_overloaded ? &callee : callee.child(Role::object);
    if (!object) return !function_.flags.is_method || callee.is(Kind::member);
    const bool is_pointer = object->type.kind == Type::Kind::pointer;
    if (!is_pointer && object->type.kind != Type::Kind::record) return false;
    const Node& bare = object->without_parentheses();
    Phrase self = Phrase::of(bare);
    const bool is_fixed = bare.is(Kind::this_pointer) || (bare.is(Kind::reference) && (!is_pointer || is_stable(bare)));
    if (!is_fixed && (function_.flags.has_effects || !bare.flags.is_lvalue || bare.flags.has_effects)) {
      Type type = bare.type;
      type.is_reference = !is_pointer && bare.flags.is_lvalue;
      self = Phrase::word(declare("self", type, bare));
    }
    for (const Node& part : body_.subtree()) {
      if (part.is(Kind::member) && !part.child(Role::object)) {
        changes_ += Edit::insert(part.range.begin, self.within(Precedence::postfix) + (is_pointer ? "->" : "."));
      } else if (part.is(Kind::this_pointer)) {
        changes_ += replace_expression(
            part, is_pointer ? self : Phrase{"&" + self.within(Precedence::cast), Precedence::unary});
      }
    }
    return true;
  }

  bool bind_parameters() {
    const Nodes parameters = function_.all(Role::parameter);
    Nodes arguments = call_.all(Role::argument);
    while (arguments.size() < parameters.size())
      arguments.push_back(parameters[arguments.size()]->child(Role::initialiser));
    if (arguments.size() > parameters.size() || std::ranges::count(arguments, nullptr) > 0) return false;
    const bool any_effects =
        std::ranges::any_of(arguments, [](const Node* argument) { return argument->flags.has_effects; });
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      const Node& parameter = *parameters[index];
      const Node& argument = *arguments[index];
      if (has_destructor(parameter)) return false;
      if (parameter.uses.empty()) {
        if (argument.flags.has_effects) setup_ += Snippet(argument.range) + "; ";
        continue;
      }
      const bool is_cheap = parameter.uses.size() == 1 || count_tokens(material_, argument.range) == 1 || !statement_;
      const bool is_direct =
          is_cheap && can_substitute(argument, parameter, function_) && (!any_effects || is_stable(argument));
      Type type = parameter.type;
      if (type.is_const && !argument.flags.is_lvalue) type.is_reference = false;
      const Phrase value = is_direct ? Phrase::of(argument).converted(argument.type, type)
                                     : Phrase::word(declare(parameter.name, type, argument));
      for (const Node* use : parameter.uses) changes_ += replace_expression(*use, value);
    }
    return true;
  }

  void rename_locals() {
    for (const Node& part : body_.subtree()) {
      if (!part.is({Kind::variable, Kind::parameter, Kind::alias, Kind::label}) || part.name.empty()) continue;
      // One in an inner block matters only if it hides a name that an argument uses.
      const bool is_outer = &scope_of(part) == &body_ || part.is(Kind::label);
      if (is_outer || scopes_.is_taken(part.name, scope_)) changes_ += rename(part, scopes_.claim(part.name, scope_));
    }
  }

  Phrase result_of(const Node& result) const {
    const Node& value = *result.child(Role::operand);
    const Phrase phrase = Phrase::of(value, changes_);
    if (value.is(Kind::braces)) return {function_.type.spelling + phrase.text};
    if (function_.type.kind == Type::Kind::record && value.type.spelling != function_.type.spelling)
      return {function_.type.spelling + "(" + phrase.text + ")"};
    return call_.usage == Usage::discarded ? phrase : phrase.converted(value.type, function_.type);
  }

  // What is left of a `return` whose value nobody takes.
  Snippet effects_of(const Node& result) const {
    const Node* value = result.child(Role::operand);
    return value && value->flags.has_effects ? result_of(result).text + "; " : Snippet();
  }

  Edit place(const Snippet& statements, const std::optional<Phrase>& result) const {
    const Snippet rest = result ? copy_with(statement_->range, replace_expression(call_, *result)) : Snippet();
    const Snippet text = setup_ + statements + rest;
    return Edit::replace(statement_->range, statement_->role == Role::statement ? text : "{" + text + "}");
  }

  std::optional<Edit> straight() {
    const Node* last = returns_.empty() ? nullptr : returns_.front();
    const Snippet statements =
        copy_with({body_.range.begin + 1, last ? last->range.begin : body_.range.end - 1}, changes_);
    if (is_whole_statement()) return place(last ? statements + effects_of(*last) : statements, {});
    if (!last || !last->child(Role::operand)) return {};
    // The rest of the statement may read what the last expression writes.
    if (!last->flags.has_effects || !with_parentheses(call_).parent->is_expression())
      return place(statements, result_of(*last));
    const std::string name = scopes_.claim("result", scope_);
    return place(statements + declaration_of(function_.type, name) + " = " +
                     result_of(*last).within(Precedence::assignment) + "; ",
                 Phrase::word(name));
  }

  // The body runs in a `do { } while (0)` that each `return` leaves, with a goto if it is in a loop of its own.
  std::optional<Edit> with_jumps() {
    Type type = function_.type;
    type.is_const = false;
    const bool has_value = !is_whole_statement();
    if (has_value && (type.is_reference || type.spelling.empty() || type.kind == Type::Kind::none)) return {};
    const std::string name = has_value ? scopes_.claim("result", scope_) : "";
    const bool needs_label = std::ranges::any_of(returns_, [&](const Node* result) {
      const Node* around = result->enclosing(
          {Kind::for_loop, Kind::range_loop, Kind::while_loop, Kind::do_loop, Kind::switch_statement});
      return around && body_.contains(*around);
    });
    const std::string label = needs_label ? scopes_.claim("done", scope_) : "";
    Edit jumps;
    for (const Node* result : returns_) {
      const Snippet value =
          has_value ? name + " = " + result_of(*result).within(Precedence::assignment) + "; " : effects_of(*result);
      const Snippet jump = needs_label ? "goto " + label + ";" : "break;";
      const bool is_last = result == body_.children.back();
      jumps += Edit::replace(result->range, is_last ? value
                                            : result->role == Role::statement || value.pieces.empty()
                                                ? value + jump
                                                : "{" + value + jump + "}");
    }
    const Snippet body = copy_with(body_.range, jumps + changes_);
    const Snippet statements = needs_label ? body + " " + label + ":; " : "do " + body + " while (0); ";
    if (!has_value) return place(statements, {});
    return place(declaration_of(type, name) + "; " + statements, Phrase::word(name));
  }

  const Material& material_;
  Scopes& scopes_;
  const Node& call_;
  const Node& function_;
  const Node& body_;
  const Node* statement_;
  const Node& scope_;
  Nodes returns_;
  Snippet setup_;  // Declarations for the object and the arguments.
  Edit changes_;   // To the body's text.
};

// What is left of a function when all its calls are gone.
std::optional<Edit> remove_definition(const Node& function) {
  if (function.is(Kind::function)) {
    Edit edit = cut(function.range);
    for (const Node* other : function.redeclarations) edit += Edit::remove(other->range);
    return edit;
  }
  const Node& holder = *with_parentheses(function).parent;
  if (holder.is(Kind::call)) return Edit{};
  if (!holder.is(Kind::variable) || holder.uses.size() != function.uses.size()) return {};
  return holder.parent->children.size() == 1 ? cut(holder.parent->range) : remove_declarator(holder);
}

}  // namespace

bool Inliner::is_one_expression(const Node& function) {
  const Node* body = function.child(Role::body);
  const Node* only = body && body->children.size() == 1 ? body->children.front() : nullptr;
  return only && only->is(Kind::return_statement) && only->child(Role::operand);
}

std::optional<Edit> Inliner::inline_call(const Node& call) {
  if (!call.is(Kind::call) || !call.target || !call.child(Role::callee) || !statement_of(call).parent) return {};
  return can_copy_body(material_, scopes_, call) ? Expansion(material_, scopes_, call).edit() : std::nullopt;
}

std::optional<Edit> Inliner::inline_everywhere(const Node& function) {
  const std::optional<Nodes> calls = calls_of(function);
  std::optional<Edit> all = calls && !calls->empty() ? remove_definition(function) : std::nullopt;
  if (!all) return {};
  Range previous;
  for (const Node* call : *calls) {
    const std::optional<Edit> one = inline_call(*call);
    if (!one || one->replacements.front().range.begin < previous.end) return {};
    previous = one->replacements.front().range;
    *all += *one;
  }
  return all;
}

}  // namespace cushrink
