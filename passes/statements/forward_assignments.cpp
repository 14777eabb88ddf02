#include <algorithm>

#include "passes/phrase.h"
#include "passes/rewrite.h"
#include "passes/scopes.h"
#include "passes/variables.h"

namespace cushrink {
namespace {

// A value that a variable is given by its declaration or by a statement of a block.
struct Definition {
  const Node& statement;
  const Node& source;
  Phrase value;
  Edit removal;
};

std::string_view operation_of(const Node& assignment) {
  return std::string_view(assignment.name).substr(0, assignment.name.size() - 1);
}

// The `a = b` or `a += b` that is a statement of a block, given its `a`.
const Node* assignment_to(const Node& use) {
  const Node* statement = statement_that_writes(use);
  const bool is_plain = statement && statement->parent->is(Kind::block) && use.parent->is(Kind::assignment) &&
                        use.parent->child(Role::right);
  return is_plain ? use.parent : nullptr;
}

// More than this many copies of a value are rarely shorter than the variable.
constexpr std::size_t most_reads = 6;

// `uses` are those of the variable that follow the definition.
std::optional<Edit> forward(const Definition& definition, const Phrase& value, std::span<const Node* const> uses,
                            const Scopes& scopes) {
  Edit edit = definition.removal;
  const Node* next = nullptr;
  std::size_t reads = 0;
  for (const Node* use : uses) {
    if (!definition.statement.parent->contains(*use) || (next && !next->contains(*use))) break;
    if (!scopes.can_move(definition.source, *use)) return {};
    if (use->usage == Usage::read || use->usage == Usage::other) {
      if (++reads > most_reads) return {};
      edit += replace_expression(*use, value);
      continue;
    }
    if (next) return {};
    next = assignment_to(*use);
    if (!next || statement_of(*next).parent != definition.statement.parent) return {};
  }
  if (next && next->name != "=") {
    const Node& right = *next->child(Role::right);
    const Phrase whole = Phrase::binary(value, operation_of(*next), Phrase::of(right, edit));
    std::erase_if(edit.replacements, [&](const Replacement& change) { return right.range.contains(change.range); });
    return edit + Edit::replace({next->name_range.begin, right.range.end}, "= " + whole.text);
  }
  // An assignment that nothing reads is a statement to delete.
  if (reads == 0 && !(next && definition.statement.is(Kind::declaration))) return {};
  return edit;
}

std::vector<Definition> definitions_of(const Material& material, const Node& variable) {
  std::vector<Definition> found;
  const Node* initialiser = variable.is(Kind::variable) ? variable.child(Role::initialiser) : nullptr;
  if (initialiser && !initialiser->is({Kind::braces, Kind::construct}) && variable.parent->role == Role::statement) {
    const bool stays = !is_only_read(variable);
    const bool is_alone = variable.parent->all(Kind::variable).size() == 1;
    const Edit removal = stays      ? cut(initialiser_range(material, variable))
                         : is_alone ? cut(variable.parent->range)
                                    : remove_declarator(variable);
    if (!stays || material.source.text(variable.type_range) != "auto") {
      found.push_back({*variable.parent, *initialiser, Phrase::of(*initialiser), removal});
    }
  }
  for (const Node* use : variable.uses) {
    const Node* assignment = assignment_to(*use);
    if (!assignment) continue;
    const Node& right = *assignment->child(Role::right);
    const Phrase value = assignment->name == "="
                             ? Phrase::of(right)
                             : Phrase::binary(Phrase::of(*use), operation_of(*assignment), Phrase::of(right));
    found.push_back({statement_of(*use), right, value, cut(statement_of(*use).range)});
  }
  return found;
}

// It does not ask whether the operands change on the way, or whether a later run of a loop needs the value.
class ForwardAssignments final : public Pass {
 public:
  std::string_view name() const override { return "forward-assignments"; }
  std::string_view summary() const override {
    return "Puts an assigned value in the place of the reads that follow, and drops the assignment";
  }

  void propose(const Material& material, Proposals& out) const override {
    const Scopes scopes(*material.syntax);
    for (const Node* variable : material.syntax->all({Kind::variable, Kind::parameter})) {
      if (!is_local(*variable) || !variable->type.is_scalar() || is_aliased(*variable)) continue;
      for (const Definition& definition : definitions_of(material, *variable)) {
        const std::span later(std::ranges::upper_bound(variable->uses, &definition.source.subtree().back()),
                              variable->uses.end());
        const Phrase converted = definition.value.converted(definition.source.type, variable->type);
        const std::optional<Edit> plain = forward(definition, definition.value, later, scopes);
        if (!plain) continue;
        const bool would_not_compile = definition.source.type.kind != variable->type.kind &&
                                       !(definition.source.type.is_integer() && variable->type.is_arithmetic()) &&
                                       definition.source.type.kind != Type::Kind::boolean;
        if (!would_not_compile) out.push_back(*plain);
        const std::optional<Edit> cast = forward(definition, converted, later, scopes);
        if (would_not_compile || cast != plain) out.push_back(*cast);
      }
    }
  }
};

}  // namespace

const Pass& forward_assignments() {
  static const ForwardAssignments pass;
  return pass;
}

}  // namespace cushrink
