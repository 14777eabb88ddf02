#include <map>
#include <set>

#include "passes/cuda/launch_parts.h"
#include "passes/pass.h"
#include "source/literal.h"

namespace cushrink {
namespace {

// What the launches give as one extent of their grid or block, where that is a constant.
std::set<std::string> extents(const Syntax& syntax, std::size_t part, std::size_t axis) {
  std::set<std::string> found;
  for (const Node* launch : syntax.all(Kind::launch)) {
    const Nodes configuration = launch->all(Role::configuration);
    if (part >= configuration.size()) continue;
    const Nodes sizes = extents_of(*configuration[part]);
    const auto size = axis < sizes.size() ? integer_value(*sizes[axis]) : 1;
    found.insert(std::to_string(size.value_or(1)));
  }
  return found;
}

std::set<std::string> values_for(const Syntax& syntax, const std::string& name) {
  const std::size_t axis = name.back() - 'x';
  if (name.starts_with("gridDim.")) return extents(syntax, 0, axis);
  if (name.starts_with("blockDim.")) return extents(syntax, 1, axis);
  if (name.starts_with("blockIdx.") || name.starts_with("threadIdx.")) return {"0"};
  return {};
}

// All the uses of one change together, or the threads would disagree about who they are.
class FixThreadIndices final : public Pass {
 public:
  std::string_view name() const override { return "fix-thread-indices"; }
  std::string_view summary() const override {
    return "Replaces threadIdx, blockDim and the like by what they are in a small launch";
  }
  bool reads(Language language) const override { return language == Language::cuda; }

  void propose(const Material& material, Proposals& out) const override {
    std::map<std::string, Nodes> uses;
    for (const Node* member : material.syntax->all(Kind::member)) {
      const Node* object = member->child(Role::object);
      if (object && !object->target) uses[object->name + "." + member->name].push_back(member);
    }
    for (const auto& [name, members] : uses) {
      for (const std::string& value : values_for(*material.syntax, name)) {
        Edit edit;
        for (const Node* member : members) edit += Edit::replace(member->range, value);
        out.push_back(std::move(edit));
      }
    }
  }
};

}  // namespace

const Pass& fix_thread_indices() {
  static const FixThreadIndices pass;
  return pass;
}

}  // namespace cushrink
