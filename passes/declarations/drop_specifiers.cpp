#include <algorithm>

#include "passes/rewrite.h"
#include "source/neighbours.h"

namespace cushrink {
namespace {

bool is_optional(const Token& token, const Node& declaration) {
  constexpr std::string_view words[] = {"const",    "constexpr", "explicit", "final",  "inline",  "mutable", "noexcept",
                                        "override", "register",  "restrict", "static", "virtual", "volatile"};
  if (token.in_directive || std::ranges::find(words, token.text) == std::end(words)) return false;
  if (token.text == "static") return !declaration.parent->is(Kind::record);
  if (!token.text.starts_with("const")) return true;
  const Node* variable = declaration.child(Kind::variable);
  const bool binds_temporaries = declaration.is(Kind::parameter) && declaration.type.is_reference;
  return !(variable && variable->flags.is_constexpr) && !binds_temporaries;
}

class DropSpecifiers final : public Pass {
 public:
  std::string_view name() const override { return "drop-specifiers"; }
  std::string_view summary() const override { return "Drops const, static, inline and the like"; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* declaration : material.syntax->all({Kind::function, Kind::parameter, Kind::declaration})) {
      // The tokens that belong to no part of it, and those of each declarator up to its name.
      std::vector<Range> own;
      std::uint32_t offset = declaration->range.begin;
      for (const Node* part : declaration->children) {
        own.push_back({offset, part->is({Kind::variable, Kind::field}) ? part->name_range.begin : part->range.begin});
        offset = part->range.end;
      }
      own.push_back({offset, declaration->range.end});
      for (const Range range : own) {
        for (const Token& token : tokens_in(material.tokens, {range.begin, std::max(range.begin, range.end)})) {
          const bool has_condition =
              token.text == "noexcept" && token_after(material.tokens, token.range.end).text == "(";
          if (is_optional(token, *declaration) && !has_condition) out.push_back(Edit::remove(token.range));
        }
      }
    }
  }
};

}  // namespace

const Pass& drop_specifiers() {
  static const DropSpecifiers pass;
  return pass;
}

}  // namespace cushrink
