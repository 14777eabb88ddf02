#include "emulator/ptx/outline.h"

#include <cctype>

namespace cushrink::emulator {
namespace {

// A file name is written as a C string, with octal escapes for what is not ASCII.
std::string unquote(std::string_view quoted) {
  std::string text;
  const auto is_octal = [&](std::size_t i) { return quoted[i] >= '0' && quoted[i] <= '7'; };
  for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
    const bool is_escaped = quoted[i] == '\\';
    if (is_escaped) ++i;
    if (is_escaped && i + 3 < quoted.size() && is_octal(i) && is_octal(i + 1) && is_octal(i + 2)) {
      text += static_cast<char>(std::stoi(std::string(quoted.substr(i, 3)), nullptr, 8));
      i += 2;
    } else {
      text += quoted[i];
    }
  }
  return text;
}

class OutlineReader {
 public:
  explicit OutlineReader(Module::Code& code) : code_(code), lexer_(code.text, 1) {}

  void read() {
    if (lexer_.peek() != ".version") lexer_.fail("PTX starts with .version");
    while (!lexer_.at_end()) read_directive();
  }

 private:
  void read_directive() {
    const std::string_view word = lexer_.peek();
    if (word == ".version" || word == ".address_size") return lexer_.skip_line();
    if (lexer_.accept(".target")) return read_target();
    if (word == ".section") return lexer_.skip_past('}');
    if (word == ".pragma") return lexer_.skip_past(';');
    if (lexer_.accept(".file")) return read_file();
    if (lexer_.accept(".alias")) return read_alias();
    const bool external = lexer_.accept(".extern");
    if (lexer_.accept(".visible") || lexer_.accept(".weak") || lexer_.accept(".common")) return;
    if (lexer_.accept(".entry")) return read_function(true);
    if (lexer_.accept(".func")) return read_function(false);
    read_variable(external, code_.variable_named);
  }

  void read_target() {
    do {
      if (const std::string_view word = lexer_.next(); word.starts_with("sm_")) code_.target = word;
    } while (lexer_.accept(","));
  }

  void read_file() {
    const int number = static_cast<int>(lexer_.integer());
    std::string name = unquote(lexer_.next());
    if (lexer_.peek().starts_with('"')) {
      const std::string inside = unquote(lexer_.next());
      name = inside.starts_with('/') ? inside : name + "/" + inside;
    }
    code_.files[number] = name;
    while (lexer_.accept(",")) lexer_.integer();
  }

  void read_alias() {
    const std::string_view alias = lexer_.next();
    lexer_.expect(",");
    const auto target = code_.function_named.find(lexer_.next());
    if (target == code_.function_named.end()) lexer_.fail("an alias of an unknown function");
    const std::uint32_t index = target->second;
    code_.function_named[alias] = index;
    lexer_.expect(";");
  }

  template <typename Names>
  void read_variable(bool external, Names& names) {
    const std::string_view word = lexer_.next();
    const auto space = space_named(word.substr(1));
    if (!space) lexer_.fail("unknown directive `" + std::string(word) + "`");
    Declaration variable = read_declaration(lexer_, *space);
    variable.external = external;
    lexer_.expect(";");
    const auto [entry, added] = names.try_emplace(variable.name, code_.variables.size());
    if (added) code_.variables.emplace_back();
    if (added || !external) code_.variables[entry->second] = std::move(variable);
  }

  std::vector<Declaration> read_parameters() {
    std::vector<Declaration> parameters;
    if (!lexer_.accept("(")) return parameters;
    while (!lexer_.accept(")")) {
      lexer_.expect(".param");
      parameters.push_back(read_declaration(lexer_, Space::parameter));
      lexer_.accept(",");
    }
    return parameters;
  }

  Dim3 read_extent() {
    Dim3 extent{static_cast<std::uint32_t>(lexer_.integer())};
    if (lexer_.accept(",")) extent.y = lexer_.integer();
    if (lexer_.accept(",")) extent.z = lexer_.integer();
    return extent;
  }

  Kernel read_attributes(std::string_view name) {
    Kernel kernel{.name = std::string(name)};
    while (lexer_.peek() != "{" && lexer_.peek() != ";") {
      const std::string_view word = lexer_.next();
      if (word == ".pragma") lexer_.skip_past(';');
      if (word == ".maxntid") kernel.max_threads = read_extent().count();
      if (word == ".reqntid") kernel.max_threads = kernel.block.emplace(read_extent()).count();
      if (word == ".reqnctapercluster") kernel.cluster = read_extent();
    }
    return kernel;
  }

  void read_function(bool is_kernel) {
    std::vector<Declaration> results = read_parameters();
    const std::string_view name = lexer_.next();
    std::vector<Declaration> parameters = read_parameters();
    Kernel kernel = read_attributes(name);
    const auto [entry, added] = code_.function_named.try_emplace(name, code_.functions.size());
    if (added) code_.functions.emplace_back().name = name;
    if (lexer_.accept(";")) return;

    Function& function = code_.functions[entry->second];
    function.results = std::move(results);
    function.parameters = std::move(parameters);
    function.is_kernel = is_kernel;
    skim_body(function);
    if (is_kernel) code_.kernels.push_back(std::move(kernel));
  }

  void skim_body(Function& function) {
    function.first_line = lexer_.line();
    const char* const begin = lexer_.peek().data();
    std::string_view token;
    int depth = 0;
    do {
      const bool starts_statement = token == ";" || token == "{" || token == "}" || token == ":" || token == ".loc";
      token = lexer_.peek();
      if (token == ".loc") {
        lexer_.skip_line();
      } else if (starts_statement && (token == ".shared" || token == ".global" || token == ".const")) {
        read_variable(false, function.own_variables);
        token = ";";
      } else {
        lexer_.next();
        depth += (token == "{") - (token == "}");
        if (token == indirect_call || (!starts_statement && is_symbol(token))) function.mentions.push_back(token);
      }
    } while (depth > 0);
    function.text = {begin, token.data() + 1};
  }

  // PTX declares every name before its use.
  bool is_symbol(std::string_view token) const {
    if (std::isalpha(static_cast<unsigned char>(token[0])) == 0 && token[0] != '_' && token[0] != '$') return false;
    return code_.function_named.contains(token) || code_.variable_named.contains(token);
  }

  Module::Code& code_;
  Lexer lexer_;
};

}  // namespace

void read_outline(Module::Code& code) { OutlineReader(code).read(); }

}  // namespace cushrink::emulator
