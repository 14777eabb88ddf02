#include <algorithm>
#include <set>

#include "passes/cxx/placement.h"
#include "passes/cxx/templates.h"
#include "passes/nesting.h"
#include "passes/rewrite.h"
#include "source/neighbours.h"

namespace cushrink {
namespace {

// The argument for each parameter that goes, by position.
using Choice = std::vector<std::optional<std::string>>;

bool takes_all(const Choice& choice) { return std::ranges::all_of(choice, &Choice::value_type::has_value); }

// The declarations that start with the template's parameters. None if one of them has two lists of parameters, or only
// repeats its class's.
Nodes heads_of(const Node& declaration) {
  Nodes heads = declaration.redeclarations;
  if (!heads.empty() && heads.front()->parent->flags.in_template) return {};
  heads.push_back(&declaration);
  for (const Node* member : declaration.children) {
    if (member->is(Kind::declaration) && !member->children.empty()) member = member->children.back();
    const Node* definition = member->is({Kind::function, Kind::variable}) ? member->target : nullptr;
    if (!declaration.is(Kind::record) || !definition || declaration.contains(*definition)) continue;
    if (!member->template_range.empty()) return {};
    heads.push_back(definition->is(Kind::variable) ? definition->parent : definition);
  }
  const std::size_t count = declaration.all(Role::template_parameter).size();
  const bool agree =
      std::ranges::all_of(heads, [&](const Node* head) { return head->all(Role::template_parameter).size() == count; });
  return agree && count > 0 ? heads : Nodes{};
}

// `template void f<int>(int);` has no node. Each is listed under all its words.
std::unordered_multimap<std::string_view, Range> explicit_instantiations(const Material& material) {
  std::unordered_multimap<std::string_view, Range> found;
  const std::vector<Token>& tokens = material.tokens;
  for (auto first = tokens.begin(); first != tokens.end(); ++first) {
    if (first->text != "template" || token_after(tokens, first->range.end).text == "<") continue;
    const Token& before = token_before(tokens, first->range.begin);
    if (before.text == "." || before.text == "->" || before.text == "::") continue;
    const auto last = std::ranges::find(first, tokens.end(), ";", &Token::text);
    if (last == tokens.end()) break;
    const Range range{(before.text == "extern" ? before : *first).range.begin, last->range.end};
    for (; first != last; ++first) found.emplace(first->text, range);
  }
  return found;
}

class Instantiator {
 public:
  Instantiator(const Material& material, Proposals& out)
      : material_(material), globals_(*material.syntax), explicit_(explicit_instantiations(material)), out_(out) {}

  void propose(const Node& declaration, const Nodes& heads) {
    const Nodes parameters = declaration.all(Role::template_parameter);
    Choice all;
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      const bool is_unused = std::ranges::all_of(heads, [&](const Node* head) {
        return !is_mentioned(material_, *head->all(Role::template_parameter)[index]);
      });
      all.push_back(is_unused ? "" : only_argument(*parameters[index]));
    }
    if (takes_all(all)) add(declaration, heads, all);
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      if (parameters.size() > 1 && explicit_.contains(declaration.name)) break;
      Choice one(parameters.size());
      one[index] = all[index];
      if (one[index] && parameters.size() > 1) add(declaration, heads, one);
      if (one[index]) continue;
      for (const std::string& value : values_to_try(declaration, *parameters[index])) {
        one[index] = value;
        add(declaration, heads, one);
      }
    }
  }

 private:
  // One instantiation can stand in for the others where they differ only in a number.
  static std::set<std::string> values_to_try(const Node& declaration, const Node& parameter) {
    constexpr std::size_t most = 3;
    const std::set<std::string> values(parameter.arguments.begin(), parameter.arguments.end());
    const bool recurs = std::ranges::any_of(
        declaration.uses, [&](const Node* use) { return declaration.contains(*use) && !use->template_range.empty(); });
    return parameter.type.is_scalar() && values.size() <= most && !recurs ? values : std::set<std::string>{};
  }

  void add(const Node& declaration, const Nodes& heads, const Choice& choice) {
    const bool is_whole = takes_all(choice);
    Edit edit;
    std::string written;
    for (std::size_t index = 0; index < choice.size(); ++index) {
      if (!choice[index]) continue;
      written += *choice[index] + ' ';
      for (const Node* head : heads) {
        const Nodes parameters = head->all(Role::template_parameter);
        const std::optional<Edit> uses = substitute(material_, *parameters[index], *choice[index]);
        if (!uses) return;
        edit += *uses + (is_whole ? Edit{} : remove_item(parameters, index));
      }
      if (!is_whole) edit += remove_argument(declaration, index);
    }
    if (is_whole) edit += make_plain(declaration, heads);
    if (auto placed = globals_.with_names_in_sight(outermost(edit), declaration, written))
      out_.push_back(std::move(*placed));
  }

  static Edit remove_argument(const Node& declaration, std::size_t index) {
    const bool is_pack = declaration.all(Role::template_parameter)[index]->flags.is_variadic;
    Edit edit;
    for (const Node* use : declaration.uses) {
      const Nodes arguments = use->all(Role::template_argument);
      if (index >= arguments.size()) continue;
      edit += is_pack && index > 0 ? Edit::remove({arguments[index - 1]->range.end, arguments.back()->range.end})
                                   : remove_item(arguments, index);
    }
    return edit;
  }

  Edit make_plain(const Node& declaration, const Nodes& heads) const {
    Edit edit;
    for (const Node* head : heads) edit += Edit::remove(head->template_range);
    for (const Node* use : declaration.uses) {
      if (use->is({Kind::type_name, Kind::reference, Kind::member})) edit += remove_arguments(material_, *use);
    }
    for (auto [entry, end] = explicit_.equal_range(declaration.name); entry != end; ++entry)
      edit += Edit::remove(entry->second);
    return edit;
  }

  const Material& material_;
  Globals globals_;
  std::unordered_multimap<std::string_view, Range> explicit_;
  Proposals& out_;
};

bool is_passed_as_template(const Node& declaration) {
  return declaration.is(Kind::record) && std::ranges::any_of(declaration.uses, [&](const Node* use) {
           return use->parent->is(Kind::template_argument) && use->template_range.empty() &&
                  !declaration.contains(*use);
         });
}

class InstantiateTemplates final : public Pass {
 public:
  std::string_view name() const override { return "instantiate-templates"; }
  std::string_view summary() const override {
    return "Writes a template's arguments in the place of its parameters, all or one";
  }
  Traits traits() const override { return {.grows = true}; }

  void propose(const Material& material, Proposals& out) const override {
    const auto specialisations = specialisations_of(*material.syntax);
    Instantiator instantiator(material, out);
    for (const Node* declaration : material.syntax->all({Kind::function, Kind::record})) {
      if (declaration->template_range.empty() || declaration->target || specialisations.contains(declaration)) continue;
      const Nodes heads = heads_of(*declaration);
      if (!heads.empty() && !is_passed_as_template(*declaration)) instantiator.propose(*declaration, heads);
    }
  }
};

}  // namespace

const Pass& instantiate_templates() {
  static const InstantiateTemplates pass;
  return pass;
}

}  // namespace cushrink
