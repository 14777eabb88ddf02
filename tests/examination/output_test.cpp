#include <gmock/gmock.h>

#include "oracle/run/compute_sanitizer.h"
#include "oracle/run/noise.h"

namespace cushrink {
namespace {

constexpr CompareOptions same_data{.same_data = true, .reads_clock = true};
constexpr CompareOptions other_data{.reads_clock = true};

bool differ(std::string_view a, std::string_view b, const CompareOptions& options, const Noise& noise = {}) {
  return first_difference(a, b, noise, options).has_value();
}

Noise learnt(std::string_view a, std::string_view b, const CompareOptions& options) {
  Noise noise;
  learn_noise(noise, a, b, options);
  return noise;
}

TEST(Noise, MasksOnlyTheNumberThatChanged) {
  const Noise noise = learnt("job 17 gave 5\n", "job 23 gave 5\n", same_data);
  EXPECT_FALSE(differ("job 1 gave 5\n", "job 2 gave 5\n", other_data, noise));
  EXPECT_TRUE(differ("job 1 gave 5\n", "job 2 gave 6\n", other_data, noise));
}

TEST(Noise, KeepsWhatChangesWithTheDataButForTimings) {
  const Noise noise = learnt("sum 7 in 1.234 ms\n", "sum 8 in 2.345 ms\n", other_data);
  EXPECT_FALSE(differ("sum 7 in 3.456 ms\n", "sum 7 in 4.567 ms\n", other_data, noise));
  EXPECT_TRUE(differ("sum 7 in 3.456 ms\n", "sum 8 in 3.456 ms\n", other_data, noise));
}

TEST(Noise, KnowsABareNumberByItsLine) {
  const Noise noise = learnt("42\n0.123\n", "42\n0.456\n", same_data);
  EXPECT_FALSE(differ("42\n0.1\n", "42\n0.2\n", other_data, noise));
  EXPECT_TRUE(differ("42\n0.1\n", "43\n0.1\n", other_data, noise));
}

TEST(Noise, MasksTheRestOfALineAfterAChangingWord) {
  const Noise noise = learnt("folder: abc\nok\n", "folder: xyz\nok\n", same_data);
  EXPECT_FALSE(differ("folder: p\nok\n", "folder: q r\nok\n", other_data, noise));
  EXPECT_TRUE(differ("folder: p\nok\n", "folder: p\nbad\n", other_data, noise));
}

TEST(Noise, PassesOverATimingOnlyIfTheDataIsTheSame) {
  EXPECT_FALSE(differ("took 0.00 s\n", "took 0.03 s\n", {.same_data = true, .reads_clock = true}));
  EXPECT_TRUE(first_difference("took 0.00 s\n", "took 0.03 s\n", {}, other_data).value().only_timings);
  EXPECT_TRUE(differ("fall time 3.217 s\n", "fall time 3.519 s\n", other_data));
  EXPECT_TRUE(differ("delay 12 ms\n", "delay 14 ms\n", {}));
  EXPECT_TRUE(differ("full after 20 hours\n", "full after 24 hours\n", other_data));
}

TEST(Noise, IgnoresTheOrderInWhichThreadsPrint) {
  EXPECT_FALSE(differ("a 1\nb 2\n", "b 2\na 1\n", {.any_order = true}));
  EXPECT_TRUE(differ("a 1\nb 2\n", "b 2\na 1\n", {}));
  EXPECT_TRUE(differ("a 1\n", "a 1\na 1\n", {.any_order = true}));
}

TEST(Tolerance, CoversRoundingButNotCountsOrNaN) {
  const CompareOptions lenient{.tolerance = 1e-3};
  EXPECT_FALSE(differ("x=1.0000e+06, -0.0001", "x=1.0002e+06, 0", lenient));
  EXPECT_TRUE(differ("1.00", "1.01", lenient));
  EXPECT_TRUE(differ("100000", "100001", lenient));
  EXPECT_TRUE(differ("1.0", "nan", lenient));
  EXPECT_TRUE(differ("1.0", "inf", lenient));
}

TEST(ComputeSanitizer, GivesEachReportItsKindAndLines) {
  const auto findings = parse_compute_sanitizer(R"(========= COMPUTE-SANITIZER
========= Invalid __global__ write of size 4 bytes
=========     at fill(int *)+0x70 in /tmp/a/program.cu:12
=========     by thread (3,0,0) in block (1,0,0)
=========     Address 0x7f0000000001 is misaligned
=========         Host Frame: main in program.cu:40 [0x8a1]
========= Warning: Race reported between Write access at sum()+0x90 in program.cu:20
=========     and Read access at sum()+0xb0 in program.cu:21 [128 hazards]
========= ERROR SUMMARY: 2 errors
)",
                                                "program.cu");
  ASSERT_EQ(findings.size(), 2);
  EXPECT_EQ(findings[0].kind, emulator::Finding::Kind::misaligned);
  EXPECT_THAT(findings[0].site.stack, ::testing::ElementsAre(emulator::Location{"program.cu", 12}));
  EXPECT_EQ(findings[0].site.thread.x, 3);
  EXPECT_EQ(findings[1].kind, emulator::Finding::Kind::shared_race);
  EXPECT_TRUE(findings[1].site.writes);
  EXPECT_EQ(findings[1].other.value().stack.at(0).line, 21);
}

}  // namespace
}  // namespace cushrink
