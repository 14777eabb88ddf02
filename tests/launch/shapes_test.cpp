// Each shape of program has its race taken to a launch of its own, with a barrier as its repair.

#include <gmock/gmock.h>

#include "launch/fast_path.h"
#include "oracle/subjects/investigation.h"

namespace cushrink::launch {
namespace {

// The kernel `k(const int *in, int *out)` gets 4,096 numbers that follow no pattern.
struct Shape {
  std::string name;
  std::string kernel;
  std::string launch = "k<<<4, 64>>>(in, out);";
};

std::ostream& operator<<(std::ostream& out, const Shape& shape) { return out << shape.name; }

class LongShape : public testing::TestWithParam<Shape> {};

TEST_P(LongShape, TakesTheFastPath) {
  const std::string text = "#include <cstdio>\n" + GetParam().kernel + R"(
int main() {
  int *in, *out;
  cudaMallocManaged(&in, 16384);
  cudaMallocManaged(&out, 16384);
  for (unsigned i = 0; i < 4096; i++) in[i] = i * i * 2654435761u >> 20, out[i] = 0;
  )" + GetParam().launch + R"(
  if (cudaDeviceSynchronize() == cudaSuccess) printf("%d\n", out[0]);
})";
  const Case investigated = investigate(examine(Source(text, "user.cu"), settings_for(DeviceChoice::emulator)));
  ASSERT_TRUE(investigated.fault.finding);
  EXPECT_EQ(investigated.fault.finding->kind, emulator::Finding::Kind::shared_race);
  EXPECT_EQ(investigated.fault.repair, "Add __syncthreads()");
  const Start start = start_of(investigated);
  EXPECT_EQ(start.subject->name(), "launch")
      << testing::PrintToString(investigated.examination.notes) << testing::PrintToString(start.notes);
}

const std::string mirror =
    "\ns[threadIdx.x] = in[threadIdx.x];\nout[blockIdx.x * 64 + threadIdx.x] = s[63 - threadIdx.x];\n}";

INSTANTIATE_TEST_SUITE_P(
    Long, LongShape,
    testing::ValuesIn<std::vector<Shape>>({
        {"DynamicSharedMemoryInATemplate",
         "template <class T> __global__ void k(const T *in, T *out) {\nextern __shared__ T s[];" + mirror,
         "k<<<4, 64, 256>>>(in, out);"},
        {"AnotherKernelThatTheSliceKeeps",
         "__global__ void other(int *p) { *p = 1; }\n__global__ void k(const int *in, int *out) {\n"
         "__shared__ int s[64];\nstatic_assert(sizeof(&other) == 8);" +
             mirror},
        {"ThousandsOfLaunches",
         "__global__ void count(int *out) { out[9]++; }\n__global__ void k(const int *in, int "
         "*out) {\n__shared__ int s[64];" +
             mirror,
         "for (int i = 0; i < 3000; i++) count<<<1, 1>>>(out);\nk<<<4, 64>>>(in, out);"},
        {"BlocksOfTwoDimensionsAndDataForAFile", R"(__global__ void k(const int *in, int *out) {
__shared__ int s[19][19];
int sum = 0;
for (int i = 0; i < 8; i++) sum += in[i * 361 + threadIdx.y * 19 + threadIdx.x];
s[threadIdx.y][threadIdx.x] = sum;
out[blockIdx.y * 361 + threadIdx.y * 19 + threadIdx.x] = s[threadIdx.x][threadIdx.y];
})",
         "k<<<dim3(1, 2), dim3(19, 19)>>>(in, out);"},
        {"CubAndCooperativeGroups", R"(#include <cooperative_groups.h>
#include <cub/cub.cuh>
__global__ void k(const int *in, int *out) {
__shared__ cub::BlockReduce<int, 64>::TempStorage storage;
__shared__ int total;
const unsigned rank = cooperative_groups::this_thread_block().thread_rank();
const int sum = cub::BlockReduce<int, 64>(storage).Sum(in[rank]);
if (rank == 0) total = sum;
out[blockIdx.x * 64 + rank] = total;
})"},
        {"PointersToArraysAndAMacroNamedT",
         "#define T int\ntypedef T Row[64];\n__global__ void k(const Row *rows, T *out) {\n__shared__ T s[64];\n"
         "register const T *in = rows[1];" +
             mirror,
         "k<<<4, 64>>>((Row *)in, out);"},
        {"ABlockThatOutlastsTheBudget",
         "__global__ void k(const int *in, int *out, int rounds) {\n__shared__ int s[64];\n"
         "for (int i = 0; i < rounds; i++) {\n__syncthreads();" +
             mirror + "\n}",
         "k<<<1, 64>>>(in, out, 100000000);"},
        {"AFaultInBothBuilds", R"(__global__ void k(const int *in, int *out) {
__shared__ const int *s[64];
s[threadIdx.x] = in + threadIdx.x;
out[blockIdx.x * 64 + threadIdx.x] = *s[63 - threadIdx.x];
})"},
        {"SharedObjectsWithConstructors", R"(struct Cell {
  int value;
  __device__ Cell(int given = 0) : value(given) {}
  __device__ operator int() const { return value; }
};
__global__ void k(const int *in, int *out) {
__shared__ Cell s[64];)" + mirror},
    }),
    testing::PrintToStringParamName());

TEST(LongShapes, AnEndlessBlockKeepsOnlyTheMemoryThatItReaches) {
  const std::string text = R"(__global__ void k(const int *in, int *out) {
__shared__ int s[64];
for (unsigned i = 0; i < 4000000000u; i++) {
__syncthreads();)" + mirror +
                           R"(
}
int main() {
  int *in, *out;
  cudaMallocManaged(&in, 32 << 20);
  cudaMallocManaged(&out, 32 << 20);
  cudaMemset(in, 1, 32 << 20);
  k<<<2, 64>>>(in, out);
  cudaDeviceSynchronize();
})";
  const Case investigated = investigate(examine(Source(text, "user.cu"), settings_for(DeviceChoice::emulator)));
  ASSERT_TRUE(investigated.launch);
  for (const Buffer& buffer : investigated.launch->launch.launch.buffers) EXPECT_LT(buffer.bytes.size(), 64 << 10);
}

}  // namespace
}  // namespace cushrink::launch
