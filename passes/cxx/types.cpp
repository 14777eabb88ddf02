#include "passes/cxx/types.h"

#include <algorithm>

#include "source/neighbours.h"

namespace cushrink {
namespace {

bool is_one_name(std::string_view type) {
  const std::string_view head = type.substr(0, type.find('<'));
  return head.find(' ') == std::string_view::npos && !type.ends_with('*') && !type.ends_with('&');
}

std::size_t count_declarators(const Node& declaration) {
  return std::ranges::count_if(declaration.children,
                               [](const Node* part) { return part->is({Kind::variable, Kind::field}); });
}

}  // namespace

std::optional<Edit> replace_type(const Material& material, const Node& use, std::string type) {
  if (type.substr(0, type.find('<')).find_first_of("([") != std::string::npos || type.ends_with(')') ||
      type.ends_with(']'))
    return {};
  if (type == "unsigned int") type = "unsigned";
  const Node& parent = *use.parent;
  if (parent.is({Kind::cast, Kind::construct}) && parent.range.begin == use.range.begin && !is_one_name(type)) {
    return parent.children.size() == 1 ? Edit::replace(parent.range, "(" + type + ")0")
                                       : Edit::replace(use.range, "(" + type + ")");
  }
  const bool is_compound = type.ends_with('*') || type.ends_with('&');
  if (is_compound && count_declarators(parent) > 1) return {};
  const Token& after = token_after(material.tokens, use.range.end);
  if (type.ends_with('&') && (after.text == "&" || after.text == "&&")) {
    if (after.text == "&" && type.ends_with("&&")) type.pop_back();
    return Edit::replace({use.range.begin, after.range.end}, type);
  }
  const Token& before = token_before(material.tokens, use.range.begin);
  if (before.text != "const" || (!is_compound && !type.starts_with("const "))) return Edit::replace(use.range, type);
  return Edit::replace({before.range.begin, use.range.end}, type.ends_with('*') ? type + "const" : type);
}

std::optional<Edit> replace_type_everywhere(const Material& material, const Node& declaration,
                                            const std::string& type) {
  Edit edit;
  for (const Node* use : declaration.uses) {
    if (!use->is(Kind::type_name) || declaration.contains(*use)) continue;
    const std::optional<Edit> one = replace_type(material, *use, type);
    if (!one) return {};
    edit += *one;
  }
  return edit;
}

Edit unqualify(const Node& use) {
  return use.range.begin < use.name_range.begin ? Edit::remove({use.range.begin, use.name_range.begin}) : Edit{};
}

}  // namespace cushrink
