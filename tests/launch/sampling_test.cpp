#include "oracle/launch/sampling.h"

#include <gmock/gmock.h>

#include "helpers/programs.h"

namespace cushrink::launch {
namespace {

using ::testing::Contains;
using ::testing::Field;
using ::testing::Pair;

Examination examined(const std::string& text) { return examine(Source(text, "app.cu"), testing::on_emulator()); }

TEST(Sampling, TakesTheWidestLaunchOfAKernel) {
  const Examination examination = examined(R"(__global__ void sum(unsigned *out) {
  __shared__ unsigned parts[32];
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = threadIdx.x + 1;
  __syncwarp();
  if (threadIdx.x == 1) *out = parts[(blockDim.x - 1) / 32];
}
int main() {
  unsigned *out;
  cudaMallocManaged(&out, 4);
  for (int threads : {32, 16, 64, 32}) sum<<<1, threads>>>(out);
})");
  LaunchWorkers workers(examination.settings);
  const Samples samples = check_samples(examination, workers);
  EXPECT_THAT(samples.findings, Contains(Field(&Finding::relation, emulator::Finding::Relation::warps)));
  EXPECT_THAT(samples.launches, ::testing::ElementsAre(::testing::Key(2)));
}

TEST(Sampling, TakesAWindowOfAHugeBufferAndBlamesNoKernelThatLeavesIt) {
  const Examination examination = examined(R"(__global__ void fill(int *values, int first) {
  values[first + threadIdx.x] = 1;
}
int main() {
  int *values;
  cudaMalloc(&values, 160 << 20);
  fill<<<1, 64>>>(values + 1024, 5 << 20);
})");
  const Launch launch = record_launch(examination, 0, Memory::windows).value_or(Launch{});
  EXPECT_EQ(launch.cut_from, 160 << 20);
  ASSERT_EQ(launch.buffers.size(), 1);
  EXPECT_EQ(launch.buffers[0].bytes.size(), 16 << 20);

  LaunchWorkers workers(examination.settings);
  const Samples samples = check_samples(examination, workers);
  EXPECT_EQ(samples.checked, 1);
  EXPECT_TRUE(samples.findings.empty());
}

TEST(Sampling, SurveysFirstWiderAndEverFewerLaunchesInOneRun) {
  const Examination examination = examined(R"(__global__ void count(int *total) { atomicAdd(total, 1); }
__global__ void read(int *total) {}
int main() {
  int *total;
  cudaMallocManaged(&total, 4);
  *total = 0;
  for (int i = 0; i < 70; i++) count<<<1, i == 20 ? 2 : 1>>>(total);
  read<<<1, 1>>>(total);
})");
  std::vector<std::pair<std::uint64_t, int>> totals;
  const auto take = [&](std::uint64_t number, const Launch& launch) {
    totals.emplace_back(number, std::to_integer<int>(launch.buffers.at(0).bytes.at(0)));
  };
  EXPECT_TRUE(survey_launches(examination, take, {}).process.succeeded());
  EXPECT_THAT(totals, ::testing::ElementsAre(Pair(0, 0), Pair(7, 7), Pair(20, 20), Pair(63, 64), Pair(70, 71)));
}

}  // namespace
}  // namespace cushrink::launch
