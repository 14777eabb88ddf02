#include "source/literal.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

namespace cushrink {

std::string integer_literal(const Type& type, std::int64_t value) {
  if (type.kind == Type::Kind::boolean) return value != 0 ? "true" : "false";
  if (type.kind == Type::Kind::floating) return floating_literal(type, static_cast<double>(value));
  const int spare_bits = type.size > 0 && type.size < 8 ? 64 - 8 * static_cast<int>(type.size) : 0;
  const std::uint64_t top = static_cast<std::uint64_t>(value) << spare_bits;
  const char* length = type.size < 8 ? "" : type.spelling.ends_with("long long") ? "ll" : "l";
  if (type.kind == Type::Kind::unsigned_integer) {
    return fmt::format("{}{}{}", top >> spare_bits, type.size < 4 ? "" : "u", length);
  }
  const std::int64_t number = static_cast<std::int64_t>(top) >> spare_bits;
  // The digits of the least value would make a literal of a wider type.
  if (type.size >= 4 && top == std::uint64_t{1} << 63) return fmt::format("({}{} - 1)", number + 1, length);
  return fmt::format("{}{}", number, length);
}

std::string floating_literal(const Type& type, double value) {
  if (!std::isfinite(value)) return {};
  const bool is_float = type.size == sizeof(float);
  std::string text = is_float ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return is_float ? text + 'f' : text;
}

std::optional<std::int64_t> integer_value(const Node& node) {
  const std::string& text = node.value;
  if (text.empty() || node.type.kind == Type::Kind::floating) return {};
  if (text == "true" || text == "false") return text == "true";
  const bool is_least = text.starts_with('(');
  const bool is_negative = is_least || text.starts_with('-');
  std::uint64_t magnitude = 0;
  std::from_chars(text.data() + is_least + is_negative, text.data() + text.size(), magnitude);
  return static_cast<std::int64_t>(is_negative ? 0 - (magnitude + is_least) : magnitude);
}

}  // namespace cushrink
