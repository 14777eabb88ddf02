#include "passes/results_of.h"

#include <algorithm>

#include "helpers/dialects.h"
#include "source/syntax.h"

namespace cushrink::testing {
namespace {

MATCHER_P(HasTokensOf, expected, "is \"" + expected + '"') { return token_hash(arg) == token_hash(expected); }

}  // namespace

Texts results_of(std::string_view name, const std::string& text, Language language, const Profile* profile) {
  const auto found = std::ranges::find(all_passes(), name, &Pass::name);
  if (found == all_passes().end()) throw std::invalid_argument("no pass is called " + std::string(name));
  const Pass& pass = **found;
  const Source source(text);
  const Dialect dialect = dialect_for(language);
  std::optional<Syntax> syntax;
  if (pass.traits().needs != Pass::Needs::tokens) {
    syntax = parse(source, dialect).value();
    EXPECT_FALSE(syntax->has_errors()) << "CUSHRINK_CLANG_ERRORS=FILE logs why Clang refuses\n" << text;
  }
  Proposals edits;
  pass.propose({source, tokenize(source.text()), dialect, syntax ? &*syntax : nullptr, profile}, edits);
  Texts results;
  for (const Edit& edit : edits) results.push_back(source.apply(edit).text());
  return results;
}

Texts results_in_kernel(std::string_view pass, const std::string& body, const std::string& before) {
  const std::string head = before + "__global__ void k(int *p, int n) {";
  Texts results = results_of(pass, head + body + '}');
  for (std::string& result : results) {
    if (result.starts_with(head)) result = result.substr(head.size(), result.size() - head.size() - 1);
  }
  return results;
}

::testing::Matcher<Texts> Are(const Texts& expected) {
  std::vector<::testing::Matcher<std::string>> each;
  for (const std::string& text : expected) each.push_back(HasTokensOf(text));
  return ::testing::ElementsAreArray(each);
}

::testing::Matcher<Texts> Include(const std::string& expected) { return ::testing::Contains(HasTokensOf(expected)); }

}  // namespace cushrink::testing
