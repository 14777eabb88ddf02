#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cushrink {

// The directives of a text that are worth compiling once: those up to the last #include before any code, and later
// includes of system headers at file scope, whose guards make them free when they are met again.
struct Prelude {
  explicit Prelude(std::string_view text);

  // This one can stand in for the other: it differs at most by including more system headers.
  bool covers(const Prelude& other) const;
  std::string text() const;

  std::vector<std::string> directives;
  std::uint32_t size = 0;  // The bytes at the start of the text that it replaces.
};

}  // namespace cushrink
