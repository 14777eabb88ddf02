#include "reducer/job/tidy.h"

#include <algorithm>
#include <set>

#include "source/format.h"
#include "source/kept_regions.h"
#include "source/tokens.h"
#include "support/errors.h"

namespace cushrink {
namespace {

constexpr std::size_t largest_to_format = 200 << 10;  // Bytes.

// The white space before token `index`, or after the last.
Range gap(const std::vector<Token>& tokens, std::size_t index, std::string_view text) {
  return {index == 0 ? 0 : tokens[index - 1].range.end,
          index == tokens.size() ? static_cast<std::uint32_t>(text.size()) : tokens[index].range.begin};
}

std::string without_blank_lines(std::string_view space, bool is_first) {
  const std::size_t last_break = space.rfind('\n');
  if (last_break == std::string_view::npos || space.find('\\') != std::string_view::npos) return std::string(space);
  return std::string(space.substr(last_break + (is_first ? 1 : 0)));
}

std::string try_format(const std::string& text) {
  try {
    return text.size() <= largest_to_format ? format(text) : text;
  } catch (const Stopped&) {
    return text;
  }
}

}  // namespace

Renaming plainer_names(const Source& source, const Source& original) {
  std::set<std::string_view> users;
  for (const Token& token : tokenize(original.text())) users.insert(token.text);
  const std::vector<Token> tokens = tokenize(source.text());
  std::set<std::string> taken;
  for (const Token& token : tokens) taken.emplace(token.text);
  Renaming renaming;
  for (const Token& token : tokens) {
    if (token.kind != Token::Kind::identifier || users.contains(token.text) || renaming.contains(token.text)) continue;
    std::string stem(token.text);
    for (std::size_t end = 0;
         (end = stem.find_last_not_of("0123456789")) + 1 < stem.size() && end > 0 && stem[end] == '_';)
      stem.resize(end);
    if (stem == token.text) continue;
    std::string name = stem;
    for (int number = 2; !taken.insert(name).second; number++) name = stem + std::to_string(number);
    renaming.emplace(token.text, name);
  }
  return renaming;
}

Source renamed(const Source& source, const Renaming& renaming) {
  std::vector<Edit> edits;
  for (const Token& token : tokenize(source.text())) {
    if (const auto found = renaming.find(token.text); found != renaming.end())
      edits.push_back(Edit::replace(token.range, found->second));
  }
  return source.apply(edits);
}

Source tidy(const Source& source, bool is_cxx) {
  const std::vector<Token> tokens = tokenize(source.text());
  std::string model = is_cxx ? try_format(source.text()) : source.text();
  if (tokenize(model).size() != tokens.size()) model = source.text();  // A long comment was broken.
  const std::vector<Token> model_tokens = tokenize(model);
  const std::vector<Range> kept = kept_regions(source.text());
  std::vector<Edit> edits;
  for (std::size_t i = 0; i <= tokens.size(); ++i) {
    const Range old_gap = gap(tokens, i, source.text());
    const Range new_gap = gap(model_tokens, i, model);
    const std::string space =
        without_blank_lines(std::string_view(model).substr(new_gap.begin, new_gap.size()), i == 0);
    const bool is_kept = std::ranges::any_of(kept, [&](Range region) { return region.overlaps(old_gap); });
    if (!is_kept && space != source.text(old_gap)) edits.push_back(Edit::replace(old_gap, space));
  }
  return source.apply(edits);
}

}  // namespace cushrink
