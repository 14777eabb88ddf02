#include "passes/pass.h"
#include "passes/scopes.h"
#include "source/neighbours.h"

namespace cushrink {
namespace {

bool needs_this(const Scopes& scopes, const Node& member) {
  const Node* record = member.enclosing({Kind::record});
  const bool is_own = record && member.target && &scope_of(*member.target) == record;
  return (member.flags.in_template && !is_own) || scopes.hides(member, member);
}

class DropThis final : public Pass {
 public:
  std::string_view name() const override { return "drop-this"; }
  std::string_view summary() const override { return "Drops this->, and a typename or a template that is not needed"; }
  Traits traits() const override { return {.keeps_behaviour = true}; }

  void propose(const Material& material, Proposals& out) const override {
    const Scopes scopes(*material.syntax);
    for (const Node* name : material.syntax->all({Kind::member, Kind::reference, Kind::type_name})) {
      const Node* object = name->child(Role::object);
      if (object && object->is(Kind::this_pointer) && !needs_this(scopes, *name)) {
        out.push_back(Edit::remove({name->range.begin, name->name_range.begin}));
      }
      if (name->flags.in_template || name->range.begin == name->name_range.begin) continue;
      for (const Token* token :
           {&token_after(material.tokens, name->range.begin), &token_before(material.tokens, name->name_range.begin)}) {
        if (token->text == "typename" || token->text == "template") out.push_back(Edit::remove(token->range));
      }
    }
  }
};

}  // namespace

const Pass& drop_this() {
  static const DropThis pass;
  return pass;
}

}  // namespace cushrink
