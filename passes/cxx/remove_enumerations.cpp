#include "passes/cxx/types.h"
#include "passes/nesting.h"
#include "passes/phrase.h"
#include "passes/rewrite.h"
#include "source/neighbours.h"

namespace cushrink {
namespace {

std::string underlying_type(const Material& material, const Node& enumeration) {
  for (const Token& token : tokens_in(material.tokens, {enumeration.range.begin, enumeration.list_range.begin})) {
    if (token.text != ":") continue;
    return std::string(material.source.text({token_after(material.tokens, token.range.end).range.begin,
                                             token_before(material.tokens, enumeration.list_range.begin).range.end}));
  }
  return "int";
}

std::optional<Edit> remove_enumeration(const Material& material, const Node& enumeration) {
  const std::string type = underlying_type(material, enumeration);
  std::optional<Edit> edit = replace_type_everywhere(material, enumeration, type);
  if (!edit) return {};
  *edit += enumeration.parent->is({Kind::declaration, Kind::alias}) ? Edit::replace(enumeration.range, type)
                                                                    : cut(enumeration.range);
  for (const Node* other : enumeration.redeclarations) *edit += Edit::remove(other->range);
  for (const Node* enumerator : enumeration.all(Kind::enumerator)) {
    if (enumerator->flags.has_hidden_uses || enumerator->value.empty()) return {};
    const std::string value = enumerator->value.substr(0, enumerator->value.find_first_of("ul"));
    for (const Node* use : enumerator->uses) *edit += replace_expression(*use, Phrase::word(value));
  }
  return outermost(*edit);
}

class RemoveEnumerations final : public Pass {
 public:
  std::string_view name() const override { return "remove-enumerations"; }
  std::string_view summary() const override {
    return "Replaces an enumeration by an integer type, and its names by their values";
  }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* enumeration : material.syntax->all(Kind::enumeration)) {
      if (enumeration->list_range.empty() || enumeration->flags.has_hidden_uses) continue;
      if (auto edit = remove_enumeration(material, *enumeration)) out.push_back(std::move(*edit));
    }
  }
};

}  // namespace

const Pass& remove_enumerations() {
  static const RemoveEnumerations pass;
  return pass;
}

}  // namespace cushrink
