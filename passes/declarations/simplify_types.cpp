#include <algorithm>
#include <map>
#include <utility>

#include "passes/phrase.h"
#include "passes/rewrite.h"
#include "source/neighbours.h"

namespace cushrink {
namespace {

// The type that is written in `type_range`, if it is arithmetic. Empty otherwise.
std::string arithmetic_spelling(const Material& material, const Node& owner) {
  const std::string_view text = material.source.text(owner.type_range);
  if (text.empty() || text.find_first_of("*&") != std::string_view::npos || text == "auto") return {};
  if (owner.type.is_arithmetic()) return owner.type.spelling;
  const bool is_built_in = std::ranges::all_of(tokens_in(material.tokens, owner.type_range), [](const Token& token) {
    constexpr std::string_view words[] = {"unsigned", "signed", "char", "short", "int", "long", "float", "double"};
    return std::ranges::find(words, token.text) != std::end(words);
  });
  if (!is_built_in) return {};
  return text == "unsigned int" ? "unsigned" : std::string(text);
}

// A variable that is cast to one type wherever it is cast might as well have that type.
void absorb_casts(const Node& variable, Proposals& out) {
  Edit edit;
  std::string spelling;
  for (const Node* use : variable.uses) {
    const Node& cast = *with_parentheses(*use).parent;
    if (!cast.is(Kind::cast) || !cast.type.is_integer() || (!spelling.empty() && cast.type.spelling != spelling))
      continue;
    spelling = cast.type.spelling;
    edit += replace_by_inner(cast, *use);
  }
  if (!spelling.empty() && spelling != variable.type.spelling)
    out.push_back(edit + Edit::replace(variable.type_range, spelling));
}

class SimplifyTypes final : public Pass {
 public:
  std::string_view name() const override { return "simplify-types"; }
  std::string_view summary() const override {
    return "Replaces an arithmetic type by int, or by the type that its uses are cast to";
  }

  void propose(const Material& material, Proposals& out) const override {
    // Types that must agree, such as a buffer's and its parameter's, can only change together.
    std::map<std::string, Edit> everywhere;
    Proposals singly;
    Range previous;
    for (const Node* owner : material.syntax->all(
             {Kind::function, Kind::parameter, Kind::variable, Kind::field, Kind::cast, Kind::alias})) {
      const std::string spelling = arithmetic_spelling(material, *owner);
      if (spelling.empty() || owner->flags.is_special ||
          std::exchange(previous, owner->type_range) == owner->type_range)
        continue;
      const Node* function = owner->is(Kind::parameter) ? owner->parent : owner;
      const bool is_free = !function->target && function->redeclarations.empty() && !owner->type.is_reference &&
                           (owner->type.is_arithmetic() || owner->type.kind == Type::Kind::array);
      if (count_tokens(material, owner->type_range) > tokenize(spelling).size())
        singly.push_back(Edit::replace(owner->type_range, spelling));
      if (is_free && owner->type.is_integer() && owner->is({Kind::variable, Kind::parameter}))
        absorb_casts(*owner, singly);
      if (material.source.text(owner->type_range) == "int") continue;
      everywhere[spelling] += Edit::replace(owner->type_range, "int");
      if (!is_free) continue;
      singly.push_back(Edit::replace(owner->type_range, "int"));
      // `unsigned char` to `char`, `long long` to `long`.
      if (const std::size_t space = spelling.rfind(' '); space != std::string::npos)
        singly.push_back(Edit::replace(owner->type_range, spelling.substr(space + 1)));
    }
    for (auto& [spelling, edit] : everywhere) {
      if (std::ranges::find(singly, edit) == singly.end()) out.push_back(std::move(edit));
    }
    out.insert(out.end(), singly.begin(), singly.end());
  }
};

}  // namespace

const Pass& simplify_types() {
  static const SimplifyTypes pass;
  return pass;
}

}  // namespace cushrink
