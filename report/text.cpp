#include "report/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <nlohmann/json.hpp>

namespace cushrink {
namespace {

constexpr std::size_t longest_line = 200;

// The length of the UTF-8 sequence of several bytes that the text starts with, or 0.
std::size_t sequence_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const std::size_t length = std::countl_one(lead);
  if (length < 2 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7FU >> length);
  for (const unsigned char byte : text.substr(1, length - 1)) {
    if (std::countl_one(byte) != 1) return 0;
    code = code << 6 | (byte & 0x3FU);
  }
  constexpr char32_t least[] = {0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= least[length - 2] && code <= 0x10FFFF && !surrogate ? length : 0;
}

// A long line is cut to the part around the column that matters.
std::string shortened(std::string_view line, std::size_t column) {
  const auto character_start = [&](std::size_t at) {
    while (at < line.size() && std::countl_one(static_cast<unsigned char>(line[at])) == 1) ++at;
    return std::min(at, line.size());
  };
  if (line.size() <= longest_line) return printable(line);
  const std::size_t begin = column < longest_line / 2 ? 0 : character_start(column - longest_line / 2);
  const std::size_t end = character_start(begin + longest_line);
  return (begin > 0 ? "..." : "") + printable(line.substr(begin, end - begin)) + (end < line.size() ? "..." : "");
}

void make_printable(nlohmann::ordered_json& json) {
  if (json.is_string()) json = printable(json.get_ref<const std::string&>());
  if (!json.is_structured()) return;
  for (auto& element : json) make_printable(element);
}

}  // namespace

std::string printable(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const auto byte = static_cast<unsigned char>(bytes.front());
    const std::size_t length = sequence_length(bytes);
    if (length > 0) {
      text += bytes.substr(0, length);
    } else if (byte >= 0xA0) {
      text += {static_cast<char>(0xC0 | byte >> 6), static_cast<char>(0x80 | (byte & 0x3F))};
    } else if ((byte >= ' ' && byte < 0x7F) || byte == '\n' || byte == '\t') {
      text += bytes.front();
    } else if (!bytes.starts_with("\r\n")) {
      text += fmt::format("\\x{:02x}", byte);
    }
    bytes.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text;
}

std::vector<std::string> excerpt(std::string_view output, std::string_view other, std::size_t count) {
  const std::vector<std::string_view> lines = lines_of(output);
  const std::vector<std::string_view> others = lines_of(other);
  const std::size_t differing = output == other ? 0 : std::ranges::mismatch(lines, others).in1 - lines.begin();
  const std::size_t begin = std::min(differing, lines.size() - std::min(lines.size(), count));
  const std::size_t end = std::min(lines.size(), begin + count);
  std::vector<std::string> shown;
  if (begin > 0) shown.emplace_back("...");
  for (std::size_t i = begin; i < end; ++i) {
    const std::string_view twin = i < others.size() && others[i] != lines[i] ? others[i] : "";
    shown.push_back(shortened(lines[i], std::ranges::mismatch(lines[i], twin).in1 - lines[i].begin()));
  }
  if (end < lines.size()) shown.emplace_back("...");
  return shown;
}

std::string duration_text(double seconds) {
  const auto whole = static_cast<long>(seconds);
  if (whole < 100) return fmt::format("{:.1f} s", seconds);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string json_text(nlohmann::ordered_json json) {
  make_printable(json);
  return json.dump(2) + '\n';
}

}  // namespace cushrink
