#include <gtest/gtest.h>

#include "kernel_run.h"

namespace cushrink::testing {
namespace {

using emulator::Status;

// `s` is shared memory, and `b` two mbarriers.
constexpr const char* prelude = R"(
#define AT(x) "r"((unsigned)__cvta_generic_to_shared(x))
#define DO(text) asm volatile(text ::: "memory")
#define COPY(to, from) asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" :: AT(to), "l"(from) : "memory")
#define INIT(b, n) asm volatile("mbarrier.init.shared.b64 [%0], " #n ";" :: AT(b) : "memory")
#define ARRIVE(b) asm volatile("mbarrier.arrive.shared.b64 _, [%0];" :: AT(b) : "memory")
#define WAIT(b, parity) asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1;" \
    "@!p bra again; }" :: AT(b), "r"(parity) : "memory")
#define LOAD(to, from, b) asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%2], 256;" \
    "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 256, [%2];" \
    :: AT(to), "l"(from), AT(b) : "memory")
#define STORE(to, from) asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 256;" \
    "cp.async.bulk.commit_group;" :: "l"(to), AT(from) : "memory")
#define MEET DO("barrier.cluster.arrive; barrier.cluster.wait;")
__shared__ __align__(1024) int s[512];
__shared__ unsigned long long b[2];
#line 1
)";

KernelRun run_body(const std::string& body, const emulator::LaunchRequest& request, Build build = Build::debug) {
  return run_source(prelude + ("KERNEL { " + body + " }"), request, 256, build);
}

Lines explained(const std::string& body, unsigned count = 64) { return explain(run_body(body, threads(count))); }

TEST(AsyncCopies, AreOverOnlyWhenTheirGroupIsWaitedFor) {
  const auto two_groups = [](const std::string& wait, const std::string& read) {
    return explained(
        "COPY(s + T, p + T); DO(\"cp.async.commit_group;\");\n"
        "COPY(s + 64 + T, p + T); DO(\"cp.async.commit_group;\");\n" +
        wait + " p[64 + T] = s[" + read + "];");
  };
  const std::string all_but_one = R"(DO("cp.async.wait_group 1;");)";
  EXPECT_EQ(two_groups(all_but_one, "T"), Lines{});
  EXPECT_EQ(two_groups(all_but_one, "64 + T"), Lines{"async-race 3/2 missing-copy-wait"});
  EXPECT_EQ(two_groups("__syncthreads();", "T"), Lines{"async-race 3/1 missing-copy-wait"});
  EXPECT_EQ(two_groups(all_but_one, "T ^ 1"), Lines{"shared-race 3/1"});
  EXPECT_EQ(two_groups(all_but_one + "__syncthreads();", "T ^ 32"), Lines{});
}

TEST(AsyncCopies, NeedACommitAndKeepTheirSource) {
  EXPECT_EQ(explained("COPY(s + T, p + T); DO(\"cp.async.wait_group 0;\");\np[64 + T] = s[T];"),
            Lines{"async-race 2/1 missing-copy-wait"});
  EXPECT_EQ(explained("COPY(s + T, p + T);\np[T] = 1;"), Lines{"async-race 2/1 missing-copy-wait"});
}

TEST(AsyncCopies, AWaitAfterTheBarrierIsOneFinding) {
  EXPECT_EQ(explained("if (T >= 32) COPY(s + T, p + T); __syncthreads();\n"
                      "p[64 + T] = s[32 + T % 32]; DO(\"cp.async.wait_all;\");"),
            Lines{"async-race 2/1 missing-copy-wait"});
}

TEST(AsyncCopies, LandLateOrInTheReversedOrderEarly) {
  const std::string body = "p[0] = 7; s[0] = 3; COPY(s, p); p[1] = s[0]; DO(\"cp.async.wait_all;\"); p[2] = s[0];";
  emulator::LaunchRequest request = threads(1);
  const Ints late = run_body(body, request).memory;
  request.reversed = true;
  const Ints early = run_body(body, request).memory;
  EXPECT_EQ((Ints{late[1], late[2], early[1], early[2]}), (Ints{3, 7, 7, 7}));
}

TEST(AsyncCopies, LeaveNothingPendingForTheNextBlock) {
  EXPECT_EQ(explain(run_body("s[T] = 1; COPY(s + T, p + T);", threads(32, 2))), Lines{});
}

TEST(AsyncCopies, HaveTheirAddressesChecked) {
  EXPECT_EQ(explained("COPY(s + T, p + 200 + T);"), Lines{"out-of-bounds 1"});
  EXPECT_EQ(explained("COPY(s, (char*)p + 2);", 1), Lines{"misaligned 1"});
}

// Thread 64 fills a buffer four times, and two warps read it.
Lines pipeline(const std::string& producer_wait, const std::string& consumer_wait, bool reversed = false) {
  emulator::LaunchRequest request = threads(65, 2);
  request.reversed = reversed;
  return explain(
      run_body("if (T == 0) { INIT(b, 1); INIT(b + 1, 64); } __syncthreads(); int sum = 0;"
               "for (int i = 0; i < 4; i++) if (T == 64) {\n" +
                   producer_wait + "\nLOAD(s, p, b); } else {\n" + consumer_wait + "\nsum += s[T]; ARRIVE(b + 1); }",
               request));
}

TEST(Mbarriers, OrderAPipelineInEitherOrder) {
  for (const bool reversed : {false, true})
    EXPECT_EQ(pipeline("WAIT(b + 1, ~i & 1);", "WAIT(b, i & 1);", reversed), Lines{});
}

TEST(Mbarriers, MustBeWaitedForInTheRightPhase) {
  const std::string start = "if (T == 0) { INIT(b, 1); LOAD(s, p, b); } __syncthreads();\n";
  EXPECT_EQ(explained(start + "p[64 + T] = s[T];"), Lines{"async-race 2/1 missing-barrier-wait"});
  EXPECT_EQ(explained(start + "WAIT(b, 1); p[64 + T] = s[T];"), Lines{"async-race 2/1 wrong-phase"});
  EXPECT_EQ(pipeline("WAIT(b + 1, ~i & 1);", "WAIT(b, 0);").at(0), "async-race 2/1 wrong-phase");
  EXPECT_EQ(pipeline("if (i) WAIT(b, ~i & 1);", "WAIT(b, i & 1);").at(0), "async-race 5/3 missing-barrier-wait");
}

TEST(Mbarriers, APhaseThatCannotEndIsADeadlock) {
  const KernelRun run =
      run_body("if (T == 0) INIT(b, 65); __syncthreads(); ARRIVE(b);\nWAIT(b, 0);", threads(64, 1000));
  EXPECT_EQ(run.status, Status::deadlock);
  ASSERT_EQ(explain(run), Lines{"async-race 2/1 wrong-phase"});
  EXPECT_EQ(run.findings[0].message,
            "A thread waits for ever for phase 0 of an mbarrier, which lacks 1 of 65 arrivals and 0 bytes.");
}

TEST(Mbarriers, MustBeSetUpBeforeTheyAreUsed) {
  for (const std::string first : {"0", "63"}) {
    const std::string start = "if (T == " + first + ") INIT(b, 64);\n";
    EXPECT_EQ(explained(start + "ARRIVE(b); WAIT(b, 0);"), Lines{"async-race 2/1 barrier-not-set-up"});
    EXPECT_EQ(explained(start + "__syncthreads(); ARRIVE(b); WAIT(b, 0);"), Lines{});
  }
  EXPECT_EQ(explained("ARRIVE(b);"), Lines{"async-race 1 barrier-not-set-up"});
}

TEST(Mbarriers, OrderOnlyWhatCameBeforeTheArrival) {
  const std::string start = "if (T == 0) INIT(b, 64); __syncthreads();";
  EXPECT_EQ(explained(start + "p[T] = 1; ARRIVE(b); WAIT(b, 0);\np[64 + T] = p[T ^ 32];"), Lines{});
  EXPECT_EQ(explained(start + "ARRIVE(b); p[T] = 1; WAIT(b, 0);\np[64 + T] = p[T ^ 32];"), Lines{"global-race 2/1"});
}

TEST(BulkCopies, NeedAProxyFenceBeforeAndAWaitAfter) {
  const auto stored = [](const std::string& fence, const std::string& wait, const std::string& next) {
    return explained("s[T] = T; " + fence + " __syncthreads();\nif (T == 0) { STORE(p, s); " + wait +
                     " } __syncthreads();\n" + next);
  };
  const std::string fence = R"(DO("fence.proxy.async;");)";
  const std::string read = R"(DO("cp.async.bulk.wait_group.read 0;");)";
  EXPECT_EQ(stored(fence, read, "s[T] = 0;"), Lines{});
  EXPECT_EQ(stored("", read, ""), Lines{"async-race 1/2 missing-proxy-fence"});
  EXPECT_EQ(stored(fence, "", "s[T] = 0;"), Lines{"async-race 3/2 missing-bulk-wait"});
  EXPECT_EQ(stored(fence, read, "p[64 + T] = p[T];"), Lines{"async-race 3/2 missing-bulk-wait"});
  EXPECT_EQ(stored(fence, R"(DO("cp.async.bulk.wait_group 0;");)", "p[64 + T] = p[T];"), Lines{});
}

Lines product(const std::string& after) {
  const std::string start = R"(for (int i = T; i < 512; i += 128) s[i] = 0; __syncthreads(); float d0, d1, d2, d3; \
      const unsigned long long tile = __cvta_generic_to_shared(s) % (1 << 18) / 16 | 8 << 16 | 16ull << 32; \
      asm volatile("wgmma.fence.sync.aligned;" \
          "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, 0, 1, 1, 0, 0;" \
          "wgmma.commit_group.sync.aligned;" : "=f"(d0), "=f"(d1), "=f"(d2), "=f"(d3) : "l"(tile) : "memory");)";
  return explain(run_body(start + "\n" + after, threads(128), Build::release));
}

TEST(Products, KeepTheirAccumulatorsAndOperandsUntilTheWait) {
  const std::string wait = R"(asm volatile("wgmma.wait_group.sync.aligned 0;" : "+f"(d0) :: "memory");)";
  EXPECT_EQ(product(wait + "p[T] = d0; if (T == 0) s[0] = 1;"), Lines{});
  EXPECT_EQ(product("p[T] = d0;" + wait), Lines{"async-race 6/5 missing-wgmma-wait"});
  EXPECT_EQ(product("__syncthreads(); if (T == 0) s[0] = 1;" + wait), Lines{"async-race 6/5 missing-wgmma-wait"});
}

KernelRun in_pairs(const std::string& body, const std::vector<std::uint64_t>& only_blocks = {}) {
  emulator::LaunchRequest request = threads(1, 6);
  request.cluster = {2};
  request.only_blocks = only_blocks;
  return run_body("int* other = (int*)__cluster_map_shared_rank(s, 1 - blockIdx.x % 2);" + body, request);
}

TEST(Clusters, OrderTheirSharedMemoryByTheirOwnBarrier) {
  const KernelRun run = in_pairs("*s = blockIdx.x; MEET; p[blockIdx.x] = *other; MEET;", {3});
  EXPECT_EQ(run.found, Lines{});
  EXPECT_EQ(Ints(run.memory.begin(), run.memory.begin() + 6), (Ints{0, 0, 3, 2, 0, 0}));
  const KernelRun racy = in_pairs("*s = 0; MEET; *s = 1; __syncthreads();\np[blockIdx.x] = *other; MEET;");
  ASSERT_EQ(racy.findings.size(), 1);
  EXPECT_EQ(racy.findings[0].relation, emulator::Finding::Relation::blocks);
}

TEST(Clusters, LoseTheMemoryOfABlockThatExits) {
  EXPECT_EQ(explain(in_pairs("*s = 1; MEET; p[blockIdx.x] = *other;")), Lines{"out-of-bounds 1 dangling"});
}

TEST(Clusters, MustDivideTheGrid) {
  EXPECT_EQ(run_ptx(ptx_kernel(""), {.grid = {3}, .cluster = {2}}).status, Status::launch_failure);
}

TEST(Libraries, APipelineOfTheStandardLibraryIsClean) {
  const KernelRun run = run_source(R"(#undef T
      #include <cooperative_groups.h>
      #include <cuda/pipeline>
      KERNEL { __shared__ int s[2][64]; __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
        const int t = threadIdx.x; const auto block = cooperative_groups::this_thread_block();
        for (int i = t; i < 256; i += 64) p[i] = i;
        auto pipe = cuda::make_pipeline(block, &state);
        int sum = 0;
        for (int i = 0, next = 0; i < 4; i++) {
          for (; next < 4 && next < i + 2; next++) {
            pipe.producer_acquire();
            cuda::memcpy_async(block, s[next % 2], p + 64 * next, cuda::aligned_size_t<4>(256), pipe);
            pipe.producer_commit();
          }
          pipe.consumer_wait(); sum += s[i % 2][63 - t]; pipe.consumer_release();
        }
        p[256 + t] = sum; })",
                                   threads(64), 320, Build::release);
  EXPECT_EQ(run.found, Lines{});
  EXPECT_EQ(run.memory[256], 636);
}

}  // namespace
}  // namespace cushrink::testing
