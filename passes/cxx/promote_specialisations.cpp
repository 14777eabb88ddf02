#include <algorithm>

#include "passes/cxx/placement.h"
#include "passes/cxx/templates.h"
#include "passes/nesting.h"

namespace cushrink {
namespace {

// The `<int>` after a specialisation's name.
Edit remove_written_arguments(const Material& material, const Node& specialisation) {
  const Nodes arguments = specialisation.all(Role::template_argument);
  if (arguments.empty()) return {};
  const auto closer = static_cast<std::uint32_t>(material.source.text().find('>', arguments.back()->range.end));
  return Edit::remove({specialisation.name_range.end, closer + 1});
}

std::optional<Edit> promote(const Material& material, const Globals& globals, const Node& primary,
                            const Node& specialisation) {
  Edit edit = Edit::remove(primary.range) + Edit::remove(specialisation.template_range) +
              remove_written_arguments(material, specialisation);
  for (const Node* other : primary.redeclarations) edit += Edit::remove(other->range);
  for (const Node* declaration : {&primary, &specialisation}) {
    for (const Node* use : declaration->uses) {
      if (use < &specialisation && !primary.contains(*use)) return {};
      if (use->is({Kind::type_name, Kind::reference, Kind::member})) edit += remove_arguments(material, *use);
    }
  }
  std::string written;
  for (const Node* parameter : specialisation.all(Role::template_parameter)) {
    const std::optional<std::string> argument = only_argument(*parameter);
    const std::optional<Edit> uses = argument ? substitute(material, *parameter, *argument) : std::nullopt;
    if (!uses) return {};
    edit += *uses;
    written += *argument + ' ';
  }
  return globals.with_names_in_sight(outermost(edit), specialisation, written);
}

class PromoteSpecialisations final : public Pass {
 public:
  std::string_view name() const override { return "promote-specialisations"; }
  std::string_view summary() const override {
    return "Replaces a template by its one specialisation, if only that is used";
  }
  Traits traits() const override { return {.grows = true}; }

  void propose(const Material& material, Proposals& out) const override {
    const auto specialisations = specialisations_of(*material.syntax);
    const Globals globals(*material.syntax);
    for (const Node* primary : material.syntax->all({Kind::function, Kind::record})) {
      const auto found = specialisations.find(primary);
      const Node* parameter = primary->child(Role::template_parameter);
      if (found == specialisations.end() || found->second.size() != 1 || !parameter || !parameter->arguments.empty())
        continue;
      if (auto edit = promote(material, globals, *primary, *found->second.front())) out.push_back(std::move(*edit));
    }
  }
};

}  // namespace

const Pass& promote_specialisations() {
  static const PromoteSpecialisations pass;
  return pass;
}

}  // namespace cushrink
