// Races and asynchronous work, from the command line to the verdict.

#include "cases/checked_case.h"

namespace cushrink::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class LongRace : public CaseTest, public ::testing::WithParamInterface<Row> {};

TEST_P(LongRace, HasItsCauseAndLines) { expect_check(sample(GetParam().name), GetParam()); }

INSTANTIATE_TEST_SUITE_P(
    Long, LongRace,
    ::testing::ValuesIn<std::vector<Row>>({
        {"races/volatile-no-barrier", 0, "shared-race", {6, 7}, "Add __syncthreads() (removes the fault)"},
        {"races/fence-then-flag", 1},
        {"races/cached-mailbox", 0, "global-race", {11}, "Load it with __ldcg (removes the fault)"},
        {"races/host-model", 0, "out-of-bounds", {8}, "Construct the object on the device"},
    }),
    name_of_row);

using LongRaces = CaseTest;

TEST_F(LongRaces, AHarmlessStoreComesSecondUnlessItIsChosen) {
  const std::string file = sample("races/harmless-first");
  const nlohmann::json report =
      expect_check(file, {.cause = "shared-race", .lines = {8, 9}, .says = "Add __syncthreads()"});
  ASSERT_GE(report["findings"].size(), 2);
  EXPECT_EQ(report["findings"][0], report["cause"]["finding"]);
  EXPECT_TRUE(report["findings"].back()["harmless"]);
  expect_check(file, {.exit = 2, .says = "names no finding", .options = {"--finding", "harmless-first.cu:3"}});
}

std::string sums_with_blocks_of(const std::string& sizes) {
  return R"(#include <cstdio>
__global__ void sum(int *out) {
  __shared__ int parts[32];
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = threadIdx.x + 1;
  if (threadIdx.x == 1) *out = parts[(blockDim.x - 1) / 32];
}
int main() {
  int *out;
  cudaMallocManaged(&out, 4);
  for (int threads : {)" +
         sizes + R"(}) {
    sum<<<1, threads>>>(out);
    cudaDeviceSynchronize();
    printf("%d\n", *out);
  }
}
)";
}

TEST_F(LongRaces, TheWidestLaunchDecidesTheBarrier) {
  write("grows.cu", sums_with_blocks_of("32, 64"));
  write("narrow.cu", sums_with_blocks_of("32, 16"));
  const nlohmann::json report = expect_check(
      "grows.cu", {.cause = "shared-race", .lines = {4, 5}, .says = "Add __syncthreads() (removes the fault)"});
  EXPECT_EQ(report["cause"]["finding"]["relation"], "warps");
  expect_check("narrow.cu", {.cause = "shared-race", .lines = {4, 5}, .says = "Add __syncwarp() (removes the fault)"});
}

TEST_F(LongRaces, ARaceBetweenWarpsComesBeforeALaneOutsideItsMask) {
  const auto with = [](const std::string& barrier) {
    return R"(__global__ void count(int *out) {
  __shared__ int votes[2];
  const int voters = __ballot_sync(1, threadIdx.x % 3);
  if (threadIdx.x % 32 == 0) votes[threadIdx.x / 32] = voters;
  )" + barrier +
           R"(
  if (threadIdx.x == 0) *out = votes[1];
}
int main() {
  int *out;
  cudaMallocManaged(&out, 4);
  count<<<1, 64>>>(out);
})";
  };
  write("racy.cu", with(""));
  write("ordered.cu", with("__syncthreads();"));
  expect_check("racy.cu", {.cause = "shared-race", .lines = {4, 6}});
  expect_check("ordered.cu", {.cause = "barrier-divergence", .lines = {3}});
}

TEST_F(LongRaces, ACounterThatIsClearedTooLateComesBeforeStoresThatTakeTheirChance) {
  const auto with = [](const std::string& barrier) {
    return R"(__global__ void elect(int *out) { *out = threadIdx.x; }
__global__ void count(int *out) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 0;
  )" + barrier +
           R"(
  atomicAdd(&total, 1);
}
int main() {
  int *out;
  cudaMalloc(&out, 4);
  elect<<<1, 64>>>(out);
  count<<<1, 64>>>(out);
})";
  };
  write("racy.cu", with(""));
  write("ordered.cu", with("__syncthreads();"));
  expect_check("racy.cu", {.cause = "shared-race", .lines = {4, 6}});
  expect_check("ordered.cu", {.cause = "global-race", .lines = {1}});
}

TEST_F(LongRaces, ARaceFarIntoAHugeBufferIsIsolated) {
  write("far.cu", R"(__global__ void add(int *values) { values[5 << 20] += threadIdx.x; }
int main() {
  int *values;
  cudaMalloc(&values, 160 << 20);
  cudaMemset(values, 0, 160 << 20);
  add<<<1, 64>>>(values);
})");
  const nlohmann::json report = expect_check("far.cu", {.cause = "global-race", .lines = {1}});
  EXPECT_THAT(report.dump(), Not(HasSubstr("out-of-bounds")));
  EXPECT_THAT(report.dump(), Not(HasSubstr("could not be isolated")));
}

TEST_F(LongRaces, InlinePtxOfAHeaderGetsTheLineOfItsCall) {
  write("tile.cuh", R"(__device__ int fetch(const int *from) {
  int value;
  asm volatile("ld.b32 %0, [%1];"
               : "=r"(value)
               : "l"(from));
  return value;
}
__device__ void put(int *to) { *to = 1; }
)");
  write("flip.cu", R"(#include "tile.cuh"
__global__ void flip(int *out) {
  __shared__ int tile[64];
  put(tile + threadIdx.x);
  out[threadIdx.x] = fetch(tile + 63 - threadIdx.x);
}
int main() {
  int *out;
  cudaMalloc(&out, 256);
  flip<<<1, 64>>>(out);
  cudaDeviceSynchronize();
}
)");
  const nlohmann::json report = expect_check("flip.cu", {.cause = "shared-race"});
  std::set<std::pair<std::string, int>> lines;
  for (const nlohmann::json& access : report["cause"]["finding"]["accesses"])
    lines.emplace(access["file"], access["line"]);
  EXPECT_EQ(lines, (std::set<std::pair<std::string, int>>{{"flip.cu", 5}, {"tile.cuh", 8}}));
  expect_check("flip.cu", {.cause = "shared-race", .options = {"--finding", "flip.cu:5"}});
}

TEST_F(LongRaces, AFixCountsThoughItLetsTheProgramRunOn) {
  write("bails.cu", R"(__global__ void flip(int *out) {
  __shared__ int tile[64];
  tile[threadIdx.x] = 1;
  out[threadIdx.x] = tile[63 - threadIdx.x];
}
int main() {
  int *out;
  cudaMallocManaged(&out, 256);
  for (int round = 0; round < 100000000; round++) {
    flip<<<1, 64>>>(out);
    cudaDeviceSynchronize();
    if (out[0] + out[63] != 2) return 1;
  }
}
)");
  expect_check("bails.cu",
               {.cause = "shared-race", .lines = {3, 4}, .says = "Add __syncthreads() (removes the fault)"});
}

TEST_F(LongRaces, TheBarrierServesTheBlocksThatWereNotIsolatedToo) {
  write("tail.cu", R"(__global__ void spread(int *out) {
  __shared__ int tile[64], tail;
  tile[threadIdx.x] = 1;
  if (threadIdx.x == 63) tail = 2;
  if (blockIdx.x == 0) out[threadIdx.x] = tile[63 - threadIdx.x];
  if (blockIdx.x == 5 && tail == 2) out[64 + threadIdx.x] = 2;
}
int main() {
  int *out;
  cudaMalloc(&out, 512);
  spread<<<6, 64>>>(out);
  cudaDeviceSynchronize();
}
)");
  const nlohmann::json report = expect_check("tail.cu", {.cause = "shared-race", .lines = {3, 5}});
  EXPECT_THAT(report["cause"]["fixes"][0]["patch"], HasSubstr("tail = 2;\n+  __syncthreads();\n"));
}

TEST_F(LongRaces, TheBarrierStandsBeforeAnEarlyReturn) {
  write("early.cu", R"(__global__ void spread(int *out) {
  __shared__ int tile[64], tail;
  tile[threadIdx.x] = 1;
  if (threadIdx.x == 40) tail = 2;
  if (threadIdx.x >= 60) return;
  out[threadIdx.x] = tile[59 - threadIdx.x];
  out[64 + threadIdx.x] = tail;
}
int main() {
  int *out;
  cudaMalloc(&out, 512);
  spread<<<1, 64>>>(out);
  cudaDeviceSynchronize();
}
)");
  const nlohmann::json report = expect_check("early.cu", {.cause = "shared-race"});
  EXPECT_THAT(report["cause"]["fixes"][0]["patch"], HasSubstr("tail = 2;\n+  __syncthreads();\n"));
}

TEST_F(LongRaces, VolatileRemovesNoRace) {
  const nlohmann::json report = expect_check(sample("races/across-blocks"), {.cause = "global-race", .lines = {3, 4}});
  EXPECT_EQ(report["cause"]["finding"]["relation"], "blocks");
  EXPECT_THAT(report["cause"]["fixes"].dump(), Not(HasSubstr("\"removes_fault\":true")));
}

TEST_F(LongRaces, EveryFindingIsListedAndCanBeChosen) {
  const std::string file = sample("races/seven-undefined");
  const nlohmann::json findings = nlohmann::json::parse(cushrink({"check", file, "--json"}).out)["findings"];
  ASSERT_GE(findings.size(), 7);
  const nlohmann::json& last = findings[findings.size() - 2];
  const int line = last["accesses"][0]["line"];
  expect_check(
      file,
      {.cause = last["kind"], .lines = {line}, .options = {"--finding", "seven-undefined.cu:" + std::to_string(line)}});
}

TEST_F(LongRaces, TheBarrierGoesIntoTheCaller) {
  const nlohmann::json report = expect_reduction(sample("races/softmax-twice"), "__syncthreads();", 35);
  EXPECT_EQ(report["cause"]["finding"]["relation"], "warps");
  EXPECT_THAT(read("out/fix.patch"), HasSubstr("Fold::Max>(top, slots);\n+  __syncthreads();\n"));
  EXPECT_EQ(cushrink({"check", "out/fixed.cu"}).code, 1);
}

TEST_F(LongRaces, AnUnusedLibraryCostsNothing) {
  const nlohmann::json report =
      expect_reduction(sample("async/unused-cublas"), "__syncthreads();", 40, {"--", "-lcublas"});
  EXPECT_THAT(report["reproducer"]["builds"]["debug"]["command"], Not(HasSubstr("cublas")));
}

TEST_F(LongRaces, AMissingWaitForACopy) {
  const nlohmann::json report =
      expect_reduction(sample("async/async-bias"), R"(asm volatile("cp.async.wait_all;" ::: "memory");)", 40);
  EXPECT_EQ(report["cause"]["kind"], "async-race");
  EXPECT_EQ(report["cause"]["line"], 21);
}

TEST_F(LongRaces, ABarrierThatIsNotSetUp) {
  const nlohmann::json report = expect_reduction(sample("async/barrier-init"), "__syncthreads();", 40);
  EXPECT_EQ(report["cause"]["kind"], "async-race");
  EXPECT_EQ(report["cause"]["line"], 20);
}

TEST_F(LongRaces, StreamsThatShareABuffer) {
  const nlohmann::json report = expect_reduction(sample("async/stream-scratch"), "cudaDeviceSynchronize();", 40);
  EXPECT_EQ(report["cause"]["kind"], "stream-race");
  EXPECT_THAT(report["cause"]["line"], ::testing::AnyOf(8, 14, 20));
}

TEST_F(LongRaces, AGraphThatOutlivesItsSource) {
  const nlohmann::json report = expect_twin(sample("async/graph-shape"), 40);
  EXPECT_EQ(report["cause"]["kind"], "out-of-bounds");
  EXPECT_EQ(report["cause"]["line"], 20);
}

}  // namespace
}  // namespace cushrink::testing
