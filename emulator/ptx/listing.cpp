#include "emulator/ptx/listing.h"

#include <algorithm>
#include <cctype>
#include <initializer_list>

#include "emulator/module.h"

namespace cushrink::emulator {
namespace {

class Lister {
 public:
  explicit Lister(std::string_view text) : lexer_(text, 1) {}

  Listing read() {
    Listing listing;
    try {
      while (!lexer_.at_end()) read_item(listing);
    } catch (const Unsupported&) {
      // Only the end of the text stops the reading, so the listing has all that is whole.
      return listing;
    }
    return listing;
  }

 private:
  using Kind = ListedStatement::Kind;

  static bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
  }
  static std::string_view first_part(std::string_view word) { return word.substr(0, word.find('.', 1)); }
  static bool is_linkage(std::string_view word) { return is_one_of(word, {".extern", ".visible", ".weak", ".common"}); }
  static bool is_space(std::string_view word) {
    return is_one_of(first_part(word), {".reg", ".param", ".local", ".shared", ".global", ".const", ".tex"});
  }
  static bool is_name(std::string_view word) {
    return std::isalpha(static_cast<unsigned char>(word[0])) != 0 || is_one_of(word.substr(0, 1), {"_", "$", "%"});
  }

  void read_item(Listing& listing) {
    Lexer ahead = lexer_;
    while (is_linkage(ahead.peek())) ahead.next();
    if (is_one_of(ahead.peek(), {".entry", ".func"})) return listing.functions.push_back(read_function());
    if (!lexer_.accept(";")) listing.statements.push_back(read_statement());
  }

  ListedFunction read_function() {
    const std::string_view first = lexer_.peek();
    ListedFunction function;
    while (is_linkage(lexer_.peek())) function.linkage.push_back(lexer_.next());
    function.is_kernel = lexer_.next() == ".entry";
    if (lexer_.accept(".attribute")) skip_brackets();
    function.results = read_parameters();
    function.name = lexer_.next();
    function.parameters = read_parameters();
    while (!is_one_of(lexer_.peek(), {"{", ";"})) function.attributes.push_back(read_attribute());
    for (int depth = 0; depth > 0 || (function.body.empty() && !lexer_.accept(";"));) {
      if (lexer_.accept(";")) continue;
      const Kind kind = function.body.emplace_back(read_statement()).kind;
      depth += (kind == Kind::open) - (kind == Kind::close);
    }
    function.text = lexer_.since(first);
    return function;
  }

  std::vector<ListedStatement> read_parameters() {
    std::vector<ListedStatement> parameters;
    if (!lexer_.accept("(")) return parameters;
    while (!lexer_.accept(")")) {
      if (lexer_.accept(",")) continue;
      const std::string_view first = lexer_.peek();
      ListedStatement& parameter = parameters.emplace_back(read_qualifiers());
      parameter.operands.push_back(read_declarator());
      parameter.text = lexer_.since(first);
    }
    return parameters;
  }

  ListedStatement read_attribute() {
    ListedStatement attribute{.kind = Kind::directive, .word = lexer_.next()};
    while (!lexer_.peek().starts_with('.') && !is_one_of(lexer_.peek(), {"{", ";"})) add_word(attribute);
    if (attribute.word == ".pragma") lexer_.accept(";");
    attribute.text = lexer_.since(attribute.word);
    return attribute;
  }

  ListedStatement read_statement() {
    const std::string_view first = lexer_.peek();
    ListedStatement statement;
    if (is_one_of(first, {"{", "}"})) {
      statement = {.kind = first == "{" ? Kind::open : Kind::close, .word = lexer_.next()};
    } else if (is_linkage(first) || is_space(first)) {
      statement = read_variables();
    } else {
      statement = first.starts_with('.') ? read_directive() : read_label_or_instruction();
    }
    statement.text = lexer_.since(first);
    return statement;
  }

  ListedStatement read_qualifiers() {
    ListedStatement declaration{.kind = Kind::declaration};
    while (lexer_.peek().starts_with('.')) {
      const std::string_view word = lexer_.next();
      if (word.ends_with(".align")) lexer_.next();
      if (word == ".attribute") skip_brackets();
      if (declaration.word.empty() && is_space(word)) declaration.word = first_part(word);
      const std::string_view rest =
          lexer_.since(word).substr(declaration.word.data() == word.data() ? declaration.word.size() : 0);
      if (!rest.empty()) declaration.qualifiers.push_back(rest);
    }
    return declaration;
  }

  Operand read_declarator() {
    Operand declared{.name = lexer_.next()};
    if (lexer_.accept("<")) declared.literal = read_word().literal;
    for (int depth = 0; lexer_.peek() != ";" && (depth > 0 || !is_one_of(lexer_.peek(), {",", ")"}));) {
      const std::string_view word = lexer_.next();
      depth += is_one_of(word, {"{", "("}) - is_one_of(word, {"}", ")"});
      if (is_name(word)) declared.items.push_back({.name = word, .text = word});
    }
    declared.text = lexer_.since(declared.name);
    return declared;
  }

  ListedStatement read_variables() {
    ListedStatement declaration = read_qualifiers();
    do declaration.operands.push_back(read_declarator());
    while (lexer_.next() == ",");
    return declaration;
  }

  ListedStatement read_directive() {
    const int line = lexer_.line();
    ListedStatement directive{.kind = Kind::directive, .word = lexer_.next()};
    if (is_one_of(directive.word, {".version", ".target", ".address_size", ".file", ".loc"})) {
      while (!lexer_.at_end() && lexer_.line() == line && !lexer_.peek().starts_with('.')) add_word(directive);
    } else if (directive.word == ".section") {
      for (std::string_view word; (word = lexer_.next()) != "}";) {
        if (is_name(word)) directive.operands.push_back({.name = word, .text = word});
      }
    } else {
      add_words(directive);
    }
    return directive;
  }

  ListedStatement read_label_or_instruction() {
    ListedStatement statement;
    if (const std::string_view at = lexer_.peek(); lexer_.accept("@")) {
      statement.guard = {.negated = lexer_.accept("!"), .name = lexer_.next(), .text = lexer_.since(at)};
    }
    statement.word = lexer_.next();
    if (lexer_.accept(":")) {
      statement.kind = Kind::label;
      if (is_one_of(lexer_.peek(), {".branchtargets", ".calltargets", ".callprototype"})) add_words(statement);
      return statement;
    }
    while (lexer_.peek().starts_with('.')) {
      lexer_.next();
      statement.word = lexer_.since(statement.word);
    }
    if (!lexer_.accept(";")) read_operands(statement);
    return statement;
  }

  void read_operands(ListedStatement& statement) {
    const Lexer start = lexer_;
    try {
      do statement.operands.push_back(read_operand(lexer_));
      while (lexer_.accept(","));
      lexer_.expect(";");
    } catch (const Unsupported&) {
      lexer_ = start;
      statement.operands.clear();
      add_words(statement);
    }
  }

  // A number that cannot be read counts as 0.
  Operand read_word() {
    Lexer ahead = lexer_;
    Operand word{.text = lexer_.next()};
    if (std::isdigit(static_cast<unsigned char>(word.text[0])) == 0) return {.name = word.text, .text = word.text};
    try {
      word.literal = ahead.literal();
    } catch (const Unsupported&) {
      word.literal = {};
    }
    return word;
  }

  void add_word(ListedStatement& statement) {
    Operand word = read_word();
    if (word.name.empty() || is_name(word.name) || word.name[0] == '"') statement.operands.push_back(std::move(word));
  }

  void add_words(ListedStatement& statement) {
    while (!lexer_.accept(";")) add_word(statement);
  }

  void skip_brackets() {
    for (int depth = 0; depth > 0 || lexer_.peek() == "(";) {
      const std::string_view word = lexer_.next();
      depth += (word == "(") - (word == ")");
      if (depth == 0) return;
    }
  }

  Lexer lexer_;
};

}  // namespace

std::vector<std::string_view> ListedStatement::modifiers() const {
  std::vector<std::string_view> found;
  for (std::size_t dot = word.find('.'); dot != std::string_view::npos; dot = word.find('.', dot + 1)) {
    found.push_back(word.substr(dot + 1, word.find_first_of(". \t\r\n", dot + 1) - dot - 1));
  }
  return found;
}

bool ListedStatement::has(std::string_view modifier) const {
  return std::ranges::any_of(
      modifiers(), [&](std::string_view own) { return own == modifier || own.substr(0, own.find("::")) == modifier; });
}

std::vector<const ListedStatement*> Listing::instructions() const {
  std::vector<const ListedStatement*> found;
  for (const ListedFunction& function : functions) {
    for (const ListedStatement& statement : function.body) {
      if (statement.kind == ListedStatement::Kind::instruction) found.push_back(&statement);
    }
  }
  return found;
}

Listing list_ptx(std::string_view text) { return Lister(text).read(); }

}  // namespace cushrink::emulator
