// The lines at which one build exceeds a limit of the device.

#include "oracle/diagnosis/experiments.h"
#include "oracle/fault/changes.h"

namespace cushrink::diagnosis {
namespace {

// The uses of the name in statements in which `mark` comes before the next parenthesis.
std::vector<const Token*> uses_before(const std::vector<Token>& tokens, std::string_view name, std::string_view mark) {
  std::vector<const Token*> uses;
  const Token* use = nullptr;
  for (const Token& token : tokens) {
    if (use && token.text == mark) uses.push_back(use);
    if (token.text == mark || token.text == "(" || token.text == ";") use = nullptr;
    if (token.text == name) use = &token;
  }
  return uses;
}

// Of several launches of the kernel, the first that fails.
const Token* failing_launch(const Builds& builds, const std::vector<const Token*>& launches) {
  if (launches.size() == 1) return launches.front();
  Remedy remedy;
  for (const Token* launch : launches) {
    const Token* first = launch;
    while (first[-1].text == "::") first -= 2;
    remedy.sites.push_back({launch->range.begin, Edit::insert(first->range.begin, "true ? void() : ")});
  }
  return launches[find_needed_site(remedy, builds).value_or(0)];
}

bool reaches(const Node& from, const Node& function, std::set<const Node*>& seen) {
  if (&from == &function) return true;
  return seen.insert(&from).second && std::ranges::any_of(from.subtree(), [&](const Node& node) {
           return node.is(Kind::call) && node.target && reaches(*node.target, function, seen);
         });
}

}  // namespace

std::optional<Origin> line_of_refused_launch(const Builds& program) {
  const Source& source = program.testbed.source();
  const std::vector<Token> tokens = changes::code_tokens(source);
  const std::string kernel = changes::bare_name(program.symptom.kernel);
  std::vector<const Token*> uses = uses_before(tokens, kernel, "<<<");
  if (!uses.empty()) return line_at(source, failing_launch(program, uses)->range.begin);
  uses = uses_before(tokens, kernel, ",");  // An argument of cudaLaunchKernel.
  return uses.empty() ? std::nullopt : line_at(source, uses.front()->range.begin);
}

std::optional<Origin> line_of_recursion(const Testbed& testbed) {
  const std::optional<Syntax> syntax = syntax_of(testbed);
  for (const Node* call : syntax ? syntax->all(Kind::call) : Nodes()) {
    std::set<const Node*> seen;
    const Node* caller = call->enclosing_function();
    if (call->flags.on_device && call->target && caller && reaches(*call->target, *caller, seen))
      return line_at(testbed.source(), call->range.begin);
  }
  return {};
}

}  // namespace cushrink::diagnosis
