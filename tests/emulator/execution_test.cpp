#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include "forms.h"
#include "helpers/paths.h"
#include "kernel_run.h"

namespace cushrink::testing {
namespace {

using emulator::Status;

// Expects the same memory, and no finding, from both builds.
void expect_memory(const std::string& source, const emulator::LaunchRequest& request, const Ints& expected) {
  for (const Build build : {Build::debug, Build::release}) {
    SCOPED_TRACE(build == Build::debug ? "debug" : "release");
    const KernelRun run = run_source(source, request, expected.size(), build);
    EXPECT_EQ(run.status, Status::success);
    EXPECT_EQ(run.memory, expected);
    EXPECT_EQ(run.found, Lines{});
  }
}

TEST(Instructions, GiveTheBitsThatAGpuGives) {
  int compared = 0;
  for (const Pattern& pattern : read_patterns(project_file("tests/emulator/gpu_answers.txt"))) {
    if (pattern.is_approximate()) continue;
    std::vector<Words> outputs;
    for (const Form& form : forms_of(pattern)) outputs.push_back(run_on_emulator(form.experiment));
    EXPECT_EQ(digest(outputs), pattern.answer) << pattern.text;
    ++compared;
  }
  EXPECT_GT(compared, 90);
}

TEST(Instructions, ApproximateFunctionsOfTheMathLibraryAreClose) {
  const KernelRun run = run_source(R"(KERNEL { float x = p[0] + 0.7f, *f = (float*)p;
      f[0] = __sinf(x); f[1] = expf(x); f[2] = __log2f(x); f[3] = rsqrtf(x); f[4] = pow((double)x, 2.5);
      f[5] = __fdividef(1, x); f[6] = tan(1e9 * x); })",
                                   threads(1), 7);
  const double x = 0.7F;
  const double expected[] = {std::sin(x),      std::exp(x), std::log2(x),     1 / std::sqrt(x),
                             std::pow(x, 2.5), 1 / x,       std::tan(1e9 * x)};
  for (int i = 0; i < 7; ++i) EXPECT_FLOAT_EQ(std::bit_cast<float>(run.memory[i]), expected[i]) << i;
}

TEST(Execution, LanesMeetAgainAfterBranchesLoopsAndCalls) {
  expect_memory(R"(__device__ __noinline__ int steps(int n) { int s = 0; for (; n > 1; s++) { if (n == 5) return s + 5;
        n = n % 2 ? 3 * n + 1 : n / 2; } return s; }
      KERNEL { int s = T % 3 ? steps(T) : 0; unsigned mask = __activemask(); if (T == 7) p[0] = s, p[1] = mask; })",
                threads(32), {16, -1});
}

TEST(Execution, LockstepMakesAWarpSynchronousSumRightOnlyInTheDebugBuild) {
  const std::string source = R"(KERNEL { __shared__ int s[64]; s[T] = 1; s[T + 32] = 1; __syncthreads();
      s[T] += s[T + 32]; s[T] += s[T + 16]; s[T] += s[T + 8]; s[T] += s[T + 4]; s[T] += s[T + 2]; s[T] += s[T + 1];
      if (T == 0) *p = s[0]; })";
  EXPECT_EQ(run_source(source, threads(32)).memory, Ints{64});
  EXPECT_NE(run_source(source, threads(32), 1, Build::release).memory, Ints{64});
}

TEST(Execution, TheLowestLaneWinsAStore) {
  EXPECT_EQ(run_source("KERNEL { *p = T + 5; }", threads(32)).memory, Ints{5});
}

TEST(Execution, NumbersThreadsInThreeDimensions) {
  expect_memory(R"(KERNEL { if (T == 4 && threadIdx.y == 2 && threadIdx.z == 3 && blockIdx.y == 1 && blockIdx.z == 2)
      asm("mov.u32 %0, %%laneid;" : "=r"(p[blockIdx.x])); })",
                {.grid = {2, 2, 3}, .block = {5, 3, 4}}, {27, 27});
}

TEST(Execution, ReadsEveryStateSpaceThroughGenericPointers) {
  emulator::LaunchRequest request = threads(1);
  request.dynamic_shared_bytes = 8;
  expect_memory(R"(__device__ int g[3] = {1, 2}; __device__ int* second = g + 1; __constant__ int c[2] = {3, 4};
      __device__ __noinline__ int get(const int* q) { return *q + 100 * __isShared(q) + 1000 * __isLocal(q); }
      KERNEL { extern __shared__ int d[]; __shared__ int s; int l[2] = {7, 8}; s = 5; d[1] = 6;
        p[1] = get(second); p[2] = get(g + 2); p[3] = get(c + 1); p[4] = get(&s); p[5] = get(d + 1); p[0] = get(l + p[0]); })",
                request, {1007, 2, 0, 4, 105, 106});
}

TEST(Execution, CallsRecursivelyAndThroughPointers) {
  expect_memory(R"(struct Big { char c; double d[3]; };
      __device__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
      struct A { __device__ virtual Big f(Big b) { b.d[2] = fib(b.c); return b; } };
      struct B : A { __device__ Big f(Big b) override { b.d[2] = -b.d[1]; return b; } };
      KERNEL { A* a = T % 2 ? new B : new A; p[T] = a->f({char(T + 8), {1, 2, 3}}).d[2]; delete a; })",
                threads(4), {21, -2, 55, -2});
}

TEST(Execution, BranchesThroughATable) {
  const std::string ptx = ptx_kernel(R"(mov.u32 r0, %tid.x; mad.wide.u32 p, r0, 4, p; and.b32 r0, r0, 1;
      list: .branchtargets even, odd; brx.idx r0, list;
      even: mov.u32 r1, 10; bra done; odd: mov.u32 r1, 20; done: activemask.b32 r2; add.u32 r1, r1, r2; st.u32 [p], r1;)");
  EXPECT_EQ(run_ptx(ptx, threads(3), 3).memory, (Ints{17, 27, 17}));
}

TEST(Execution, PrintsAsAGpuDoes) {
  const KernelRun run =
      run_source(R"(KERNEL { *p = printf("%5.2f|%-4d|%lld|%s|%c|%#x|%hd|%*d|%%|%.2s|%e|%zu\n", 1.5f, -3,
      1ll << 40, "ab", 'z', 255, 70000, 4, 7, "xyz", 2.0, sizeof(int)) > 0; })",
                 threads(1));
  EXPECT_EQ(run.printed, " 1.50|-3  |1099511627776|ab|z|0xff|4464|   7|%|xy|2.000000e+00|%zu\n");
}

TEST(Execution, AFailedAssertionNamesItsThreadAndEndsTheLaunch) {
  const KernelRun run = run_source("KERNEL { assert(T != 1); *p = 1; }", threads(2));
  EXPECT_EQ(run.status, Status::assertion);
  EXPECT_TRUE(run.printed.ends_with("block: [0,0,0], thread: [1,0,0] Assertion `T != 1` failed.\n") ||
              run.printed.ends_with("block: [0,0,0], thread: [1,0,0] Assertion `threadIdx.x != 1` failed.\n"))
      << run.printed;
}

TEST(Waiting, LanesOfOneWarpShareALock) {
  expect_memory(
      R"(KERNEL { while (atomicCAS(p, 0, 1) != 0) {} __threadfence(); p[1]++; __threadfence(); atomicExch(p, 0); })",
      threads(64, 2), {0, 128});
}

TEST(Waiting, ABlockWaitsForALaterOne) {
  expect_memory(R"(KERNEL { volatile int* flag = p; if (T == 0) { while (*flag != 4 - blockIdx.x) {}
      __threadfence(); p[1] = 10 * p[1] + blockIdx.x; __threadfence(); atomicAdd(p, 1); } __syncthreads(); })",
                threads(64, 5), {5, 43210});
}

TEST(Waiting, EvenAPlainLoopLetsOtherLanesWarpsAndBlocksRun) {
  for (const std::string writer :
       {"blockIdx.x == 0 && T == 1", "blockIdx.x == 0 && T == 32", "blockIdx.x == 1 && T == 0"}) {
    const KernelRun run =
        run_source("KERNEL { if (blockIdx.x + T == 0) { while (!p[0]) {} p[1] = 2; } if (" + writer + ") p[0] = 1; }",
                   threads(33, 2), 2);
    EXPECT_EQ(run.memory, (Ints{1, 2})) << writer;
  }
}

TEST(Waiting, ShufflesMeetAcrossBranches) {
  expect_memory("KERNEL { if (T < 2) p[T] = __shfl_xor_sync(15, T, 2); else p[T] = -__shfl_xor_sync(15, T + 5, 2); }",
                threads(4), {7, 8, 0, -1});
}

TEST(Waiting, NamedBarriersHandOverBetweenWarps) {
  expect_memory(R"(KERNEL { __shared__ int s[32];
      if (T < 32) { asm volatile("bar.sync 1, 64;" ::: "memory"); if (T == 3) *p = s[T]; }
      else if (T < 64) { s[T - 32] = T; asm volatile("bar.arrive 1, 64;" ::: "memory"); } })",
                threads(96), {35});
}

TEST(Libraries, CubSortsAndScans) {
  expect_memory(R"(#undef T
      #include <cub/block/block_radix_sort.cuh>
      #define T threadIdx.x
      using Sort = cub::BlockRadixSort<int, 64, 2>; using Scan = cub::BlockScan<int, 64>;
      KERNEL { __shared__ Sort::TempStorage a; __shared__ Scan::TempStorage b;
        int keys[2] = {(int)T * 37 % 64, (int)T * 11 % 64 + 64}, sum;
        Sort(a).Sort(keys); Scan(b).InclusiveSum(keys[1], sum); if (T == 40) p[0] = keys[0], p[1] = sum; })",
                threads(64), {80, 1681});
}

TEST(Libraries, CooperativeGroupsReduceAndSynchroniseAGrid) {
  expect_memory(R"(#undef T
      #include <cooperative_groups.h>
      #include <cooperative_groups/reduce.h>
      #define T threadIdx.x
      namespace cg = cooperative_groups;
      KERNEL { auto tile = cg::tiled_partition<64>(cg::this_thread_block());
        int sum = cg::reduce(tile, (int)T, cg::plus<int>()); if (T == 64) p[blockIdx.x] = sum;
        cg::this_grid().sync(); if (blockIdx.x + T == 0) p[3] = p[0] + p[1] + p[2]; })",
                threads(128, 3), {6112, 6112, 6112, 18336});
}

TEST(Libraries, HalfAndBfloatRound) {
  expect_memory(R"(#undef T
      #include <cuda_fp16.h>
      #include <cuda_bf16.h>
      KERNEL { __half h = p[0] + 2048; __nv_bfloat16 b = p[0] + 256;
        p[0] = h + __half(3); p[1] = b + __nv_bfloat16(1); p[2] = h / __half(8); })",
                threads(1), {2052, 256, 256});
}

TEST(Limits, TheBudgetEndsAnEndlessLoopAndAnEndlessGrid) {
  const KernelRun run = run_ptx(ptx_kernel("again: bra again;"), {.budget = 5000});
  EXPECT_EQ(run.status, Status::out_of_budget);
  EXPECT_EQ(run.warp_instructions, 5000);
  EXPECT_EQ(run_ptx(".version 8.0\n.entry k() {}", {.grid = {1 << 30}, .budget = 100}).status, Status::out_of_budget);
}

TEST(Limits, RecursionIsBoundByTheStackLimit) {
  const std::string source = "__device__ int f(int n) { return n ? 1 + f(n - 1) : 0; }\nKERNEL { *p = f(20); }";
  emulator::LaunchRequest request{.frame_bytes = {{"_Z1fi", 64}}};
  const KernelRun run = run_source(source, request);
  EXPECT_EQ(run.status, Status::stack_error);
  EXPECT_EQ(run.found, Lines{"stack-overflow 1"});
  request.stack_limit = 2048;
  EXPECT_EQ(run_source(source, request).memory, Ints{20});
  request.stack_limit = SIZE_MAX;
  EXPECT_EQ(run_source("__device__ int f() { return 1 + f(); } KERNEL { *p = f(); }", request).status,
            Status::stack_error);
}

TEST(Limits, HugeArraysFailTheLaunch) {
  for (const std::string space : {".local", ".shared"}) {
    const std::string ptx = ptx_kernel(space + " .b8 a[99999999999999]; st" + space + ".u8 [a+9999999999], 1;");
    EXPECT_EQ(run_ptx(ptx, threads(1024)).status, Status::launch_failure) << space;
  }
}

TEST(Limits, TheHeapAndPrintedTextAreBounded) {
  EXPECT_EQ(run_source("KERNEL { while (malloc(1 << 20)) ++*p; }", threads(1)).memory, Ints{7});
  const KernelRun run = run_source(R"(KERNEL { for (;;) printf("%4000d", 1); })", {.budget = 200'000});
  EXPECT_EQ(run.status, Status::out_of_budget);
  EXPECT_EQ(run.printed.size() >> 20, 16);
}

}  // namespace
}  // namespace cushrink::testing
