#include "oracle/diagnosis/patch.h"

#include <map>

#include "oracle/project/patch.h"

namespace cushrink::cause {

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

std::string make_patch(const Source& source, const Edit& edit, const std::filesystem::path& project_folder) {
  return patch_between(source, source.apply(edit), project_folder).text;
}

}  // namespace cushrink::cause
