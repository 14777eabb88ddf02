#include "passes/loops/counted_loop.h"

#include <algorithm>

#include "passes/rewrite.h"
#include "source/literal.h"

namespace cushrink {
namespace {

bool names(const Node* expression, const Node& variable) {
  return expression && expression->without_parentheses().is(Kind::reference) &&
         expression->without_parentheses().target == &variable;
}

std::optional<std::int64_t> stride_of(const Node* step, const Node& counter) {
  if (!step || step->children.empty() || !names(step->children.front(), counter)) return {};
  if (step->name == "++" || step->name == "--") return step->name == "++" ? 1 : -1;
  if (step->name != "+=" && step->name != "-=") return {};
  const auto amount = integer_value(*step->children.back());
  if (!amount || *amount != static_cast<std::int32_t>(*amount)) return {};
  return step->name == "+=" ? *amount : -*amount;
}

bool holds(std::int64_t left, std::string_view comparison, std::int64_t right) {
  if (left == right) return comparison == "<=" || comparison == ">=";
  return comparison == "!=" || comparison.starts_with(left < right ? '<' : '>');
}

}  // namespace

std::optional<CountedLoop> CountedLoop::of(const Node& loop) {
  const Node* init = loop.child(Role::init);
  const Node* test = loop.child(Role::condition);
  const Node* body = loop.child(Role::body);
  if (!loop.is(Kind::for_loop) || !init || !test || !body || !test->is(Kind::binary) || test->children.size() != 2)
    return {};
  const Nodes variables = init->all(Kind::variable);
  const bool compares =
      test->name == "<" || test->name == "<=" || test->name == ">" || test->name == ">=" || test->name == "!=";
  if (variables.size() != 1 || !compares || !variables[0]->type.is_integer()) return {};
  const Node& counter = *variables[0];
  const Node* first = counter.child(Role::initialiser);
  if (!first || first->is(Kind::braces) || !names(test->children[0], counter)) return {};
  return CountedLoop{
      loop, counter, *first, *test->children[1], *body, test->name, stride_of(loop.child(Role::step), counter)};
}

bool CountedLoop::body_only_reads_counter() const {
  return !counter.flags.has_hidden_uses && std::ranges::all_of(counter.uses, [&](const Node* use) {
    return !body.contains(*use) || use->usage == Usage::read;
  });
}

std::optional<std::vector<std::int64_t>> CountedLoop::values(std::size_t limit) const {
  const auto start = integer_value(first);
  const auto end = integer_value(bound);
  // Where no conversion changes a value.
  const auto is_plain = [&](std::int64_t value) {
    const bool all_signed =
        counter.type.kind == Type::Kind::signed_integer && bound.type.kind == Type::Kind::signed_integer;
    const std::int64_t top = std::int64_t{1} << (8 * std::clamp<std::uint64_t>(counter.type.size, 1, 4) - 1);
    return value >= (all_signed ? -top : 0) && value < top;
  };
  if (!start || !end || !stride || !is_plain(*start) || !is_plain(*end)) return {};
  std::vector<std::int64_t> found;
  for (std::int64_t value = *start; holds(value, comparison, *end); value += *stride) {
    if (found.size() == limit || !is_plain(value + *stride)) return {};
    found.push_back(value);
  }
  return found;
}

Nodes loops_of(const Syntax& syntax) {
  Nodes loops = syntax.all({Kind::for_loop, Kind::range_loop, Kind::while_loop, Kind::do_loop});
  std::erase_if(loops, [](const Node* loop) { return !loop->child(Role::body); });
  return loops;
}

Edit without_jumps(const Node& loop) {
  Edit edit;
  for (const Node* jump : loop.uses) {
    const Node* alone = jump->parent->is(Kind::block) && jump->parent->children.size() == 1 ? jump->parent : jump;
    const Node& guard = *alone->parent;
    const bool is_guarded = guard.is(Kind::if_statement) && !guard.child(Role::otherwise) && !guard.flags.has_effects;
    edit += remove_statement(is_guarded ? guard : *jump);
  }
  return edit;
}

}  // namespace cushrink
