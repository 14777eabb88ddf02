#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "support/errors.h"
#include "support/process.h"

namespace cushrink {
namespace {

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

std::string quote(const std::string& word) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || is_one_of(c, "_-+=/.,:@%"); };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return quoted + "'";
}

}  // namespace

std::string shell_join(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + quote(word);
  return line;
}

std::vector<std::string> shell_split(std::string_view line) {
  std::vector<std::string> words;
  bool in_word = false;
  char open_quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (open_quote == 0 && is_one_of(c, " \t\r\n")) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (c == '\\' && i + 1 < line.size() &&
        (open_quote == 0 || (open_quote == '"' && is_one_of(line[i + 1], "\"\\$`")))) {
      words.back() += line[++i];
    } else if (open_quote == 0 && is_one_of(c, "'\"")) {
      open_quote = c;
    } else if (open_quote != 0 && c == open_quote) {
      open_quote = 0;
    } else {
      words.back() += c;
    }
  }
  if (open_quote != 0) throw UsageError(fmt::format("a {} is never closed in: {}", open_quote, line));
  return words;
}

}  // namespace cushrink
