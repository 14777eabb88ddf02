#include <algorithm>
#include <map>

#include "passes/cuda/launch_parts.h"
#include "passes/pass.h"
#include "passes/rewrite.h"
#include "passes/scopes.h"
#include "passes/values/observed.h"
#include "passes/variables.h"

namespace cushrink {
namespace {

// `, T name`, the name itself and `, value`.
constexpr std::size_t tokens_of_an_argument = 6;

class Mover {
 public:
  Mover(const Material& material, const Node& kernel, const Node& launch, Scopes& names)
      : material_(material), kernel_(kernel), launch_(launch), names_(names) {}

  // `k(int *p) { ... p[3] ... }` becomes `k(int p) { ... p ... }`.
  void move_buffers(Proposals& out) const {
    const Nodes parameters = kernel_.all(Role::parameter);
    for (std::size_t i = 0; i < parameters.size(); i++) {
      const Node& parameter = *parameters[i];
      if (parameter.type.kind != Type::Kind::pointer || parameter.uses.empty()) continue;
      const Node& first = *parameter.uses.front()->parent;
      const std::string value = value_of(first);
      Edit edit = Edit::replace(parameter.range, Snippet(first.type.spelling + " ") + parameter.name_range) +
                  Edit::replace(launch_.all(Role::argument)[i]->range, value);
      const auto is_that_load = [&](const Node* use) {
        edit += Edit::replace(use->parent->range, use->range);
        return use->parent->is({Kind::subscript, Kind::unary}) && only_value(material_, *use->parent) == value;
      };
      if (!value.empty() && std::ranges::all_of(parameter.uses, is_that_load)) out.push_back(std::move(edit));
    }
  }

  // `k() { int x = f(); ... }` becomes `k(int x) { ... }`.
  void move_variables(Proposals& out) const {
    for (const Node* declaration : kernel_.child(Role::body)->all(Kind::declaration)) {
      const Nodes variables = declaration->all(Kind::variable);
      if (variables.size() != 1) continue;
      const Node& variable = *variables.front();
      const Node* start = variable.child(Role::initialiser);
      if (!start || !variable.type.is_arithmetic() || variable.type.is_reference || variable.flags.is_static) continue;
      const std::string value = value_of(*start);
      if (value.empty() || variable.flags.is_constexpr || variable.uses.empty()) continue;
      const Snippet type = variable.type.spelling + " ";
      out.push_back(cut(declaration->range) + add_argument(type + variable.name_range, value));
    }
  }

  void move_expressions(Proposals& out) {
    for (const Node& node : kernel_.child(Role::body)->subtree()) {
      const std::string value = value_of(node);
      if (value.empty() || node.enclosing_function() != &kernel_) continue;
      if (const Node* parameter = parameter_with(value, node.type); parameter && node.target != parameter) {
        out.push_back(Edit::replace(node.range, parameter->name));
      } else if (const Edit store = store_for(node);
                 !store.replacements.empty() || count_tokens(material_, node.range) > tokens_of_an_argument) {
        // One value gets one name, so that its edits add one argument when they are made together.
        std::string& name = added_[node.type.spelling + value];
        if (name.empty()) name = names_.claim(name_for(node), *kernel_.child(Role::body));
        out.push_back(Edit::replace(node.range, name) + add_argument(node.type.spelling + " " + name, value) + store);
      }
    }
  }

 private:
  // After the first variable that the value comes from.
  static std::string name_for(const Node& value) {
    for (const Node& node : value.subtree()) {
      if (node.is(Kind::reference) && node.target && node.target->is({Kind::variable, Kind::parameter}))
        return node.name;
    }
    return "value";
  }

  std::string value_of(const Node& node) const {
    return node.value.empty() && !node.type.spelling.empty() ? only_value(material_, node) : "";
  }

  // Removes the host's `p[3] = 7;` for the kernel's `p[3]`.
  Edit store_for(const Node& load) const {
    const Node* pointer = load.children.empty() ? nullptr : load.children.front();
    const auto loaded = pointer && pointer->target ? fixed_element(*pointer) : std::nullopt;
    Edit edit;
    for (const Node* argument : loaded ? launch_.all(Role::argument) : Nodes()) {
      if (parameter_for(*argument) != pointer->target || !argument->target) continue;
      for (const Node* use : argument->target->uses) {
        const auto stored = fixed_element(*use);
        const Node* statement =
            stored && stored->index == loaded->index ? statement_that_writes(*stored->node) : nullptr;
        if (statement) edit += remove_statement(*statement);
      }
    }
    return edit;
  }

  const Node* parameter_with(const std::string& value, const Type& type) const {
    for (const Node* parameter : kernel_.all(Role::parameter)) {
      const auto holds_it = [&](const Node* use) {
        const Observed* seen = observed(material_, *use);
        return seen && seen->constant && seen->first == value;
      };
      const bool fits = parameter->type.kind == type.kind && parameter->type.size == type.size;
      if (fits && !parameter->uses.empty() && std::ranges::all_of(parameter->uses, holds_it)) return parameter;
    }
    return nullptr;
  }

  Edit add_argument(const Snippet& parameter, const std::string& value) const {
    const Snippet comma = kernel_.child(Role::parameter) ? ", " : "";
    return Edit::insert(kernel_.list_range.end - 1, comma + parameter) +
           Edit::insert(launch_.list_range.end - 1, comma + value);
  }

  const Material& material_;
  const Node& kernel_;
  const Node& launch_;
  Scopes& names_;
  std::map<std::string, std::string> added_;
};

// A literal lets the compiler fold the code around it, and the fault with it. It cannot see an argument.
class PassAsArgument final : public Pass {
 public:
  std::string_view name() const override { return "pass-as-argument"; }
  std::string_view summary() const override {
    return "Turns a value that the kernel computes or loads into an argument";
  }
  Traits traits() const override { return {.needs = Needs::profile}; }

  void propose(const Material& material, Proposals& out) const override {
    const Nodes launches = material.syntax->all(Kind::launch);
    Scopes names(*material.syntax);
    for (const Node* launch : launches) {
      const Node* kernel = launch->target;
      if (!kernel || !kernel->child(Role::body) || !kernel->redeclarations.empty() || kernel->uses.size() != 1)
        continue;
      if (kernel->all(Role::parameter).size() != launch->all(Role::argument).size()) continue;
      Mover mover(material, *kernel, *launch, names);
      mover.move_buffers(out);
      mover.move_variables(out);
      mover.move_expressions(out);
    }
  }
};

}  // namespace

const Pass& pass_as_argument() {
  static const PassAsArgument pass;
  return pass;
}

}  // namespace cushrink
