// The verdicts that need a GPU, with a stand-in for it that miscompiles one instruction.

#include "cases/checked_case.h"

namespace cushrink::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class LongStandIn : public CaseTest {
 protected:
  LongStandIn() { environment_["CUSHRINK_GPU_STAND_IN"] = project_file("tests/cases/samples/wrong-ptxas"); }
};

TEST_F(LongStandIn, ConvictsPtxasNamesTheLineAndReduces) {
  const ProcessResult result = cushrink({"reduce", sample("clamp"), "-o", "out", "-j", "2"});
  ASSERT_EQ(result.code, 0) << result.err;
  const nlohmann::json report = read_json("out/report.json");
  EXPECT_EQ(report["device"], "gpu");
  EXPECT_EQ(report["cause"]["kind"], "miscompile") << result.out;
  EXPECT_EQ(report["cause"]["stage"], "ptxas");
  EXPECT_EQ(report["cause"]["cures"][0], "-Xptxas -O0");
  EXPECT_THAT(report["cause"]["evidence"].dump(),
              HasSubstr("With the host waiting for each launch and copy, the builds still differ"));
  EXPECT_THAT(report["guards"].dump(), Not(HasSubstr("compute-sanitizer")));
  EXPECT_TRUE(report["verified"]);
  EXPECT_LE(report["size"]["after"]["device_tokens"], 35);
  EXPECT_THAT(read("out/repro.cu"), HasSubstr("max("));
  EXPECT_EQ(report["cause"]["line"], 5);
}

TEST_F(LongStandIn, DoesNotConvictBesideARace) {
  std::string text = read_file(sample("clamp"));
  write("racy.cu", text.replace(text.find("out[threadIdx.x] ="), 16, "out[0]"));
  const ProcessResult result = cushrink({"check", "racy.cu"});
  EXPECT_THAT(result.out, HasSubstr("Bug in the program: a race in global memory at racy.cu:7"));
}

// The first kernel uses up the checker's budget, and the second comes after the first runs' ten seconds.
constexpr const char* late_kernel = R"(#include <cstdio>
#include <unistd.h>
__global__ void warm(volatile unsigned *out) {
  for (int i = 0; i < 1500000; i++) *out = *out * 3 + 1;
}
__global__ void mirror(unsigned *out) {
  __shared__ unsigned tile[64];
  tile[threadIdx.x] = threadIdx.x + 1;
  BARRIER;
  out[threadIdx.x] = tile[63 - threadIdx.x];
}
int main() {
  unsigned *out;
  cudaMallocManaged(&out, 256);
  *out = 0;
  warm<<<1, 1>>>(out);
  sleep(11);
  mirror<<<1, 64>>>(out);
  cudaDeviceSynchronize();
  printf("%u\n", out[0]);
  sleep(REST);
})";

TEST_F(LongStandIn, FindsALateKernelsRaceWithoutWaitingForTheEnd) {
  write("late.cu", late_kernel);
  const ProcessResult result = cushrink({"check", "late.cu", "--", "-DBARRIER=", "-DREST=100000"});
  EXPECT_THAT(result.out, HasSubstr("Bug in the program: a race in shared memory at late.cu:")) << result.err;
  EXPECT_THAT(result.out, HasSubstr("Add __syncthreads()"));
  EXPECT_THAT(result.err, HasSubstr("launches, as they were made"));
  EXPECT_THAT(result.err, HasSubstr("long run was not waited for"));
}

TEST_F(LongStandIn, WaitsForALongProgramThatHasNoRace) {
  write("late.cu", late_kernel);
  const ProcessResult result = cushrink({"check", "late.cu", "--", "-DBARRIER=__syncthreads()", "-DREST=0"});
  EXPECT_THAT(result.out, HasSubstr("No fault found")) << result.err;
  EXPECT_THAT(result.out, HasSubstr("exit 0"));
}

}  // namespace
}  // namespace cushrink::testing
