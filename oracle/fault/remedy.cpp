#include "oracle/fault/remedy.h"

#include <map>

namespace cushrink {

Edit Remedy::edit(std::size_t first, std::size_t last) const {
  Edit whole = prelude.empty() ? Edit{} : Edit::insert(0, prelude);
  for (std::size_t i = first; i < last; i++) whole += sites[i].edit;
  return with_every_insertion(whole);
}

void Remedy::join_lines(const Source& source) {
  std::vector<Site> joined;
  for (Site& site : sites) {
    if (!joined.empty() && source.origin_at(joined.back().offset) == source.origin_at(site.offset)) {
      joined.back().edit += site.edit;
    } else {
      joined.push_back(std::move(site));
    }
  }
  sites = std::move(joined);
}

Edit with_every_insertion(const Edit& edit) {
  Edit joined;
  std::map<std::uint32_t, Snippet> insertions;
  for (const Replacement& replacement : edit.replacements) {
    if (replacement.range.empty()) {
      insertions[replacement.range.begin] += replacement.text;
    } else {
      joined.replacements.push_back(replacement);
    }
  }
  for (const auto& [offset, text] : insertions) joined += Edit::insert(offset, text);
  return joined;
}

}  // namespace cushrink
