#include "source/sanitize.h"

#include "source/ask_clang.h"

namespace cushrink {

std::optional<std::string> compile_sanitized(const std::string& text, const std::string& name, const Dialect& dialect) {
  return ask_clang({.name = "sanitize", .text = text, .dialect = dialect, .argument = name});
}

}  // namespace cushrink
