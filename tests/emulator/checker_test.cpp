#include <gtest/gtest.h>

#include "kernel_run.h"

namespace cushrink::testing {
namespace {

using emulator::Status;

Lines found(const std::string& source, unsigned count = 1, unsigned blocks = 1) {
  return run_source(source, threads(count, blocks), 128).found;
}

std::string exchange(const std::string& between, const std::string& partner, const std::string& type = "int") {
  return "KERNEL { __shared__ " + type + " s[64]; s[T] = T;\n" + between + "\np[T] = s[" + partner + "]; }";
}

TEST(Races, NameBothAccesses) {
  const KernelRun run = run_source(exchange("", "T ^ 1"), threads(2), 2);
  ASSERT_EQ(run.found, Lines{"shared-race 3/1"});
  EXPECT_EQ(run.findings[0].kernel, "k");
  EXPECT_FALSE(run.findings[0].site.writes);
  EXPECT_TRUE(run.findings[0].other->writes);
  EXPECT_EQ(run.findings[0].site.thread.x ^ run.findings[0].other->thread.x, 1);
}

TEST(Races, SynchronisationOrdersOnlyThoseWhoTakePart) {
  EXPECT_EQ(found(exchange("__syncthreads();", "T ^ 32"), 64), Lines{});
  EXPECT_EQ(found(exchange("__syncwarp();", "T ^ 31"), 64), Lines{});
  EXPECT_EQ(found(exchange("__syncwarp(T < 16 ? 0xffff : 0xffff0000);", "T ^ 15"), 32), Lines{});
  EXPECT_EQ(found(exchange("__syncwarp(T < 16 ? 0xffff : 0xffff0000);", "T ^ 16"), 32), Lines{"shared-race 3/1"});
  EXPECT_EQ(found(exchange("__syncwarp();", "T % 32"), 64), Lines{"shared-race 3/1"});
  EXPECT_EQ(found(exchange("__threadfence();", "T % 32"), 64), Lines{"shared-race 3/1"});
}

TEST(Races, VolatileDoesNotMakeLockstepSafe) {
  EXPECT_EQ(found(exchange("", "T ^ 1", "volatile int"), 32), Lines{"shared-race 3/1"});
}

TEST(Races, AreFoundByteByByte) {
  EXPECT_EQ(found(exchange("", "T", "char"), 64), Lines{});
  EXPECT_EQ(found(exchange("", "T ^ 1", "char"), 64), Lines{"shared-race 3/1"});
}

TEST(Races, WritingTheSameValueRaces) {
  EXPECT_EQ(found("KERNEL { *p = 1; }", 2), Lines{"global-race 1/1"});
  EXPECT_EQ(found("KERNEL { *p = 1; }", 1, 2), Lines{"global-race 1/1"});
}

TEST(Races, AWriteRacesWithAnyEarlierReader) {
  EXPECT_EQ(found("KERNEL { p[T + 1] = *p; __syncwarp();\nif (T == 63) *p = 1; }", 64), Lines{"global-race 2/1"});
}

TEST(Races, AtomicsRaceOnlyWithPlainAccesses) {
  EXPECT_EQ(found("KERNEL { atomicAdd(p, 1); }", 64, 2), Lines{});
  EXPECT_EQ(found("KERNEL { atomicAdd(p, 1);\nif (T == 31) p[1] = *p; }", 32), Lines{"global-race 2/1"});
}

TEST(Races, AFlagPassesDataOnlyAfterAFenceOfEnoughScope) {
  const auto last_block_sums = [](const std::string& fence) {
    return found(
        "KERNEL { p[1 + blockIdx.x] = 1;\n" + fence + "\nif (atomicAdd(p, 1) == 2) p[9] = p[1] + p[2] + p[3]; }", 1, 3);
  };
  EXPECT_EQ(last_block_sums("__threadfence();"), Lines{});
  EXPECT_EQ(last_block_sums("__threadfence_block();"), Lines{"global-race 3/1"});
  EXPECT_EQ(last_block_sums(""), Lines{"global-race 3/1"});
}

TEST(Races, TheLastBlockMayResetItsCounter) {
  EXPECT_EQ(found("KERNEL { __threadfence(); if (atomicAdd(p, 1) == 3) *p = 0; }", 1, 4), Lines{});
}

TEST(Barriers, DifferentOrSkippedOnesDiverge) {
  EXPECT_EQ(found("KERNEL { if (T < 32) __syncthreads();\nelse __syncthreads(); }", 64),
            Lines{"barrier-divergence 2/1"});
  EXPECT_EQ(found("KERNEL { if (T < 16) __syncthreads();\np[T] = 1; }", 64), Lines{"barrier-divergence 1/2"});
  EXPECT_EQ(found("KERNEL { if (T < 16) __syncwarp();\n__syncthreads(); }", 32), Lines{"barrier-divergence 1"});
}

TEST(Barriers, ThreadsMayReturnEarly) {
  EXPECT_EQ(found("KERNEL { p[T] = 1; if (T > 40) return; __syncthreads(); p[T] = 2; }", 128), Lines{});
}

TEST(Barriers, ThatCannotOpenAreADeadlock) {
  const std::string ptx = ptx_kernel("mov.u32 r0, %warpid; bar.sync r0;");
  EXPECT_EQ(run_ptx(ptx, threads(64)).status, Status::deadlock);
}

TEST(Undefined, IsReportedWhereItDecidesAndTracedToItsRead) {
  const std::string start =
      "__device__ int twice(int x) { return 2 * x; } KERNEL { int a[2]; a[*p] = 1;\nint x = twice(a[1]);\n";
  EXPECT_EQ(found(start + "if (x) *p = 1; }"), Lines{"uninitialised-read 3/2"});
  EXPECT_EQ(found(start + "p[x] = 1; }"), Lines{"uninitialised-read 3/2"});
  EXPECT_EQ(found(start + "*p = x; }"), Lines{"uninitialised-read 3/2"});
  EXPECT_EQ(found(start + "printf(\"%d\", x); }"), Lines{"uninitialised-read 3/2"});
  EXPECT_EQ(found(start + "*p = a[0]; }"), Lines{});
}

TEST(Undefined, PaddingAndOtherBitFieldsAreHarmless) {
  const std::string source = R"(struct S { char c; double d; int low : 3, high : 9; short s; };
      __device__ __noinline__ S make(int i) { S s; s.c = i; s.d = 2; s.low = 1; s.s = 4; return s; }
      KERNEL { __shared__ S t; t = make(*p); *(S*)(p + 2) = t; if (((S*)(p + 2))->low == 1) *p = 5; })";
  for (const Build build : {Build::debug, Build::release}) {
    const KernelRun run = run_source(source, threads(1), 16, build);
    EXPECT_EQ(run.found, Lines{});
    EXPECT_EQ(run.memory[0], 5);
  }
}

TEST(Undefined, ComesFromRegistersSharedMemoryAndTheHeap) {
  EXPECT_EQ(found("KERNEL { int x; if (*p) x = 1;\n*p = x; }"), Lines{"uninitialised-read 2/2"});
  EXPECT_EQ(found("KERNEL { __shared__ int s[2]; s[0] = s[1];\n*p = s[0]; }"), Lines{"uninitialised-read 2/1"});
  EXPECT_EQ(found("KERNEL { int* q = (int*)malloc(4);\natomicAdd(q, 1); }"), Lines{"uninitialised-read 2/2"});
}

TEST(Undefined, DoesNotSurviveFromAnEarlierCall) {
  EXPECT_EQ(
      found("__device__ int f(int i) { int a[2]; a[i] = 1;\nreturn a[0]; } KERNEL { p[0] = f(0);\np[1] = f(1); }"),
      Lines{"uninitialised-read 3/2"});
}

TEST(Undefined, AnAtomicStoreCountsOnlyIfItIsUsed) {
  const std::string start = R"(KERNEL { __shared__ int s[2];
      asm volatile("st.relaxed.gpu.u32 [%0], %1;" :: "l"(p + 1), "r"(s[*p] + 1) : "memory");)";
  EXPECT_EQ(found(start + "}"), Lines{});
  EXPECT_EQ(found(start + "\nif (p[1]) *p = 1; }"), Lines{"uninitialised-read 3/2"});
}

TEST(Undefined, FollowsAShuffle) {
  const std::string start = "KERNEL { int x; if (T < 16) x = 1;\n";
  EXPECT_EQ(found(start + "p[T] = __shfl_sync(~0u, x, 3); }", 32), Lines{});
  EXPECT_EQ(found(start + "p[T] = __shfl_sync(~0u, x, 19); }", 32), Lines{"uninitialised-read 2/2"});
}

TEST(Addresses, ANearOverrunIsAFindingAndAFarOneAFault) {
  const KernelRun near = run_source("KERNEL { p[4] = 1; }", threads(1), 4);
  EXPECT_EQ(near.status, Status::success);
  ASSERT_EQ(near.found, Lines{"out-of-bounds 1"});
  EXPECT_EQ(near.findings[0].message, "A thread writes 4 bytes at offset 16 of an allocation of 16 bytes.");
  EXPECT_EQ(run_source("KERNEL { p[1 << 28] = 1; }", threads(1)).status, Status::illegal_address);
}

TEST(Addresses, SharedAndLocalArraysHaveBounds) {
  EXPECT_EQ(found("KERNEL { __shared__ int a[4], b[4]; b[*p] = 1;\na[*p + 4] = 2; }"), Lines{"out-of-bounds 2"});
  EXPECT_EQ(found("KERNEL { extern __shared__ int d[];\nd[0] = 2; }"), Lines{"out-of-bounds 2"});
  EXPECT_EQ(found("__device__ void f(int i) { int a[4];\na[i] = 1; } KERNEL { int b[8]; b[*p] = 1; f(-1); }"),
            Lines{"out-of-bounds 2"});
}

TEST(Addresses, StalePointersAreFound) {
  EXPECT_EQ(found("KERNEL { int* q = new int; delete q;\n*q = 1; }"), Lines{"out-of-bounds 2"});
  EXPECT_EQ(found("KERNEL { int* q = new int; delete q;\ndelete q; }"), Lines{"out-of-bounds 2"});
  EXPECT_EQ(found("__device__ void f(int** q) { int a[1]; *q = a; } KERNEL { int* q; f(&q);\n*q = 1; }"),
            Lines{"out-of-bounds 2"});
}

TEST(Addresses, MisalignmentFaults) {
  const KernelRun run = run_source("KERNEL { *(long long*)(p + 1) = 1; }", threads(1), 8);
  EXPECT_EQ(run.status, Status::misaligned_address);
  EXPECT_EQ(run.found, Lines{"misaligned 1"});
}

TEST(Arithmetic, DivisionByZeroIsFound) {
  EXPECT_EQ(found("KERNEL { p[1] = 7 / p[0];\np[2] = 7u % p[0]; }"),
            (Lines{"division-by-zero 1", "division-by-zero 2"}));
}

TEST(Findings, FollowInlinedCallsAndCanStopTheLaunch) {
  emulator::LaunchRequest request = threads(1);
  request.stop_at_first_finding = true;
  const KernelRun run = run_source("__device__ void f(int* q) { q[1] = 1; }\nKERNEL { f(p); __threadfence(); *p = 1; }",
                                   request, 1, Build::release);
  ASSERT_EQ(run.findings.size(), 1);
  ASSERT_EQ(run.findings[0].site.stack.size(), 2);
  EXPECT_EQ(run.findings[0].site.stack[1].line, 2);
  EXPECT_EQ(run.memory, Ints{0});
}

// Line 20 is in a template. Line 30 uses it to call `put` on line 10, and line 31 to call `get` on line 11.
TEST(Findings, KeepTheCallersOfInlinedCodeThatGoesOnLater) {
  const auto lines_of_overrun = [](const std::string& before) {
    const KernelRun run = run_ptx(ptx_kernel(R"(
        .loc 1 30 1
        .loc 1 20 1, function_name apply_put, inlined_at 1 30 1
        .loc 1 10 1, function_name put, inlined_at 1 20 1
        st.u32 [p], 1;
        .loc 1 31 1
        .loc 1 20 1, function_name apply_get, inlined_at 1 31 1
        .loc 1 11 1, function_name get, inlined_at 1 20 1
        ld.u32 r0, [p];
        )" + before + R"(
        .loc 1 10 1, function_name put, inlined_at 1 20 1
        st.u32 [p+-4], 1;)"),
                                  threads(1));
    std::vector<int> lines;
    for (const emulator::Location& frame : run.findings.at(0).site.stack) lines.push_back(frame.line);
    return lines;
  };
  EXPECT_EQ(lines_of_overrun(""), (std::vector{10, 20, 30}));
  EXPECT_EQ(lines_of_overrun(".loc 1 32 1\n.loc 1 20 1, function_name apply_put, inlined_at 1 32 1"),
            (std::vector{10, 20, 32}));
}

TEST(Checker, CountsUnmarkedLinesOfAnotherFileToTheLineBeforeThem) {
  const auto lines_of_overrun = [](const std::string& places) {
    const KernelRun run = run_ptx(ptx_kernel(places + "\nst.u32 [p+-4], 1;", ".file 2 \"library.h\""), threads(1));
    std::vector<int> lines;
    for (const emulator::Location& frame : run.findings.at(0).site.stack) lines.push_back(frame.line);
    return lines;
  };
  EXPECT_EQ(lines_of_overrun(".loc 1 30 1\n.loc 1 31 1\n.loc 2 500 1\n.loc 2 510 1"), (std::vector{510, 31}));
  EXPECT_EQ(lines_of_overrun(".loc 1 30 1\n.loc 2 500 1\n.loc 1 12 1\n.loc 2 510 1"), (std::vector{510, 30}));
  EXPECT_EQ(lines_of_overrun(".loc 1 30 1\n.loc 2 500 1\n.loc 1 32 1"), (std::vector{32}));
}

// The data is laid out as Clang does it: file, line 7, column 3, and twice the type `int`.
KernelRun call_handler(const std::string& name, int left, int right) {
  return run_ptx(ptx_kernel("{ .param .b64 a; .param .b64 b; .param .b64 c; mov.u64 rd0, data; st.param.b64 [a], rd0; "
                            "st.param.b64 [b], " +
                                std::to_string(left) + "; st.param.b64 [c], " + std::to_string(right) +
                                "; call __ubsan_handle_" + name + ", (a, b, c); } st.u32 [p], 1;",
                            ".extern .func __ubsan_handle_" + name + R"((.param .b64 a, .param .b64 b, .param .b64 c);
      .global .b8 file[8] = {116, 101, 115, 116, 46, 99, 117};
      .global .align 2 .b8 type[10] = {0, 0, 11, 0, 39, 105, 110, 116, 39};
      .global .u64 data[4] = {generic(file), 0x300000007, generic(type), generic(type)};)"),
                 threads(1));
}

TEST(Sanitizer, HandlersBecomeFindings) {
  const KernelRun run = call_handler("mul_overflow", -70000, 70000);
  ASSERT_EQ(run.found, Lines{"signed-overflow 7"});
  EXPECT_EQ(run.findings[0].message, "The result of -70000 * 70000 does not fit in 'int'.");
  EXPECT_EQ(run.memory, Ints{1});
  EXPECT_EQ(call_handler("shift_out_of_bounds", 1, 32).found, Lines{"shift-out-of-range 7"});
  EXPECT_EQ(call_handler("out_of_bounds", 4, 0).found, Lines{"out-of-bounds 7"});
  EXPECT_EQ(call_handler("divrem_overflow", 1, 0).found, Lines{"division-by-zero 7"});
  EXPECT_EQ(call_handler("divrem_overflow", INT32_MIN, -1).found, Lines{"signed-overflow 7"});
  EXPECT_EQ(call_handler("pointer_overflow", 0, 0).found, Lines{"undefined-behaviour 7"});
}

TEST(Sanitizer, HandlersThatDoNotReturnEndTheLaunch) {
  EXPECT_EQ(call_handler("add_overflow_abort", INT32_MAX, 1).status, Status::launch_failure);
  EXPECT_EQ(call_handler("missing_return", 0, 0).status, Status::launch_failure);
}

}  // namespace
}  // namespace cushrink::testing
