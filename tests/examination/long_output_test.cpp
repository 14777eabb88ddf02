#include "oracle/run/long_output.h"

#include <gmock/gmock.h>

namespace cushrink {
namespace {

std::string held(std::string_view text, std::size_t piece) {
  LongOutput output(1 << 20, [](const std::string& lines) {
    return lines.starts_with("time") ? lines.substr(lines.find('\n') + 1) : lines;
  });
  for (std::size_t at = 0; at < text.size(); at += piece) output.add(text.substr(at, piece));
  return std::move(output).finish();
}

TEST(OutputOfAnyLength, IsShortAndDiffersOnlyIfTheOutputDoes) {
  std::string text;
  for (int line = 0; line < 500'000; ++line) text += std::to_string(line) + '\n';
  const std::string whole = held(text, 65536);
  EXPECT_LT(whole.size(), 100'000);
  EXPECT_THAT(whole, ::testing::AllOf(::testing::StartsWith("0\n1\n"), ::testing::EndsWith("499998\n499999\n")));
  EXPECT_EQ(held("time 1.25 s\n" + text, 1001), whole);
  text[text.find("250000")] = '3';
  EXPECT_NE(held(text, 65536), whole);
  EXPECT_EQ(held("time 1\nshort", 3), "time 1\nshort");
}

TEST(OutputOfAnyLength, NeedsNoLineEnds) {
  std::string text(8 << 20, 'x');
  const std::string whole = held(text, 65536);
  EXPECT_LT(whole.size(), 3 << 20);
  EXPECT_TRUE(held(text, 1001) == whole);
  text[4 << 20] = 'y';
  EXPECT_FALSE(held(text, 65536) == whole);
}

}  // namespace
}  // namespace cushrink
