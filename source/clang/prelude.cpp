#include "source/clang/prelude.h"

#include <algorithm>

#include "source/tokens.h"

namespace cushrink {
namespace {

// Up to the first line break after `offset` that no backslash hides.
std::size_t end_of_line(std::string_view text, std::size_t offset) {
  std::size_t end = text.find('\n', offset);
  while (end != std::string_view::npos && end > 0 && text[end - 1] == '\\') end = text.find('\n', end + 1);
  return std::min(end, text.size());
}

bool includes_system_header(std::string_view directive) { return directive.starts_with("#include<"); }

struct Directive {
  std::string text;  // Without comments, and with no space around the first word of an include.
  std::string_view word;
  std::size_t end = 0;
};

// Reads the directive that starts at `next`, and leaves `next` after it.
Directive read_directive(std::string_view text, const std::vector<Token>& tokens, std::size_t& next) {
  Directive directive{.text = "#"};
  std::uint32_t previous_end = tokens[next].range.end;
  directive.end = end_of_line(text, previous_end);
  for (++next; next < tokens.size() && tokens[next].range.begin < directive.end; ++next) {
    const Token& token = tokens[next];
    if (token.range.end > directive.end) directive.end = end_of_line(text, token.range.end);
    if (token.kind == Token::Kind::comment) continue;
    if (directive.word.empty()) {
      directive.word = token.text;
    } else if (token.range.begin > previous_end && directive.text != "#include") {
      directive.text += ' ';
    }
    directive.text += token.text;
    previous_end = token.range.end;
  }
  return directive;
}

}  // namespace

Prelude::Prelude(std::string_view text) {
  const std::vector<Token> tokens = tokenize(text);
  std::vector<std::string> pending;
  bool after_code = false;
  int conditions = 0;
  int braces = 0;
  for (std::size_t next = 0; next < tokens.size();) {
    const Token& token = tokens[next];
    if (!token.in_directive || token.text != "#") {
      after_code |= token.kind != Token::Kind::comment;
      braces += (token.text == "{") - (token.text == "}");
      ++next;
      continue;
    }
    Directive directive = read_directive(text, tokens, next);
    conditions += directive.word.starts_with("if") - (directive.word == "endif");
    if (after_code) {
      if (conditions == 0 && braces == 0 && includes_system_header(directive.text))
        directives.push_back(directive.text);
      continue;
    }
    pending.push_back(std::move(directive.text));
    if (conditions == 0 && std::ranges::any_of(pending, [](auto& line) { return line.starts_with("#include"); })) {
      directives.insert(directives.end(), pending.begin(), pending.end());
      pending.clear();
      size = directive.end;
    }
  }
}

bool Prelude::covers(const Prelude& other) const {
  auto wanted = other.directives.begin();
  for (const std::string& directive : directives) {
    if (wanted != other.directives.end() && directive == *wanted) {
      ++wanted;
    } else if (!includes_system_header(directive)) {
      return false;
    }
  }
  return wanted == other.directives.end();
}

std::string Prelude::text() const {
  std::string joined;
  for (const std::string& directive : directives) joined += directive + '\n';
  return joined;
}

}  // namespace cushrink
