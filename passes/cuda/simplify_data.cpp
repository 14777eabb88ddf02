#include <fmt/format.h>

#include <span>

#include "passes/cuda/launch_parts.h"
#include "passes/pass.h"
#include "passes/rewrite.h"
#include "source/literal.h"

namespace cushrink {
namespace {

constexpr std::size_t shortest_table = 4;

// The statements `p[3] = 7;` of one buffer.
void replace_stores(const Syntax& syntax, const Allocation& buffer, Proposals& out) {
  Nodes stores;
  std::int64_t end = 0;
  for (const Node* use : buffer.pointer->uses) {
    const Node* element = element_set_through(*use);
    const auto index = element ? integer_value(*element->child(Role::right)) : std::nullopt;
    if (!index || element->usage != Usage::assigned) continue;
    stores.push_back(element->parent);
    end = std::max(end, *index + 1);
  }
  if (stores.size() < 2) return;
  Edit removal;
  for (const Node* store : std::span(stores).subspan(1)) removal += remove_statement(*store->parent);
  out.push_back(removal + remove_statement(*stores.front()->parent));
  if (stores.size() < shortest_table) return;
  const std::string first(syntax.text(stores.front()->child(Role::right)->range));
  for (const std::string& formula :
       {first, std::string("i"), std::string("-i"), std::string("i % 2"), std::string("i * i % 7")}) {
    const std::string loop = fmt::format("for (int i = 0; i < {}; i++) {}[i] = {}", end, buffer.pointer->name, formula);
    out.push_back(removal + Edit::replace(stores.front()->range, loop));
  }
}

class SimplifyData final : public Pass {
 public:
  std::string_view name() const override { return "simplify-data"; }
  std::string_view summary() const override { return "Replaces a buffer's data by zeros or by a short formula"; }
  bool reads(Language language) const override { return language == Language::cuda; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Allocation& buffer : allocations(*material.syntax)) replace_stores(*material.syntax, buffer, out);
  }
};

}  // namespace

const Pass& simplify_data() {
  static const SimplifyData pass;
  return pass;
}

}  // namespace cushrink
