#include "emulator/module.h"

#include <algorithm>
#include <set>

#include "emulator/ptx/code.h"
#include "emulator/ptx/outline.h"

namespace cushrink::emulator {
namespace {

// The variables that a kernel can name, through its calls and through tables of function pointers.
std::set<std::uint32_t> reachable_variables(const Module::Code& code, const Function& kernel) {
  std::set<std::uint32_t> variables;
  std::set<std::string_view> seen;
  std::vector<std::string_view> pending{kernel.name};
  const auto add_targets_of = [&](const Declaration& variable) {
    for (const Relocation& relocation : variable.relocations) pending.push_back(relocation.symbol);
  };
  while (!pending.empty()) {
    const std::string_view name = pending.back();
    pending.pop_back();
    if (!seen.insert(name).second) continue;
    if (name == indirect_call) {
      std::ranges::for_each(code.variables, add_targets_of);
    } else if (const auto variable = code.variable_named.find(name); variable != code.variable_named.end()) {
      variables.insert(variable->second);
    } else if (const auto found = code.function_named.find(name); found != code.function_named.end()) {
      const Function& function = code.functions[found->second];
      pending.insert(pending.end(), function.mentions.begin(), function.mentions.end());
      for (const auto& own : function.own_variables) variables.insert(own.second);
    }
  }
  return variables;
}

SharedLayout lay_out_shared(const Module::Code& code, const Function& kernel) {
  SharedLayout layout;
  for (const std::uint32_t index : reachable_variables(code, kernel)) {
    const Declaration& variable = code.variables[index];
    if (variable.space != Space::shared || variable.external) continue;
    layout.offsets[index] = align_up(layout.static_bytes, variable.alignment);
    layout.static_bytes = layout.offsets[index] + variable.size;
  }
  return layout;
}

}  // namespace

Module::Module(std::string_view ptx) : code_(std::make_unique<Code>()) {
  code_->text = ptx;
  read_outline(*code_);
  for (Kernel& kernel : code_->kernels) {
    const Function& function = code_->functions[code_->function_named.at(kernel.name)];
    std::size_t end = 0;
    for (const Declaration& parameter : function.parameters) {
      kernel.parameters.push_back({align_up(end, parameter.alignment), parameter.size});
      end = kernel.parameters.back().offset + parameter.size;
    }
    kernel.static_shared_bytes = code_->shared_layouts.emplace_back(lay_out_shared(*code_, function)).static_bytes;
  }
  for (const Declaration& variable : code_->variables) {
    if (variable.space == Space::shared || variable.external) continue;
    code_->visible_variables.push_back({std::string(variable.name), variable.size, variable.space == Space::constant});
  }
}

Module::~Module() = default;

const std::vector<Kernel>& Module::kernels() const { return code_->kernels; }

const std::vector<Variable>& Module::variables() const { return code_->visible_variables; }

}  // namespace cushrink::emulator
