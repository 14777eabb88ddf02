#include "passes/cxx/records.h"
#include "source/neighbours.h"

namespace cushrink {
namespace {

bool is_mere_friend(const Material& material, const Node& member) {
  const std::string_view text = material.source.text(member.range);
  return member.is(Kind::other_declaration) && text.find("friend") != std::string_view::npos &&
         !member.child(Kind::function);
}

class RemoveAccess final : public Pass {
 public:
  std::string_view name() const override { return "remove-access"; }
  std::string_view summary() const override {
    return "Makes a class a struct with no access specifiers and no friends";
  }
  Traits traits() const override { return {.keeps_behaviour = true}; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* record : material.syntax->all(Kind::record)) {
      Edit edit;
      for (const Node* member : record->children) {
        if (member->is(Kind::access) || is_mere_friend(material, *member)) edit += Edit::remove(member->range);
        if (!member->is(Kind::base)) continue;
        for (const Token& token : tokens_in(material.tokens, member->range)) {
          if (token.text == "public" || token.text == "protected" || token.text == "private")
            edit += Edit::remove(token.range);
        }
      }
      if (edit.replacements.empty()) continue;
      if (const Token& keyword = keyword_of(material, *record); keyword.text == "class")
        edit += Edit::replace(keyword.range, "struct");
      out.push_back(std::move(edit));
    }
  }
};

}  // namespace

const Pass& remove_access() {
  static const RemoveAccess pass;
  return pass;
}

}  // namespace cushrink
