#include "source/symbol_name.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <string_view>

namespace cushrink {
namespace {

void erase_scopes(std::string& name, std::string_view start) {
  for (auto at = name.find(start); at != std::string::npos; at = name.find(start, at)) {
    const auto end = name.find("::", at);
    if (end == std::string::npos) return;
    name.erase(at, end + 2 - at);
  }
}

}  // namespace

std::string readable_name(const std::string& mangled) {
  const auto start = mangled.starts_with("__nv_static_") ? mangled.rfind("__Z") + 1 : 0;
  if (mangled.compare(start, 2, "_Z") != 0) return mangled;
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(mangled.c_str() + start, nullptr, nullptr, nullptr), &std::free);
  if (!text) return mangled;
  std::string name = text.get();
  erase_scopes(name, "(anonymous namespace)");
  erase_scopes(name, "_INTERNAL_");
  if (name.starts_with("void ")) name.erase(0, 5);
  return name;
}

std::string name_without_parameters(const std::string& mangled) {
  std::string name = readable_name(mangled);
  if (!name.ends_with(')')) return name;
  int depth = 0;
  for (auto at = name.size(); at-- > 0;) {
    depth += (name[at] == ')') - (name[at] == '(');
    if (depth == 0) return name.substr(0, at);
  }
  return name;
}

}  // namespace cushrink
