#include <algorithm>

#include "passes/ptx/ptx_pass.h"

namespace cushrink {
namespace {

using namespace ptx;

class RemovePtxFunctions final : public FilePass {
 public:
  std::string_view name() const override { return "remove-ptx-functions"; }
  std::string_view summary() const override { return "Removes a function, a variable or a section of a PTX file"; }

 private:
  void propose_in_file(const Material& material, const emulator::Listing& listing, Proposals& out) const override {
    for (const Statement& statement : listing.statements) {
      const bool is_header =
          statement.word == ".version" || statement.word == ".target" || statement.word == ".address_size";
      if (!is_header) out.push_back(removal_of(material.source, statement.text));
    }
    for (const emulator::ListedFunction& function : listing.functions) {
      out.push_back(removal_of(material.source, function.text));
    }
    // Callers follow what they call.
    std::ranges::sort(out, std::greater{}, [](const Edit& edit) { return edit.replacements[0].range; });
  }
};

}  // namespace

const Pass& remove_ptx_functions() {
  static const RemovePtxFunctions pass;
  return pass;
}

}  // namespace cushrink
