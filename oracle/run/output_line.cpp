#include "oracle/run/output_line.h"

#include <cctype>

#include "support/text.h"

namespace cushrink {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

bool is_letter(unsigned char c) { return std::isalpha(c) != 0 || c >= 0x80; }

// Whether the character at `at` goes on with the word that began at `begin`.
bool continues(std::string_view text, std::size_t begin, std::size_t at) {
  const auto c = static_cast<unsigned char>(text[at]);
  const bool digit_follows = at + 1 < text.size() && decimal_digits.find(text[at + 1]) != decimal_digits.npos;
  if (c == '-' || c == '+') {
    const bool exponent =
        at > begin + 1 && std::tolower(text[at - 1]) == 'e' && decimal_digits.find(text[at - 2]) != decimal_digits.npos;
    return digit_follows && (at == begin || exponent);
  }
  return c == '.' ? digit_follows : is_letter(c) || std::isdigit(c) != 0;
}

std::string lowered(std::string_view word) {
  std::string text(word);
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

bool is_unit(const std::string& word) {
  static constexpr std::string_view units[] = {"s", "ms", "us", "\xc2\xb5s", "ns", "fps", "cycles", "ticks", "clocks"};
  return std::ranges::find(units, word) != std::end(units) || word.ends_with("sec") || word.ends_with("secs") ||
         contains_any(word, {"second", "flop"});
}

}  // namespace

OutputLine::OutputLine(std::string_view text, std::size_t line_index) : index(line_index) {
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    while (end < text.size() && continues(text, begin, end)) ++end;
    if (end == begin) ++end;
    if (text[begin] != ' ' && text[begin] != '\t') words.push_back(text.substr(begin, end - begin));
  }
}

std::string OutputLine::shape(std::size_t count) const {
  std::string text;
  for (std::size_t i = 0; i < std::min(count, words.size()); ++i)
    text.append(is_number(words[i]) ? "#" : words[i]) += ' ';
  return std::ranges::any_of(text, is_letter) ? text : text + std::to_string(index);
}

bool OutputLine::is_timing(std::size_t word) const {
  constexpr std::size_t reach = 4;
  if (is_unit(lowered(words[word].substr(words[word].find_last_of(decimal_digits) + 1)))) return true;
  for (std::size_t i = word + 1; i < std::min(words.size(), word + reach) && !is_number(words[i]); ++i) {
    const bool adjacent = i == word + 1 || words[i - 1] == "(" || words[i - 1] == "[" || words[i - 1] == "/";
    if (adjacent && is_unit(lowered(words[i]))) return true;
  }
  for (std::size_t back = 1; back <= word && back <= reach + 2 && !is_number(words[word - back]); ++back) {
    if (contains_any(lowered(words[word - back]), {"time", "timing", "elapsed", "took", "duration", "speed",
                                                   "throughput", "bandwidth", "performance", "flop", "latency"})) {
      return true;
    }
  }
  return false;
}

bool is_number(std::string_view word) {
  return word.find_first_of(decimal_digits) != word.npos || word == "inf" || word == "nan";
}

bool is_address(std::string_view word) {
  return word.size() == 14 && (word.starts_with("0x7") || word.starts_with("0x5"));
}

std::optional<double> value_of(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  const std::string_view rest = word.substr(end - word.data());
  return error == std::errc() && rest.find_first_of(decimal_digits) == rest.npos ? std::optional(value) : std::nullopt;
}

}  // namespace cushrink
