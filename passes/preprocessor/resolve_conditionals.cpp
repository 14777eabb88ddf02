#include <algorithm>
#include <set>

#include "passes/preprocessor/directives.h"

namespace cushrink {
namespace {

using Names = std::set<std::string_view>;

struct Conditional {
  std::vector<const Directive*> lines;  // From #if to #endif.
  std::size_t passed_over = 0;          // The branches before the one that is likely to be compiled.
};

Names predefined(const Dialect& dialect) {
  Names names = {"__GNUC__", "__linux__"};
  if (dialect.language != Language::c) names.insert("__cplusplus");
  if (dialect.language == Language::cuda) names.insert({"__CUDACC__", "__NVCC__", "__CUDA_ARCH__"});
  for (const std::string_view flag : dialect.flags) {
    if (flag.starts_with("-D")) names.insert(flag.substr(2, flag.find('=') - 2));
  }
  return names;
}

// Only the order of the edits rests on this, so it reads one name or number and takes anything longer to hold.
bool seems_to_hold(const Directive& line, const Names& defined) {
  bool wanted = !line.word.ends_with("ndef");
  std::vector<const Token*> words;
  for (const Token& token : line.operands) {
    if (token.text == "!") {
      wanted = !wanted;
    } else if (token.text != "defined" && token.text != "(" && token.text != ")") {
      words.push_back(&token);
    }
  }
  if (words.size() != 1) return true;
  return wanted == (words[0]->kind == Token::Kind::number ? words[0]->text != "0" : defined.contains(words[0]->text));
}

std::vector<Conditional> conditionals_of(const Directives& directives, const Dialect& dialect) {
  Names defined = predefined(dialect);
  std::vector<Conditional> all;
  std::vector<std::size_t> open;
  for (const Directive& line : directives.all()) {
    if (line.word == "define") defined.insert(line.operand(0));
    if (line.word == "undef") defined.erase(line.operand(0));
    if (line.word.starts_with("if")) {
      open.push_back(all.size());
      all.emplace_back();
    } else if (open.empty() || (!line.word.starts_with("el") && line.word != "endif")) {
      continue;
    }
    Conditional& conditional = all[open.back()];
    if (conditional.passed_over == conditional.lines.size() && !seems_to_hold(line, defined)) ++conditional.passed_over;
    conditional.lines.push_back(&line);
    if (line.word == "endif") open.pop_back();
  }
  std::erase_if(all, [](const Conditional& conditional) { return conditional.lines.back()->word != "endif"; });
  return all;
}

// The branch after #endif is the empty one.
Edit keep_branch(const Conditional& conditional, std::size_t index) {
  const auto& lines = conditional.lines;
  Edit edit = Edit::remove({lines.front()->range.begin, lines[index]->range.end});
  if (index + 1 < lines.size()) edit += Edit::remove({lines[index + 1]->range.begin, lines.back()->range.end});
  return edit;
}

class ResolveConditionals final : public Pass {
 public:
  std::string_view name() const override { return "resolve-conditionals"; }
  std::string_view summary() const override { return "Replaces an #if by one of its branches, or by nothing"; }
  Traits traits() const override { return {.needs = Needs::tokens}; }

  void propose(const Material& material, Proposals& out) const override {
    const Directives directives(material);
    Proposals unlikely;
    for (const Conditional& conditional : conditionals_of(directives, material.dialect)) {
      for (std::size_t index = 0; index < conditional.lines.size(); ++index) {
        (index == conditional.passed_over ? out : unlikely).push_back(keep_branch(conditional, index));
      }
    }
    out.insert(out.end(), unlikely.begin(), unlikely.end());
  }
};

}  // namespace

const Pass& resolve_conditionals() {
  static const ResolveConditionals pass;
  return pass;
}

}  // namespace cushrink
