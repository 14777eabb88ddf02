#include <gmock/gmock.h>

#include <cstring>

#include "helpers/programs.h"
#include "oracle/launch/recording.h"
#include "oracle/run/run.h"
#include "oracle/run/stepping.h"
#include "oracle/toolchain/toolkit.h"

namespace cushrink {
namespace {

using ::testing::HasSubstr;

int first_int(const std::vector<std::byte>& bytes) {
  int value = 0;
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

void expect_the_one_differing_launch(const Settings& settings) {
  const Examination examination = examine(testing::sample("tests/runtime/samples/chain.cu"), settings);
  EXPECT_EQ(examination.debug.output, "9000\n");
  EXPECT_EQ(examination.release.output, "9001\n");
  const std::vector<std::uint64_t> launches = differing_launches(examination);
  ASSERT_EQ(launches.size(), 1);
  const Launch launch = record_launch(examination, launches.front()).value_or(Launch{});
  EXPECT_THAT(launch.kernel, HasSubstr("advance"));
  EXPECT_EQ(launch.block.x, 4);
  ASSERT_EQ(launch.parameters.size(), 3);
  EXPECT_EQ(first_int(launch.parameters[1]), 4321);

  std::map<std::size_t, Buffer> by_size;
  for (const Buffer& buffer : launch.buffers) by_size[buffer.bytes.size()] = buffer;
  ASSERT_THAT(by_size,
              ::testing::ElementsAre(::testing::Key(4), ::testing::Key(8), ::testing::Key(16), ::testing::Key(64)));
  EXPECT_EQ(by_size[4].variable, "step");
  EXPECT_EQ(first_int(by_size[16].bytes), 2 * 4321);
  EXPECT_FALSE(by_size[16].unwritten);
  EXPECT_TRUE(by_size[64].unwritten);
}

TEST(LongStepping, NarrowsDownALaunchInALargeBlock) {
  const Source source(R"(#include <cstdio>
__global__ void count(int *page, int step) {
#ifndef __CUDACC_DEBUG__
  if (step >= 77) ++*page;
#endif
}
int main() {
  int *pages, last;
  cudaMalloc(&pages, 192 << 20);
  cudaMemset(pages, 0, 192 << 20);
  for (int step = 0; step < 96; step++) count<<<1, 1>>>(pages + (step << 19), step);
  cudaMemcpy(&last, pages + (95 << 19), sizeof last, cudaMemcpyDeviceToHost);
  printf("%d\n", last);
})",
                      "pages.cu");
  EXPECT_THAT(differing_launches(examine(source, testing::on_emulator())), ::testing::ElementsAre(77));
}

TEST(EmulatedRuntime, ServesAnUnchangedProgram) {
  Settings settings = testing::on_emulator();
  const Executable built =
      build_executable(testing::sample("tests/runtime/samples/api.cu"), settings, Side::release, Seconds(600));
  ASSERT_TRUE(built.compiled()) << built.compiler.err;

  const cushrink::Run run = run_executable(built, settings, {.emulated = true});
  EXPECT_EQ(run.output, "hello from 0\ndone\n");
  EXPECT_EQ(run.trace.launches.size(), 6);
  ASSERT_TRUE(run.trace.refusal && run.trace.fault);
  EXPECT_THAT(run.trace.refusal->kernel, HasSubstr("bounded"));
  EXPECT_EQ(run.trace.fault->code, 700);
  EXPECT_EQ(run.trace.fault->launch, 5);

  settings.arguments = {"greedy"};
  EXPECT_TRUE(run_executable(built, settings, {.emulated = true, .limits = {.device_bytes = 1 << 20}}).out_of_memory());
}

TEST(Recording, FindsOneLaunchAmongThousands) { expect_the_one_differing_launch(testing::on_emulator()); }

TEST(Recording, FindsOneLaunchAmongThousandsOnTheGpu) {
  if (gpus().empty()) GTEST_SKIP() << "no GPU";
  expect_the_one_differing_launch(resolve({.device = DeviceChoice::gpu}));
}

}  // namespace
}  // namespace cushrink
