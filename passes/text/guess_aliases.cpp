#include "passes/pass.h"
#include "source/outline.h"

namespace cushrink {
namespace {

using Span = Outline::Span;

// Adds the type parameters of the item's `template <...>`, and gives what follows that.
Span read_template_head(const Outline& outline, Span item, std::vector<std::string_view>& parameters) {
  if (outline.text(item.begin) != "template" || !outline.opens(item.begin + 1)) return item;
  const Span list = outline.inside(item.begin + 1);
  for (std::size_t at = list.begin; at + 1 < list.end; at = outline.after(at)) {
    const bool is_key = outline.text(at) == "typename" || outline.text(at) == "class";
    if (is_key && outline[at + 1].kind == Token::Kind::identifier && outline.text(at - 1) != "=")
      parameters.push_back(outline.text(at + 1));
  }
  return {std::min(list.end + 1, item.end), item.end};
}

// The type of `typedef type name;` or `using name = type;`. Empty for anything else.
Span aliased_type(const Outline& outline, Span item) {
  if (item.end < item.begin + 4 || outline.text(item.end - 1) != ";") return {};
  if (outline.text(item.begin) == "using" && outline.text(item.begin + 2) == "=") return {item.begin + 3, item.end - 1};
  const bool is_plain = outline[item.end - 2].kind == Token::Kind::identifier && outline.find(item, "{") == item.end;
  return outline.text(item.begin) == "typedef" && is_plain ? Span{item.begin + 1, item.end - 2} : Span{};
}

// A library reaches `T *` through a chain of traits, no link of which can go alone.
class GuessAliases final : public Pass {
 public:
  std::string_view name() const override { return "guess-aliases"; }
  std::string_view summary() const override {
    return "Makes an alias of a member type one of a template parameter, of a pointer to that, or of int";
  }
  Traits traits() const override { return {.needs = Needs::tokens}; }

  void propose(const Material& material, Proposals& out) const override {
    const Outline outline(material.tokens, material.dialect.language);
    std::vector<std::vector<std::string_view>> parameters;  // For each depth.
    outline.for_each_item([&](Span item, int depth) {
      parameters.resize(depth);
      const Span type = aliased_type(outline, read_template_head(outline, item, parameters.emplace_back()));
      if (outline.find(type, "::") == type.end) return;
      const auto nearest =
          std::ranges::find_if(parameters.rbegin(), parameters.rend(), [](auto& own) { return !own.empty(); });
      out.push_back(Edit::replace(outline.range(type), "int"));
      if (nearest == parameters.rend()) return;
      for (const std::string_view parameter : *nearest) {
        for (const char* suffix : {"", " *"})
          out.push_back(Edit::replace(outline.range(type), std::string(parameter) + suffix));
      }
    });
  }
};

}  // namespace

const Pass& guess_aliases() {
  static const GuessAliases pass;
  return pass;
}

}  // namespace cushrink
