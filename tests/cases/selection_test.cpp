// The options that say which fault is meant.

#include "cases/checked_case.h"

namespace cushrink::testing {
namespace {

using LongSelection = CaseTest;

TEST_F(LongSelection, KernelLeavesOutTheOthersFindings) {
  write("two.cu", R"(__global__ void first(int *p) { *p += threadIdx.x; }
__global__ void second(int *p) { p[threadIdx.x + 1] = 1; }
int main() {
  int *p;
  cudaMallocManaged(&p, 256);
  *p = 0;
  first<<<1, 64>>>(p);
  second<<<1, 64>>>(p);
})");
  expect_check("two.cu",
               {.cause = "out-of-bounds", .lines = {2}, .says = "leaves out", .options = {"--kernel", "sec"}});
  expect_check("two.cu", {.exit = 2, .says = "no kernel that matches", .options = {"--kernel", "third"}});
}

TEST_F(LongSelection, OnlyTheNamedFailureCounts) {
  write("app.cu", R"(#include <cstdio>
int main() {
  puts("always");
#ifdef NDEBUG
  puts("release");
#endif
})");
  const auto with = [](const std::string& pattern) {
    return Words{"--release-flags", "-O3 -DNDEBUG", "--fails-with", pattern};
  };
  expect_check("app.cu", {.cause = "conditional-code", .says = "Only the release build", .options = with("^rel")});
  expect_check("app.cu", {.exit = 1, .says = "Both builds fail alike", .options = with("always")});
  expect_check("app.cu", {.exit = 2, .says = "--fails-with '('", .options = with("(")});
}

}  // namespace
}  // namespace cushrink::testing
