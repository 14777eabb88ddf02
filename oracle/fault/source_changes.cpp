// Changes to what the source and the flags tell the compiler.

#include <fmt/format.h>

#include "oracle/fault/changes.h"
#include "oracle/toolchain/cuda_errors.h"
#include "oracle/toolchain/nvcc_options.h"
#include "source/symbol_name.h"

namespace cushrink::changes {
namespace {

using Words = std::vector<std::string>;

Macros macros_with_nvccs(const Settings& settings, Side side) {
  Macros macros = macros_of(settings, side);
  if (has_flag(nvcc_flags(settings, side), {"--device-debug"})) macros.emplace("__CUDACC_DEBUG__", "1");
  return macros;
}

std::optional<std::string> value_of(const Macros& macros, std::string_view name) {
  const auto found = macros.find(name);
  return found == macros.end() ? std::nullopt : std::optional(found->second);
}

Remedy::Site replacing(const Source& source, Range range, const char* text) {
  if (*text == 0 && source.text()[range.end] == ' ') range.end++;
  return {range.begin, Edit::replace(range, text)};
}

// Every use of one of the words, replaced.
std::vector<Remedy::Site> replacing(const Source& source, std::initializer_list<std::string_view> words,
                                    const char* text) {
  std::vector<Remedy::Site> sites;
  for (const Token& token : code_tokens(source)) {
    if (std::ranges::count(words, token.text) > 0) sites.push_back(replacing(source, token.range, text));
  }
  return sites;
}

std::optional<Change> unless_empty(Change change) {
  const bool is_empty = change.remedy.sites.empty() && change.flags.debug.empty() && change.removed_flags.empty();
  return is_empty ? std::nullopt : std::optional(std::move(change));
}

// Those that say neither how hard to optimise nor what to define.
std::multiset<std::string> telling_flags(const Settings& settings, Side side) {
  const Words flags = canonical_flags(without_flags(
      nvcc_flags(settings, side),
      {"--debug", "--device-debug", "--optimize", "--dopt", "--generate-line-info", "--ptxas-options", "--maxrregcount",
       "--define-macro", "--undefine-macro", "--fmad", "--use_fast_math", "--ftz", "--prec-div", "--prec-sqrt"}));
  return {flags.begin(), flags.end()};
}

}  // namespace

std::vector<Token> code_tokens(const Source& source) {
  std::vector<Token> tokens = tokenize(source.text());
  std::erase_if(tokens, [](const Token& token) { return token.kind == Token::Kind::comment; });
  return tokens;
}

std::string bare_name(const std::string& mangled) {
  const std::string name = name_without_parameters(mangled).substr(0, name_without_parameters(mangled).find('<'));
  return name.substr(name.rfind(':') + 1);
}

Words release_macros(const Settings& settings) {
  const Macros debug = macros_of(settings, Side::debug);
  const Macros release = macros_of(settings, Side::release);
  Words flags;
  for (const auto& [name, value] : debug) {
    if (!release.contains(name)) flags.push_back("-U" + name);
  }
  for (const auto& [name, value] : release) {
    if (value_of(debug, name) != value) flags.push_back(spell_flag("--define-macro", name + "=" + value));
  }
  return flags;
}

// The flags reach the headers. The sites reach nvcc's own macro, and tell which line it is.
std::optional<Change> same_macros(const Builds& builds) {
  const Settings& settings = builds.testbed.settings();
  const Macros debug = macros_with_nvccs(settings, Side::debug);
  const Macros release = macros_with_nvccs(settings, Side::release);
  const auto differs = [&](std::string_view name) { return value_of(debug, name) != value_of(release, name); };
  Change change{.flags = {release_macros(settings)}};
  Macros copies;
  const std::vector<Token> tokens = code_tokens(builds.testbed.source());
  for (auto token = tokens.begin(); token != tokens.end(); ++token) {
    if (token->text == "assert" && token + 1 != tokens.end() && token[1].text == "(" && differs("NDEBUG")) {
      change.remedy.sites.push_back({token->range.begin, Edit::replace(token->range, "(void)sizeof")});
    } else if (token->kind == Token::Kind::identifier && differs(token->text)) {
      // Each use becomes a name that has the release build's definition in both builds.
      const std::string copy = "CUSHRINK_" + std::string(token->text);
      if (const auto value = value_of(release, token->text)) copies[copy] = *value;
      change.remedy.sites.push_back({token->range.begin, Edit::replace(token->range, copy)});
    }
  }
  for (const auto& [name, value] : copies) change.remedy.prelude += fmt::format("#define {} {}\n", name, value);
  return unless_empty(std::move(change));
}

std::optional<Change> same_flags(const Builds& builds) {
  const Settings& settings = builds.testbed.settings();
  if (telling_flags(settings, Side::debug) == telling_flags(settings, Side::release)) return {};
  if (!has_flag(nvcc_flags(settings, Side::debug), {"--device-debug"})) return {};
  return Change{.flags = {Words{"-G", "-O0"}}, .release_flags_in_both = true};
}

std::optional<Change> launch_bounds(const Builds& builds) {
  if (builds.symptom.cuda_error != cuda_error::out_of_resources) return {};
  const std::string kernel = bare_name(builds.symptom.kernel);
  Change change{{.fix = "Let ptxas know the largest block with __launch_bounds__", .is_due_everywhere = true}};
  const Token* global = nullptr;
  const std::vector<Token> tokens = code_tokens(builds.testbed.source());
  for (auto token = tokens.begin(); token != tokens.end() && token + 1 != tokens.end(); ++token) {
    if (token->text == "__global__") global = &*token;
    if (token->text == "__launch_bounds__" || token->text == "{" || token->text == ";") global = nullptr;
    // A launch on its own has one kernel, whose name may have changed.
    if (!global || token[1].text != "(" || (builds.testbed.is_whole_program() && token->text != kernel)) continue;
    change.remedy.sites.push_back({token->range.begin, Edit::insert(token->range.begin, "__launch_bounds__(1024) ")});
    global = nullptr;
  }
  return unless_empty(std::move(change));
}

// A false promise shows in the PTX, or to the checker. So where neither has anything, these two could only hide a fault
// of ptxas.
std::optional<Change> no_restrict(const Builds& builds) {
  if (builds.ptx_is_sound) return {};
  Change change{{"Remove __restrict__", replacing(builds.testbed.source(), {"__restrict__", "__restrict"}, "")}};
  for (const Side side : both_sides) {
    if (has_flag(nvcc_flags(builds.testbed.settings(), side), {"--restrict"})) change.removed_flags = {"--restrict"};
  }
  return unless_empty(std::move(change));
}

std::optional<Change> no_assumption(const Builds& builds) {
  if (builds.ptx_is_sound) return {};
  return unless_empty({{"Remove the assumption",
                        replacing(builds.testbed.source(), {"__builtin_assume", "__assume"}, "(void)sizeof")}});
}

std::optional<Change> writable_symbol(const Builds& builds) {
  const Source& source = builds.testbed.source();
  const std::vector<Token> tokens = code_tokens(source);
  std::set<std::string_view> written;
  for (std::size_t i = 0; i + 2 < tokens.size(); i++) {
    if (tokens[i].text.starts_with("cudaMemcpyToSymbol")) written.insert(tokens[i + 2].text);
  }
  Change change{{.fix = "Remove const from the symbol"}};
  const Token* qualifier = nullptr;
  bool on_device = false;
  for (const Token& token : tokens) {
    if (token.text == "const" || token.text == "constexpr") qualifier = &token;
    if (token.text == "__constant__" || token.text == "__device__") on_device = true;
    if (qualifier && on_device && written.contains(token.text))
      change.remedy.sites.push_back(replacing(source, qualifier->range, ""));
    if (token.text == "*") qualifier = nullptr;
    if (token.text == ";" || token.text == "(" || token.text == "=" || token.text == "{") {
      qualifier = nullptr;
      on_device = false;
    }
  }
  return unless_empty(std::move(change));
}

}  // namespace cushrink::changes
