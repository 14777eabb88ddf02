#include "support/memo.h"

#include <gtest/gtest.h>

#include <atomic>
#include <future>
#include <vector>

#include "support/errors.h"

namespace cushrink {
namespace {

TEST(Memo, MakesEachValueOnceForAllThreads) {
  Memo<int, int> squares;
  std::atomic<int> made = 0;
  const auto square = [&](int key) {
    return squares.get(key, [&] {
      ++made;
      return key * key;
    });
  };
  std::vector<std::future<int>> answers(12);
  for (int i = 0; i < 12; i++) answers[i] = std::async(std::launch::async, square, i % 3);
  for (int i = 0; i < 12; i++) EXPECT_EQ(answers[i].get(), (i % 3) * (i % 3));
  EXPECT_EQ(made, 3);
}

TEST(Memo, TriesAgainAfterAnError) {
  Memo<int, int> memo;
  EXPECT_THROW(memo.get(1, []() -> int { throw EnvironmentError("the disk is full"); }), EnvironmentError);
  EXPECT_EQ(memo.get(1, [] { return 7; }), 7);
}

}  // namespace
}  // namespace cushrink
