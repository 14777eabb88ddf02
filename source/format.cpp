#include "source/format.h"

#include "source/ask_clang.h"
#include "source/tokens.h"

namespace cushrink {

std::string format(std::string_view text) {
  const std::optional<std::string> formatted = ask_clang({.name = "format", .text = std::string(text)});
  return formatted && token_hash(*formatted) == token_hash(text) ? *formatted : std::string(text);
}

}  // namespace cushrink
