#include "passes/cuda/launch_parts.h"
#include "passes/pass.h"
#include "source/literal.h"

namespace cushrink {
namespace {

// For a size that the program works out at run time.
constexpr std::int64_t unknown_size = 256;

void shrink_size(const Node& size, Proposals& out) {
  const std::optional<std::int64_t> value = integer_value(size);
  for (const std::int64_t smaller : sizes_below(value.value_or(unknown_size))) {
    out.push_back(Edit::replace(size.range, std::to_string(smaller)));
  }
}

void shrink_shape(const Node& shape, Proposals& out) {
  const Nodes extents = extents_of(shape);
  if (extents.size() > 1) {
    out.push_back(Edit::replace(shape.range, "1"));
    for (const Node* extent : extents) out.push_back(Edit::replace(shape.range, extent->range));
    if (extents.size() > 2) out.push_back(Edit::remove({extents[1]->range.end, extents[2]->range.end}));
  }
  for (const Node* extent : extents) shrink_size(*extent, out);
}

class ShrinkLaunch final : public Pass {
 public:
  std::string_view name() const override { return "shrink-launch"; }
  std::string_view summary() const override {
    return "Shrinks a launch's grid, block and shared memory, and drops its stream";
  }
  bool reads(Language language) const override { return language == Language::cuda; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* launch : material.syntax->all(Kind::launch)) {
      const Nodes parts = launch->all(Role::configuration);
      if (parts.size() < 2) continue;
      out.push_back(Edit::replace({parts.front()->range.begin, parts.back()->range.end}, "1, 1"));
      for (std::size_t kept = 2; kept < parts.size(); kept++) {
        out.push_back(Edit::remove({parts[kept - 1]->range.end, parts.back()->range.end}));
      }
      for (const Node* shape : {parts[0], parts[1]}) shrink_shape(*shape, out);
      if (parts.size() > 2) shrink_size(*parts[2], out);
    }
  }
};

}  // namespace

const Pass& shrink_launch() {
  static const ShrinkLaunch pass;
  return pass;
}

}  // namespace cushrink
