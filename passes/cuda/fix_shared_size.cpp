#include <algorithm>

#include "passes/cuda/launch_parts.h"
#include "passes/pass.h"
#include "source/literal.h"
#include "source/neighbours.h"

namespace cushrink {
namespace {

class FixSharedSize final : public Pass {
 public:
  std::string_view name() const override { return "fix-shared-size"; }
  std::string_view summary() const override { return "Turns dynamic shared memory into an array of a fixed size"; }
  bool reads(Language language) const override { return language == Language::cuda; }

  void propose(const Material& material, Proposals& out) const override {
    const Nodes launches = material.syntax->all(Kind::launch);
    const Nodes parts = launches.size() == 1 ? launches.front()->all(Role::configuration) : Nodes();
    const auto bytes = parts.size() == 3 ? integer_value(*parts[2]) : std::nullopt;
    if (!bytes) return;
    for (const Node* variable : material.syntax->all(Kind::variable)) {
      const std::span<const Token> tokens = tokens_in(material.tokens, variable->parent->range);
      const auto external = std::ranges::find(tokens, "extern", &Token::text);
      if (!variable->flags.is_shared || external == tokens.end()) continue;
      const std::uint32_t inside = token_after(material.tokens, variable->name_range.end).range.end;
      const std::string count = std::to_string(*bytes / element_size(*variable));
      out.push_back(Edit::remove(external->range) + Edit::insert(inside, count) +
                    Edit::remove({parts[1]->range.end, parts[2]->range.end}));
    }
  }
};

}  // namespace

const Pass& fix_shared_size() {
  static const FixSharedSize pass;
  return pass;
}

}  // namespace cushrink
