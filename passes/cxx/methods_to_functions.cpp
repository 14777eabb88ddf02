#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "passes/cxx/placement.h"
#include "passes/cxx/records.h"
#include "passes/nesting.h"
#include "passes/rewrite.h"
#include "passes/scopes.h"
#include "passes/variables.h"
#include "source/neighbours.h"

namespace cushrink {
namespace {

// Empty for an operator that cannot become a function.
std::string plain_name(const Node& function) {
  static const std::map<std::string_view, std::string_view> words = {
      {"+", "plus"},      {"-", "minus"},    {"*", "times"},   {"/", "divide"},      {"%", "modulo"},
      {"&", "both"},      {"|", "either"},   {"^", "differ"},  {"<<", "shift_left"}, {">>", "shift_right"},
      {"==", "equal"},    {"!=", "unequal"}, {"<", "below"},   {">", "above"},       {"<=", "at_most"},
      {">=", "at_least"}, {"[]", "element"}, {"+=", "add_to"}, {"-=", "take_from"},  {"*=", "scale"},
      {"!", "negate"},    {"~", "invert"}};
  constexpr std::string_view keyword = "operator";
  if (!function.name.starts_with(keyword)) return function.name;
  if (function.name == "operator()") return "call_" + function.parent->name;
  const auto found = words.find(std::string_view(function.name).substr(keyword.size()));
  return found == words.end() ? "" : std::string(found->second);
}

bool is_implicit_member(const Node& part) { return part.is(Kind::member) && !part.child(Role::object); }

class Extraction {
 public:
  Extraction(const Material& material, const Node& function, std::string name)
      : material_(material),
        function_(function),
        record_(function.parent->is(Kind::record) ? function.parent : nullptr),
        name_(std::move(name)),
        needs_object_(std::ranges::any_of(
            function.subtree(),
            [](const Node& part) { return is_implicit_member(part) || part.is(Kind::this_pointer); })),
        qualifier_(token_after(material.tokens, function.list_range.end)) {}

  std::optional<Edit> edit() const {
    const std::optional<Edit> calls = rewrite_calls();
    if (!calls) return {};
    if (!record_) return *calls + Edit::replace(function_.name_range, name_);
    const bool goes_before = !needs_object_ && needs_nothing_after(function_, record_->range.begin);
    const bool is_used_inside =
        std::ranges::any_of(function_.uses, [&](const Node* use) { return record_->contains(*use); });
    if (!goes_before && (is_used_inside || !is_open(material_, *record_))) return {};
    const Snippet text = "\n" + copy_with(function_.range, change_signature() + change_body()) + "\n";
    return *calls + cut(function_.range) + Edit::insert(goes_before ? record_->range.begin : record_->range.end, text);
  }

 private:
  Edit change_signature() const {
    Edit edit = Edit::replace(function_.name_range, name_);
    for (const Token& token : tokens_in(material_.tokens, {function_.range.begin, function_.name_range.begin})) {
      if (token.text == "static") edit += Edit::remove(token.range);
    }
    if (qualifier_.text == "const") edit += Edit::remove(qualifier_.range);
    if (!needs_object_) return edit;
    const std::string self = (qualifier_.text == "const" ? "const " : "") + record_->name + " &self";
    return edit + Edit::insert(function_.list_range.begin + 1, function_.child(Role::parameter) ? self + ", " : self);
  }

  Edit change_body() const {
    Edit edit;
    for (const Node& part : function_.subtree()) {
      const bool is_bare = part.is({Kind::reference, Kind::type_name}) && part.range.begin == part.name_range.begin;
      if (is_implicit_member(part)) {
        edit += Edit::insert(part.range.begin, "self.");
      } else if (part.is(Kind::this_pointer)) {
        edit += replace_expression(part, {"&self", Precedence::unary});
      } else if (is_bare && part.target && &scope_of(*part.target) == record_) {
        edit += Edit::insert(part.range.begin, record_->name + "::");
      }
    }
    return edit;
  }

  std::optional<Edit> rewrite_calls() const {
    Nodes calls;
    for (const Node* use : function_.uses) {
      const Node* call = use->flags.is_overloaded ? use : call_of(*use);
      // In a template, the call may mean another function in another instantiation.
      if (!call || call->flags.in_template || function_.contains(*call)) return {};
      calls.push_back(call);
    }
    std::ranges::sort(calls);
    Edit edit;
    for (const Node* call : std::views::reverse(calls)) {
      const Edit inner = take_inside(edit, call->range);
      const std::optional<Snippet> text = rewrite_call(*call, inner);
      if (!text) return {};
      edit += Edit::replace(call->range, *text);
    }
    return edit;
  }

  std::optional<Snippet> rewrite_call(const Node& call, const Edit& inner) const {
    Nodes operands = call.children;
    Snippet head = name_;
    bool is_arrow = false;
    if (!call.flags.is_overloaded) {
      const Node& callee = operands.front()->without_parentheses();
      head += callee.template_range;
      operands.front() = callee.child(Role::object);
      is_arrow = callee.flags.is_arrow;
    }
    Snippet list;
    if (record_ || !call.flags.is_overloaded) {
      const Node* object = operands.front();
      operands.erase(operands.begin());
      if (needs_object_) {
        if (!object || (!is_arrow && !object->flags.is_lvalue && qualifier_.text != "const")) return {};
        list = is_arrow ? "*" + Phrase::of(*object, inner).within(Precedence::cast) : copy_with(object->range, inner);
      }
    }
    for (const Node* operand : operands)
      list += Snippet(list.pieces.empty() ? "" : ", ") + copy_with(operand->range, inner);
    return head + "(" + list + ")";
  }

  const Material& material_;
  const Node& function_;
  const Node* record_;  // None for an operator that is no member.
  std::string name_;
  bool needs_object_;
  const Token& qualifier_;  // What follows the parameters.
};

bool can_extract(const Node& function) {
  const Flags& flags = function.flags;
  if (function.uses.empty() || !function.child(Role::body) || function.list_range.empty() ||
      !function.redeclarations.empty())
    return false;
  if (flags.has_hidden_uses || flags.is_special || flags.is_virtual) return false;
  const Node& record = *function.parent;
  if (!record.is(Kind::record)) return function.name.starts_with("operator") && &top_level_of(function) == &function;
  return !record.flags.in_template && !record.flags.is_specialisation && !record.name.empty() &&
         &top_level_of(record) == &record;
}

class MethodsToFunctions final : public Pass {
 public:
  std::string_view name() const override { return "methods-to-functions"; }
  std::string_view summary() const override {
    return "Makes a plain function of a method, a functor or an overloaded operator";
  }
  Traits traits() const override { return {.grows = true}; }

  void propose(const Material& material, Proposals& out) const override {
    const Globals globals(*material.syntax);
    std::set<std::string_view> other_names;
    for (const Node* use : material.syntax->all(Kind::reference)) {
      if (!use->target || is_local(*use->target)) other_names.insert(use->name);
    }
    for (const Node* function : material.syntax->all(Kind::function)) {
      std::string name = can_extract(*function) ? plain_name(*function) : "";
      if (name.empty()) continue;
      if (globals.has(name) || other_names.contains(name)) name = function->parent->name + '_' + name;
      if (auto edit = Extraction(material, *function, name).edit()) out.push_back(std::move(*edit));
    }
  }
};

}  // namespace

const Pass& methods_to_functions() {
  static const MethodsToFunctions pass;
  return pass;
}

}  // namespace cushrink
