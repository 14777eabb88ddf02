#include <algorithm>

#include "passes/ptx/ptx_pass.h"

namespace cushrink {
namespace {

using namespace ptx;

Edit without_debug_option(const Source& source, const Statement& target) {
  const std::vector<std::string_view> options = texts_of(target.operands);
  const auto debug = std::ranges::find(options, "debug");
  return debug == options.end() ? Edit{} : removal_from_list(source, options, debug - options.begin(), 0);
}

class RemovePtxDebugInformation final : public FilePass {
 public:
  std::string_view name() const override { return "remove-ptx-debug-information"; }
  std::string_view summary() const override { return "Removes the debug sections of a PTX file, and its line numbers"; }
  Traits traits() const override { return {.needs = Needs::tokens, .keeps_behaviour = true}; }

 private:
  void propose_in_file(const Material& material, const emulator::Listing& listing, Proposals& out) const override {
    const Source& source = material.source;
    Edit sections;
    Edit lines;
    for (const Statement& statement : listing.statements) {
      if (statement.word == ".section") sections += removal_of(source, statement.text);
      if (statement.word == ".file") lines += removal_of(source, statement.text);
      if (statement.word == ".target") sections += without_debug_option(source, statement);
    }
    for (const emulator::ListedFunction& function : listing.functions) {
      for (const Statement& statement : function.body) {
        if (statement.word == ".loc") lines += removal_of(source, statement.text);
      }
    }
    out.push_back(sections + lines);
    if (!sections.replacements.empty() && !lines.replacements.empty()) out.push_back(sections);
  }
};

}  // namespace

const Pass& remove_ptx_debug_information() {
  static const RemovePtxDebugInformation pass;
  return pass;
}

}  // namespace cushrink
