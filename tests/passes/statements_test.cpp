#include "passes/results_of.h"

namespace cushrink::testing {
namespace {

TEST(DeleteStatements, TakesOuterStatementsFirst) {
  EXPECT_THAT(results_in_kernel("delete-statements", "if (n) { p[0] = 1; } else n++; p[1] = 2;"),
              Are({"p[1] = 2;", "if (n) ; else n++; p[1] = 2;", "if (n) { p[0] = 1; } p[1] = 2;",
                   "if (n) { p[0] = 1; } else n++;", "if (n) {} else n++; p[1] = 2;"}));
}

TEST(DeleteStatements, TakesADeclarationWithItsUsers) {
  EXPECT_THAT(results_in_kernel("delete-statements", "int a = n; int b = a; p[0] = 1; p[1] = b;"),
              Include("p[0] = 1;"));
}

TEST(DeleteStatements, KeepsWhatTheResultNeeds) {
  EXPECT_THAT(results_of("delete-statements", "int f() { int a = 1; a++; return a; }", Language::c),
              Are({"int f() { int a = 1; return a; }"}));
}

TEST(DeleteStatements, TakesALoopWithItsPragma) {
  EXPECT_THAT(results_in_kernel("delete-statements", "\n#pragma unroll\nwhile (n) n--;\n"), Are({""}));
}

TEST(TakeBranch, GivesEachBranchOfAnIf) {
  EXPECT_THAT(results_in_kernel("take-branch", "if (n) { p[0] = 1; p[1] = 2; } else { int a = 3; }"),
              Are({"p[0] = 1; p[1] = 2;", "{ int a = 3; }"}));
  EXPECT_THAT(results_in_kernel("take-branch", "if (int a = n) *p = a;"), Are({"{ int a = n; *p = a; }"}));
}

TEST(TakeBranch, GivesEachCaseOfASwitch) {
  EXPECT_THAT(results_in_kernel("take-branch", "switch (n) { case 1: case 2: *p = 1; n++; break; default: *p = 2; }"),
              Are({"{ *p = 1; n++; }", "{ *p = 2; }"}));
}

TEST(FlattenBlocks, RenamesWhatWouldClash) {
  EXPECT_THAT(results_in_kernel("flatten-blocks", "{ int n = 1, a = n; *p = a; } p[1] = n;"),
              Are({"int n_2 = 1, a = n_2; *p = a; p[1] = n;"}));
}

TEST(FlattenBlocks, LeavesAnElseWithItsIf) {
  EXPECT_THAT(results_in_kernel("flatten-blocks", "if (n) { if (*p) n++; } else { n--; }"),
              Are({"if (n) { if (*p) n++; } else n--;"}));
}

TEST(FlattenBlocks, DropsWhatDoesNothing) {
  EXPECT_THAT(results_in_kernel("flatten-blocks", "; l: n++; return;"),
              Are({"l: n++; return;", "; n++; return;", "; l: n++;"}));
}

TEST(ShortenBranches, KnowsTheShortForms) {
  EXPECT_THAT(results_in_kernel("shorten-branches", "if (n || p) if (*p) n++;"), Are({"if ((n || p) && *p) n++;"}));
  EXPECT_THAT(results_in_kernel("shorten-branches", "if (n < 2); else n++;"), Are({"if (!(n < 2)) n++;"}));
  EXPECT_THAT(results_in_kernel("shorten-branches", "if (*p) n = 1; else n = n + 2;"), Are({"n = *p ? 1 : n + 2;"}));
  EXPECT_THAT(results_in_kernel("shorten-branches", "if (*p) n = 1; else n = 2.5f;"), Are({}));
}

TEST(JoinReturns, MakesOneConditionalOfTwoReturnsOfOneType) {
  const auto joined = [](const std::string& body) {
    return results_of("join-returns", "int f(int n, float x) { " + body + " }");
  };
  EXPECT_THAT(joined("if (x) return 0; return n + 1;"), Are({"int f(int n, float x) { return x ? 0 : n + 1; }"}));
  EXPECT_THAT(joined("if (n = 2) return 0; else return n++, n;"),
              Are({"int f(int n, float x) { return (n = 2) ? 0 : (n++, n); }"}));
  EXPECT_THAT(joined("if (x) return n; return x;"), Are({}));
  EXPECT_THAT(joined("while (n--) if (x) return 0; return 1;"), Are({}));
  EXPECT_THAT(joined("if (x) return 0; n++; return 1;"), Are({}));
}

TEST(ForwardAssignments, SubstitutesUpToTheNextAssignment) {
  EXPECT_THAT(results_in_kernel("forward-assignments", "n = *p + 1; p[1] = n * 2; n = 3; p[2] = n;"),
              Are({"p[1] = (*p + 1) * 2; n = 3; p[2] = n;", "n = *p + 1; p[1] = n * 2; p[2] = 3;"}));
}

TEST(ForwardAssignments, JoinsCompoundAssignments) {
  EXPECT_THAT(results_in_kernel("forward-assignments", "int a = *p; a ^= a + n; p[1] = a;"),
              Are({"int a; a = *p ^ *p + n; p[1] = a;", "int a = *p; p[1] = a ^ a + n;"}));
}

TEST(ForwardAssignments, TriesWithAndWithoutTheConversion) {
  EXPECT_THAT(results_in_kernel("forward-assignments", "short a = *p; p[1] = a;"),
              Are({"p[1] = *p;", "p[1] = (short)*p;"}));
}

}  // namespace
}  // namespace cushrink::testing
