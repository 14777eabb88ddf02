#include <map>

#include "helpers/dialects.h"
#include "passes/results_of.h"
#include "source/syntax.h"

namespace cushrink::testing {
namespace {

using ::testing::IsEmpty;
using Recording = std::map<std::string, Observed, std::less<>>;

const Observed never{};
Observed always(const std::string& value) { return {4, value, value, true}; }
Observed varies(const std::string& first, const std::string& last) { return {4, first, last, false}; }

// The recording is by the text of an expression. Those that it does not name were not watched.
Texts results_after(std::string_view pass, const std::string& text, const Recording& recording) {
  const Syntax syntax = parse(Source(text), dialect_for(Language::cuda)).value();
  Profile profile;
  for (const Node& node : syntax.nodes()) {
    const auto found = recording.find(syntax.text(node.range));
    if (found != recording.end() && node.usage == Usage::read) profile[node.range] = found->second;
  }
  return results_of(pass, text, Language::cuda, &profile);
}

std::string kernel(const std::string& body) { return "__global__ void k(int *p, int n) {" + body + "}"; }

TEST(RemoveUnreached, DeletesTheLargestStatementsThatNeverRan) {
  EXPECT_THAT(results_after("remove-unreached", kernel("for (int i = 0; i < n; i++) { p[i] = 7; p[1] = 8; } *p = 9;"),
                            {{"i < n", varies("", "")}, {"7", never}, {"8", never}, {"9", always("9")}}),
              Are({kernel("for (int i = 0; i < n; i++); *p = 9;")}));
}

TEST(RemoveUnreached, KeepsTheBranchThatWasAlwaysTaken) {
  const std::string text = kernel("if (n > 1) *p = 1; else *p = 2; if (n > 2) return;");
  EXPECT_THAT(results_after("remove-unreached", text, {{"n > 1", always("true")}, {"n > 2", always("false")}}),
              Are({kernel("*p = 1; if (n > 2) return;"), kernel("if (n > 1) *p = 1; else *p = 2;")}));
}

TEST(RemoveUnreached, LeavesAConditionWithAnEffectAndAFunctionsLastReturn) {
  EXPECT_THAT(results_after("remove-unreached", "__device__ int f(int n) { if (n++) __trap(); return 5; }",
                            {{"n++", always("1")}, {"5", never}}),
              IsEmpty());
}

TEST(UseRecordedValues, ReplacesOnlyWhatWasConstantAndHasNoEffect) {
  EXPECT_THAT(results_after("use-recorded-values", kernel("p[0] = n - (p[1] + 1) + p[2] + p[3]++;"),
                            {{"(p[1] + 1)", always("-3")},
                             {"p[1] + 1", always("-3")},
                             {"p[2]", varies("1", "2")},
                             {"p[3]++", always("0")}}),
              Are({kernel("p[0] = n - -3 + p[2] + p[3]++;")}));
}

TEST(UseSampledValues, TriesTheLastValueAndThenTheFirst) {
  EXPECT_THAT(
      results_after("use-sampled-values", kernel("*p = p[n];"), {{"p[n]", varies("1", "2")}, {"n", always("1")}}),
      Are({kernel("*p = 2;"), kernel("*p = 1;")}));
}

TEST(RunLateIteration, GoesBackFromTheLast) {
  EXPECT_THAT(
      results_after("run-late-iteration", kernel("for (int i = 0; i < n; i++) p[i] = 1;"), {{"i", varies("0", "2")}}),
      Are({kernel("{int i = 2; p[i] = 1;}"), kernel("{int i = 1; p[i] = 1;}")}));
}

TEST(PassAsArgument, TurnsABufferAVariableAndALoadIntoArguments) {
  const auto program = [](const std::string& device, const std::string& store, const std::string& arguments) {
    return "__global__ void k" + device + " int main() { int *a, *b;" + store + "k<<<1, 1>>>" + arguments + "; }";
  };
  const std::string store = "a[2] = 7;";
  EXPECT_THAT(
      results_after("pass-as-argument", program("(int *in, int *out) { int v = in[2]; *out = -v; }", store, "(a, b)"),
                    {{"in[2]", always("7")}}),
      Are({program("(int in, int *out) { int v = in; *out = -v; }", store, "(7, b)"),
           program("(int *in, int *out, int v) { *out = -v; }", store, "(a, b, 7)"),
           program("(int *in, int *out, int in_2) { int v = in_2; *out = -v; }", "", "(a, b, 7)")}));
}

TEST(PassAsArgument, UsesAnArgumentThatHasTheValue) {
  const std::string main = "int main() { k<<<1, 1>>>(0, 5); }";
  EXPECT_THAT(results_after("pass-as-argument", kernel("*p = n + p[1] * 5;") + main,
                            {{"n", always("5")}, {"p[1] * 5", always("5")}}),
              Are({kernel("*p = n + n;") + main}));
}

}  // namespace
}  // namespace cushrink::testing
