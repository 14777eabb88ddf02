#include "support/cbor.h"

#include <nlohmann/json.hpp>

namespace cushrink {
namespace {

// The library's reader recurses without a limit, and believes the sizes that it is told.
bool skip_value(std::string_view& bytes, int levels_left) {
  enum Major : unsigned { binary = 2, text, array, map, tag };
  constexpr unsigned one_more_byte = 24;
  constexpr unsigned eight_more_bytes = 27;
  if (bytes.empty() || levels_left == 0) return false;
  const unsigned major = static_cast<unsigned char>(bytes.front()) >> 5;
  const unsigned minor = bytes.front() & 31;
  const std::size_t width = minor < one_more_byte ? 0 : 1U << (minor - one_more_byte);
  if (major == tag || minor > eight_more_bytes || width >= bytes.size()) return false;
  std::uint64_t size = width == 0 ? minor : 0;
  for (const unsigned char byte : bytes.substr(1, width)) size = size << 8 | byte;
  bytes.remove_prefix(1 + width);
  if (major < binary || major > map) return true;
  if (size > bytes.size()) return false;
  if (major < array) bytes.remove_prefix(size);
  for (std::uint64_t left = major == map ? 2 * size : major == array ? size : 0; left > 0; --left)
    if (!skip_value(bytes, levels_left - 1)) return false;
  return true;
}

}  // namespace

nlohmann::json read_cbor(std::string_view bytes) {
  constexpr int deepest = 100;
  std::string_view rest = bytes;
  if (!skip_value(rest, deepest)) return nlohmann::json::value_t::discarded;
  return nlohmann::json::from_cbor(bytes, true, false);
}

}  // namespace cushrink
