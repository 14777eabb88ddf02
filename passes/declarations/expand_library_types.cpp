#include "passes/pass.h"
#include "source/syntax.h"

namespace cushrink {
namespace {

class ExpandLibraryTypes final : public Pass {
 public:
  std::string_view name() const override { return "expand-library-types"; }
  std::string_view summary() const override {
    return "Writes out a header's name for a built-in type, so that the header may go";
  }
  Traits traits() const override { return {.grows = true, .keeps_behaviour = true}; }

  void propose(const Material& material, Proposals& out) const override {
    Edit edit;
    for (const Node* name : material.syntax->all(Kind::type_name)) {
      const bool is_called =
          name->parent->is({Kind::cast, Kind::construct}) && name->parent->range.begin == name->range.begin;
      if (name->target || !name->type.is_arithmetic() || name->flags.in_template ||
          (is_called && name->type.spelling.find(' ') != std::string::npos))
        continue;
      if (name->name.ends_with("_t") && name->name != "size_t" && name->template_range.empty())
        edit += Edit::replace(name->range, name->type.spelling);
    }
    if (!edit.replacements.empty()) out.push_back(std::move(edit));
  }
};

}  // namespace

const Pass& expand_library_types() {
  static const ExpandLibraryTypes pass;
  return pass;
}

}  // namespace cushrink
