#include <gtest/gtest.h>

#include "kernel_run.h"

namespace cushrink::testing {
namespace {

using emulator::Finding;
using Relation = Finding::Relation;

// Both builds must agree.
Lines explained(const std::string& source, unsigned count = 1, unsigned blocks = 1) {
  const Lines debug = explain(run_source(source, threads(count, blocks), 256));
  EXPECT_EQ(explain(run_source(source, threads(count, blocks), 256, Build::release)), debug) << source;
  return debug;
}

Finding only_finding(const std::string& source, unsigned count, unsigned blocks = 1) {
  const KernelRun run = run_source(source, threads(count, blocks), 256);
  EXPECT_EQ(run.findings.size(), 1) << source;
  return run.findings.at(0);
}

TEST(Races, HaveTheWidestRelationOfTheirInstances) {
  const std::string source = "KERNEL { p[0] = T + 100 * blockIdx.x; }";
  EXPECT_EQ(only_finding(source, 32).relation, Relation::lanes);
  EXPECT_EQ(only_finding(source, 64).relation, Relation::warps);
  const Finding widest = only_finding(source, 64, 2);
  EXPECT_EQ(widest.relation, Relation::blocks);
  EXPECT_NE(widest.site.block, widest.other->block);
}

TEST(Races, AreOfTheSameValueOnlyIfEveryInstanceIs) {
  EXPECT_TRUE(only_finding("KERNEL { p[0] = 7; }", 64, 2).same_value);
  EXPECT_TRUE(only_finding("KERNEL { ((char*)p)[T / 32] = T / 32 + 1; }", 64).same_value);
  EXPECT_FALSE(only_finding("KERNEL { p[0] = T == 40; }", 64).same_value);
  EXPECT_FALSE(only_finding("KERNEL { p[0] = blockIdx.x; }", 64, 2).same_value);
  EXPECT_FALSE(only_finding("KERNEL { p[T] = p[T ^ 1]; }", 2).same_value);
}

TEST(Races, AHarmlessOneHidesNoOther) {
  const KernelRun run =
      run_source("KERNEL { int* s = p + 64; s[T / 32] = T / 32;\np[T] = s[T % 2]; }", threads(64), 66);
  ASSERT_EQ(run.findings.size(), 2);
  EXPECT_TRUE(run.findings[0].same_value);
  EXPECT_FALSE(run.findings[1].same_value);
  EXPECT_EQ(run.findings[1].relation, Relation::warps);
}

TEST(Races, NameTheCallersOfBothSides) {
  const std::string source = R"(__device__ void put(int* s) { s[T] = T; }
      __device__ int get(int* s) { return s[T ^ 32]; }
      KERNEL { int* s = p + 64; put(s);
        p[T] = get(s); })";
  for (const Build build : {Build::debug, Build::release}) {
    const Finding finding = run_source(source, threads(64), 128, build).findings.at(0);
    const emulator::Site& write = finding.site.writes ? finding.site : *finding.other;
    const emulator::Site& read = finding.site.writes ? *finding.other : finding.site;
    EXPECT_EQ((Ints{write.stack.at(0).line, write.stack.at(1).line, read.stack.at(0).line, read.stack.at(1).line}),
              (Ints{1, 3, 2, 4}));
  }
}

TEST(Races, InOneLibraryFunctionAreToldApartByTheirCallers) {
  EXPECT_EQ(explained("KERNEL { atomicAdd_block(p, 1);\natomicAdd_block(p + 1, 1); }", 1, 2),
            (Lines{"global-race 1/1 narrow-scope", "global-race 2/2 narrow-scope"}));
}

TEST(Races, AnAtomicDoesNotHideTheStoreBeforeIt) {
  const Finding finding = only_finding("KERNEL { __shared__ int n; if (T == 0) n = 0;\natomicAdd(&n, 1); }", 64);
  EXPECT_EQ(finding.relation, Relation::warps);
  EXPECT_TRUE(finding.site.atomic);
  EXPECT_FALSE(finding.other->atomic);
}

TEST(Volatile, DataRacesAsPlainDataDoes) {
  EXPECT_EQ(
      explained("KERNEL { volatile __shared__ int s[64]; s[T] = 0; __syncthreads(); s[T] = T;\np[T] = s[63 - T]; }",
                64),
      Lines{"shared-race 1/2"});
  EXPECT_EQ(
      explained("KERNEL { volatile int* v = p; v[blockIdx.x] = 1;\np[9 + blockIdx.x] = v[1 - blockIdx.x]; }", 1, 2),
      Lines{"global-race 1/2"});
  EXPECT_EQ(explained("KERNEL { if (T == 0) atomicExch(p, 1);\nif (T == 32) *(volatile int*)p = 2; }", 33),
            Lines{"global-race 2/1"});
}

TEST(Volatile, FlagsMayBePolledAndResetThroughFunctions) {
  EXPECT_EQ(explained(R"(__device__ int peek(volatile int* flag) { return *flag; }
      __device__ bool is_set(volatile int* flag) { return peek(flag) != 0; }
      KERNEL { __shared__ int data; volatile __shared__ int flag; if (T == 0) flag = 0; __syncthreads();
        if (T == 32) { data = 5; __threadfence_block(); flag = 1; }
        if (T == 0) { while (!is_set(&flag)) {} *p = data; flag = 0; } })",
                      64),
            Lines{});
}

TEST(Collectives, OrderReadsButNotWrites) {
  for (const std::string collective : {"__shfl_xor_sync(~0u, x, 1)", "__any_sync(~0u, x)"}) {
    EXPECT_EQ(explained("KERNEL { int x = p[T] = T;\nx = " + collective + "; p[T + 32] = x + p[T ^ 1]; }", 32),
              Lines{"global-race 2/1"});
    EXPECT_EQ(explained("KERNEL { int x = p[T]; p[T ^ 1] = " + collective + "; }", 32), Lines{});
  }
}

TEST(Collectives, MustNameTheirOwnLane) {
  EXPECT_EQ(explained("KERNEL { p[T] = __ballot_sync(0xff, 1); }", 32),
            Lines{"barrier-divergence 1 lane-outside-mask"});
  EXPECT_EQ(explained("KERNEL { if (T < 8) p[T] = __ballot_sync(0xff, 1); }", 32), Lines{});
}

TEST(ReadOnlyCache, MayNotReadWhatTheLaunchWrote) {
  EXPECT_EQ(explained("KERNEL { p[T] = 1; __syncthreads();\np[T + 2] = __ldg(p + 1 - T); }", 2),
            Lines{"global-race 2/1 non-coherent-load"});
  EXPECT_EQ(explained("KERNEL { p[T] = 1; __syncthreads(); p[T + 2] = __ldcg(p + 1 - T); }", 2), Lines{});
  EXPECT_EQ(explained("KERNEL { p[T] = __ldg(p + T) + 1; }", 2), Lines{});
}

Lines hand_over(const std::string& release, const std::string& acquire) {
  return explained("KERNEL { if (blockIdx.x == 0) { p[1 + T] = T;\n" + release +
                       " __syncthreads(); if (T == 0) atomicExch(p, 1); } else {"
                       "if (T == 0) while (atomicAdd(p, 0) == 0) {} __syncthreads();\n" +
                       acquire + " p[100 + T] = p[1 + T]; } }",
                   64, 2);
}

TEST(Fences, ReachThroughABarrierAndNeedTheirScope) {
  EXPECT_EQ(hand_over("__threadfence();", "__threadfence();"), Lines{});
  EXPECT_EQ(hand_over("__threadfence_block();", "__threadfence();"), Lines{"global-race 3/1 narrow-scope"});
  EXPECT_EQ(hand_over("", "__threadfence();"), Lines{"global-race 3/1 missing-fence"});
  EXPECT_EQ(hand_over("__threadfence();", ""), Lines{"global-race 3/1 missing-fence ?"});
}

TEST(Fences, PassOnWhatAnotherWarpHandedOver) {
  EXPECT_EQ(explained(R"(KERNEL { const int turn = 2 * blockIdx.x + T / 32; if (T % 32) return;
      while (atomicAdd(p, 0) != turn) {} __threadfence();
      if (turn % 3 == 0) p[1]++;
      if (turn == 1) __threadfence(); else __threadfence_block(); atomicExch(p, turn + 1); })",
                      64, 2),
            Lines{});
}

TEST(Locks, NeedAFenceInWhicheverThreadComesFirst) {
  const auto locked = [](const std::string& fence) {
    return explained("KERNEL { while (atomicCAS(p, 0, 1)) {} " + fence +
                         "\n++*(volatile int*)(p + 1); __threadfence(); atomicExch(p, 0); }",
                     1, 2);
  };
  EXPECT_EQ(locked("__threadfence();"), Lines{});
  EXPECT_EQ(locked("if (blockIdx.x) __threadfence();"), Lines{"global-race 2/2 missing-fence ?"});
  EXPECT_EQ(locked("if (blockIdx.x) __threadfence(); else __threadfence_block();"),
            Lines{"global-race 2/2 narrow-scope ?"});
}

TEST(Locks, ACompareAndSwapMayStartFromAPlainRead) {
  EXPECT_EQ(explained(R"(KERNEL { int old = *p, assumed;
      do { assumed = old; old = atomicCAS(p, assumed, assumed + 2); } while (old != assumed); })",
                      40, 2),
            Lines{});
}

TEST(Barriers, InBranchesOfWholeWarpsAreAWarningWhileTheirNumbersAgree) {
  const auto branches = [](const std::string& condition, const std::string& more) {
    return explain(run_source(
        "KERNEL { if (" + condition + ") __syncthreads(); else {\n__syncthreads();" + more + "} }", threads(64)));
  };
  EXPECT_EQ(branches("T < 32", ""), Lines{"barrier-divergence 2/1 ?"});
  EXPECT_EQ(branches("T < 32", "__syncthreads();"), Lines{"barrier-divergence 2/1"});
  EXPECT_EQ(branches("T < 16", ""), Lines{"barrier-divergence 2/1"});
}

TEST(Barriers, CountAWarpThatArrivesTwice) {
  const KernelRun run = run_ptx(ptx_kernel(R"(mov.u32 r0, %warpid; setp.eq.u32 q0, r0, 0; @q0 bra first;
      bar.sync 2, 64; exit; first: bar.arrive 1, 64; bar.sync 1, 64; st.u32 [p], 1; bar.arrive 2, 64;)"),
                                threads(64));
  EXPECT_EQ(run.status, emulator::Status::success);
  EXPECT_EQ(run.memory, Ints{1});
}

TEST(Barriers, ArrivingOrdersOnlyWhatCameBefore) {
  EXPECT_EQ(explained(R"(KERNEL { if (T < 32) { asm volatile("bar.arrive 1, 64;" ::: "memory"); __stcg(p + T, 1); }
      else { asm volatile("bar.sync 1, 64;" ::: "memory"); p[T] = p[T - 32]; } })",
                      64),
            Lines{"global-race 2/1"});
}

TEST(Addresses, SayWhyAPointerLeadsNowhere) {
  const auto cause = [](const std::string& source) { return explain(run_source(source, threads(1), 2)); };
  EXPECT_EQ(cause("KERNEL { int* q = new int; delete q; *q = 1; }"), Lines{"out-of-bounds 1 dangling"});
  EXPECT_EQ(cause("KERNEL { **(int**)p = 1; }"), Lines{"out-of-bounds 1 null-pointer"});
  EXPECT_EQ(cause("KERNEL { p[1] = 0x7f00; **(int**)p = 1; }"), Lines{"out-of-bounds 1 host-address"});
  EXPECT_EQ(cause("struct A { __device__ virtual void f() {} }; KERNEL { p[1] = 0x5600; ((A*)p)->f(); }"),
            Lines{"out-of-bounds 1 host-object"});
}

TEST(Order, CanBeReversedForBlocksWarpsAndLanes) {
  emulator::LaunchRequest request = threads(33, 2);
  request.reversed = true;
  const Ints memory = run_source("KERNEL { p[1 + atomicAdd(p, 1)] = 100 * blockIdx.x + T; }", request, 67).memory;
  EXPECT_EQ((Ints{memory[1], memory[2], memory[33], memory[34], memory[66]}), (Ints{132, 131, 100, 32, 0}));
  EXPECT_EQ(run_source("KERNEL { if (T < 32) *p = T; }", request).memory, Ints{31});
}

TEST(Order, StaysReversedAfterABarrier) {
  emulator::LaunchRequest request = threads(96);
  request.reversed = true;
  EXPECT_EQ(run_source("KERNEL { __syncthreads(); if (T % 32 == 0) p[1 + atomicAdd(p, 1)] = T; }", request, 4).memory,
            (Ints{3, 64, 32, 0}));
}

TEST(Order, LanesApartShowARaceWithinAWarp) {
  emulator::LaunchRequest request = threads(32);
  const std::string head = "KERNEL { volatile int* s = p + 3; s[T] = 7; ";
  const std::string tail = "if (T < 3) p[T] = s[T == 1 ? 0 : 2]; }";
  const auto seen = [&](const std::string& between) {
    Ints memory = run_source(head + between + tail, request, 35).memory;
    memory.resize(3);
    return memory;
  };
  EXPECT_EQ(seen(""), (Ints{7, 7, 7}));
  request.apart = true;
  EXPECT_EQ(seen(""), (Ints{0, 0, 7}));
  EXPECT_EQ(seen("__syncwarp();"), (Ints{7, 7, 7}));
  EXPECT_EQ(seen("__syncthreads();"), (Ints{7, 7, 7}));
}

TEST(Order, LanesApartStillMeetInShufflesAndCalls) {
  emulator::LaunchRequest request = threads(64);
  request.apart = true;
  const KernelRun run = run_source(R"(__noinline__ __device__ int sum(int v) {
    for (int i = 16; i > 0; i /= 2) v += __shfl_xor_sync(~0u, v, i);
    return v;
  }
  KERNEL { const int all = sum(T); if (T % 32 < 2) p[T / 32 * 2 + T % 32] = all; })",
                                   request, 4);
  EXPECT_EQ(run.memory, (Ints{496, 496, 1520, 1520}));
  EXPECT_TRUE(run.findings.empty());
}

TEST(Order, OnlyTheChosenBlocksRunAndKeepTheirIndices) {
  emulator::LaunchRequest request = threads(1, 1 << 30);
  request.only_blocks = {5, 5 + (1 << 22), 5, std::uint64_t{1} << 40};
  const KernelRun run = run_source("KERNEL { atomicAdd(p, 1); p[1] = blockIdx.x; }", request, 2);
  EXPECT_EQ(run.memory, (Ints{2, 5 + (1 << 22)}));
  ASSERT_EQ(run.findings.size(), 1);
  EXPECT_EQ(run.findings[0].site.block.x, 5 + (1 << 22));
  EXPECT_EQ(run.findings[0].other->block.x, 5);
}

TEST(Order, LongGridsNameTheirBlocksWhenTheNumbersOfThreadsWrap) {
  const std::string ptx = ptx_kernel("mov.u32 r0, %ctaid.x; setp.gt.u32 q0, r0, 4194304; @q0 st.u32 [p], r0;");
  emulator::LaunchRequest request = threads(1, 4194307);
  request.budget *= 10;
  const KernelRun run = run_ptx(ptx, request);
  ASSERT_EQ(run.findings.size(), 1);
  EXPECT_EQ(run.findings[0].site.block.x, 4194306);
  EXPECT_EQ(run.findings[0].other->block.x, 4194305);
}

TEST(Footprint, HasTheBytesOfEachUseAlsoUnchecked) {
  using Use = emulator::Footprint::Use;
  emulator::LaunchRequest request = threads(4);
  request.wants_footprint = request.unchecked = true;
  const KernelRun run = run_source("KERNEL { int x = p[T];\np[8] = x;\natomicAdd(p + 9, 1); }", request, 10);
  EXPECT_EQ(run.found, Lines{});
  std::vector<std::tuple<Use, std::size_t, std::size_t, int>> ranges;
  ranges.reserve(run.footprint.ranges.size());
  for (const auto& range : run.footprint.ranges) {
    ranges.emplace_back(range.use, range.address % 256, range.size, run.footprint.sites[range.site].stack.back().line);
  }
  EXPECT_EQ(ranges, (decltype(ranges){{Use::read, 0, 16, 1}, {Use::written, 32, 4, 2}, {Use::atomic, 36, 4, 3}}));
}

}  // namespace
}  // namespace cushrink::testing
