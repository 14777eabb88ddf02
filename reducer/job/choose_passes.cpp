#include "reducer/job/choose_passes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "support/errors.h"

namespace cushrink {

std::vector<const Pass*> passes_without(const std::vector<std::string>& removed) {
  std::vector<const Pass*> passes = all_passes();
  for (const std::string& name : removed) {
    if (std::ranges::find(all_passes(), name, &Pass::name) == all_passes().end()) {
      throw UsageError(fmt::format("no pass is called {}. `cushrink --list-passes` names them.", name));
    }
    std::erase_if(passes, [&](const Pass* pass) { return pass->name() == name; });
  }
  return passes;
}

Language language_of(const std::filesystem::path& file) {
  using enum Language;
  static const std::map<std::string, Language> languages{
      {".cu", cuda}, {".cuh", cuda}, {".cup", cuda}, {".ptx", ptx}, {".c", c},     {".i", c},    {".cc", cxx},
      {".cp", cxx},  {".cpp", cxx},  {".cxx", cxx},  {".c++", cxx}, {".C", cxx},   {".ii", cxx}, {".h", cxx},
      {".hh", cxx},  {".hpp", cxx},  {".hxx", cxx},  {".inl", cxx}, {".tcc", cxx}, {".ipp", cxx}};
  const auto found = languages.find(file.extension());
  return found == languages.end() ? text : found->second;
}

}  // namespace cushrink
