#include "oracle/capture/library_headers.h"

#include <algorithm>
#include <set>
#include <string>

#include "source/tokens.h"
#include "support/stop.h"

namespace cushrink::capture {
namespace {

using Names = std::set<std::string_view>;

// Those of the compilers start with two underscores.
Names tested_and_undefined(std::string_view text) {
  const std::vector<Token> tokens = tokenize(text);
  Names tested;
  Names defined{"defined", "NDEBUG", "CUDART_VERSION", "CUDA_VERSION"};
  bool in_condition = false;
  for (std::size_t at = 0; at < tokens.size(); at++) {
    const Token& token = tokens[at];
    if (token.starts_directive() && at + 2 < tokens.size()) {
      const std::string_view directive = tokens[++at].text;
      in_condition = directive.starts_with("if") || directive.starts_with("elif");
      if (directive == "define") defined.insert(tokens[at + 1].text);
    } else if (in_condition && token.in_directive && token.kind == Token::Kind::identifier) {
      tested.insert(token.text);
    }
  }
  std::erase_if(tested, [&](std::string_view name) { return name.starts_with("__") || defined.contains(name); });
  return tested;
}

bool defines_any(std::string_view header, const Names& names) {
  constexpr std::string_view word = "define ";
  for (std::size_t at = 0; (at = header.find(word, at)) != std::string_view::npos;) {
    at = std::min(header.size(), header.find_first_not_of(' ', at + word.size()));
    if (names.contains(header.substr(at, header.find_first_of(" (\t\r\n", at) - at))) return true;
  }
  return false;
}

}  // namespace

Source without_includes_from(const Source& source, const std::vector<fs::path>& folders) {
  const std::vector<Token> tokens = tokenize(source.text());
  Edit edit;
  for (std::size_t at = 0; at + 1 < tokens.size(); at++) {
    if (!tokens[at].starts_directive() || tokens[at + 1].text != "include") continue;
    const Range line = source.line_range(source.line_at(tokens[at].range.begin));
    std::string_view name = source.text(line);
    name.remove_prefix(name.find_first_of("<\"") + 1);
    name = name.substr(0, name.find_first_of(">\""));
    if (std::ranges::any_of(folders, [&](const fs::path& folder) { return fs::is_regular_file(folder / name); }))
      edit += Edit::remove(line);
  }
  return source.apply(edit);
}

bool tests_macro_from(const Source& source, const std::vector<fs::path>& folders) {
  const Names names = tested_and_undefined(source.text());
  if (names.empty()) return false;
  std::error_code ignored;
  for (const fs::path& folder : folders) {
    for (const auto& entry :
         fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied, ignored)) {
      throw_if_stopped();
      if (entry.is_regular_file(ignored) && defines_any(read_file(entry), names)) return true;
    }
  }
  return false;
}

}  // namespace cushrink::capture
