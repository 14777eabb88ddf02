#include "passes/pass.h"
#include "source/syntax.h"

namespace cushrink {
namespace {

std::vector<std::string_view> others_for(const Node& operation) {
  if (!operation.flags.on_device || operation.flags.is_overloaded || operation.children.size() != 2) return {};
  const Type& left = operation.children[0]->type;
  const Type& right = operation.children[1]->type;
  if (!left.is_arithmetic() || !right.is_arithmetic() || operation.name == ",") return {};
  const bool of_integers = left.is_integer() && right.is_integer();
  if (operation.is(Kind::assignment)) {
    if (of_integers) return {"=", "+=", "-=", "^=", "|="};
    return {"=", "+=", "-="};
  }
  if (of_integers) return {"+", "-", "*", "^", "&", "|", "<"};
  return {"+", "-", "*", "<"};
}

class VaryOperators final : public Pass {
 public:
  std::string_view name() const override { return "vary-operators"; }
  std::string_view summary() const override { return "Puts another operator in the place of an arithmetic one"; }
  Traits traits() const override { return {.sideways = true}; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* operation : material.syntax->all({Kind::binary, Kind::assignment})) {
      for (const std::string_view other : others_for(*operation)) {
        if (other != operation->name) out.push_back(Edit::replace(operation->name_range, other));
      }
    }
  }
};

}  // namespace

const Pass& vary_operators() {
  static const VaryOperators pass;
  return pass;
}

}  // namespace cushrink
