#include "source/clang_builds.h"

#include "source/ask_clang.h"

namespace cushrink {

std::optional<std::string> compile_sanitized(const std::string& text, const std::string& name, const Dialect& dialect) {
  return ask_clang({.name = "sanitize", .text = text, .dialect = dialect, .argument = name});
}

std::optional<std::string> compile_device_code(const std::string& text, const std::string& name,
                                               const Dialect& dialect) {
  return ask_clang({.name = "device-code", .text = text, .dialect = dialect, .argument = name});
}

std::optional<std::string> compile_host_code(const std::string& text, const std::string& name, Dialect dialect,
                                             bool optimised) {
  dialect.flags.emplace_back(optimised ? "-O2" : "-O0");
  return ask_clang({.name = "host-code", .text = text, .dialect = dialect, .argument = name});
}

}  // namespace cushrink
