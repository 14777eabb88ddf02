#pragma once

#include <fmt/format.h>

#include "source/tokens.h"

namespace cushrink::fuzz {

// The record with the right checksum at the end of its first line.
inline std::string resealed(std::string_view bytes) {
  const std::size_t line_end = bytes.find('\n');
  if (line_end == std::string_view::npos) return std::string(bytes);
  const std::string_view body = bytes.substr(line_end + 1);
  return fmt::format("{}{:016x}\n{}", bytes.substr(0, bytes.rfind(' ', line_end) + 1), stable_hash(body), body);
}

}  // namespace cushrink::fuzz
