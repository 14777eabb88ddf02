#include "passes/results_of.h"

namespace cushrink::testing {
namespace {

TEST(RunLoopOnce, GivesTheCounterItsFirstAndLastValue) {
  EXPECT_THAT(results_in_kernel("run-loop-once", "for (int i = 0; i < 4; i++) { if (n) break; p[i] = i; }"),
              Are({"p[0] = 0;", "p[3] = 3;"}));
}

TEST(RunLoopOnce, KeepsTheCounterInScope) {
  EXPECT_THAT(results_in_kernel("run-loop-once", "for (int i = n / 2; i; i /= 2) p[i] = i;"),
              Are({"{ int i = n / 2; p[i] = i; }"}));
}

TEST(RunLoopOnce, KnowsEveryKindOfLoop) {
  EXPECT_THAT(results_in_kernel("run-loop-once", "do { n--; } while (n);"), Are({"n--;"}));
  EXPECT_THAT(results_in_kernel("run-loop-once", "while (n) n--;"), Are({"n--;"}));
  EXPECT_THAT(results_in_kernel("run-loop-once", "int a[2] = {}; for (int &v : a) v++;"),
              Are({"int a[2] = {}; { int &v = a[0]; v++; }"}));
}

TEST(CutTripCount, TriesFewRunsAndHalf) {
  EXPECT_THAT(results_in_kernel("cut-trip-count", "for (int i = 0; i < 20; i++);"),
              Are({"for (int i = 0; i < 2; i++);", "for (int i = 0; i < 4; i++);", "for (int i = 0; i < 10; i++);"}));
  EXPECT_THAT(results_in_kernel("cut-trip-count", "for (int i = 1; i < n; i += 3);"),
              Are({"for (int i = 1; i < 7; i += 3);", "for (int i = 1; i < 13; i += 3);"}));
}

TEST(DropJumps, LeavesThoseOfOtherLoopsAndOfEndlessOnes) {
  EXPECT_THAT(results_in_kernel("drop-jumps", "while (n--) { if (*p) { continue; } for (;;) break; if (n++) break; }"),
              Are({"while (n--) { for (;;) break; if (n++); }"}));
}

TEST(FlattenNest, KeepsTheNumberOfRuns) {
  EXPECT_THAT(results_in_kernel("flatten-nest", "for (int i = 0; i < 3; i++) for (int j = 0; j < 5; j++) n += j;"),
              Are({"for (int i = 0; i < 15; i++) n += i;"}));
}

TEST(UnrollLoops, WritesOutEachRun) {
  EXPECT_THAT(
      results_in_kernel("unroll-loops",
                        "for (int i = 4; i > 0; i /= 2) n += i; for (unsigned i = 2; i > 0; --i) { p[i] = n; }"),
      Are({"for (int i = 4; i > 0; i /= 2) n += i; p[2u] = n; p[1u] = n;"}));
}

TEST(UnrollLoops, LeavesLoopsThatJumpOrChangeTheirCounter) {
  EXPECT_THAT(results_in_kernel("unroll-loops", "for (int i = 0; i < 2; i++) i++; for (int i = 0; i < 2; i++) break;"),
              Are({}));
}

}  // namespace
}  // namespace cushrink::testing
