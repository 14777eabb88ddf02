// What the digests in kernels/ cannot show: findings, refusals, and instructions that the tested GPU lacks.

#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>

#include "kernel_run.h"

namespace cushrink::testing {
namespace {

using ::testing::HasSubstr;

// Statement n is on line n. r0 is the thread's index, and r1 the address of its 16 bytes in a shared array.
KernelRun run_lines(const Lines& statements, unsigned count, const std::string& target = "sm_90") {
  std::string body = ".shared .align 16 .b8 rows[1024]; .reg .b32 a<8>, c<4>;\n";
  body += "mov.u32 r0, %tid.x; mov.u32 r1, rows; mad.lo.u32 r1, r0, 16, r1; mad.wide.u32 rd0, r0, 4, p;\n";
  for (std::size_t i = 0; i < statements.size(); ++i) {
    body += ".loc 1 " + std::to_string(i + 1) + " 1\n" + statements[i] + "\n";
  }
  return run_ptx(boost::replace_first_copy(ptx_kernel(body), "sm_90", target), threads(count), 64);
}

std::string refusal_of(const std::string& statement) {
  try {
    run_lines({statement}, 32);
  } catch (const emulator::Unsupported& error) {
    return error.what();
  }
  return "";
}

const std::string fill_row = "st.shared.v4.b32 [r1], {r0, r0, r0, r0};";
const std::string product = "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {c0,c1,c2,c3}, {a0,a1}, {a2}, {0,0,0,0};";

TEST(Matrices, ALoadOfAnotherWarpsRowsNeedsABarrier) {
  const std::string other = "xor.b32 r2, r0, 32; mov.u32 r3, rows; mad.lo.u32 r2, r2, 16, r3;";
  const std::string load = "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {a0}, [r2];";
  EXPECT_EQ(run_lines({fill_row, other + "bar.sync 0;", load}, 64).found, Lines{});
  EXPECT_THAT(run_lines({fill_row, other, load}, 64).found, ::testing::ElementsAre(HasSubstr("shared-race")));
}

TEST(Matrices, OnlyTheLanesThatNameARowNeedAnAddress) {
  const std::string strays = "setp.ge.u32 q0, r0, 8; @q0 add.u32 r1, r1, 4096;";
  EXPECT_EQ(run_lines({strays, "stmatrix.sync.aligned.m8n8.x1.shared.b16 [r1], {r0};"}, 32).found, Lines{});
  EXPECT_EQ(run_lines({strays, "stmatrix.sync.aligned.m8n8.x2.shared.b16 [r1], {r0, r0};"}, 32).found,
            Lines{"out-of-bounds 2"});
}

TEST(Matrices, AProductNeedsTheWholeWarp) { EXPECT_EQ(run_lines({product}, 16).found, Lines{"barrier-divergence 1"}); }

TEST(Matrices, AnUndefinedElementSpoilsOnlyItsRowOfTheResult) {
  const std::string upper_rows_only = "mov.b32 a0, 0x3c003c00; mov.b32 a2, 0x40004000;";
  const KernelRun upper = run_lines({upper_rows_only, product, "st.global.b32 [rd0], c0;"}, 32);
  EXPECT_EQ(upper.found, Lines{});
  EXPECT_EQ(upper.memory[31], std::bit_cast<int>(16.0F));
  EXPECT_EQ(run_lines({upper_rows_only, product, "st.global.b32 [rd0], c2;"}, 32).found,
            Lines{"uninitialised-read 3/2"});
}

TEST(Matrices, WhatCannotBeTestedIsRefusedByName) {
  EXPECT_THAT(refusal_of("tcgen05.fence::before_thread_sync;"), HasSubstr("`tcgen05.fence::before_thread_sync`"));
  EXPECT_THAT(refusal_of("mma.sp.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {c0}, {a0}, {a1}, {c0}, r0, 0;"),
              HasSubstr("sparse"));
  EXPECT_THAT(refusal_of("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {c0}, {a0}, {a1}, {c0};"),
              HasSubstr("do not match"));
}

TEST(Inexact, MarksOnlyRunsThatAGpuMayRoundDifferently) {
  EXPECT_FALSE(run_lines({product}, 32).inexact);
  EXPECT_TRUE(run_lines({product}, 32, "sm_80").inexact);
  EXPECT_FALSE(run_lines({"sqrt.rn.f32 r2, r0; div.rn.f32 r2, r0, r0; ret; ex2.approx.f32 r2, r0;"}, 1).inexact);
  for (const char* statement : {"ex2.approx.f32 r2, r0;", "sqrt.approx.f32 r2, r0;", "div.full.f32 r2, r0, r0;"}) {
    EXPECT_TRUE(run_lines({statement}, 1).inexact) << statement;
  }
}

TEST(WideAccesses, MoveEightWordsAndNeedTheirAlignment) {
  const std::string store = "st.global.v8.b32 [p+32], {1, 2, 3, 4, 5, 6, 7, 8};";
  const KernelRun run = run_lines(
      {store, "ld.global.v4.b64 {rd0, _, rd2, rd3}, [p+32];", "st.global.v4.b64 [p], {rd3, rd2, rd0, 9};"}, 1);
  EXPECT_EQ(run.found, Lines{});
  EXPECT_EQ(Ints(run.memory.begin(), run.memory.begin() + 8), (Ints{7, 8, 5, 6, 1, 2, 9, 0}));
  EXPECT_EQ(run_lines({"ld.global.v8.f32 {a0, a1, a2, a3, a4, a5, a6, a7}, [p+16];"}, 1).found, Lines{"misaligned 1"});
}

TEST(WideAccesses, RaceInTheirLastWord) {
  const std::string load = "setp.eq.u32 q0, r0, 0; @q0 ld.global.v8.b32 {a0, a1, a2, a3, a4, a5, a6, a7}, [p];";
  EXPECT_EQ(run_lines({load, "@!q0 st.global.b32 [p+28], 1;"}, 2).found, Lines{"global-race 2/1"});
  EXPECT_EQ(run_lines({load, "@!q0 st.global.b32 [p+32], 1;"}, 2).found, Lines{});
}

TEST(Alloca, IsUndefinedAndCountsTowardsTheStackLimit) {
  EXPECT_EQ(run_lines({"alloca.u64 rd1, 16;", "ld.local.b32 r2, [rd1];", "st.global.b32 [p], r2;"}, 1).found,
            Lines{"uninitialised-read 3/2"});
  const std::string take = "alloca.u64 rd1, 800;";
  EXPECT_EQ(run_lines({take, take}, 1).found, Lines{"stack-overflow 2"});
  EXPECT_EQ(run_lines({"stacksave.u64 rd2;", take, "stackrestore.u64 rd2;", take}, 1).found, Lines{});
}

TEST(Textures, AnObjectThatWasNeverCreatedFaults) {
  const KernelRun run = run_lines({"tex.1d.v4.s32.s32 {a0, a1, a2, a3}, [p, {r0}];"}, 1);
  EXPECT_EQ(run.status, emulator::Status::illegal_address);
  EXPECT_EQ(run.found, Lines{"out-of-bounds 1"});
}

}  // namespace
}  // namespace cushrink::testing
