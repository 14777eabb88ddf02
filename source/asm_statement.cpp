#include "source/asm_statement.h"

#include <algorithm>
#include <set>

namespace cushrink {
namespace {

using Tokens = std::span<const Token>;

// The PTX inside string literals, with spaces for quotes and escapes so that offsets stay as they are.
std::string unquoted(Tokens literals) {
  std::string text;
  for (const Token& literal : literals) {
    if (literal.kind != Token::Kind::string) continue;
    text.resize(literal.range.begin - literals.front().range.begin + 1, ' ');
    text += literal.text.substr(1, literal.text.size() - 2);
  }
  for (auto at = text.find('\\'); at != std::string::npos; at = text.find('\\', at)) text.replace(at, 2, "  ");
  return text;
}

class CodeReader {
 public:
  explicit CodeReader(AsmStatement& statement) : statement_(statement) {}

  void read(std::string_view text) {
    const std::vector<Token> tokens = tokenize(text);
    for (auto first = tokens.begin(); first != tokens.end();) {
      const auto end = std::ranges::find(first, tokens.end(), ";", &Token::text);
      read_instruction({first, end}, end == tokens.end() ? tokens.back().range.end : end->range.end);
      first = end == tokens.end() ? end : end + 1;
    }
  }

 private:
  Range in_source(Range range) const {
    return {statement_.text.begin + range.begin, statement_.text.begin + range.end};
  }

  void read_instruction(Tokens tokens, std::uint32_t end) {
    while (!tokens.empty() && (tokens[0].text == "{" || tokens[0].text == "}")) tokens = tokens.subspan(1);
    if (tokens.size() > 2 && tokens[1].text == ":") tokens = tokens.subspan(2);
    if (tokens.empty()) return;
    AsmStatement::Instruction instruction{.range = in_source({tokens[0].range.begin, end}),
                                          .is_predicated = tokens[0].text == "@"};
    if (instruction.is_predicated) take_word(tokens);
    instruction.opcode = take_word(tokens);
    if (instruction.opcode.starts_with('.')) {
      for (const Token& token : tokens) declared_.insert(token.text);
      return;
    }
    read_operands(tokens, instruction);
    statement_.code.push_back(std::move(instruction));
  }

  // The tokens up to the next space.
  static std::string take_word(Tokens& tokens) {
    std::string word;
    for (std::uint32_t end = tokens.empty() ? 0 : tokens[0].range.begin;
         !tokens.empty() && tokens[0].range.begin == end; tokens = tokens.subspan(1)) {
      word += tokens[0].text;
      end = tokens[0].range.end;
    }
    return word;
  }

  void read_operands(Tokens tokens, AsmStatement::Instruction& instruction) {
    const auto sinks = {"bar", "nanosleep", "bra"};
    bool is_destination = !tokens.empty() && tokens[0].text != "[" &&
                          std::ranges::none_of(sinks, [&](auto* sink) { return instruction.opcode.starts_with(sink); });
    int depth = 0;
    for (std::size_t i = 0; i < tokens.size(); i++) {
      const Token& token = tokens[i];
      depth += (token.text == "{") - (token.text == "}");
      if (token.text == "," && depth == 0) is_destination = false;
      const bool is_name = token.kind == Token::Kind::identifier && (i == 0 || tokens[i - 1].text != ".");
      instruction.uses_named_register |= is_name && !declared_.contains(token.text);
      if (i == 0 || tokens[i - 1].text != "%" || token.kind != Token::Kind::number) continue;
      const auto operand = static_cast<std::size_t>(std::strtol(std::string(token.text).c_str(), nullptr, 10));
      if (operand >= statement_.operands.size()) continue;
      (is_destination ? instruction.writes : instruction.reads).push_back(static_cast<int>(operand));
      statement_.operands[operand].uses.push_back(in_source({tokens[i - 1].range.begin, token.range.end}));
    }
  }

  AsmStatement& statement_;
  std::set<std::string_view> declared_;
};

// `inside` starts after the opening parenthesis.
void read_lists(Tokens inside, AsmStatement& statement) {
  std::size_t literals = 0;
  int depth = 0;
  for (const Token& token : inside) {
    depth += (token.text == "(") - (token.text == ")");
    statement.range = {statement.keyword.begin, token.range.end};
    if (depth < 0) break;
    if (!statement.operands.empty() && depth == (token.text == "(" ? 1 : 0)) {
      AsmStatement::Operand& operand = statement.operands.back();
      if (token.text == "(") operand.expression.begin = token.range.end;
      if (token.text == ")") operand.expression.end = token.range.begin;
      if (token.text == ")") operand.range.end = token.range.end;
    }
    statement.end = token.range.end;
    if (depth == 0 && token.text.starts_with(':')) statement.colons += static_cast<int>(token.text.size());
    if (statement.colons == 0) literals++;
    if (depth > 0 || statement.colons == 0 || token.kind != Token::Kind::string) continue;
    const std::string_view word = token.text.substr(1, token.text.size() - 2);
    if (statement.colons < 3) statement.operands.push_back({word, token.range, {}, statement.colons == 1});
    statement.clobbers_memory |= word == "memory";
  }
  if (literals == 0) return;
  statement.text = {inside.front().range.begin, inside[literals - 1].range.end};
  CodeReader(statement).read(unquoted(inside.first(literals)));
}

}  // namespace

std::vector<AsmStatement> read_asm_statements(std::vector<Token> tokens) {
  std::erase_if(tokens, [](const Token& token) { return token.kind == Token::Kind::comment; });
  std::vector<AsmStatement> statements;
  for (std::size_t i = 0; i + 3 < tokens.size(); i++) {
    if (tokens[i].text != "asm" && tokens[i].text != "__asm" && tokens[i].text != "__asm__") continue;
    AsmStatement statement{.keyword = tokens[i].range};
    statement.is_volatile = tokens[i + 1].text.find("volatile") != std::string_view::npos;
    const std::size_t open = i + 1 + statement.is_volatile;
    if (tokens[open].text != "(") continue;
    read_lists(Tokens(tokens).subspan(open + 1), statement);
    statements.push_back(std::move(statement));
  }
  return statements;
}

}  // namespace cushrink
