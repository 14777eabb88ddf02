#include "passes/pass.h"
#include "source/syntax.h"

namespace cushrink {
namespace {

const char* format_for(const Type& type) {
  if (type.kind == Type::Kind::floating) return "%g";
  return type.size > sizeof(int) ? "%ld" : "%d";
}

// A fault in host code often shows only because a kernel passes its result on.
class PrintLaunchArguments final : public Pass {
 public:
  std::string_view name() const override { return "print-launch-arguments"; }
  std::string_view summary() const override {
    return "Prints a number that the host gives a kernel, in place of the launch";
  }
  bool reads(Language language) const override { return language == Language::cuda; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* launch : material.syntax->all(Kind::launch)) {
      const Node* callee = launch->child(Role::callee);
      const Node* kernel = callee ? callee->target : nullptr;
      const bool is_only_use = kernel && kernel->uses.size() == 1 && !kernel->contains(*launch);
      for (const Node* argument : launch->all(Role::argument)) {
        if (!argument->type.is_arithmetic() || !argument->value.empty()) continue;
        const Snippet print = Snippet("printf(\"") + format_for(argument->type) + "\\n\", " + argument->range + ")";
        out.push_back(Edit::replace(launch->range, print) + (is_only_use ? Edit::remove(kernel->range) : Edit()));
      }
    }
  }
};

}  // namespace

const Pass& print_launch_arguments() {
  static const PrintLaunchArguments pass;
  return pass;
}

}  // namespace cushrink
