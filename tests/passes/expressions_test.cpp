#include "passes/results_of.h"

namespace cushrink::testing {
namespace {

TEST(ReplaceByOperand, KeepsOnlyTheParenthesesThatAreNeeded) {
  EXPECT_THAT(results_in_kernel("replace-by-operand", "n = 2 * (-(n + 1));"),
              Are({"n = 2;", "n = -(n + 1);", "n = 2 * (n + 1);", "n = 2 * (-n);", "n = 2 * (-1);"}));
}

TEST(ReplaceByOperand, KnowsWhichTypesFit) {
  EXPECT_THAT(results_in_kernel("replace-by-operand", "n = p[(int)1.5f];"), Are({"n = (int)1.5f;"}));
  EXPECT_THAT(results_in_kernel("replace-by-operand", "n = atomicAdd(p, 1);"), Are({"atomicAdd(p, 1);", "n = 1;"}));
}

TEST(ReplaceByDeepOperand, SkipsALevel) {
  EXPECT_THAT(results_in_kernel("replace-by-deep-operand", "*p = -(-n);"), Are({"*p = n;"}));
}

TEST(ReplaceByConstant, KeepsTheTypeAndAvoidsADivisionByZero) {
  EXPECT_THAT(results_in_kernel("replace-by-constant", "*p = 7 / threadIdx.x;"),
              Are({"*p = 0u;", "*p = 1u;", "*p = 7 / 1u;"}));
}

TEST(ReplaceByConstant, LeavesTheConditionOfALoop) {
  EXPECT_THAT(results_in_kernel("replace-by-constant", "while (n) n--;"), Are({}));
}

TEST(ReplaceByVariable, TakesThoseInScope) {
  EXPECT_THAT(results_in_kernel("replace-by-variable", "{ int a = 1; } int b = 2, c = *p;"),
              Are({"{ int a = 1; } int b = 2, c = b;", "{ int a = 1; } int b = 2, c = n;"}));
}

TEST(FoldConstants, TakesTheLargestConstantExpressions) {
  EXPECT_THAT(results_in_kernel("fold-constants", "*p = n - (1 - N) + (~0u >> 28) + -1;", "#define N 4\n"),
              Are({"*p = n - -3 + (~0u >> 28) + -1;", "*p = n - (1 - N) + 15u + -1;"}));
}

TEST(DropParentheses, FollowsPrecedenceAndAssociativity) {
  EXPECT_THAT(results_in_kernel("drop-parentheses", "*p = (n - 1) - (n - (2 * n)) - (((n | 1)));"),
              Are({"*p = n - 1 - (n - (2 * n)) - (((n | 1)));", "*p = (n - 1) - (n - 2 * n) - (((n | 1)));",
                   "*p = (n - 1) - (n - (2 * n)) - (n | 1);"}));
}

TEST(DropParentheses, LeavesThoseThatAMacroMayNeed) {
  EXPECT_THAT(results_in_kernel("drop-parentheses", "*p = TWICE((n + 1));", "#define TWICE(x) 2 * x\n"), Are({}));
}

TEST(DropCasts, DropsOnlyThoseThatChangeNothing) {
  EXPECT_THAT(results_in_kernel("drop-casts", "n = (short)(unsigned)n + (int)n;"),
              Are({"n = (short)n + (int)n;", "n = (short)(unsigned)n + n;"}));
  EXPECT_THAT(results_in_kernel("drop-casts", "n = static_cast<char>(n + 1);"), Are({"n = (char)(n + 1);"}));
}

TEST(ShortenOperations, KnowsTheShortForms) {
  EXPECT_THAT(results_in_kernel("shorten-operations", "n = 3 * n;"), Are({"n *= 3;"}));
  EXPECT_THAT(results_in_kernel("shorten-operations", "n = 3 - n;"), Are({}));
  EXPECT_THAT(results_in_kernel("shorten-operations", "n -= 1;"), Are({"--n;"}));
  EXPECT_THAT(results_in_kernel("shorten-operations", "p[0] = *(p + n);"), Are({"*p = *(p + n);", "p[0] = p[n];"}));
  EXPECT_THAT(results_in_kernel("shorten-operations", "int2 v; (&v)->x = n;"), Are({"int2 v; v.x = n;"}));
}

TEST(SimplifyOperators, ShortensThem) {
  EXPECT_THAT(results_in_kernel("simplify-operators", "n += n <= 1;"), Are({"n = n <= 1;", "n += n < 1;"}));
}

TEST(VaryOperands, AssignsOnlyToVariables) {
  EXPECT_THAT(results_in_kernel("vary-operands", "int a = 1; a += n;"),
              Are({"int a = n; a += n;", "int a = 0; a += n;", "int a = 1; n += n;", "int a = 1; a += a;",
                   "int a = 1; a += 0;", "int a = 1; a += 1;"}));
}

TEST(VaryOperators, GivesFloatsNoBitOperation) {
  EXPECT_THAT(results_in_kernel("vary-operators", "n * 0.5f;"), Are({"n + 0.5f;", "n - 0.5f;", "n < 0.5f;"}));
  EXPECT_THAT(results_in_kernel("vary-operators", "n ^= 1;"), Are({"n = 1;", "n += 1;", "n -= 1;", "n |= 1;"}));
}

TEST(ShrinkLiterals, TriesSmallAndShortForms) {
  EXPECT_THAT(results_in_kernel("shrink-literals", "n /= 0x9u;"),
              Are({"n /= 1;", "n /= 2;", "n /= 4;", "n /= 8;", "n /= 9;", "n /= 1u;", "n /= 4u;", "n /= 9u;"}));
  EXPECT_THAT(results_in_kernel("shrink-literals", "n = 31.25f;"), Are({"n = 0;", "n = 1;", "n = 30.0f;", "n = 31;"}));
}

TEST(ShrinkLiterals, EmptiesStringsButNotAssembly) {
  EXPECT_THAT(results_in_kernel("shrink-literals", R"(printf("a"); asm("trap;");)"),
              Are({R"(printf(""); asm("trap;");)"}));
}

TEST(ShrinkEqualLiterals, ClosesTheGapsBetweenIndices) {
  EXPECT_THAT(results_in_kernel("shrink-equal-literals", "p[166] = p[0]; p[90] = p[166];"),
              Include("p[2] = p[0]; p[1] = p[2];"));
}

TEST(ShrinkEqualLiterals, ChangesAllPlacesOfAValue) {
  EXPECT_THAT(results_in_kernel("shrink-equal-literals", "int a[3]; n %= 3u; n += 7;"),
              Are({"int a[1]; n %= 1; n += 7;", "int a[2]; n %= 2; n += 7;"}));
}

TEST(SweepLiterals, TriesEachSmallerBound) {
  EXPECT_THAT(results_in_kernel("sweep-literals", "while (n < 5) n += 9;"),
              Are({"while (n < 3) n += 9;", "while (n < 4) n += 9;"}));
}

TEST(RaiseLiterals, TriesLargerBounds) {
  EXPECT_THAT(results_in_kernel("raise-literals", "while (n < 5) n += 9;"),
              Are({"while (n < 6) n += 9;", "while (n < 10) n += 9;"}));
}

TEST(RemoveElements, TakesAllThenEach) {
  EXPECT_THAT(results_in_kernel("remove-elements", "int a[2] = {1, 2};"),
              Are({"int a[2] = {};", "int a[2] = {1};", "int a[2] = {2};"}));
  EXPECT_THAT(results_in_kernel("remove-elements", R"(printf("", n);)"), Are({R"(printf("");)"}));
}

}  // namespace
}  // namespace cushrink::testing
