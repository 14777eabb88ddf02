#include <map>
#include <set>

#include "passes/cuda/launch_parts.h"
#include "passes/pass.h"
#include "passes/phrase.h"

namespace cushrink {
namespace {

// A table of many values is not worth trying to fold into one.
constexpr std::int64_t most_shared = 4;

// By index, the uses of the pointer that select that element, in the host code and in the kernels that it is given to.
using Elements = std::map<std::int64_t, Nodes>;

Elements elements_of(const Node& pointer) {
  Elements elements;
  std::set<const Node*> uses(pointer.uses.begin(), pointer.uses.end());
  for (const Node* use : pointer.uses) {
    if (const Node* parameter = parameter_for(*use)) uses.insert(parameter->uses.begin(), parameter->uses.end());
  }
  for (const Node* use : uses) {
    if (const auto element = fixed_element(*use)) elements[element->index].push_back(use);
  }
  return elements;
}

Edit move_element(const Nodes& uses, std::int64_t index) {
  Edit edit;
  for (const Node* use : uses) {
    const Node& element = *use->parent;
    if (index == 0 && !element.parent->is(Kind::member)) {
      edit += replace_expression(element, {Snippet("*") + use->range, Precedence::unary});
    } else {
      edit += Edit::replace(element.child(Role::right)->range, std::to_string(index));
    }
  }
  return edit;
}

// The store in `main` and the load in the kernel must move together. The buffer can be shortened afterwards.
class CompactBuffers final : public Pass {
 public:
  std::string_view name() const override { return "compact-buffers"; }
  std::string_view summary() const override { return "Moves an element to the start of its buffer"; }
  bool reads(Language language) const override { return language == Language::cuda; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Allocation& buffer : allocations(*material.syntax)) {
      std::int64_t next = 0;
      for (const auto& [index, uses] : elements_of(*buffer.pointer)) {
        // The first element is often only written, and then it can serve twice.
        if (index > 0 && next > 0 && next <= most_shared) out.push_back(move_element(uses, 0));
        if (index > next) out.push_back(move_element(uses, next));
        next++;
      }
    }
  }
};

}  // namespace

const Pass& compact_buffers() {
  static const CompactBuffers pass;
  return pass;
}

}  // namespace cushrink
