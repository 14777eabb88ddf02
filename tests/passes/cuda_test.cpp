#include "passes/results_of.h"

namespace cushrink::testing {
namespace {

using ::testing::IsEmpty;

std::string host(const std::string& body) { return "__global__ void k(int *, int *) {} int main() {" + body + "}"; }

TEST(RemoveCudaQualifiers, TakesEachWithItsArguments) {
  EXPECT_THAT(
      results_of("remove-cuda-qualifiers", "__constant__ int c; void __launch_bounds__(f(2), 1) k(int *__restrict__);"),
      Are({"__device__ int c; void __launch_bounds__(f(2), 1) k(int *__restrict__);",
           "__constant__ int c; void k(int *__restrict__);",
           "__constant__ int c; void __launch_bounds__(f(2), 1) k(int *);"}));
}

TEST(FixThreadIndices, ChangesAllUsesOfOneTogether) {
  const std::string main = "int main() { k<<<2, dim3(8, 4)>>>(0); }";
  EXPECT_THAT(
      results_of("fix-thread-indices", "__global__ void k(int *p) { p[blockIdx.x] = blockIdx.x * blockDim.y; }" + main),
      Are({"__global__ void k(int *p) { p[blockIdx.x] = blockIdx.x * 4; }" + main,
           "__global__ void k(int *p) { p[0] = 0 * blockDim.y; }" + main}));
}

TEST(ShrinkLaunch, TriesOneThreadFirst) {
  EXPECT_THAT(results_of("shrink-launch", host("k<<<1, 3, 0>>>(0, 0);")),
              Are({host("k<<<1, 1>>>(0, 0);"), host("k<<<1, 3>>>(0, 0);"), host("k<<<1, 1, 0>>>(0, 0);"),
                   host("k<<<1, 2, 0>>>(0, 0);")}));
}

TEST(ShrinkLaunch, FlattensAShapeAndKeepsJustOverAWarp) {
  const Texts results = results_of("shrink-launch", host("k<<<dim3(2, 5), 256>>>(0, 0);"));
  EXPECT_THAT(results, Include(host("k<<<5, 256>>>(0, 0);")));
  EXPECT_THAT(results, Include(host("k<<<dim3(2, 5), 33>>>(0, 0);")));
}

TEST(PrintLaunchArguments, TakesTheKernelAwayWithItsOnlyLaunch) {
  const std::string kernel = "__global__ void k(int, float, int *) {}";
  const std::string rest = "int main(int n, char **) { ";
  EXPECT_THAT(results_of("print-launch-arguments", kernel + rest + "k<<<1, 2>>>(n + 1, n / 2.f, nullptr); }"),
              Are({rest + R"(printf("%d\n", n + 1); })", rest + R"(printf("%g\n", n / 2.f); })"}));
  const std::string constant = "k<<<1, 2>>>(1, 2, nullptr);";
  EXPECT_THAT(results_of("print-launch-arguments", kernel + rest + constant + "k<<<1, 2>>>(long(n), 2, nullptr); }"),
              Are({kernel + rest + constant + R"(printf("%ld\n", long(n)); })"}));
}

TEST(ShrinkBuffers, DropsTheStoresPastTheNewEnd) {
  const std::string launch = "k<<<1, 1>>>(p, p);";
  EXPECT_THAT(
      results_of("shrink-buffers", host("int *p; cudaMallocManaged(&p, 3 * sizeof *p); p[1] = 5; p[2] = 6;" + launch)),
      Are({host("k<<<1, 1>>>(0, 0);"), host("int *p; cudaMallocManaged(&p, sizeof *p);" + launch),
           host("int *p; cudaMallocManaged(&p, 2 * sizeof *p); p[1] = 5;" + launch)}));
}

TEST(ShrinkBuffers, EndsAFillingLoopAtTheNewEnd) {
  const auto filled = [](const std::string& count) {
    return host("int *p; cudaMallocManaged(&p, " + count + " * 4); for (int i = 0; i < " + count + "; i++) p[i] = i;");
  };
  EXPECT_THAT(results_of("shrink-buffers", filled("100")), Include(filled("32")));
}

TEST(ShrinkBuffers, LetsTwoPointersShareOne) {
  EXPECT_THAT(
      results_of("shrink-buffers", host("int *p; cudaMalloc(&p, 4); int *q; cudaMalloc(&q, 8); k<<<1, 1>>>(p, q);")),
      Include(host("int *p; cudaMalloc(&p, 8); k<<<1, 1>>>(p, p);")));
}

TEST(ShrinkBuffers, CountsElementsWhereTheSizeIsInBytes) {
  EXPECT_THAT(results_of("shrink-buffers", host("int *p; cudaMalloc(&p, 12); p[2] = 1;")),
              Are({host(""), host("int *p; cudaMalloc(&p, 4);"), host("int *p; cudaMalloc(&p, 8);")}));
}

TEST(SimplifyData, ReplacesStoresByZerosOrAFormula) {
  const std::string start = "int *p; cudaMallocManaged(&p, 64);";
  const Texts results = results_of("simplify-data", host(start + "p[0] = 9; p[1] = 4; p[2] = 7; p[5] = 1;"));
  EXPECT_THAT(results, Include(host(start)));
  EXPECT_THAT(results, Include(host(start + "for (int i = 0; i < 6; i++) p[i] = 9;")));
  EXPECT_THAT(results, Include(host(start + "for (int i = 0; i < 6; i++) p[i] = i;")));
}

TEST(FixSharedSize, MovesTheSizeFromTheLaunch) {
  EXPECT_THAT(
      results_of("fix-shared-size",
                 "__global__ void k() { extern __shared__ int s[]; s[0] = 1; } int main() { k<<<1, 2, 64>>>(); }"),
      Are({"__global__ void k() { __shared__ int s[16]; s[0] = 1; } int main() { k<<<1, 2>>>(); }"}));
}

TEST(RemoveAtomics, StoresWhereTheResultIsUnusedAndLoadsWhereItIsUsed) {
  EXPECT_THAT(results_in_kernel("remove-atomics", "atomicAdd(&p[1], n);"), Are({"p[1] += n;", "p[1] = n;", "p[1];"}));
  EXPECT_THAT(results_in_kernel("remove-atomics", "n = atomicMax(p + 1, 2);"), Are({"n = *(p + 1);"}));
}

TEST(RemoveWarpCalls, KeepsTheThreadsOwnValue) {
  EXPECT_THAT(results_in_kernel("remove-warp-calls", "*p = 2 * __shfl_down_sync(~0u, n + 1, 4);"),
              Are({"*p = 2 * (n + 1);"}));
}

TEST(SimplifyBarriers, DropsAMaskAndACount) {
  EXPECT_THAT(results_in_kernel("simplify-barriers", "__syncwarp(3); *p = __syncthreads_or(n);"),
              Are({"__syncwarp(); *p = __syncthreads_or(n);", "__syncwarp(3); *p = n;"}));
}

TEST(ReplaceIntrinsics, KeepsThePrecedence) {
  EXPECT_THAT(results_in_kernel("replace-intrinsics", "*p = 2 * __fadd_rn(__ldg(p), 1);"),
              Are({"*p = 2 * (__ldg(p) + 1);", "*p = 2 * __fadd_rn(*p, 1);"}));
}

TEST(ReplaceIntrinsics, LeavesTheUsersOwnFunctions) {
  EXPECT_THAT(results_in_kernel("replace-intrinsics", "*p = fma3(1, 2, 3);", "__device__ int fma3(int, int, int);"),
              IsEmpty());
}

TEST(ReduceInlinePtx, RemovesInstructionsAndRenumbersOperands) {
  EXPECT_THAT(results_of("reduce-inline-ptx",
                         R"(asm("neg.s32 %0, %1;" "abs.s32 %0, %2;" : "=r"(x) : "r"(a), "r"(f(b)) : "memory");)"),
              Are({"x = a;", "x = f(b);", R"(asm("" "abs.s32 %0, %2;" : "=r"(x) : "r"(a), "r"(f(b)) : "memory");)",
                   R"(asm("neg.s32 %0, %1;" "" : "=r"(x) : "r"(a), "r"(f(b)) : "memory");)",
                   R"(asm("neg.s32 %0, 1;" "abs.s32 %0, %1;" : "=r"(x) : "r"(f(b)) : "memory");)",
                   R"(asm("neg.s32 %0, %1;" "abs.s32 %0, 1;" : "=r"(x) : "r"(a) : "memory");)",
                   R"(asm("neg.s32 %0, %1;" "abs.s32 %0, %2;" : "=r"(x) : "r"(a), "r"(f(b)));)",
                   R"(asm("neg.s32 %0, %1; abs.s32 %0, %2;" : "=r"(x) : "r"(a), "r"(f(b)) : "memory");)"}));
}

}  // namespace
}  // namespace cushrink::testing
