#include <gmock/gmock.h>

#include <random>
#include <set>

#include "reducer/batch/cover.h"
#include "reducer/batch/marks.h"
#include "reducer/batch/shape.h"

namespace cushrink {
namespace {

using ::testing::ElementsAre;
using Sets = std::vector<std::vector<std::string>>;

Report fault(CauseKind kind, const std::string& original, int line, const std::string& reduced) {
  return {.divergence = {.kind = Divergence::Kind::output},
          .originals = {{"a.cu", Source(original, "a.cu")}},
          .cause = {.kind = kind, .where = line == 0 ? std::nullopt : std::optional(Origin{"a.cu", line})},
          .reproducer = Source(reduced)};
}

bool are_one_bug(const Report& one, const Report& other) {
  return group_by_marks({marks_of(one), marks_of(other)}).size() == 1;
}

TEST(Shapes, LeaveOutNamesConstantsAndLayout) {
  EXPECT_EQ(Shapes(Source("#include <a>\nvoid f() { x[i] = min(y, -3) - 1; } // c\nint main() {}")).of_device_code(),
            "void _ ( ) _ [ _ ] = min ( _ , _ ) - _ ;");
  EXPECT_EQ(Shapes(Source("void f(int* p) {\n  int i = threadIdx.x;\n  g();\n  p[i] =\n  1;\n}")).of_statements(5),
            "_ [ _ ] = _ ; where int _ = threadIdx . _ ;");
}

TEST(Grouping, NamesConstantsAndSurroundingCodeDoNotSplitAGroup) {
  const Report one = fault(CauseKind::shared_race, "void k() {\n s[t] = f(s[t], s[t + 1]);\n}", 2, "a[i] = a[i + 1];");
  EXPECT_TRUE(are_one_bug(one, fault(CauseKind::shared_race, "void other() { go(); }", 1, "tile[t] = tile[t + 32];")));
  EXPECT_TRUE(
      are_one_bug(one, fault(CauseKind::shared_race, "int z;\nvoid q() {\n z++;\n v[j] = add(v[j],\n v[j + step]);\n}",
                             5, "a[0] += a[i];")));
}

TEST(Grouping, TwoBugsOfOneKindDoNotMerge) {
  const auto overrun = [](const std::string& index, const std::string& reduced) {
    return fault(CauseKind::out_of_bounds, "void k(int* p) {\n int i = " + index + ";\n p[i] = 0;\n}", 3, reduced);
  };
  EXPECT_FALSE(are_one_bug(overrun("threadIdx.x + 1", "p[n + 1] = 0;"), overrun("n * stride", "p[n * n] = 0;")));
}

TEST(Grouping, CauseStageAndCureEachSplit) {
  Report one = fault(CauseKind::miscompile, "", 0, "*p = max(a, -b);");
  one.cause.cures = {"-Xptxas -O0"};
  std::vector<Report> others(3, one);
  others[0].cause.kind = CauseKind::signed_overflow;
  others[1].cause.stage = "nvvm";
  others[2].cause.cures = {"-Xcicc -O0"};
  EXPECT_TRUE(are_one_bug(one, one));
  for (const Report& other : others) EXPECT_FALSE(are_one_bug(one, other));
}

TEST(Grouping, AMiscompileIsKnownByItsUnusualInstructions) {
  const auto miscompile = [](const std::string& reduced, const std::string& ptx) {
    Report report = fault(CauseKind::miscompile, "", 0, reduced);
    report.reproducer_release.ptx = ptx;
    return report;
  };
  const Report one = miscompile("*p = max(a, -b);", "neg.s32 %r1, %r2;\nmax.s32 %r3, %r1, %r2;");
  EXPECT_TRUE(
      are_one_bug(one, miscompile("p[i] = max(-b, a + c);", "add.s32 a, b, c;\nmax.s32 a, b, c;\nneg.s32 a, b;")));
  EXPECT_FALSE(are_one_bug(one, miscompile("*p = a < b;", "setp.lt.s16 %p1, %rs1, %rs2;")));
}

TEST(Grouping, ACrashIsKnownByItsAssertion) {
  const auto crash = [](const std::string& output, const std::string& reduced) {
    Report report = fault(CauseKind::compiler_crash, "", 0, reduced);
    report.divergence.kind = Divergence::Kind::compiler_crash;
    report.release.output = output;
    return report;
  };
  const Report one = crash("a.cu(3): internal error: assertion failed at: \"il.c\", line 7\n", "int a;");
  EXPECT_TRUE(are_one_bug(one, crash("b.cu(9): internal error: assertion failed at: \"il.c\", line 7\n", "struct b;")));
  EXPECT_FALSE(are_one_bug(one, crash("a.cu(3): internal error: assertion failed at: \"il.c\", line 8\n", "int a;")));

  const auto refusal = [&](const std::string& signature, const std::string& reduced) {
    Report report = crash("", reduced);
    report.cause.failure = "refusal";
    report.cause.signature = signature;
    return report;
  };
  EXPECT_TRUE(
      are_one_bug(refusal("error: _ uses local memory", "int a;"), refusal("error: _ uses local memory", "struct b;")));
  EXPECT_FALSE(
      are_one_bug(refusal("error: _ uses local memory", "int a;"), refusal("error: _ uses a double", "int a;")));
  const std::string death = "nvcc error   : 'ptxas' died due to signal 11 (Invalid memory reference)\n";
  EXPECT_FALSE(are_one_bug(crash(death, "int a;"), crash(death, "struct b;")));
}

TEST(Grouping, FollowsSharedMarksThroughOthers) {
  EXPECT_THAT(group_by_marks({{"a"}, {}, {"b"}, {"c"}, {"b", "a"}, {}}),
              ElementsAre(ElementsAre(0, 2, 4), ElementsAre(1), ElementsAre(3), ElementsAre(5)));
}

TEST(PtxFeatures, AreInstructionsSpecialRegistersAndSpaces) {
  EXPECT_THAT(ptx_features(R"(.visible .entry k(
  .param .u64 k_param_0
) {
  .shared .align 4 .b8 tile[128]; // st.global
  mov.u32 %r1, %tid.x;
$L__BB0_1:
  @!%p1 bra $L__BB0_2;
  { add.cc.u32 %r1, %r2, 1; addc.u32 %r2, %r1, 0; }
  call.uni (retval0),
  vprintf,
  (
  param0
  );
  ret;
})"),
              ElementsAre("%tid.x", ".shared", "add.cc.u32", "addc.u32", "bra", "call.uni", "mov.u32", "ret"));
}

TEST(SmallestCover, PrefersTheEarlierOfEqualSets) {
  EXPECT_THAT(smallest_cover({{"a"}, {"a", "b"}, {"b", "a"}, {}}), ElementsAre(1));
  EXPECT_THAT(smallest_cover({}), ElementsAre());
}

std::size_t features_in(const Sets& sets, unsigned chosen) {
  std::set<std::string> features;
  for (std::size_t set = 0; set < sets.size(); ++set) {
    if ((chosen >> set & 1) != 0) features.insert(sets[set].begin(), sets[set].end());
  }
  return features.size();
}

TEST(SmallestCover, IsAsSmallAsTryingEverySubset) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 30; ++round) {
    Sets sets(8);
    for (auto& set : sets) {
      for (char feature = 'a'; feature < 'm'; ++feature) {
        if (random() % 3 == 0) set.emplace_back(1, feature);
      }
    }
    unsigned cover = 0;
    for (const std::size_t set : smallest_cover(sets)) cover |= 1U << set;
    const std::size_t all = features_in(sets, 255);
    EXPECT_EQ(features_in(sets, cover), all);
    for (unsigned subset = 0; subset < 256; ++subset) {
      if (std::popcount(subset) < std::popcount(cover)) ASSERT_LT(features_in(sets, subset), all);
    }
  }
}

}  // namespace
}  // namespace cushrink
